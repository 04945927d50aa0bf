/* Draws the list of a job's past runs. */
#include "screens/history_list.h"

#include "forms/logged_run.h"

enum column { STARTED, RESULT, INSERTED, UPDATED, DELETED, REJECTED, READ, SOURCE, COLUMN_COUNT };

enum { LEAST_SOURCE = 12 };

static const char *const headings[COLUMN_COUNT] = {
    "Started (UTC)", "Result", "Inserted", "Updated", "Deleted", "Rejected", "Read", "Source"};

struct row {
    struct phrase cells[COLUMN_COUNT];
    enum style style, result_style;
};

/* The journal counts writes, in all of the job's tables. */
static void fill_journalled(struct row *row, const rs_past_run *run)
{
    row->cells[STARTED] = phrase("%s", run->started);
    row->cells[RESULT] = phrase("%s", run->finished ? "finished" : "stopped");
    row->cells[INSERTED] = number(run->inserted);
    row->cells[UPDATED] = number(run->updated);
    row->cells[DELETED] = number(run->deleted);
    row->cells[SOURCE] = phrase("%s", path_name(run->source));
}

static void fill_logged(struct row *row, const rs_logged_run *run)
{
    row->result_style = job_state_style(run->state);
    row->cells[STARTED] = phrase("%s", run->started);
    row->cells[RESULT] = job_state_label(run->state);
    row->cells[INSERTED] = number(run->counts[RS_INSERTED]);
    row->cells[UPDATED] = number(run->counts[RS_UPDATED]);
    row->cells[DELETED] = number(run->counts[RS_DELETED]);
    row->cells[REJECTED] = number(run->counts[RS_REJECTED]);
    row->cells[READ] = number(run->read);
    row->cells[SOURCE] = phrase("%s", run->file_count ? path_name(run->files[0].path) : "");
}

static struct row row_of(const struct past_run *run)
{
    struct row row = {.style = STYLE_PLAIN, .result_style = STYLE_PLAIN};
    if (run->logged)
        fill_logged(&row, run->logged);
    else
        fill_journalled(&row, run->journalled);
    if (run->journalled && run->journalled->undone) {
        row.style = row.result_style = STYLE_FAINT;
        row.cells[RESULT] = phrase("undone");
    }
    return row;
}

static void measure(int *widths, const struct run_history *past, const struct list *list)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        widths[column] = text_width(headings[column]);
    for (size_t i = list->top; i < list_end(list); i++) {
        const struct row row = row_of(&past->runs[i]);
        for (enum column column = 0; column < COLUMN_COUNT; column++)
            widths[column] = wider(widths[column], row.cells[column].text);
    }
}

static void draw_row(struct pen pen, const struct row *row, const int *widths)
{
    pen_text(&pen, STYLE_PLAIN, " ");
    pen_cell(&pen, widths[STARTED], row->style, row->cells[STARTED].text);
    pen_cell(&pen, widths[RESULT], row->result_style, row->cells[RESULT].text);
    for (enum column column = INSERTED; column < SOURCE; column++) {
        if (pen.x + widths[column] > pen.right)
            return;
        pen_cell_right(&pen, widths[column], row->style, row->cells[column].text);
    }
    if (pen.right - pen.x >= clamp(widths[SOURCE], 0, LEAST_SOURCE))
        pen_text(&pen, row->style, row->cells[SOURCE].text);
}

void history_list_draw(const struct run_history *past, const struct list *list, struct area area)
{
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_STRONG, "Runs, the newest first");
    if (!list->count)
        return;
    pen_right(&pen, STYLE_FAINT,
              phrase("%s of %s", number(list->cursor + 1).text, number(list->count).text).text);
    struct row row = {.style = STYLE_FAINT, .result_style = STYLE_FAINT};
    int widths[COLUMN_COUNT];
    measure(widths, past, list);
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        row.cells[column] = phrase("%s", headings[column]);
    draw_row(area_line(&area), &row, widths);
    for (size_t i = list->top; i < list_end(list); i++) {
        row = row_of(&past->runs[i]);
        draw_row(list_line(list, i, &area), &row, widths);
    }
}

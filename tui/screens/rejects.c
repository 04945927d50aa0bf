/* Rejects: the rows that the job's runs have left out, to fix, drop and load. */
#include "screens/rejects.h"

#include "forms/other_source.h"
#include "forms/reject_dialogs.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/cause_fix.h"

#include <inttypes.h>
#include <time.h>

enum { LINE_WIDTH = 7, LEAST_COLUMN = 10, MOST_CELLS_SHOWN = 200 };

#define NO_CELL SIZE_MAX

/* What the list shows of a row that is in view. */
struct shown_row {
    struct phrase field, value;
};

struct rejects {
    struct open_rejects open;
    struct list list;
    size_t cell; /* In the row under the cursor; NO_CELL for the one at fault. */
    void (*go_back)(struct app *app); /* Or NULL. */

    /* Made by each update. */
    struct shown_row *in_view;
    const rs_reject_cell *cells; /* Of the row under the cursor, */
    size_t cell_count, chosen;   /* and the one that Enter edits. */
    size_t failing, dropped, alike;
};

static struct rejects *self(const struct app *app)
{
    return app->ui->states[SCREEN_REJECTS];
}

static size_t row_count(const struct rejects *rejects)
{
    return rejects->open.list ? rs_reject_list_count(rejects->open.list) : 0;
}

static const rs_reject *current(const struct app *app)
{
    const struct rejects *rejects = self(app);
    return rejects->list.cursor < row_count(rejects)
               ? rs_reject_list_at(rejects->open.list, rejects->list.cursor)
               : NULL;
}

void rejects_show(struct app *app, void (*go_back)(struct app *app))
{
    screen_show(app, SCREEN_REJECTS);
    self(app)->go_back = go_back;
    self(app)->cell = NO_CELL;
    open_rejects_read(app, &self(app)->open);
}

/* The cell at fault now, or else the one that the first reason names; the last in a row of the
 * wrong width; or NO_CELL. */
static size_t likely_cell(const rs_reject *reject, const rs_reject_cell *cells, size_t count)
{
    size_t named = NO_CELL;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(cells[i].name);
        if (cells[i].at_fault)
            return i;
        if (strncmp(reject->first_reason, cells[i].name, length) == 0 &&
            reject->first_reason[length] == ':')
            named = i;
    }
    bool is_ragged = reject->cause && !reject->field && strstr(reject->cause, "cells");
    return count && is_ragged ? count - 1 : named;
}

/* This also leaves the row's cells in the state. */
static struct shown_row show_row(struct rejects *rejects, size_t row)
{
    rejects->cell_count = rs_reject_list_cells(&rejects->cells, rejects->open.list, row);
    size_t cell = row == rejects->list.cursor ? rejects->cell : NO_CELL;
    if (cell >= rejects->cell_count)
        cell = likely_cell(rs_reject_list_at(rejects->open.list, row), rejects->cells,
                           rejects->cell_count);
    if (cell == NO_CELL && rejects->cell_count)
        cell = 0;
    rejects->chosen = cell;
    if (cell == NO_CELL)
        return (struct shown_row){{"(row)"}, {""}};
    return (struct shown_row){phrase("%s", rejects->cells[cell].name),
                              shown(rejects->cells[cell].value)};
}

static void count_rows(struct rejects *rejects)
{
    rejects->failing = rejects->dropped = 0;
    for (size_t i = 0; i < rejects->list.count; i++) {
        const rs_reject *reject = rs_reject_list_at(rejects->open.list, i);
        rejects->dropped += reject->dropped;
        rejects->failing += !reject->dropped && reject->reason;
    }
    rejects->alike = rs_reject_list_count_alike(rejects->open.list);
}

static void update(struct app *app, struct area area)
{
    struct rejects *rejects = self(app);
    struct list *list = &rejects->list;
    if (rejects->open.epoch != app->metadata->epoch && !app->tasks->awaited && !app->ui->dialog)
        open_rejects_read(app, &rejects->open);
    rejects->cell_count = 0;
    if (!rejects->open.list)
        return;
    list_fit(list, row_count(rejects), area.height - 2);
    count_rows(rejects);
    free(rejects->in_view);
    rejects->in_view = allocate(list->height * sizeof *rejects->in_view);
    for (size_t i = list->top; i < list_end(list); i++)
        rejects->in_view[i - list->top] = show_row(rejects, i);
    if (current(app))
        show_row(rejects, list->cursor);
}

static bool key(struct app *app, struct key pressed)
{
    struct rejects *rejects = self(app);
    size_t count = rejects->cell_count;
    if (count &&
        (pressed.code == KEYS_LEFT || pressed.code == 'h' || pressed.code == KEYS_BACK_TAB))
        rejects->cell = (rejects->chosen + count - 1) % count;
    else if (count &&
             (pressed.code == KEYS_RIGHT || pressed.code == 'l' || pressed.code == KEYS_TAB))
        rejects->cell = (rejects->chosen + 1) % count;
    else if (list_key(&rejects->list, pressed.code))
        rejects->cell = NO_CELL;
    else
        return false;
    return true;
}

static void draw_state(struct pen *pen, const rs_reject *reject)
{
    if (reject->dropped)
        pen_text(pen, STYLE_FAINT, "dropped");
    else if (reject->reason)
        pen_text(pen, STYLE_BAD, text_or(reject->cause, reject->reason));
    else if (reject->overwrite == RS_OVERWRITES_LATER)
        pen_text(pen, STYLE_WARNING, "a later run wrote its key");
    else
        pen_text(pen, STYLE_GOOD, reject->edited ? "corrected" : "ready to try again");
}

static void draw_counts(const struct rejects *rejects, struct pen pen)
{
    size_t count = row_count(rejects);
    pen_right(&pen, STYLE_FAINT,
              phrase("%s of %s", number(rejects->list.cursor + 1).text, number(count).text).text);
    pen_text(&pen, STYLE_STRONG, counted(count, "rejected row").text);
    pen_format(&pen, STYLE_PLAIN, ": %s to fix, %s ready", number(rejects->failing).text,
               number(count - rejects->failing - rejects->dropped).text);
    if (rejects->dropped)
        pen_format(&pen, STYLE_PLAIN, ", %s dropped", number(rejects->dropped).text);
}

static void draw(const struct app *app, struct area area)
{
    const struct rejects *rejects = self(app);
    const struct list *list = &rejects->list;
    struct pen pen = area_line(&area);
    if (!row_count(rejects)) {
        pen_text(&pen, STYLE_STRONG,
                 rejects->open.list ? "No rejected rows are waiting." : "Rejects");
        return;
    }
    draw_counts(rejects, pen);
    int field_width = LEAST_COLUMN, value_width = LEAST_COLUMN;
    for (size_t i = 0; i < list_end(list) - list->top; i++) {
        field_width = clamp(wider(field_width, rejects->in_view[i].field.text), 0, area.width / 4);
        value_width = clamp(wider(value_width, rejects->in_view[i].value.text), 0, area.width / 4);
    }
    pen = area_line(&area);
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, "Line");
    pen_cell(&pen, field_width, STYLE_FAINT, "Field");
    pen_cell(&pen, value_width, STYLE_FAINT, "Value");
    pen_text(&pen, STYLE_FAINT, "Reason");
    for (size_t i = list->top; i < list_end(list); i++) {
        const rs_reject *reject = rs_reject_list_at(rejects->open.list, i);
        pen = list_line(list, i, &area);
        pen_cell_right(&pen, LINE_WIDTH, STYLE_PLAIN, phrase("%" PRIu64, reject->line).text);
        pen_cell(&pen, field_width, STYLE_PLAIN, rejects->in_view[i - list->top].field.text);
        pen_cell(&pen, value_width, STYLE_STRONG, rejects->in_view[i - list->top].value.text);
        draw_state(&pen, reject);
    }
}

static struct phrase local_time(int64_t unix_time)
{
    struct phrase text;
    struct tm local;
    strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M",
             localtime_r(&(time_t){(time_t)unix_time}, &local));
    return text;
}

/* The first cell to show, so that the chosen one and the next are in view under `above`. */
static size_t first_cell(const struct app *app, const struct lines *above)
{
    struct area pane = app->ui->detail_area;
    size_t room = (size_t)clamp(pane.height - lines_height(above, pane.width), 1, MOST_CELLS_SHOWN);
    size_t end = self(app)->chosen + 1;
    end += room > 2 && end < self(app)->cell_count;
    return end > room ? end - room : 0;
}

/* Cells that have scrolled off the top come last. */
static void describe(const struct app *app, struct lines *detail)
{
    const struct rejects *rejects = self(app);
    const rs_reject *reject = current(app);
    if (!reject)
        return;
    if (reject->reason)
        lines_add(detail, STYLE_BAD, "%s", reject->reason);
    else
        lines_add(detail, STYLE_PLAIN, "Was: %s", reject->first_reason);
    size_t count = rejects->cell_count;
    size_t first = first_cell(app, detail);
    for (size_t n = 0; n < count && n < MOST_CELLS_SHOWN; n++) {
        const rs_reject_cell *cell = &rejects->cells[(first + n) % count];
        bool is_chosen = cell == &rejects->cells[rejects->chosen];
        lines_row(detail, is_chosen ? STYLE_STRONG : STYLE_PLAIN,
                  phrase("%c %s", is_chosen ? '*' : ' ', cell->name).text, shown(cell->value).text,
                  NULL);
    }
    lines_add(detail, STYLE_FAINT, "From %s", path_name(reject->path));
}

static void hint(const struct app *app, struct lines *message)
{
    const struct rejects *rejects = self(app);
    const rs_reject *reject = current(app);
    lines_append(message, &rejects->open.warnings);
    if (!rejects->open.list && !app->tasks->awaited)
        lines_add(message, STYLE_PLAIN, "The rejects have not been read; r reads them.");
    else if (reject && rejects->alike)
        lines_add(message, STYLE_WARNING, "Saved. A makes the same change in %s like it.",
                  counted(rejects->alike, "more row").text);
    else if (reject && reject->overwrite == RS_OVERWRITES_LATER && !reject->dropped)
        lines_add(message, STYLE_WARNING,
                  "Loading this row would put old values back; d drops it.");
    else if (reject)
        lines_add(message, STYLE_PLAIN,
                  "Rejected %s. Left and Right choose a cell. Edits are saved.",
                  local_time(reject->rejected_unix).text);
}

static const char *needs_row(const struct app *app)
{
    return current(app) ? NULL : "There is no row under the cursor.";
}

static const char *needs_kept_row(const struct app *app)
{
    return current(app) && current(app)->dropped ? "This row is dropped." : needs_row(app);
}

static const char *needs_dropped_row(const struct app *app)
{
    return current(app) && !current(app)->dropped ? "This row is not dropped." : needs_row(app);
}

static const char *needs_cell(const struct app *app)
{
    return text_or(needs_kept_row(app), self(app)->cell_count ? NULL : "This row has no cells.");
}

static const char *needs_spare_cell(const struct app *app)
{
    if (needs_cell(app))
        return needs_cell(app);
    return self(app)->cells[0].is_removable ? NULL : "Only a row with too many cells can lose one.";
}

static const char *needs_alike(const struct app *app)
{
    return current(app) && self(app)->alike ? NULL : "First fix a value that other rows share.";
}

static const char *needs_fault(const struct app *app)
{
    return current(app) && current(app)->reason ? NULL : "Only a row that still fails has a fix.";
}

static const char *needs_rows(const struct app *app)
{
    return row_count(self(app)) > self(app)->dropped ? needs_no_run(app)
                                                     : "There are no rows to load.";
}

static bool is_failing(const void *list, size_t row)
{
    const rs_reject *reject = rs_reject_list_at(list, row);
    return reject->reason && !reject->dropped;
}

static void go_to_problem(struct app *app, bool forward)
{
    struct rejects *rejects = self(app);
    rejects->cell = NO_CELL;
    if (!list_seek(&rejects->list, forward, is_failing, rejects->open.list))
        notify(app->messages, STYLE_GOOD, "No row is left to fix. R loads them.");
}

static void move_on(struct app *app)
{
    self(app)->cell = NO_CELL;
    if (!is_failing(self(app)->open.list, self(app)->list.cursor))
        go_to_problem(app, true);
}

static void edit(struct app *app)
{
    struct rejects *rejects = self(app);
    reject_ask_value(app, &rejects->open, rejects->list.cursor, rejects->chosen, move_on);
}

static void remove_cell(struct app *app)
{
    struct rejects *rejects = self(app);
    rs_error err;
    if (rs_reject_list_set(rejects->open.list, rejects->list.cursor, rejects->chosen, NULL, &err) ==
        RS_OK)
        move_on(app);
    else
        notify_error(app->messages, &err);
}

static void set_alike(struct app *app)
{
    open_rejects_set_alike(app, &self(app)->open, move_on);
}

static void toggle_drop(struct app *app)
{
    rs_error err;
    if (rs_reject_list_drop(self(app)->open.list, self(app)->list.cursor, !current(app)->dropped,
                            &err) != RS_OK)
        notify_error(app->messages, &err);
}

static void fix(struct app *app)
{
    const rs_reject *reject = current(app);
    cause_fix(app, (rs_cause){reject->cause, reject->field, reject->column, 0, 0}, reject->reason);
}

static void report_load(struct app *app)
{
    const struct open_rejects *open = &self(app)->open;
    struct phrase outcomes = reject_outcomes(open);
    uint64_t left = open->counts[RS_REJECTED];
    notify(app->messages, left ? STYLE_WARNING : STYLE_GOOD, "Loaded: %s.%s",
           *outcomes.text ? outcomes.text : "nothing",
           left ? phrase(" Still rejected: %s.", number(left).text).text : "");
    if (*outcomes.text)
        lines_add(&app->messages->exit_summary, STYLE_PLAIN, "Loaded corrected rejects: %s.",
                  outcomes.text);
}

static void confirm_load(struct app *app)
{
    reject_ask_load(app, &self(app)->open, report_load);
}

static void load(struct app *app)
{
    open_rejects_check(app, &self(app)->open, confirm_load);
}

static void leave(struct app *app)
{
    screen_back(app);
    if (self(app)->go_back)
        self(app)->go_back(app);
}

static const struct action actions[] = {
    {"edit-cell", KEYS_ENTER, "Edit", "Change this cell; Left and Right choose another", needs_cell,
     edit},
    {"same-for-all", 'A', "Same for all", "Make the last change in every row like that one",
     needs_alike, set_alike},
    {"load-rows", 'R', "Load", "Load just these rows, after a confirmation", needs_rows, load},
    {"remove-cell", 'x', "Remove cell", "Remove this cell from a row that has too many",
     needs_spare_cell, remove_cell},
    {"drop", 'd', "Drop", "Never load this row", needs_kept_row, toggle_drop},
    {"keep", 'd', "Keep", "Take back the drop", needs_dropped_row, toggle_drop},
    {"fix", 'f', "Fix job", "Go to the setting that would let this row in", needs_fault, fix},
    {"try-file", 'o', "Other file", "Try the job on another file", needs_no_run, other_source_ask},
    {"next-problem", 'n', NULL, "Go to the next row to fix", needs_row, screen_next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", needs_row, screen_previous_problem},
    {"leave", KEYS_ESCAPE, "Back", "Go back; the edits are saved", NULL, leave},
    {0},
};

static void release(void *state)
{
    struct rejects *rejects = state;
    open_rejects_clear(&rejects->open);
    free(rejects->in_view);
}

const struct screen rejects_screen = {
    .title = "Rejects",
    .is_outside_tabs = true,
    .actions = actions,
    .state_size = sizeof(struct rejects),
    .release = release,
    .own_keys_first = true,
    .update = update,
    .key = key,
    .go_to_problem = go_to_problem,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

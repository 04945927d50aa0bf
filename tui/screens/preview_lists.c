/* Draws a preview's counts and lists. */
#include "screens/preview_lists.h"

#include "model/job_tree.h"
#include "model/task.h"
#include "screens/row_detail.h"

#include <inttypes.h>

enum { LINE_WIDTH = 7, WIDEST_KEY = 22 };

bool outcome_is_listed(const rs_findings *findings, rs_outcome outcome)
{
    return findings->counts[outcome] || outcome <= RS_UNCHANGED || outcome == RS_REJECTED;
}

uint64_t preview_lists_gaining_checksum(const struct app *app, const struct pass *pass)
{
    const rs_element *target = job_target(app->open_job->job);
    bool is_by_checksum =
        element_says(target, "compare", "checksum") && !rs_element_why_not(target, "compare");
    return is_by_checksum ? pass->findings->checksum_only : 0;
}

void preview_lists_draw_status(const struct app *app, struct pen pen, const struct pass *pass)
{
    pen_text(&pen, STYLE_STRONG, "DRY RUN, nothing written.  ");
    if (!preview_is_current(app)) {
        pen_text(&pen, STYLE_BAD, "OUT OF DATE; p previews again.");
    } else if (pass->task) {
        rs_progress progress = rs_monitor_read(pass->task->monitor);
        uint64_t read = 0;
        for (rs_outcome outcome = 0; outcome < RS_VANISHED; outcome++)
            read += pass->findings->counts[outcome];
        pen_format(&pen, STYLE_WARNING, "PARTIAL: %s so far  ", counted(read, "row").text);
        if (progress.activity)
            pen_text(&pen, STYLE_WARNING, progress.activity);
        else
            pen_bar(&pen, 16, progress.fraction);
    } else if (pass->err.status != RS_OK) {
        pen_text(&pen, STYLE_BAD, "STOPPED before the end: not totals.");
    } else {
        pen_format(&pen, STYLE_GOOD, "All %s checked.", counted(pass->summary.read, "row").text);
        uint64_t gaining = preview_lists_gaining_checksum(app, pass);
        if (gaining)
            pen_format(&pen, STYLE_PLAIN, " %s only gain%s a checksum.", number(gaining).text,
                       gaining == 1 ? "s" : "");
    }
}

static struct phrase count_text(const struct pass *pass, rs_outcome outcome)
{
    if (!outcome_is_listed(pass->findings, outcome))
        return phrase("%s", "");
    return phrase("%s%s %s", number(pass->findings->counts[outcome]).text,
                  pass->task || pass->err.status != RS_OK ? "+" : "", outcome_label(outcome));
}

/* The line, from 0, that holds an outcome's count. */
static int line_of(const struct pass *pass, rs_outcome wanted, int width)
{
    int line = 0, used = 0;
    for (rs_outcome outcome = 0; outcome <= wanted; outcome++) {
        int cells = text_width(count_text(pass, outcome).text);
        cells += cells ? 2 : 0;
        if (used + cells > width - 2) {
            line++;
            used = 0;
        }
        used += cells;
    }
    return line;
}

int preview_lists_counts_height(const struct pass *pass, int width)
{
    return line_of(pass, RS_OUTCOME_COUNT - 1, width) + 1;
}

void preview_lists_draw_counts(rs_outcome current, struct area *area, const struct pass *pass)
{
    struct pen pen = area_line(area);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++) {
        bool is_loss =
            pass->findings->counts[outcome] && (outcome == RS_REJECTED || outcome == RS_VANISHED);
        if (outcome > 0 &&
            line_of(pass, outcome, area->width) > line_of(pass, outcome - 1, area->width))
            pen = area_line(area);
        if (!outcome_is_listed(pass->findings, outcome))
            continue;
        if (outcome == current)
            pen_format(&pen, STYLE_CHOSEN, "[%s]", count_text(pass, outcome).text);
        else
            pen_format(&pen, is_loss ? STYLE_BAD : STYLE_PLAIN, " %s ",
                       count_text(pass, outcome).text);
    }
}

const char *cause_subject(const rs_cause *cause)
{
    return text_or(cause->field, text_or(cause->column, "(row)"));
}

void preview_lists_draw_causes(const struct list *list, struct area area,
                               const rs_findings *findings)
{
    int field_width = text_width("Field");
    for (size_t i = 0; i < findings->cause_count; i++)
        field_width = clamp(wider(field_width, cause_subject(&findings->causes[i])), 0, WIDEST_KEY);
    struct pen pen = area_line(&area);
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, "Rows");
    pen_cell_right(&pen, 10, STYLE_FAINT, "First line");
    pen_cell(&pen, field_width, STYLE_FAINT, "Field");
    pen_text(&pen, STYLE_FAINT, "Reason");
    for (size_t i = list->top; i < list_end(list); i++) {
        const rs_cause *cause = &findings->causes[i];
        pen = list_line(list, i, &area);
        pen_cell_right(&pen, LINE_WIDTH, STYLE_PLAIN, number(cause->rows).text);
        pen_cell_right(&pen, 10, STYLE_PLAIN, phrase("%" PRIu64, cause->first_line).text);
        pen_cell(&pen, field_width, STYLE_PLAIN, cause_subject(cause));
        pen_text(&pen, STYLE_PLAIN, cause->cause);
    }
}

void preview_lists_draw_rows(const struct list *list, struct area area, const struct row_page *rows)
{
    int key_width = text_width("Key");
    for (size_t i = 0; i < rows->fetched; i++)
        key_width = clamp(wider(key_width, text_or(rows->page[i].report.key, "")), 0, WIDEST_KEY);
    struct pen pen = area_line(&area);
    pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT, "Line");
    pen_cell(&pen, key_width, STYLE_FAINT, "Key");
    pen_text(&pen, STYLE_FAINT, "Changes or reason");
    if (list->count)
        pen_right(&pen, STYLE_FAINT,
                  phrase("%s of %s", number(list->cursor + 1).text, number(list->count).text).text);
    for (size_t i = list->top; i < list_end(list) && row_page_row(rows, i); i++) {
        const rs_report *report = &row_page_row(rows, i)->report;
        pen = list_line(list, i, &area);
        pen_cell_right(&pen, LINE_WIDTH, STYLE_FAINT,
                       report->line ? phrase("%" PRIu64, report->line).text : "");
        pen_cell(&pen, key_width, STYLE_STRONG, text_or(report->key, ""));
        pen_text(&pen, STYLE_PLAIN, row_detail_summary(report).text);
    }
}

struct phrase preview_lists_by_column(const rs_findings *findings)
{
    struct phrase list = {""};
    for (size_t i = 0; i < findings->column_count; i++)
        if (findings->columns[i].compared)
            list = phrase("%s%s%s %s", list.text, *list.text ? ", " : "",
                          findings->columns[i].column, number(findings->columns[i].rows).text);
    if (findings->checksum_only)
        list = phrase("%s%s%s checksum only", list.text, *list.text ? "; " : "",
                      number(findings->checksum_only).text);
    return list;
}

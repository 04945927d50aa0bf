/* Describes the outcome of one row. */
#include "screens/row_detail.h"

#include "model/runner.h"
#include "model/task.h"
#include "shell/dialog.h"

#include <inttypes.h>

static struct phrase table_summary(const rs_table_count *table)
{
    return phrase("%s +%" PRIu64 " ~%" PRIu64 " -%" PRIu64, table->table, table->inserted,
                  table->updated, table->deleted);
}

static struct phrase change_summary(const rs_change *change, rs_outcome outcome)
{
    if (outcome == RS_UPDATED)
        return phrase("%s %s -> %s", change->column, shown(change->before).text,
                      shown(change->after).text);
    return shown(outcome == RS_INSERTED || !change->before.bytes ? change->after : change->before);
}

struct phrase row_detail_summary(const rs_report *report)
{
    if (report->reason && report->outcome != RS_UPDATED)
        return phrase("%s", report->reason);
    struct phrase summary = {""};
    for (size_t i = 0; i < report->change_count && strlen(summary.text) < 200; i++) {
        const rs_change *change = &report->changes[i];
        if (report->outcome == RS_UPDATED ? change->differs && change->compared : change->compared)
            summary = phrase("%s%s%s", summary.text, *summary.text ? ", " : "",
                             change_summary(change, report->outcome).text);
    }
    for (size_t i = 1; i < report->table_count; i++)
        summary = phrase("%s%s%s", summary.text, *summary.text ? "; " : "",
                         table_summary(&report->tables[i]).text);
    return !*summary.text && report->outcome == RS_UPDATED ? phrase("(checksum only)") : summary;
}

static void describe_change(struct lines *lines, const rs_change *change, rs_outcome outcome)
{
    if (outcome != RS_UPDATED) {
        lines_row(lines, STYLE_PLAIN, phrase("  %s", change->column).text,
                  change_summary(change, outcome).text, NULL);
        return;
    }
    struct phrase after = change->differs ? shown(change->after) : phrase("(same)");
    if (change->differs && !change->compared)
        after = phrase("%s (not compared)", after.text);
    lines_row(lines, change->differs ? STYLE_WARNING : STYLE_PLAIN,
              phrase("%c %s", change->differs ? '~' : ' ', change->column).text,
              shown(change->before).text, after.text, NULL);
}

static bool is_edge(char byte)
{
    return strchr(",;|\t\r\n\" <>:[]{}", byte) != NULL;
}

/* Where the value stands by itself in the record, and not as part of a longer one. */
static const char *find_value(rs_text record, rs_text value)
{
    const char *end = record.bytes + record.length;
    for (const char *at = record.bytes;
         (at = memmem(at, (size_t)(end - at), value.bytes, value.length)); at++)
        if ((at == record.bytes || is_edge(at[-1])) &&
            (at + value.length == end || is_edge(at[value.length])))
            return at;
    return NULL;
}

/* A reason quotes the value at fault, which can then be found in the record. */
static void describe_record(struct lines *lines, const rs_report *report)
{
    rs_text record = report->record;
    const char *open = strchr(text_or(report->reason, ""), '"');
    size_t length = open ? strcspn(open + 1, "\"") : 0;
    const char *found = length ? find_value(record, (rs_text){open + 1, length}) : NULL;
    if (found)
        lines_point(lines, record, (size_t)(found - record.bytes), length);
    else
        lines_add(lines, STYLE_PLAIN, "%s", shown(record).text);
}

/* The order in which a row's columns are listed. */
enum change_rank { CHANGE_COMPARED, CHANGE_IGNORED, CHANGE_NONE, CHANGE_RANK_COUNT };

static enum change_rank change_rank(const rs_change *change, rs_outcome outcome)
{
    if (outcome != RS_UPDATED || (change->differs && change->compared))
        return CHANGE_COMPARED;
    return change->differs ? CHANGE_IGNORED : CHANGE_NONE;
}

void row_detail_columns(struct lines *lines, const rs_report *report)
{
    for (enum change_rank rank = 0; rank < CHANGE_RANK_COUNT; rank++)
        for (size_t i = 0; i < report->change_count; i++)
            if (change_rank(&report->changes[i], report->outcome) == rank)
                describe_change(lines, &report->changes[i], report->outcome);
}

void row_detail_describe(struct lines *lines, const rs_report *report)
{
    struct phrase where =
        report->line ? phrase("Line %" PRIu64, report->line) : phrase("Stored row");
    const char *key = text_or(report->key, "");
    if (report->outcome == RS_REJECTED)
        lines_add(lines, STYLE_BAD, "%s:%" PRIu64 ": %s", path_name(report->file), report->line,
                  text_or(report->reason, ""));
    else
        lines_add(lines, STYLE_STRONG, "%s%s%s: %s%s%s", where.text, *key ? ", key " : "", key,
                  outcome_label(report->outcome), report->reason ? "; " : "",
                  text_or(report->reason, ""));
    if (report->record.length)
        describe_record(lines, report);
    for (size_t i = 0; report->table_count > 1 && i < report->table_count; i++) {
        const rs_table_count *table = &report->tables[i];
        lines_add(lines, STYLE_PLAIN,
                  "  %s: %" PRIu64 " inserted, %" PRIu64 " updated, %" PRIu64 " deleted",
                  table->table, table->inserted, table->updated, table->deleted);
    }
    if (report->outcome == RS_UPDATED && report->change_count)
        lines_row(lines, STYLE_FAINT, "  Column", "In the table", "Afterwards", NULL);
    row_detail_columns(lines, report);
}

/* Several rows can start on one line, as in a one-line JSON array or in the files of a glob. */
struct explaining {
    rs_preview *reports;
    rs_outcome outcome;
    uint64_t position; /* In the list of all rows with that outcome. */
    char *file;
    uint64_t line;
    uint64_t earlier, seen; /* Rows with this file, line and outcome: before it, and met so far. */
    size_t memory_bytes;
    bool read_only;
    struct lines lines;
};

static void report_columns(struct lines *lines, const rs_explanation *explanation)
{
    lines_row(lines, STYLE_KEY, "  Column", "From", "Converted", "In the table", NULL);
    for (size_t i = 0; i < explanation->column_count; i++) {
        const rs_explained_column *column = &explanation->columns[i];
        enum style style = column->problem   ? STYLE_BAD
                           : column->differs ? STYLE_WARNING
                                             : STYLE_PLAIN;
        lines_row(lines, style,
                  phrase("%c %s%s",
                         column->problem   ? '!'
                         : column->differs ? '~'
                                           : ' ',
                         column->column, column->compared ? "" : " (ignored)")
                      .text,
                  column->formula, text_or(column->problem, shown(column->converted).text),
                  explanation->match_count ? shown(column->stored).text : "", NULL);
    }
}

static void report_explanation(void *context, const rs_explanation *explanation)
{
    struct explaining *explaining = context;
    if (explanation->outcome != explaining->outcome ||
        !text_same(explanation->file, explaining->file) ||
        explaining->seen++ != explaining->earlier)
        return;
    struct lines *lines = &explaining->lines;
    lines_add(lines, STYLE_STRONG, "%s:%" PRIu64 ": %s%s%s", path_name(explanation->file),
              explanation->line, outcome_label(explanation->outcome),
              explanation->reason ? "; " : "", text_or(explanation->reason, ""));
    lines_blank(lines);
    if (explanation->qualification)
        lines_row(lines, STYLE_PLAIN, "Looks for", explanation->qualification, NULL);
    if (explanation->checksum)
        lines_row(lines, STYLE_PLAIN, "Source checksum", explanation->checksum, NULL);
    for (size_t i = 0; i < explanation->match_count; i++) {
        lines_row(lines, STYLE_PLAIN, "Matches", explanation->matches[i].key, NULL);
        lines_row(lines, STYLE_PLAIN, "Stored checksum",
                  shown(explanation->matches[i].checksum).text, NULL);
    }
    lines_blank(lines);
    report_columns(lines, explanation);
    lines_blank(lines);
    lines_row(lines, STYLE_KEY, "  Field", "In the source", NULL);
    for (size_t i = 0; i < explanation->field_count; i++)
        lines_row(lines, STYLE_PLAIN, phrase("  %s", explanation->fields[i].name).text,
                  shown(explanation->fields[i].value).text, NULL);
    lines_blank(lines);
}

static rs_status count_earlier_rows(struct explaining *explaining, rs_error *err)
{
    rs_rows *rows = NULL;
    rs_status status =
        rs_preview_rows(&rows, explaining->reports, explaining->outcome, NULL, NULL, NULL, err);
    for (uint64_t at = explaining->position; status == RS_OK && at-- > 0;) {
        const rs_listed *row;
        size_t count = 0;
        status = rs_rows_fetch(&row, &count, rows, at, 1, err);
        if (status != RS_OK || !count || row->report.line != explaining->line ||
            !text_same(row->report.file, explaining->file))
            break;
        explaining->earlier++;
    }
    rs_rows_free(rows);
    return status;
}

static rs_status explain(struct task *task, rs_error *err)
{
    struct explaining *explaining = task->data;
    rs_run_options options = {.dry_run = true,
                              .as_prepared = true,
                              .sandbox = explaining->read_only ? rs_sandbox_read_only() : NULL,
                              .memory_bytes = explaining->memory_bytes,
                              .monitor = task->monitor,
                              .context = explaining};
    rs_status status = count_earlier_rows(explaining, err);
    if (status == RS_OK)
        status = rs_job_explain(task->job, &options, explaining->line, report_explanation, err);
    if (status == RS_OK && !explaining->lines.count)
        return refuse(err, "This row's outcome has changed since the preview; p previews again.");
    return status;
}

static void show_explanation(struct app *app, struct task *task)
{
    struct explaining *explaining = task->data;
    dialog_show(app->ui, "Explain", &explaining->lines);
}

static void free_explaining(void *data)
{
    struct explaining *explaining = data;
    lines_clear(&explaining->lines);
    free(explaining->file);
    free(explaining);
}

void row_detail_explain(struct app *app, rs_preview *reports, const rs_listed *row)
{
    static const struct task_kind kind = {"Previewing up to that row", explain, show_explanation,
                                          free_explaining};
    struct explaining *explaining = allocate(sizeof *explaining);
    explaining->reports = reports;
    explaining->outcome = row->report.outcome;
    explaining->position = row->position;
    explaining->file = text_copy(row->report.file);
    explaining->line = row->report.line;
    explaining->memory_bytes = app->options->memory_bytes;
    explaining->read_only = app->runner->read_only;
    task_await(app, &kind, explaining);
}

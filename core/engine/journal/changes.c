/* What journalled runs changed. The journal keeps a row's old values, and of its new ones only a
 * fingerprint. So the writes are read from the last to the first, and a write's new values are the
 * old ones of the next write to that row, or else the row as it is. The fingerprint shows whether
 * someone edited the row in between. */
#include "base/monitor.h"
#include "base/text.h"
#include "engine/bind/columns.h"
#include "engine/journal/past_rows.h"
#include "engine/report/outcome_log.h"
#include "engine/report/row_report.h"
#include "state/journal.h"
#include "state/search_path.h"

#include <rowsmith/trust.h>
#include <stdio.h>

typedef struct {
    rs_context *context;
    rs_state *state;
    rs_past_rows *rows;
    const char *key;
    rs_past_change_fn *on_change;
    FILE *file;

    const rs_journal_summary *run;
    size_t number;
    bool is_wanted; /* Else the run is read only for its old values. */
    rs_arena page, passing;
    rs_buffer text;
} reading;

/* The row that names a write: as it became, unless it was deleted. */
static const rs_value *named_row(const rs_past_write *write)
{
    return write->after ? write->after : write->before;
}

static const char *join_key(reading *read, const rs_past_table *layout, const rs_value *row)
{
    read->text.length = 0;
    for (size_t i = 0; i < layout->names.count; i++) {
        const rs_text part = rs_value_show(&read->passing, &row[layout->names.at[i]]);
        rs_buffer_text(&read->text, i ? ", " : "");
        rs_buffer_add(&read->text, part.bytes, part.length);
    }
    return rs_arena_strdup(&read->passing, rs_buffer_string(&read->text));
}

static bool has_key(reading *read, const rs_past_table *layout, const rs_value *row)
{
    for (size_t i = 0; row && i < layout->names.count; i++)
        if (rs_text_alike(rs_value_show(&read->passing, &row[layout->names.at[i]]),
                          rs_text_of(read->key)))
            return true;
    return row && layout->names.count > 1 && rs_name_alike(join_key(read, layout, row), read->key);
}

static bool is_sought(reading *read, const rs_past_write *write)
{
    rs_arena_reset(&read->passing);
    return !rs_state_owns(write->layout->table) &&
           (!read->key || has_key(read, write->layout, write->after) ||
            has_key(read, write->layout, write->before));
}

static bool is_checksum(const rs_binding *root, const rs_past_table *layout, size_t column)
{
    return root->checksum != RS_NO_COLUMN && strcmp(layout->table, root->table->name) == 0 &&
           strcmp(layout->columns[column], root->table->columns[root->checksum].name) == 0;
}

static rs_named_value named_value(const rs_past_write *write, const rs_value *after,
                                  const bool *numeric, size_t column)
{
    rs_named_value value = {
        .name = write->layout->columns[column], .numeric = numeric[column], .compared = true};
    if (write->before)
        value.before = write->before[column];
    if (after)
        value.after = after[column];
    value.differs = !rs_value_identical(&value.before, &value.after);
    return value;
}

/* With no `after` for a write that left a row, its columns are left out. */
static rs_row_report describe(reading *read, const rs_past_write *write, const rs_value *after)
{
    const rs_past_table *layout = write->layout;
    const bool *numeric = rs_past_rows_numeric(read->rows, layout);
    rs_row_report report = {.outcome = !write->before ? RS_INSERTED
                                       : write->after ? RS_UPDATED
                                                      : RS_DELETED,
                            .key_count = layout->names.count};
    report.key = rs_arena_array(&read->passing, report.key_count, sizeof *report.key);
    for (size_t i = 0; i < report.key_count; i++)
        report.key[i] = named_value(write, named_row(write), numeric, layout->names.at[i]);
    if (write->after && !after)
        return report;
    report.columns = rs_arena_array(&read->passing, layout->visible_count, sizeof *report.columns);
    for (size_t i = 0; i < layout->visible_count; i++)
        if (!is_checksum(read->context->root, layout, i))
            report.columns[report.column_count++] = named_value(write, after, numeric, i);
    return report;
}

static void call_back(reading *read, const rs_past_write *write, const rs_row_report *report)
{
    rs_arena *arena = &read->passing;
    rs_change *changes = rs_arena_array(arena, report->column_count, sizeof *changes);
    for (size_t i = 0; i < report->column_count; i++) {
        const rs_named_value *value = &report->columns[i];
        changes[i] = (rs_change){value->name, rs_value_show(arena, &value->before),
                                 rs_value_show(arena, &value->after), value->differs, true};
    }
    const rs_past_change change = {
        .run = read->number,
        .started = read->run->run.started,
        .table = write->layout->table,
        .report = {.outcome = report->outcome,
                   .file = read->run->run.source,
                   .key = join_key(read, write->layout, named_row(write)),
                   .reason = report->reason,
                   .changes = changes,
                   .change_count = report->column_count},
    };
    read->on_change(read->context->options.context, &change);
}

static rs_status write_line(reading *read, const rs_past_write *write, const rs_row_report *report,
                            rs_error *err)
{
    rs_buffer *line = &read->text;
    line->length = 0;
    rs_buffer_format(line, "{\"run\": %zu, \"started\": ", read->number);
    rs_buffer_json(line, rs_text_of(read->run->run.started));
    rs_buffer_text(line, ", \"table\": ");
    rs_buffer_json(line, rs_text_of(write->layout->table));
    rs_buffer_text(line, ", ");
    rs_row_report_json_members(line, report, &read->passing);
    rs_buffer_text(line, "}\n");
    if (fwrite(line->bytes, line->length, 1, read->file) != 1)
        return rs_fail_errno(err, RS_EIO, read->context->options.changes_path, "write the changes");
    return RS_OK;
}

static rs_status report_write(reading *read, const rs_past_write *write, const rs_value *current,
                              rs_error *err)
{
    const rs_value *after = NULL;
    const rs_status status =
        write->after ? rs_past_rows_next(&after, read->rows, write, current, &read->passing, err)
                     : RS_OK;
    if (status != RS_OK)
        return status;
    const bool is_exact =
        !write->after || (after && rs_page_fingerprint(after, write->layout->visible_count,
                                                       &read->text) == write->fingerprint);
    const bool undone = read->run->undone;
    rs_row_report report = describe(read, write, undone && !is_exact ? NULL : after);
    if (undone)
        report.reason =
            is_exact ? "the run was undone" : "the run was undone, so its new values are not known";
    else if (!is_exact)
        report.reason = after ? "the row was edited after this run, so the new values may not be "
                                "the run's own"
                              : "the row was later deleted or moved outside this job, so its new "
                                "values are not known";
    if (read->on_change)
        call_back(read, write, &report);
    return read->file ? write_line(read, write, &report, err) : RS_OK;
}

static rs_status read_page(void *context, rs_text page, rs_error *err)
{
    reading *read = context;
    const rs_past_write *all = NULL;
    size_t total = 0, count = 0;
    rs_arena_reset(&read->page);
    if (!rs_page_read(&all, &total, page, &read->page))
        return rs_fail(err, RS_EDATA, rs_store_about(read->context->store)->name, NULL,
                       "the journal is damaged");
    rs_past_write *writes = rs_arena_array(&read->page, total, sizeof *writes);
    for (size_t i = total; i > 0; i--)
        if (is_sought(read, &all[i - 1]))
            writes[count++] = all[i - 1];

    const rs_value **current = rs_arena_array(&read->page, count, sizeof(rs_value *));
    rs_status status = rs_monitor_check(read->context->options.monitor, err);
    if (status == RS_OK && read->is_wanted)
        status = rs_past_rows_fetch(current, read->rows, writes, count, &read->page, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        rs_arena_reset(&read->passing);
        if (read->is_wanted)
            status = report_write(read, &writes[i], current[i], err);
        if (status == RS_OK)
            status = rs_past_rows_step_back(read->rows, &writes[i], err);
    }
    return status;
}

static rs_status open_file(reading *read, const char *path, rs_error *err)
{
    const rs_status status = rs_outcome_log_check_path(read->context, path, err);
    if (status != RS_OK)
        return status;
    read->file = fopen(path, "we");
    return read->file ? RS_OK : rs_fail_errno(err, RS_EJOB, path, "write the changes");
}

static rs_status read_runs(reading *read, uint32_t id, rs_error *err)
{
    rs_context *context = read->context;
    const rs_table *table = context->root->table;
    const rs_journal_summary *runs = NULL;
    size_t count = 0;
    rs_status status = rs_journal_runs(&runs, &count, read->state, context->spec->name, table->name,
                                       &context->arena, err);
    if (status == RS_OK && !count)
        status = rs_search_path_check_journal(context->store, table, context->spec->name, err);
    while (id && count && (uint32_t)runs[count - 1].run.number != id)
        count--;
    if (status == RS_OK && id && !count)
        return rs_fail(err, RS_EDATA, context->spec->path, "<journal keep> says how many are kept",
                       "the journal no longer has this run");
    if (status == RS_OK && context->options.changes_path)
        status = open_file(read, context->options.changes_path, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        read->run = &runs[i];
        read->number = i + 1;
        read->is_wanted = !id || i + 1 == count;
        status =
            rs_journal_read(read->state, &runs[i].run, RS_JOURNAL_WRITES, read_page, read, err);
    }
    return status;
}

rs_status rs_job_changes(const rs_job *job, const rs_run_options *options, uint32_t id,
                         const char *key, rs_past_change_fn *on_change, rs_error *err)
{
    reading read = {.key = key, .on_change = on_change};
    rs_status status = rs_context_open(&read.context, job, options, RS_ACCESS_READ, err);
    if (status != RS_OK)
        return status;
    read.state = rs_state_new(read.context->store);
    read.rows = rs_past_rows_new(read.context->store, read.context->options.memory_bytes / 2);
    status = read_runs(&read, id, err);
    if (read.file && fclose(read.file) != 0 && status == RS_OK)
        status = rs_fail_errno(err, RS_EIO, options->changes_path, "write the changes");
    rs_buffer_free(&read.text);
    rs_arena_free(&read.passing);
    rs_arena_free(&read.page);
    rs_past_rows_free(read.rows);
    rs_state_free(read.state);
    rs_context_close(read.context);
    return status;
}

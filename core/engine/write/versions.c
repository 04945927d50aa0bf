/* Write the rows of a job with <versions>: close a key's open version, and insert its next. */
#include "engine/write/versions.h"

#include "engine/transform/compare.h"
#include "engine/write/dml.h"
#include "engine/write/periods.h"

static const rs_reject_reason gone = {.cause = "someone else closed or removed the matched row"};

static bool is_open(const rs_value *stored, rs_writer *writer)
{
    const rs_binding *root = writer->context->root;
    const rs_versioning *versioning = root->versions;
    for (size_t i = 0; stored && i < versioning->end_count; i++)
        if (rs_column_holds(&root->table->columns[versioning->end], &stored[versioning->end],
                            &versioning->ends[i], &writer->scratch))
            return true;
    return false;
}

/* What a new version holds. `previous` is the whole of the one that it follows, or NULL. */
static const rs_value *next_values(const rs_row *row, const rs_value *time,
                                   const rs_value *previous, rs_writer *writer)
{
    const rs_binding *root = writer->context->root;
    const rs_columns written = root->versions->inserting.written;
    rs_value *values = rs_arena_take(&writer->arena, written.count * sizeof *values);
    size_t filled = root->written.count;
    memcpy(values, row->entry.values, filled * sizeof *values);
    values[filled++] = *time;
    values[filled++] = root->versions->open_end;
    if (root->versions->current != RS_NO_COLUMN)
        values[filled++] = rs_value_integer(true);
    for (; filled < written.count; filled++)
        values[filled] = previous ? previous[written.at[filled]] : (rs_value){.kind = RS_ABSENT};
    for (size_t i = 0; previous && i < root->mapping_count; i++)
        if ((!root->mappings[i].updated || values[i].kind == RS_ABSENT) &&
            !rs_columns_have(root->table->primary_key, written.at[i]))
            values[i] = previous[written.at[i]];
    return values;
}

static void add_update(rs_write ***list, const rs_binding *binding, const rs_value *values,
                       const rs_row *row, const rs_matched_row *matched, rs_writer *writer)
{
    rs_write *write = rs_write_add(list, binding, RS_UPDATE, values, matched, &writer->arena);
    write->guard = rs_row_guard(row, writer);
}

static void add_close(rs_write ***list, const rs_value *end, const rs_row *row,
                      const rs_matched_row *matched, rs_writer *writer)
{
    const rs_value values[] = {*end, rs_value_integer(false)};
    add_update(list, &writer->context->root->versions->closing,
               memcpy(rs_arena_take(&writer->arena, sizeof values), values, sizeof values), row,
               matched, writer);
}

static void add_insert(rs_write ***list, const rs_row *row, const rs_value *time,
                       const rs_value *previous, rs_writer *writer)
{
    rs_write_add(list, &writer->context->root->versions->inserting, RS_INSERT,
                 next_values(row, time, previous, writer), NULL, &writer->arena);
}

/* Add what the row does to one open version, or reject the row. */
static void add_change(rs_write ***list, rs_row *row, const rs_value *time,
                       const rs_matched_row *matched, rs_writer *writer)
{
    const rs_binding *root = writer->context->root;
    if (!is_open(matched->stored, writer)) {
        rs_row_refuse(row, &gone, root, &writer->arena);
        return;
    }
    const rs_value *start = &matched->stored[root->versions->start];
    const int order = rs_time_order(time, start, &writer->arena);
    if (row->outcome == RS_DELETED) {
        const rs_value *end = order < 0 ? start : time;
        rs_periods_note_close(rs_periods_of(writer), end, &writer->arena);
        add_close(list, end, row, matched, writer);
    } else if (order < 0) {
        rs_row_reject_early(row, time, start, "before the start of the open version", writer);
    } else if (order == 0) {
        add_update(list, root, row->entry.values, row, matched, writer);
    } else {
        add_close(list, time, row, matched, writer);
        add_insert(list, row, time, matched->stored, writer);
    }
}

/* Give the row its writes, none of them made yet; a rejected row has none. */
static void plan_writes(rs_row *row, const rs_value *time, rs_writer *writer)
{
    rs_write **list = &row->writes;
    row->writes = NULL;
    if (row->outcome == RS_INSERTED)
        add_insert(&list, row, time, NULL, writer);
    for (size_t i = 0; i < row->used_matches && row->outcome != RS_REJECTED; i++)
        if (row->outcome == RS_DELETED || !row->matches[i].same)
            add_change(&list, row, time, &row->matches[i], writer);
    if (row->outcome == RS_REJECTED)
        row->writes = NULL;
}

/* Make all the rows' writes: the closes, then the rewrites, then the inserts. */
static rs_status make_writes(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    const rs_periods *periods = rs_periods_of(writer);
    rs_target *const targets[] = {periods->closing, writer->connection.target, periods->inserting};
    rs_status status = RS_OK;
    for (size_t kind = 0; status == RS_OK && kind < RS_COUNT(targets); kind++) {
        rs_write **writes = NULL;
        size_t made = 0;
        for (size_t i = 0; i < count; i++) {
            for (rs_write *write = rows[i]->writes; write; write = write->next) {
                if (write->binding != targets[kind]->binding)
                    continue;
                writes = rs_arena_append(&writer->arena, writes, made, sizeof *writes);
                writes[made++] = write;
            }
        }
        if (made)
            status = rs_target_write(targets[kind], writes, made, &writer->arena, err);
    }
    return status;
}

static const rs_reject_reason *first_refusal(rs_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (const rs_write *write = rows[i]->writes; write; write = write->next)
            if (write->refusal)
                return write->refusal;
    return NULL;
}

static void reject_refused(rs_writer *writer, rs_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const rs_reject_reason *refusal = first_refusal(&rows[i], 1);
        if (refusal)
            rs_row_refuse(rows[i], refusal, writer->context->root, &writer->arena);
    }
}

/* Make all the rows' writes in one savepoint. If there is a *refusal, none of them stands. */
static rs_status write_all_or_none(const rs_reject_reason **refusal, rs_writer *writer,
                                   rs_row *const *rows, size_t count, rs_error *err)
{
    rs_store *store = writer->connection.store;
    const rs_reject_reason *deferred = NULL;
    rs_status status = rs_store_savepoint(store, err);
    if (status == RS_OK)
        status = make_writes(writer, rows, count, err);
    *refusal = first_refusal(rows, count);
    if (status == RS_OK)
        status = rs_store_end_savepoint(&deferred, store, !*refusal, &writer->arena, err);
    if (deferred)
        *refusal = deferred;
    return status;
}

static bool only_insert(rs_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i]->writes && rows[i]->writes->verb != RS_INSERT)
            return false;
    return true;
}

/* Whether a write for one key can decide if a write for another is refused. */
static bool keys_interact(const rs_binding *root)
{
    const rs_table *table = root->table;
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (strcmp(table->foreign_keys[i].child, table->foreign_keys[i].parent) == 0)
            return true;
    for (size_t i = 0; i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        if (index->unique && !rs_columns_within(root->match.keys, index->columns) &&
            !rs_columns_within(index->columns, table->primary_key))
            return true;
    }
    return table->order_matters;
}

/* Rows go to the store together where they can. If it refuses any of those that took two writes,
 * each half is tried again. */
static rs_status write_rows(rs_writer *writer, rs_row *const *rows, const rs_value *times,
                            size_t count, rs_error *err)
{
    for (size_t i = 0; i < count; i++)
        plan_writes(rows[i], &times[i], writer);
    rs_status status = RS_OK;
    if (only_insert(rows, count) || (count == 1 && !rows[0]->writes->next)) {
        status = make_writes(writer, rows, count, err);
        reject_refused(writer, rows, count);
        return status;
    }
    if (count == 1 || !keys_interact(writer->context->root)) {
        const rs_reject_reason *refusal = NULL;
        status = write_all_or_none(&refusal, writer, rows, count, err);
        if (refusal && count == 1)
            rs_row_refuse(rows[0], refusal, writer->context->root, &writer->arena);
        if (status != RS_OK || !refusal || count == 1)
            return status;
    }
    const size_t half = count / 2;
    status = write_rows(writer, rows, times, half, err);
    return status == RS_OK ? write_rows(writer, rows + half, times + half, count - half, err)
                           : status;
}

rs_status rs_versions_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_value *times = rs_arena_array(&writer->arena, count, sizeof *times);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = rs_row_time(&times[i], rows[i], writer, err);
    if (status == RS_OK)
        status = rs_periods_check_returns(rs_periods_of(writer), writer, rows, times, count, err);
    return status == RS_OK ? write_rows(writer, rows, times, count, err) : status;
}

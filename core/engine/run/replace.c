/* mode="replace": empty the table before the run appends to it. One DELETE does that, and the rows
 * are read first only if the journal or a report wants them. */
#include "engine/run/replace.h"

#include "engine/write/dml.h"
#include "scratch/spool.h"

#include <inttypes.h>

typedef struct {
    rs_writer *writer;
    rs_outcome_log *outcome_log;
    const rs_binding *root;
    rs_spool *rows;
    uint64_t count;
    bool one_by_one; /* Children or cross references go with each row. */
} emptying;

rs_status rs_replace_check(const rs_context *context, rs_error *err)
{
    const rs_table *table = context->root->table;
    for (size_t i = 0; context->spec->replaces && i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (key->cascades_delete && strcmp(key->parent, table->name) == 0)
            return rs_fail(err, RS_EJOB, context->spec->target.where,
                           "use mode=\"update\" with <missing>, or drop the foreign key's "
                           "ON DELETE action",
                           "mode=\"replace\" would empty \"%s\", and its deletes cascade to \"%s\"",
                           table->name, key->child);
    }
    return RS_OK;
}

static rs_status fail_refused(const emptying *e, const rs_reject_reason *refusal, rs_error *err)
{
    return rs_fail(err, RS_EDATA, e->root->spec->where,
                   "use mode=\"update\" with <missing>, which leaves the rows that stay in place",
                   "\"%s\" cannot be emptied: %s", e->root->table->name,
                   rs_reject_reason_to_text(&e->writer->arena, refusal));
}

static rs_status keep_row(void *user_data, const rs_value *row, rs_error *err)
{
    emptying *e = user_data;
    rs_buffer *packed = &e->writer->scratch;
    packed->length = 0;
    for (size_t i = 0; i < e->root->whole.count; i++)
        rs_value_pack(packed, &row[i]);
    e->count++;
    return rs_spool_add(e->rows, rs_buffer_view(packed), err);
}

static bool refers_to_itself(const rs_table *table)
{
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (strcmp(table->foreign_keys[i].child, table->foreign_keys[i].parent) == 0)
            return true;
    return false;
}

/* Where rows point at earlier rows, the last is taken first, so that undo puts it back last. */
static rs_status read_rows(emptying *e, rs_error *err)
{
    const rs_table *table = e->root->table;
    const rs_query query = {.verb = RS_SELECT,
                            .table = table,
                            .returns = e->root->whole,
                            .order =
                                refers_to_itself(table) ? rs_table_order(table) : (rs_columns){0},
                            .descending = refers_to_itself(table),
                            .for_update = e->writer->journal != NULL};
    return rs_store_scan(e->writer->connection.store, &query, NULL, keep_row, e, err);
}

static rs_status account_for_row(emptying *e, rs_text packed, rs_error *err)
{
    rs_writer *writer = e->writer;
    rs_arena_reset(&writer->arena);
    rs_value *stored = rs_arena_array(&writer->arena, e->root->whole.count, sizeof *stored);
    for (size_t i = 0; i < e->root->whole.count; i++)
        rs_value_unpack(&stored[i], &packed);
    rs_removal removal = {0};
    const rs_write write = {.binding = e->root, .verb = RS_DELETE, .before = stored};
    const rs_status status =
        e->one_by_one ? rs_writer_delete(&removal, writer, (const rs_value *[]){stored}, 1, err)
                      : rs_writer_note(writer, &write, err);
    if (removal.refusal)
        return fail_refused(e, removal.refusal, err);
    return status == RS_OK ? rs_outcome_log_vanished(e->outcome_log, stored, removal.writes, err)
                           : status;
}

static rs_status delete_all(uint64_t *deleted, const emptying *e, rs_error *err)
{
    rs_store *store = e->writer->connection.store;
    const rs_query query = {.verb = RS_DELETE, .table = e->root->table};
    rs_call call = {.parameters = &(const rs_value){0}};
    rs_status status = rs_store_prepare(&call.statement, store, &query, err);
    if (status == RS_OK)
        status = rs_store_call(store, &call, 1, &e->writer->arena, err);
    *deleted = call.row_count;
    return call.refusal ? fail_refused(e, call.refusal, err) : status;
}

static rs_status empty_and_account(emptying *e, rs_error *err)
{
    rs_status status = read_rows(e, err);
    uint64_t deleted = e->count;
    if (status == RS_OK && !e->one_by_one)
        status = delete_all(&deleted, e, err);
    if (status == RS_OK && deleted != e->count)
        return rs_fail(err, RS_EDATA, e->root->spec->where,
                       "see whether a trigger keeps rows, or someone else is writing the table",
                       "\"%s\" had %" PRIu64 " rows, but emptying it deleted %" PRIu64,
                       e->root->table->name, e->count, deleted);
    rs_text packed;
    while (status == RS_OK && (status = rs_spool_next(&packed, e->rows, err)) == RS_OK)
        status = account_for_row(e, packed, err);
    return status == RS_DONE ? RS_OK : status;
}

rs_status rs_replace_empty(rs_writer *writer, rs_outcome_log *outcome_log, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    rs_status status = rs_writer_begin(writer, err);
    /* Two runs at once would each miss the other's new rows, and leave both sets. */
    if (status == RS_OK && !rs_store_about(writer->connection.store)->one_writer)
        status = rs_store_transaction_lock(writer->connection.store, root->table->name, err);
    if (status != RS_OK)
        return status;
    emptying e = {.writer = writer,
                  .outcome_log = outcome_log,
                  .root = root,
                  .one_by_one = root->child_count || writer->batch.has_pairs};
    if (e.one_by_one || writer->journal || writer->connection.lookups ||
        root->table->has_triggers || rs_outcome_log_wants(outcome_log) >> RS_VANISHED & 1) {
        e.rows = rs_spool_new(writer->context->options.memory_bytes / 8);
        status = empty_and_account(&e, err);
        rs_spool_free(e.rows);
    } else {
        status = delete_all(&e.count, &e, err);
        rs_batch_count_deletes(&writer->batch, e.count);
    }
    rs_batch_count_outcome(&writer->batch, RS_VANISHED, e.count);
    return status;
}

rs_status rs_replace_finish(const rs_writer *writer, rs_error *err)
{
    if (writer->batch.counts.outcomes[RS_INSERTED])
        return RS_OK;
    const rs_context *context = writer->context;
    return rs_fail(err, RS_EDATA, rs_source_describe(context->source)->origin->name,
                   "see why the source is empty, or why its rows are left out",
                   "mode=\"replace\" has no row to insert, so \"%s\" is left as it was",
                   context->root->table->name);
}

/* One connection's share of a run: it begins and ends batches, and records their writes. */
#include "engine/write/writer.h"

#include "engine/access/match_index.h"
#include "engine/journal/journal.h"
#include "engine/transform/lookup.h"

static rs_status connect(rs_writer *writer, rs_error *err)
{
    return rs_connection_open(&writer->connection, writer->context, writer->plan,
                              writer->number > 0, &writer->converter.scope, err);
}

rs_status rs_writer_open(rs_writer **out, rs_context *context, const rs_plan *plan, unsigned number,
                         rs_error *err)
{
    rs_writer *writer = rs_alloc(1, sizeof *writer);
    *writer =
        (rs_writer){.context = context, .plan = plan, .number = number, .group_limit = SIZE_MAX};
    rs_converter_init(&writer->converter, context);
    writer->converter.scope.arena = &writer->arena;
    rs_batch_init(&writer->batch, context);
    rs_retry_init(&writer->retry, plan->keeps_rows);

    const rs_status status = number ? RS_OK : connect(writer, err);
    *out = status == RS_OK ? writer : NULL;
    if (status != RS_OK)
        rs_writer_close(writer);
    return status;
}

void rs_writer_close(rs_writer *writer)
{
    if (!writer)
        return;
    rs_writer_abandon(writer);
    rs_journal_free(writer->journal);
    rs_connection_close(&writer->connection);
    rs_retry_free(&writer->retry);
    rs_converter_free(&writer->converter);
    rs_buffer_free(&writer->scratch);
    rs_arena_free(&writer->arena);
    free(writer);
}

void rs_writer_drop_index(rs_writer *writer)
{
    rs_match_index_free(writer->index);
    writer->index = NULL;
}

/* Forget what others may have changed since the last transaction. */
static rs_status catch_up(rs_writer *writer, bool rolled_back, rs_error *err)
{
    bool changed_by_others = false;
    /* Among parallel writers each would count the others' commits. */
    rs_status status =
        writer->plan->writers == 1
            ? rs_store_changed_by_others(&changed_by_others, writer->connection.store, err)
            : RS_OK;
    if (changed_by_others) {
        rs_writer_drop_index(writer);
        rs_request_ids_forget(&writer->request_ids);
    }
    if (status == RS_OK && writer->connection.lookups)
        status =
            rs_lookups_begin(writer->connection.lookups, changed_by_others || rolled_back, err);
    if (status != RS_OK)
        return status;
    return rs_batch_find_pairs(&writer->batch, writer->context, writer->connection.state, err);
}

rs_status rs_writer_begin(rs_writer *writer, rs_error *err)
{
    if (writer->batch.open)
        return RS_OK;
    rs_status status = writer->connection.store ? RS_OK : connect(writer, err);
    if (status == RS_OK && !writer->context->in_transaction && !writer->context->holds_before) {
        rs_store_name_transaction(writer->connection.store, writer->transaction_name);
        status = rs_store_begin(writer->connection.store, err);
    }
    if (status != RS_OK)
        return status;
    const bool rolled_back = writer->batch.abandoned;
    rs_batch_begin(&writer->batch);
    status = rs_state_make(writer->connection.state, writer->plan->state_parts, err);
    return status == RS_OK ? catch_up(writer, rolled_back, err) : status;
}

rs_status rs_writer_flush(rs_writer *writer, rs_error *err)
{
    if (!writer->journal || !writer->batch.open)
        return RS_OK;
    return rs_journal_flush(writer->journal, writer->connection.state, err);
}

void rs_writer_committed(rs_writer *writer)
{
    const bool dry_run = writer->context->options.dry_run;
    rs_batch_commit(&writer->batch, dry_run);
    if (dry_run)
        return;
    rs_retry_clear(&writer->retry);
    if (writer->context->holds_before)
        writer->context->holds_before = false;
}

void rs_writer_abandon(rs_writer *writer)
{
    rs_connection_rollback(&writer->connection);
    if (writer->journal)
        rs_journal_discard(writer->journal);
    rs_writer_drop_index(writer);
    rs_request_ids_forget(&writer->request_ids);
    rs_batch_abandon(&writer->batch);
}

rs_status rs_writer_note(rs_writer *writer, const rs_write *writes, rs_error *err)
{
    rs_status status = writer->connection.lookups
                           ? rs_lookups_follow(writer->connection.lookups, writes, err)
                           : RS_OK;
    for (const rs_write *write = writes; status == RS_OK && write; write = write->next) {
        rs_batch_count_write(&writer->batch, write);
        if (writer->journal)
            status = rs_journal_write(writer->journal, writer->connection.state, write, err);
    }
    return status;
}

rs_status rs_writer_record_row(rs_writer *writer, const rs_row *row, rs_error *err)
{
    if (!row->writes && !row->pairs.count)
        return RS_OK;
    rs_batch_note_write(&writer->batch);
    rs_status status = rs_writer_note(writer, row->writes, err);
    if (status == RS_OK && writer->connection.lookups)
        status = rs_lookups_follow_pairs(writer->connection.lookups, &row->pairs, err);
    if (status == RS_OK && writer->journal && row->pairs.count)
        status = rs_journal_pairs(writer->journal, writer->connection.state, &row->pairs, err);
    if (status == RS_OK)
        status = rs_retry_keep(&writer->retry, row, &writer->context->spec->shape, err);
    if (status != RS_OK || !writer->index || row->key_state != RS_KEY_READ)
        return status;
    return rs_match_index_follow(writer->index, row, err);
}

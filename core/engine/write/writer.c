/* One connection's share of a run: its batches, and doing one again when it is lost. */
#include "engine/write/writer.h"

#include "base/monitor.h"
#include "engine/access/match_index.h"
#include "engine/access/matcher.h"
#include "engine/journal/journal.h"
#include "engine/transform/compare.h"
#include "engine/transform/lookup.h"
#include "engine/write/row_group.h"
#include "state/xref.h"

enum { MOST_RETRIES = 10, KEPT_IN_MEMORY = 4 << 20 };

static void copy_tally(rs_tally *to, const rs_tally *from, const rs_context *context)
{
    memcpy(to->counts, from->counts, sizeof to->counts);
    memcpy(to->tables, from->tables, context->binding_count * sizeof *to->tables);
}

static rs_status connect(rs_writer *writer, rs_error *err)
{
    rs_context *context = writer->context;
    writer->store = context->store;
    rs_status status = writer->number ? rs_context_connect(&writer->store, context, err) : RS_OK;
    if (status != RS_OK)
        return status;
    writer->state = rs_state_new(writer->store);
    status = rs_lookups_open(&writer->lookups, context, writer->state, err);
    if (status != RS_OK)
        return status;
    rs_lookups_serve(writer->lookups, &writer->converter.scope);

    rs_images images = writer->plan->images;
    if (writer->lookups && rs_lookups_read_back(writer->lookups))
        images.before = images.after = true;
    writer->target = rs_target_new(context->root, writer->store, images, &writer->connected);
    return rs_matcher_new(&writer->matcher, context, writer->store, &writer->connected, err);
}

void rs_writer_disconnect(rs_writer *writer)
{
    rs_lookups_close(writer->lookups);
    rs_state_free(writer->state);
    if (writer->number)
        rs_store_close(writer->store);
    rs_arena_free(&writer->connected);
    writer->lookups = NULL;
    writer->state = NULL;
    writer->store = NULL;
}

rs_status rs_writer_open(rs_writer **out, rs_context *context, const rs_plan *plan, unsigned number,
                         rs_error *err)
{
    rs_writer *writer = rs_alloc(1, sizeof *writer);
    *writer = (rs_writer){.context = context, .plan = plan, .number = number};
    rs_converter_init(&writer->converter, context);
    writer->converter.scope.arena = &writer->arena;
    rs_tally *const tallies[] = {&writer->tally, &writer->begun, &writer->committed};
    for (size_t i = 0; i < RS_COUNT(tallies); i++)
        tallies[i]->tables =
            rs_arena_array(&context->arena, context->binding_count, sizeof(rs_table_count));
    if (plan->keeps_rows)
        writer->kept = rs_spool_new(KEPT_IN_MEMORY);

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
    rs_writer_disconnect(writer);
    rs_spool_free(writer->kept);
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
static rs_status catch_up(rs_writer *writer, rs_error *err)
{
    const rs_context *context = writer->context;
    bool changed_by_others = false;
    /* Among parallel writers each would take the others for strangers. */
    rs_status status = writer->plan->writers == 1
                           ? rs_store_changed_by_others(&changed_by_others, writer->store, err)
                           : RS_OK;
    if (changed_by_others) {
        rs_writer_drop_index(writer);
        writer->knows_id = false;
    }
    if (status == RS_OK && writer->lookups)
        status = rs_lookups_begin(writer->lookups, changed_by_others || writer->abandoned, err);
    writer->abandoned = false;
    writer->has_pairs = context->spec->xref_count > 0;
    if (status != RS_OK || writer->has_pairs || !rs_context_deletes(context) ||
        context->root->table->primary_key.count != 1)
        return status;
    return rs_xref_mentions(&writer->has_pairs, writer->state, context->root->table, err);
}

rs_status rs_writer_begin(rs_writer *writer, rs_error *err)
{
    if (writer->in_batch)
        return RS_OK;
    rs_status status = writer->store ? RS_OK : connect(writer, err);
    if (status == RS_OK && !writer->context->in_transaction)
        status = rs_store_begin(writer->store, err);
    if (status != RS_OK)
        return status;
    writer->in_batch = true;
    copy_tally(&writer->begun, &writer->tally, writer->context);
    status = rs_state_make(writer->state, writer->plan->state_parts, err);
    return status == RS_OK ? catch_up(writer, err) : status;
}

rs_status rs_writer_flush(rs_writer *writer, rs_error *err)
{
    if (!writer->journal || !writer->in_batch)
        return RS_OK;
    return rs_journal_flush(writer->journal, writer->state, err);
}

void rs_writer_committed(rs_writer *writer)
{
    copy_tally(&writer->committed, &writer->tally, writer->context);
    writer->wrote = false;
    if (writer->context->options.dry_run)
        return;
    writer->in_batch = false;
    memset(writer->amends, 0, sizeof writer->amends);
    if (writer->kept)
        rs_spool_clear(writer->kept);
}

void rs_writer_abandon(rs_writer *writer)
{
    if (writer->store)
        rs_store_rollback(writer->store);
    if (writer->state)
        rs_state_forget(writer->state);
    if (writer->journal)
        rs_journal_discard(writer->journal);
    rs_writer_drop_index(writer);
    writer->in_batch = writer->knows_id = false;
    writer->abandoned = true;
}

rs_status rs_writer_note(rs_writer *writer, const rs_write *writes, rs_error *err)
{
    rs_status status = writer->lookups ? rs_lookups_follow(writer->lookups, writes, err) : RS_OK;
    for (const rs_write *write = writes; status == RS_OK && write; write = write->next) {
        rs_table_count_add(&writer->tally.tables[write->binding->number], write->verb);
        writer->wrote = true;
        if (writer->journal)
            status = rs_journal_write(writer->journal, writer->state, write, err);
    }
    return status;
}

/* A kept row is its first outcome, then its record. */
static rs_status keep(rs_writer *writer, const rs_row *row, rs_error *err)
{
    writer->scratch.length = 0;
    rs_buffer_byte(&writer->scratch, (char)row->outcome);
    rs_record_pack(&writer->scratch, row->record, &writer->context->spec->shape);
    return rs_spool_add(writer->kept, rs_buffer_view(&writer->scratch), err);
}

rs_status rs_writer_record_row(rs_writer *writer, const rs_row *row, rs_error *err)
{
    if (!row->writes && !row->pairs.count)
        return RS_OK;
    writer->wrote = true;
    rs_status status = rs_writer_note(writer, row->writes, err);
    if (status == RS_OK && writer->lookups)
        status = rs_lookups_follow_pairs(writer->lookups, &row->pairs, err);
    if (status == RS_OK && writer->journal && row->pairs.count)
        status = rs_journal_pairs(writer->journal, writer->state, &row->pairs, err);
    if (status == RS_OK && writer->kept && row->record && !writer->retrying)
        status = keep(writer, row, err);
    if (status != RS_OK || !writer->index || row->key_state != RS_KEY_READ)
        return status;
    return rs_match_index_follow(writer->index, row, err);
}

static rs_status convert_and_apply(rs_writer *writer, rs_row *const *rows, size_t count,
                                   rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (!rows[i]->converted)
            status = rs_row_prepare(rows[i], &writer->converter, false, err);
    return status == RS_OK ? rs_row_group_apply(writer, rows, count, err) : status;
}

static void amend(rs_writer *writer, rs_outcome outcome, uint64_t change)
{
    writer->tally.counts[outcome] += change;
    writer->amends[outcome] += change;
}

static rs_status retry_row(rs_writer *writer, rs_text kept, rs_error *err)
{
    const rs_outcome was = (rs_outcome)*kept.bytes;
    rs_record record;
    rs_record_unpack(&record, (rs_text){kept.bytes + 1, kept.length - 1},
                     &writer->context->spec->shape, &writer->arena);
    rs_row row = {.record = &record};
    const rs_status status = convert_and_apply(writer, (rs_row *[]){&row}, 1, err);
    if (status != RS_OK)
        return status;
    if (row.outcome == RS_REJECTED) {
        rs_error_set(
            err, RS_EDATA, NULL, "run the job again",
            "the database rolled the batch back, and this row failed when it was retried: %s",
            rs_reject_reason_to_text(&writer->arena, row.reason));
        rs_error_locate(err, record.origin->name, record.line);
        return RS_EDATA;
    }
    amend(writer, was, -(uint64_t)1);
    amend(writer, row.outcome, 1);
    return RS_OK;
}

/* Begin again, and put back all that the lost transaction had written. */
static rs_status retry(rs_writer *writer, bool deadlocked, rs_error *err)
{
    rs_writer_abandon(writer);
    memcpy(writer->tally.tables, writer->begun.tables,
           writer->context->binding_count * sizeof *writer->tally.tables);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        amend(writer, outcome, -writer->amends[outcome]);
    rs_status status = rs_context_begin_again(writer->context, err);
    if (status == RS_OK)
        status = rs_writer_begin(writer, err);
    /* Victims that all came back at once would only deadlock again. But a run's writers commit
     * together, so none of them may wait for another. */
    if (status == RS_OK && deadlocked && writer->plan->writers == 1)
        status = rs_store_transaction_lock(writer->store, writer->context->root->table->name, err);

    /* The rows that were being applied still need their memory. */
    const rs_arena theirs = writer->arena;
    writer->arena = (rs_arena){0};
    writer->retrying = true;
    rs_spool_rewind(writer->kept);
    rs_text kept;
    while (status == RS_OK && (status = rs_spool_next(&kept, writer->kept, err)) == RS_OK) {
        rs_arena_reset(&writer->arena);
        status = retry_row(writer, kept, err);
    }
    writer->retrying = false;
    rs_arena_free(&writer->arena);
    writer->arena = theirs;
    return status == RS_DONE ? RS_OK : status;
}

/* Forget what the lost transaction told the undecided rows. Gives how many there are. */
static size_t unwind(const rs_writer *writer, rs_row *const *rows, size_t count)
{
    size_t undecided = 0;
    for (size_t i = 0; i < count; i++) {
        undecided += !rows[i]->decided;
        if (!rows[i]->decided && writer->lookups)
            rows[i]->converted = rows[i]->looked_up = false;
    }
    return undecided;
}

static rs_status apply_until_kept(rs_writer *writer, rs_row *const *rows, size_t count,
                                  rs_error *err)
{
    rs_status status = convert_and_apply(writer, rows, count, err);
    size_t undecided = count;
    for (unsigned retries = 0; status == RS_ELOST && writer->kept && retries < MOST_RETRIES;) {
        /* A row that brought the batch down is rejected by now; only a deadlock can recur. */
        const size_t left = unwind(writer, rows, count);
        const bool deadlocked = left == undecided;
        if (deadlocked) {
            rs_context_notice(writer->context, RS_NOTICE_INFO, "%s; trying the batch again",
                              err->message);
            nanosleep(&(struct timespec){.tv_nsec = 20000000L * ++retries}, NULL);
        }
        undecided = left;
        status = retry(writer, deadlocked, err);
        if (status == RS_OK)
            status = convert_and_apply(writer, rows, count, err);
    }
    return status;
}

rs_status rs_writer_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    rs_status status = count ? rs_writer_begin(writer, err) : RS_OK;
    for (size_t done = 0, length; status == RS_OK && done < count; done += length) {
        length = rs_row_group_length(writer, rows + done, count - done);
        status = apply_until_kept(writer, rows + done, length, err);
        if (status == RS_OK)
            status = rs_monitor_check(writer->context->options.monitor, err);
    }
    return status;
}

/* Apply rows through a writer, and retry the batch if the database rolls it back. */
#include "engine/write/apply.h"

#include "base/monitor.h"
#include "engine/transform/compare.h"
#include "engine/transform/derive.h"
#include "engine/write/checked_group.h"
#include "engine/write/overwritten.h"
#include "engine/write/row_group.h"

enum { MOST_RETRIES = 10 };

/* *count is reduced if the row group has to end early. */
static rs_status convert_and_apply(rs_writer *writer, rs_row *const *rows, size_t *count,
                                   rs_error *err)
{
    if (writer->plan->checks_rows)
        return rs_checked_group_apply(writer, rows, count, err);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < *count; i++)
        if (!rows[i]->converted)
            status = rs_row_prepare(rows[i], &writer->converter, false, err);
    return status == RS_OK ? rs_row_group_apply(writer, rows, *count, err) : status;
}

static rs_status retry_row(rs_writer *writer, rs_error *err)
{
    rs_record record;
    rs_outcome was;
    rs_arena_reset(&writer->arena);
    rs_status status = rs_retry_next(&record, &was, &writer->retry, &writer->context->spec->shape,
                                     &writer->arena, err);
    rs_row row = {.record = &record};
    if (status == RS_OK)
        status = convert_and_apply(writer, (rs_row *[]){&row}, &(size_t){1}, err);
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
    rs_retry_recount(&writer->retry, &writer->batch, was, row.outcome);
    return RS_OK;
}

/* Begin again, and put back all that the lost transaction had written. */
static rs_status retry(rs_writer *writer, bool deadlocked, rs_error *err)
{
    rs_writer_abandon(writer);
    rs_retry_start(&writer->retry, &writer->batch);
    rs_status status = rs_context_begin_again(writer->context, err);
    if (status == RS_OK)
        status = rs_writer_begin(writer, err);
    /* Victims that all came back at once would only deadlock again. But a run's writers commit
     * together, so none of them may wait for another. */
    if (status == RS_OK && deadlocked && writer->plan->writers == 1)
        status = rs_store_transaction_lock(writer->connection.store,
                                           writer->context->root->table->name, err);

    /* The rows that were being applied still need their memory. */
    const rs_arena theirs = writer->arena;
    writer->arena = (rs_arena){0};
    while (status == RS_OK)
        status = retry_row(writer, err);
    rs_retry_finish(&writer->retry);
    rs_arena_free(&writer->arena);
    writer->arena = theirs;
    return status == RS_DONE ? RS_OK : status;
}

/* Forget what the undecided rows read in the lost transaction. Gives how many there are. */
static size_t forget_lookups(const rs_writer *writer, rs_row *const *rows, size_t count)
{
    size_t undecided = 0;
    for (size_t i = 0; i < count; i++) {
        undecided += !rows[i]->decided;
        if (!rows[i]->decided && writer->connection.lookups) {
            rows[i]->converted = rows[i]->looked_up = false;
            rs_row_forget_lookups(rows[i], writer->context->spec);
        }
    }
    return undecided;
}

static rs_status apply_with_retries(rs_writer *writer, rs_row *const *rows, size_t *count,
                                    rs_error *err)
{
    rs_status status = convert_and_apply(writer, rows, count, err);
    /* Rows may rest on what <before> did, and it might not do the same again. */
    if (writer->context->holds_before)
        return status;
    size_t undecided = *count;
    for (unsigned retries = 0;
         status == RS_ELOST && writer->retry.kept && retries < MOST_RETRIES;) {
        /* A row that brought the batch down is rejected by now; only a deadlock can recur. */
        const size_t left = forget_lookups(writer, rows, *count);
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
        if (!done && length < count && writer->plan->skips_overwritten)
            rs_overwritten_mark(writer, rows, count);
        status = apply_with_retries(writer, rows + done, &length, err);
        for (size_t i = done; status == RS_OK && i < done + length; i++)
            assert(rows[i]->decided && (!i || rows[i - 1]->position < rows[i]->position));
        /* Where writes stand, a failure here would put a row that is done in doubt. */
        if (status == RS_OK && !writer->plan->writes_stand)
            status = rs_monitor_check(writer->context->options.monitor, err);
    }
    return status;
}

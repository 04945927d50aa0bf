/* The rows that wrote in the open transaction. Each is its first outcome, then its record. */
#include "engine/write/retry.h"

enum { KEPT_IN_MEMORY = 4 << 20 };

void rs_retry_init(rs_retry *retry, bool keeps_rows)
{
    *retry = (rs_retry){.kept = keeps_rows ? rs_spool_new(KEPT_IN_MEMORY) : NULL};
}

void rs_retry_free(rs_retry *retry)
{
    rs_spool_free(retry->kept);
    rs_buffer_free(&retry->packed);
}

rs_status rs_retry_keep(rs_retry *retry, const rs_row *row, const rs_shape *shape, rs_error *err)
{
    if (!retry->kept || !row->record || retry->active)
        return RS_OK;
    retry->packed.length = 0;
    rs_buffer_byte(&retry->packed, (char)row->outcome);
    rs_record_pack(&retry->packed, row->record, shape);
    return rs_spool_add(retry->kept, rs_buffer_view(&retry->packed), err);
}

void rs_retry_clear(rs_retry *retry)
{
    assert(!retry->active);
    memset(retry->changes, 0, sizeof retry->changes);
    if (retry->kept)
        rs_spool_clear(retry->kept);
}

static void change_count(rs_retry *retry, rs_batch *batch, rs_outcome outcome, uint64_t change)
{
    rs_batch_count_outcome(batch, outcome, change);
    retry->changes[outcome] += change;
}

void rs_retry_start(rs_retry *retry, rs_batch *batch)
{
    assert(retry->kept && !retry->active);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        change_count(retry, batch, outcome, -retry->changes[outcome]);
    retry->active = true;
    rs_spool_rewind(retry->kept);
}

rs_status rs_retry_next(rs_record *record, rs_outcome *was, rs_retry *retry, const rs_shape *shape,
                        rs_arena *arena, rs_error *err)
{
    assert(retry->active);
    rs_text kept;
    const rs_status status = rs_spool_next(&kept, retry->kept, err);
    if (status != RS_OK)
        return status;
    *was = (rs_outcome)*kept.bytes;
    rs_record_unpack(record, (rs_text){kept.bytes + 1, kept.length - 1}, shape, arena);
    return RS_OK;
}

void rs_retry_recount(rs_retry *retry, rs_batch *batch, rs_outcome was, rs_outcome is)
{
    change_count(retry, batch, was, -(uint64_t)1);
    change_count(retry, batch, is, 1);
}

void rs_retry_finish(rs_retry *retry)
{
    retry->active = false;
}

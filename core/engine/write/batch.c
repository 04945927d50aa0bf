/* The state of a writer's current batch, and the counts of what the writer has done. */
#include "engine/write/batch.h"

#include "state/xref.h"

static void copy_counts(rs_write_counts *to, const rs_write_counts *from, size_t table_count)
{
    memcpy(to->outcomes, from->outcomes, sizeof to->outcomes);
    memcpy(to->tables, from->tables, table_count * sizeof *to->tables);
}

void rs_batch_init(rs_batch *batch, rs_context *context)
{
    *batch = (rs_batch){.table_count = context->binding_count};
    rs_write_counts *const all[] = {&batch->counts, &batch->begun, &batch->committed};
    for (size_t i = 0; i < RS_COUNT(all); i++)
        all[i]->tables =
            rs_arena_array(&context->arena, batch->table_count, sizeof(rs_table_count));
}

void rs_batch_begin(rs_batch *batch)
{
    assert(!batch->open);
    batch->open = true;
    batch->abandoned = false;
    copy_counts(&batch->begun, &batch->counts, batch->table_count);
}

rs_status rs_batch_find_pairs(rs_batch *batch, const rs_context *context, rs_state *state,
                              rs_error *err)
{
    const rs_table *table = context->root->table;
    batch->has_pairs = context->spec->xref_count > 0;
    if (batch->has_pairs || !rs_context_deletes(context) || table->primary_key.count != 1)
        return RS_OK;
    return rs_xref_mentions(&batch->has_pairs, state, table, err);
}

void rs_batch_commit(rs_batch *batch, bool stays_open)
{
    uint64_t total = 0;
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        total += batch->counts.outcomes[outcome];
    assert(total == batch->rows + batch->counts.outcomes[RS_VANISHED]);
    copy_counts(&batch->committed, &batch->counts, batch->table_count);
    batch->wrote = false;
    batch->open &= stays_open;
}

void rs_batch_abandon(rs_batch *batch)
{
    if (batch->open)
        memcpy(batch->counts.tables, batch->begun.tables,
               batch->table_count * sizeof *batch->counts.tables);
    batch->open = false;
    batch->abandoned = true;
}

void rs_batch_count_write(rs_batch *batch, const rs_write *write)
{
    assert(write->binding->number < batch->table_count);
    assert(!write->refusal);
    rs_table_count_add(&batch->counts.tables[write->binding->number], write->verb);
    rs_batch_note_write(batch);
}

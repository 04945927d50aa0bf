/* Add up the counts of a run's writers, for its progress and its summary. */
#include "base/monitor.h"
#include "engine/run/run_state.h"

void rs_run_add_up(rs_run *run, uint64_t *read, uint64_t counts[RS_OUTCOME_COUNT], bool committed)
{
    const uint64_t resumed =
        committed && run->checkpoints ? rs_checkpoints_rows(run->checkpoints) : run->resumed;
    *read = 0;
    for (size_t outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++) {
        counts[outcome] = outcome == RS_RESUMED ? resumed : 0;
        for (unsigned i = 0; i < run->plan.writers; i++) {
            const rs_writer *writer = run->pool->writers[i];
            counts[outcome] +=
                (committed ? &writer->batch.committed : &writer->batch.counts)->outcomes[outcome];
        }
        *read += outcome == RS_VANISHED ? 0 : counts[outcome];
    }
}

void rs_run_publish(rs_run *run)
{
    rs_progress progress = {.fraction = run->done        ? 1
                                        : run->row_block ? run->row_block->block.fraction
                                                         : -1,
                            .committed_line = run->summary.committed_line,
                            .batches = run->summary.executions};
    rs_run_add_up(run, &progress.read, progress.counts, false);
    rs_monitor_publish(run->context->options.monitor, &progress);
}

/* Two <child> elements may fill one table. */
static void add_up_tables(rs_run *run)
{
    rs_context *context = run->context;
    rs_summary *summary = &run->summary;
    if (!run->tables)
        run->tables = rs_arena_take(&context->arena, context->binding_count * sizeof *run->tables);
    summary->tables = run->tables;
    summary->table_count = 0;
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding)) {
        rs_table_count *total = run->tables;
        while (total < run->tables + summary->table_count &&
               strcmp(total->table, binding->spec->table) != 0)
            total++;
        if (total == run->tables + summary->table_count)
            run->tables[summary->table_count++] = (rs_table_count){.table = binding->spec->table};
        for (unsigned i = 0; i < run->plan.writers; i++) {
            const rs_table_count *part =
                &run->pool->writers[i]->batch.committed.tables[binding->number];
            total->inserted += part->inserted;
            total->updated += part->updated;
            total->deleted += part->deleted;
        }
    }
}

const rs_summary *rs_run_summary(rs_run *run)
{
    rs_run_add_up(run, &run->summary.read, run->summary.counts, true);
    add_up_tables(run);
    run->summary.rules = run->broken.committed;
    run->summary.rule_count = run->context->spec->rule_count;
    run->summary.files = run->inputs.files;
    run->summary.file_count = run->inputs.file_count;
    run->summary.rejects_path = rs_outcome_log_rejects(run->outcome_log);
    run->summary.seconds =
        (run->ended_at > 0 ? run->ended_at : rs_clock_seconds()) - run->opened_at;
    return &run->summary;
}

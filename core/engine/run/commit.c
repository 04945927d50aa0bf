/* A run's transactions: what goes into the first and the last, and what a commit makes final.
 * In a sequence the run never commits by itself, and is notified when the sequence has. */
#include "base/monitor.h"
#include "engine/journal/journal.h"
#include "engine/run/archive.h"
#include "engine/run/in_doubt.h"
#include "engine/run/run_state.h"

/* What a sequence writes is undone apart from any interrupted run that it finishes. */
static rs_status start_journal(rs_run *run, rs_error *err)
{
    rs_context *context = run->context;
    const rs_status status =
        rs_journal_start(&run->journal_run, context, run->first->connection.state, err);
    if (status != RS_OK)
        return status;
    for (unsigned i = 0; i < run->plan.writers; i++)
        run->pool->writers[i]->journal = rs_journal_new(context, run->journal_run);
    return context->outer && rs_checkpoints_resume(run->checkpoints)
               ? rs_checkpoints_journal(run->checkpoints, run->first, err)
               : RS_OK;
}

rs_status rs_run_lay_groundwork(rs_run *run, rs_error *err)
{
    const bool journalled = run->context->spec->journal_keep > 0;
    if (run->context->options.dry_run ||
        !(journalled || run->plan.state_parts || rs_checkpoints_is_void(run->checkpoints)))
        return RS_OK;
    run->journal_run = run->context->outer ? 0 : rs_checkpoints_journal_run(run->checkpoints);
    rs_status status = rs_writer_begin(run->first, err);
    if (status == RS_OK && rs_checkpoints_is_void(run->checkpoints))
        status = rs_checkpoints_clear(run->checkpoints, run->first->connection.state, err);
    if (status == RS_OK && journalled)
        status = start_journal(run, err);
    /* Any writer's rows may be the first to commit. */
    if (status == RS_OK && run->plan.state_parts & RS_STATE_VARIABLES)
        status = rs_inputs_save(&run->inputs, run->first, 0, run->journal_run, err);
    /* What <before> did must stand or fall with the first rows. */
    if (status == RS_OK && !run->context->holds_before && !run->context->outer)
        status = rs_writer_pool_commit(run->pool, err);
    if (status == RS_OK && journalled)
        rs_run_log_journal(run->log, run->journal_run);
    return status;
}

/* How many of the source's files have had all their rows handled. */
static size_t finished_files(const rs_run *run)
{
    const rs_row_block *row_block = run->row_block;
    if (!row_block || run->next >= row_block->count)
        return row_block ? row_block->block.finished_files : 0;
    return row_block->rows[run->next].record->origin->file;
}

static void count_commit(rs_run *run)
{
    rs_outcome_log_committed(run->outcome_log);
    rs_inputs_committed(&run->inputs);
    rs_rule_counts_commit(&run->broken, run->context->spec);
    run->summary.executions += run->batch_rows > 0;
    run->summary.committed_line = run->line;
    if (run->summary.executions)
        run->summary.average_response_ms =
            1000 * run->writing_seconds / (double)run->summary.executions;
    run->batch_rows = 0;
}

rs_status rs_run_commit(rs_run *run, bool with_records, rs_error *err)
{
    const double began = rs_clock_seconds();
    rs_status status = rs_outcome_log_sync(run->outcome_log, err);
    if (status == RS_OK && with_records)
        status =
            rs_inputs_save(&run->inputs, run->first, finished_files(run), run->journal_run, err);
    for (unsigned i = 0; status == RS_OK && with_records && i < run->plan.writers; i++)
        status = rs_checkpoints_record(run->checkpoints, run->pool->writers[i], run->outcome_log,
                                       run->journal_run, err);
    if (status == RS_OK && run->batch_rows)
        status = rs_in_doubt_clear(run->first, err);
    if (status != RS_OK)
        return status;
    if (run->context->outer)
        return rs_writer_flush(run->first, err);
    status = rs_writer_pool_commit(run->pool, err);
    run->summary.in_doubt =
        status == RS_EIO && run->batch_rows && rs_store_about(run->context->store)->commit_in_doubt;
    if (status != RS_OK)
        return status;
    run->writing_seconds += rs_clock_seconds() - began;
    count_commit(run);
    return RS_OK;
}

/* Whether a sequence's commit, which could succeed unheard, must carry the run's resume records.
 * Files that are recorded, and variables that follow the table, already say what is loaded. */
static bool leaves_records(const rs_run *run)
{
    return run->context->outer && run->plan.resumable && !run->inputs.records_files &&
           !run->context->spec->variable_count;
}

/* Whatever `keep` is, the journal holds each turn that the job has had in a sequence, and an
 * interrupted run that it finished there. */
static size_t runs_needed(const rs_run *run)
{
    const rs_outer_transaction *outer = run->context->outer;
    if (!outer)
        return 1;
    return outer->job_returns ? SIZE_MAX
                              : outer->turn.count + rs_checkpoints_resume(run->checkpoints);
}

/* Remove the resume records and close the journal, in the last transaction. */
static rs_status tidy_up(rs_run *run, rs_error *err)
{
    rs_writer *first = run->first;
    rs_status status = rs_checkpoints_is_left(run->checkpoints) || first->journal
                           ? rs_writer_begin(first, err)
                           : RS_OK;
    /* The job's next turn would take any that stayed for an interrupted run's. */
    if (status == RS_OK && (!leaves_records(run) || run->context->outer->job_returns))
        status = rs_checkpoints_clear(run->checkpoints, first->connection.state, err);
    if (status == RS_OK)
        status = rs_inputs_finish(&run->inputs, first, err);
    if (status == RS_OK && first->journal)
        status = rs_journal_finish(first->journal, first->connection.state, runs_needed(run), err);
    return status == RS_OK ? rs_run_commit(run, false, err) : status;
}

rs_status rs_run_commit_last(rs_run *run, rs_error *err)
{
    if (run->context->outer || !rs_store_about(run->context->store)->commit_in_doubt ||
        run->inputs.records_files)
        return tidy_up(run, err);

    /* A commit over a network can succeed unheard. So the last rows commit with their records, and
     * once they have, the run is done: to stop now would invite a rerun that finds no records.
     * A file that is recorded as loaded needs no such care. */
    const rs_status status = rs_run_commit(run, true, err);
    if (status == RS_OK && tidy_up(run, err) != RS_OK)
        rs_context_notice(run->context, RS_NOTICE_WARNING,
                          "every row is committed, but the resume records may be left: %s",
                          err->message);
    return status;
}

rs_status rs_run_conclude(rs_run *run, rs_error *err)
{
    const rs_status status = rs_inputs_archive(&run->inputs, err);
    rs_run_log_result(run->log, status == RS_OK ? RS_DONE : status, err);
    rs_outcome_log_conclude(run->outcome_log);
    return status;
}

int64_t rs_run_journal(const rs_run *run)
{
    return run->journal_run;
}

bool rs_run_wrote(const rs_run *run)
{
    return run->first && run->first->batch.wrote;
}

/* A record made any earlier would be taken for an interrupted run's by a later turn of the same
 * job. */
rs_status rs_run_leave_record(rs_run *run, rs_error *err)
{
    if (!run->first || !leaves_records(run))
        return RS_OK;
    const rs_status status =
        run->ran_after
            ? rs_checkpoints_record_after(run->checkpoints, run->first, run->journal_run, err)
            : RS_OK;
    if (status != RS_OK)
        return status;
    return rs_checkpoints_record(run->checkpoints, run->first, run->outcome_log, run->journal_run,
                                 err);
}

bool rs_run_has_record(const rs_run *run)
{
    return run->first && rs_checkpoints_is_left(run->checkpoints);
}

rs_status rs_run_clear_record(rs_run *run, rs_error *err)
{
    return rs_checkpoints_clear(run->checkpoints, run->first->connection.state, err);
}

void rs_run_leave_files(rs_run *run, const rs_run *earlier)
{
    rs_archive_leave_for(&run->inputs.once, &earlier->inputs.once, &earlier->context->spec->source);
}

rs_status rs_run_committed(rs_run *run, rs_error *err)
{
    if (run->first)
        rs_writer_committed(run->first);
    count_commit(run);
    return rs_run_conclude(run, err);
}

void rs_run_rolled_back(rs_run *run, const rs_error *why)
{
    rs_run_log_result(run->log, why->status, why);
    rs_outcome_log_conclude(run->outcome_log);
}

/* The loop that previews, live runs and replays all drive. */
#include "engine/run/run.h"

#include "base/monitor.h"
#include "engine/run/check.h"
#include "engine/run/guard.h"
#include "engine/run/in_doubt.h"
#include "engine/run/replace.h"
#include "engine/run/run_state.h"
#include "engine/run/scripts.h"
#include "engine/write/two_phase.h"

static void warn_of_simulation(rs_context *context)
{
    const rs_spec *spec = context->spec;
    rs_context_notice(context, RS_NOTICE_INFO,
                      "the writes are simulated, so this preview cannot foresee what the %s would "
                      "refuse or change",
                      rs_store_about(context->store)->request_per_call
                          ? "server's workflow and unique indexes, which were not tried,"
                          : "database's constraints and triggers");
    if (context->outer && (spec->source.type == RS_SOURCE_SQL || spec->variable_count))
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "in a read-only preview a query reads the database as it is, without "
                          "what earlier jobs would write");
}

static rs_status open_stages(rs_run *run, rs_error *err)
{
    rs_context *context = run->context;

    rs_status status = rs_check_fit(&run->plan, context, err);
    /* A transaction that is lost takes a sequence's earlier jobs with it. */
    run->plan.keeps_rows &= !context->outer;
    if (status == RS_OK)
        status = rs_inputs_see_source(&run->inputs, err);
    if (status == RS_OK)
        status = rs_scripts_see_source(context, err);
    if (status == RS_OK)
        status = rs_missing_open(&run->missing, context, &run->plan, err);
    if (status == RS_OK)
        status = rs_writer_pool_open(&run->pool, context, &run->plan, err);
    if (status != RS_OK)
        return status;

    if (rs_store_about(context->store)->is_simulated)
        warn_of_simulation(context);
    run->first = run->pool->writers[0];
    rs_converter *converter = &run->first->converter;
    if (!context->options.dry_run)
        status = rs_checkpoints_lock(context, &run->plan, err);
    if (status == RS_OK && !context->options.dry_run && !context->outer)
        status = rs_two_phase_recover(context, run->first->connection.state, err);
    if (status == RS_OK)
        status = rs_checkpoints_open(&run->checkpoints, context, &run->plan,
                                     run->first->connection.state, err);
    const rs_query_values *values = &run->inputs.variables;
    if (status == RS_OK)
        status = rs_checkpoints_check_query(run->checkpoints, values->count && !values->unsaved,
                                            run->first->connection.state, err);
    if (status == RS_OK)
        status = rs_in_doubt_check(run->first, err);
    if (status == RS_OK)
        status = rs_unique_open(&run->unique, context, &run->plan, converter, err);
    if (status == RS_OK)
        status = rs_checkpoints_verify(run->checkpoints, run->unique, converter, err);
    return status;
}

static rs_status open_outcome_log(rs_run *run, rs_error *err)
{
    if (run->inputs.nothing_new)
        return rs_outcome_log_open(&run->outcome_log, run->context, &(rs_earlier_rejects){0}, NULL,
                                   err);
    const rs_earlier_rejects earlier = rs_checkpoints_rejects(run->checkpoints);
    run->summary.earlier_rejects = earlier.count;
    run->summary.committed_line = rs_checkpoints_line(run->checkpoints);
    return rs_outcome_log_open(&run->outcome_log, run->context, &earlier, &run->first->converter,
                               err);
}

/* With nothing new there is no plan, no writer and no source. */
static rs_status open_inputs(rs_run *run, const rs_job *job, bool afresh, rs_error *err)
{
    rs_context *context = run->context;
    rs_rule_counts_init(&run->broken, context);
    rs_status status = rs_inputs_choose(&run->inputs, context, !context->options.dry_run, err);
    if (status != RS_OK || run->inputs.nothing_new)
        return status;
    status = rs_scripts_before(context, afresh, err);
    if (status == RS_OK)
        status = rs_query_values_bind(&run->inputs.variables, context, job, err);
    return status == RS_OK ? open_stages(run, err) : status;
}

rs_access rs_run_access(const rs_run_options *options)
{
    return options && options->dry_run && !options->in_place ? RS_ACCESS_PRIVATE : RS_ACCESS_WRITE;
}

static void close_stages(rs_run *run)
{
    rs_missing_close(run->missing);
    rs_unique_close(run->unique);
    rs_checkpoints_close(run->checkpoints);
    rs_writer_pool_close(run->pool);
    rs_context_close(run->context);
}

/* <before> was held back for an interrupted run, but this one does not resume it. So its queries
 * must run again, after <before>. */
static rs_status open_afresh(rs_run *run, const rs_job *job, rs_error *err)
{
    const rs_outer_transaction *outer = run->context->outer;
    rs_run_options options = run->context->options;
    options.restart |= rs_checkpoints_may_start_over(run->context);
    /* Nothing has been written, and the writer must not roll back a sequence's earlier jobs. */
    if (outer)
        run->first->connection.store = NULL;
    close_stages(run);
    *run = (rs_run){.opened_at = run->opened_at, .log = run->log};
    const rs_status status =
        rs_context_open_within(&run->context, job, &options, rs_run_access(&options), outer, err);
    return status == RS_OK ? open_inputs(run, job, true, err) : status;
}

rs_status rs_run_open_within(rs_run **out, const rs_job *job, const rs_run_options *options,
                             const rs_outer_transaction *outer, rs_error *err)
{
    rs_run *run = rs_alloc(1, sizeof *run);
    run->opened_at = rs_clock_seconds();
    run->log = rs_run_log_open(job, options, outer ? outer->turn : (rs_turn){0});
    rs_status status =
        rs_context_open_within(&run->context, job, options, rs_run_access(options), outer, err);
    if (status == RS_OK)
        status = open_inputs(run, job, false, err);
    if (status == RS_OK && run->checkpoints && !rs_checkpoints_resume(run->checkpoints) &&
        rs_scripts_are_late(run->context))
        status = open_afresh(run, job, err);
    if (status == RS_OK)
        status = open_outcome_log(run, err);
    rs_run_log_source(run->log, run->context ? run->context->source : NULL);
    rs_run_log_result(run->log, status, err);
    *out = status == RS_OK ? run : NULL;
    if (status != RS_OK)
        rs_run_close(run);
    return status;
}

rs_status rs_run_open(rs_run **out, const rs_job *job, const rs_run_options *options, rs_error *err)
{
    return rs_run_open_within(out, job, options, NULL, err);
}

void rs_run_observe(rs_run *run, const rs_observer *observer)
{
    run->observer = *observer;
    rs_missing_close(run->missing);
    run->missing = NULL;
}

void rs_run_close(rs_run *run)
{
    if (!run)
        return;
    rs_read_ahead_close(run->read_ahead);
    rs_run_log_close(run->log, run->log && run->outcome_log ? rs_run_summary(run) : NULL);
    rs_outcome_log_close(run->outcome_log);
    close_stages(run);
    free(run);
}

/* RS_DONE if there is nothing new. */
static rs_status start(rs_run *run, rs_error *err)
{
    rs_status status = rs_inputs_check_age(&run->inputs, err);
    if (status != RS_OK || run->inputs.nothing_new)
        return status == RS_OK ? RS_DONE : status;
    status = rs_run_lay_groundwork(run, err);
    const bool resumes = rs_checkpoints_resume(run->checkpoints);
    if (status == RS_OK)
        status = rs_scripts_start(run->first, resumes, err);
    if (status == RS_OK && !resumes && rs_context_replaces(run->context))
        status = rs_replace_empty(run->first, run->outcome_log, err);
    if (status == RS_OK && run->missing)
        status = rs_writer_begin(run->first, err);
    if (status == RS_OK && run->missing)
        status = rs_missing_begin(run->missing, run->first,
                                  rs_checkpoints_start_missing_log(run->checkpoints), err);
    if (status == RS_OK)
        run->read_ahead = rs_read_ahead_open(run->context, &run->plan);
    return status;
}

static rs_status check_guard(rs_run *run, bool at_end, rs_error *err)
{
    if (rs_source_describe(run->context->source)->is_rejects)
        return RS_OK;
    rs_progress all;
    rs_run_add_up(run, &all.read, all.counts, false);
    const uint64_t updated = all.counts[RS_UPDATED] + rs_checkpoints_updated(run->checkpoints);
    return rs_guard_check_rows(&run->context->spec->guard, all.read, updated, at_end, err);
}

static void warn_of_source(rs_context *context)
{
    const rs_warnings *warnings = rs_source_warnings(context->source);
    for (size_t i = 0; i < warnings->count; i++)
        rs_context_notice(context, RS_NOTICE_WARNING, "%s", warnings->texts[i]);
}

/* Over a network the last transaction leaves its records behind, so it says that <after> has run.
 */
static rs_status run_after(rs_run *run, bool has_new_rows, rs_error *err)
{
    if (!rs_scripts_have_after(run->context) ||
        (rs_checkpoints_ran_after(run->checkpoints) && !has_new_rows))
        return RS_OK;
    const rs_status status = rs_scripts_after(run->first, err);
    run->ran_after = true;
    if (status != RS_OK || run->context->outer ||
        !rs_store_about(run->context->store)->commit_in_doubt)
        return status;
    return rs_checkpoints_record_after(run->checkpoints, run->first, run->journal_run, err);
}

static rs_status finish(rs_run *run, rs_error *err)
{
    warn_of_source(run->context);
    rs_source_paths_warn(run->context, &run->blank);
    rs_run_log_outline(run->log, run->context->outline);
    rs_progress all;
    rs_run_add_up(run, &all.read, all.counts, false);
    rs_status status = rs_source_check(run->context->source, err);
    if (status == RS_OK)
        status = check_guard(run, true, err);
    if (status == RS_OK)
        status = rs_outcome_log_finish(run->outcome_log, all.read, err);
    if (status == RS_OK && run->missing)
        status = rs_writer_begin(run->first, err);
    if (status == RS_OK && run->missing)
        status = rs_missing_treat(run->missing, run->first, run->outcome_log, err);
    if (status == RS_OK && rs_context_replaces(run->context) && !run->resumed)
        status = rs_replace_finish(run->first, err);
    if (status == RS_OK)
        status = run_after(run, all.read > run->resumed, err);
    return status == RS_OK ? rs_run_commit_last(run, err) : status;
}

/* Take the next row as far as it can go without the target: filter, unique, shard and resume. */
static rs_status sift(rs_run *run, rs_row *row, rs_error *err)
{
    const rs_run_options *options = &run->context->options;
    rs_status status = RS_OK;
    if (!row->filter_applied && (status = rs_writer_begin(run->first, err)) == RS_OK)
        status = rs_row_apply_filter(row, &run->first->converter, err);
    if (status == RS_OK)
        status = rs_unique_check(run->unique, row, err);
    const uint64_t partition_hash = rs_row_partition_hash(row);
    row->foreign =
        options->shards > 1 && rs_shard_of(partition_hash, options->shards) + 1 != options->shard;
    if (status != RS_OK || row->foreign)
        return status;
    row->writer = rs_writer_of(partition_hash, options->shards, run->plan.writers);
    if (rs_inputs_pass(&run->inputs, row))
        rs_checkpoints_next_file(run->checkpoints);
    rs_checkpoints_pass(run->checkpoints, row);
    run->batch_rows += !row->decided || row->outcome != RS_RESUMED;
    return RS_OK;
}

static rs_status account(rs_run *run, rs_row *rows, size_t count, rs_error *err)
{
    const unsigned wanted = rs_outcome_log_wants(run->outcome_log);
    rs_status status = RS_OK;
    /* <missing> looks up the keys of rows that no writer has seen, and a lookup may take a lock. */
    if (run->missing && !run->plan.keys_stay)
        status = rs_writer_begin(run->first, err);
    for (rs_row *row = rows; status == RS_OK && row < rows + count; row++) {
        if (row->foreign)
            continue;
        assert(row->position > run->position);
        assert(row->decided || run->plan.writes_stand);
        run->position = row->position;
        if (row->outcome == RS_RESUMED)
            run->resumed++;
        else
            rs_batch_count_row(&run->pool->writers[row->writer]->batch, row->outcome);
        if (row->outcome == RS_REJECTED)
            rs_checkpoints_rejected(run->checkpoints, row);
        if (run->context->outline)
            rs_blank_rows_see(&run->blank, row, &run->context->spec->shape);
        if (run->observer.after)
            status = run->observer.after(run->observer.context, run->first, row, err);
        if (status == RS_OK && row->verdicts)
            status = rs_rule_counts_add(&run->broken, row, run->context, err);
        if (status == RS_OK && wanted >> row->outcome & 1)
            status = rs_outcome_log_row(run->outcome_log, row, err);
        if (status == RS_OK && run->missing)
            status = rs_row_look_up_key(row, &run->first->converter, err);
    }
    if (status == RS_OK)
        status = rs_outcome_log_see(run->outcome_log, rows, count, err);
    run->line = rows[count - 1].record->line;
    if (status != RS_OK || !run->missing)
        return status;
    return rs_missing_see(run->missing, run->first, rows, count, err);
}

static bool batch_is_full(const rs_run *run)
{
    return run->plan.batch_rows && run->batch_rows >= run->plan.batch_rows;
}

/* How many of `most` rows may be handled together. An observed one goes alone. */
static size_t until_observed(const rs_run *run, const rs_row *rows, size_t most)
{
    for (size_t i = 0; run->observer.before && i < most; i++)
        if (rows[i].record->line == run->observer.line)
            return rs_max(i, 1);
    return most;
}

/* Apply one row to a target that cannot roll back. If it is written, it counts whatever follows. */
static rs_status apply_without_rollback(rs_run *run, rs_row *row, uint64_t expected, rs_error *err)
{
    const rs_table_count *now = run->first->batch.counts.tables, before = *now;
    const bool opens_batch = run->batch_rows == 1 && !row->foreign;
    rs_status status =
        opens_batch ? rs_in_doubt_record(run->first, row, run->plan.batch_rows, err) : RS_OK;
    if (status == RS_OK)
        status = rs_writer_pool_apply(run->pool, row, 1, expected, err);
    if (status == RS_OK)
        return RS_OK;
    if (memcmp(now, &before, sizeof before) != 0)
        account(run, row, 1, &(rs_error){0});
    else
        run->sent = row;
    run->summary.in_doubt = run->sent && row->writes;
    return status;
}

/* Apply rows whose writes go out together and stand. After a failure, count those that are done.
 * The checkpoint stays before the first that is not, and the next run matches them all again. */
static rs_status apply_at_once(rs_run *run, rs_row *rows, size_t count, uint64_t expected,
                               rs_error *err)
{
    const rs_status status = rs_writer_pool_apply(run->pool, rows, count, expected, err);
    for (rs_row *row = rows; status != RS_OK && row < rows + count; row++) {
        const uint64_t line = run->line;
        if (row->decided)
            account(run, row, 1, &(rs_error){0});
        else if (!run->sent && !row->foreign)
            run->sent = row;
        if (run->sent)
            run->line = line;
        run->summary.in_doubt |= !row->decided && row->writes;
    }
    return status;
}

static bool batch_has_writes(const rs_batch *batch)
{
    return memcmp(batch->counts.tables, batch->committed.tables, sizeof(rs_table_count)) != 0;
}

/* After a failure, commit the record of what has been written and cannot be rolled back. */
static void keep_written(rs_run *run)
{
    rs_error ignored;
    if (!run->sent && rs_run_commit(run, true, &ignored) == RS_OK)
        return;
    if (run->sent && !run->summary.in_doubt && !batch_has_writes(&run->first->batch))
        rs_in_doubt_clear(run->first, &ignored);
    else if (run->sent)
        rs_in_doubt_record(run->first, run->sent, 1, &ignored);
    rs_writer_pool_commit(run->pool, &ignored);
    rs_writer_committed(run->first);
    rs_outcome_log_committed(run->outcome_log);
    run->summary.committed_line = run->line;
}

/* The transaction is lost and cannot be retried. If a row's refusal did that, name the row. */
static void blame_row(const rs_row *rows, size_t count, rs_error *err)
{
    while (count) {
        const rs_row *row = &rows[--count];
        if (!row->refused || !row->reason->detail || !strstr(err->message, row->reason->detail))
            continue;
        rs_error_set(err, RS_ELOST, NULL,
                     "fix the row, or have the trigger or constraint use ABORT instead of ROLLBACK",
                     "%s", err->message);
        rs_error_locate(err, row->record->origin->name, row->record->line);
        return;
    }
}

/* Handle up to *budget of the block's rows, none beyond the end of the batch. */
static rs_status handle_rows(rs_run *run, size_t *budget, rs_error *err)
{
    const rs_row_block *row_block = run->row_block;
    rs_row *rows = row_block->rows + run->next;
    /* A filter with a lookup must see the row before it written, and <missing> must learn what a
     * row names before a later row changes that. */
    const bool at_once = run->plan.requests_at_once > 1;
    const bool alone = (run->plan.writes_stand && !at_once) || !run->plan.filters_ahead ||
                       (run->missing && !run->plan.keys_stay);
    const size_t ready = alone ? 1 : rs_min(*budget, row_block->count - run->next);
    const size_t most = until_observed(run, rows, ready);
    size_t count = 0;
    rs_status status = RS_OK;
    rs_writer_pool_release_rows(run->pool);
    if (run->observer.before && rows->record->line == run->observer.line)
        status = run->observer.before(run->observer.context, run->first, rows, err);
    while (status == RS_OK && count < most && !batch_is_full(run))
        status = sift(run, &rows[count++], err);
    run->next += count;
    *budget -= count;

    const double read = (double)row_block->rows[row_block->count - 1].position;
    const double expected = row_block->block.fraction > 0 ? read / row_block->block.fraction : read;
    const double began = rs_clock_seconds();
    if (status == RS_OK && at_once)
        status = apply_at_once(run, rows, count, (uint64_t)expected, err);
    else if (status == RS_OK && run->plan.writes_stand)
        status = apply_without_rollback(run, rows, (uint64_t)expected, err);
    else if (status == RS_OK)
        status = rs_writer_pool_apply(run->pool, rows, count, (uint64_t)expected, err);
    else
        run->sent = rows;
    run->writing_seconds += rs_clock_seconds() - began;
    if (status == RS_ELOST)
        blame_row(rows, count, err);
    return status == RS_OK ? account(run, rows, count, err) : status;
}

/* RS_OK once the budget is spent, a batch has ended or the source is silent. */
static rs_status advance(rs_run *run, size_t budget, rs_error *err)
{
    rs_status status = RS_OK;
    bool silent = false;
    while (status == RS_OK && budget && !silent && !batch_is_full(run)) {
        if (!run->row_block || run->next == run->row_block->count) {
            run->next = 0;
            status = rs_read_ahead_next(&run->row_block, run->read_ahead, err);
        }
        if (status == RS_OK)
            status = rs_monitor_check(run->context->options.monitor, err);
        if (status == RS_OK && run->row_block->count)
            status = handle_rows(run, &budget, err);
        silent =
            status == RS_OK && run->row_block->block.silence && run->next == run->row_block->count;
    }
    if (status == RS_DONE)
        return (status = finish(run, err)) == RS_OK ? RS_DONE : status;
    if (status != RS_OK || !run->plan.batch_rows || !(silent || batch_is_full(run)))
        return status;
    status = check_guard(run, false, err);
    if (status == RS_OK)
        status = rs_run_commit(run, true, err);
    if (status == RS_OK)
        rs_writer_pool_rest(run->pool, silent);
    return status;
}

/* Give the threads and the memory back for the sequence's next job. */
static void make_room(rs_run *run)
{
    run->ended_at = rs_clock_seconds();
    rs_read_ahead_close(run->read_ahead);
    rs_missing_close(run->missing);
    rs_unique_close(run->unique);
    run->read_ahead = NULL;
    run->row_block = NULL;
    run->missing = NULL;
    run->unique = NULL;
    if (run->first)
        rs_writer_drop_index(run->first);
}

rs_status rs_run_step(rs_run *run, size_t max_rows, rs_error *err)
{
    if (run->done)
        return RS_DONE;
    rs_status status = run->read_ahead ? RS_OK : start(run, err);
    if (status == RS_OK)
        status = advance(run, max_rows, err);
    run->done = status == RS_DONE;
    rs_run_publish(run);
    if (run->done && run->context->outer)
        make_room(run);
    else if (run->done && rs_run_conclude(run, err) != RS_OK)
        return err->status;
    if (status == RS_OK || status == RS_DONE)
        return status;
    rs_run_log_result(run->log, status, err);
    if (run->plan.writes_stand)
        keep_written(run);
    for (unsigned i = 0; i < run->plan.writers; i++)
        rs_writer_abandon(run->pool->writers[i]);
    /* The rejects that led here are worth keeping, though their batch is not. */
    if (rs_outcome_log_sync(run->outcome_log, &(rs_error){0}) == RS_OK)
        rs_outcome_log_conclude(run->outcome_log);
    return status;
}

bool rs_run_in_batch(const rs_run *run)
{
    return !run->done && run->first &&
           (run->batch_rows > 0 || (run->first->batch.open && !run->context->options.dry_run));
}

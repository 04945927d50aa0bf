/* Run a sequence. It owns the connection and the transaction, and each job's run borrows them.
 * A run that has ended stays open until the commit, since its counts, its log, its earlier rejects
 * and its archive all depend on that. */
#include "base/monitor.h"
#include "engine/journal/sequence_journal.h"
#include "engine/report/sequence_changes.h"
#include "engine/report/summary_total.h"
#include "engine/run/run.h"
#include "engine/write/two_phase.h"
#include "state/run_log.h"

struct rs_sequence_run {
    rs_sequence_binding binding;
    rs_sequence_changes *changes; /* Or NULL. */
    rs_run **runs;                /* By job; NULL until it has opened. */
    size_t tried;                 /* How many have been opened, or have failed to. */
    bool done, in_doubt;
    double opened_at;
    rs_arena total_arena;
    rs_summary total;
};

/* Roll back, and have each job's log say why, whether or not its turn had come. */
static void abandon(rs_sequence_run *run, const rs_error *err)
{
    const rs_sequence_binding *binding = &run->binding;
    const char *name = rs_sequence_job_name(binding->sequence, binding->position);
    rs_error theirs = *err;
    if (name)
        rs_error_set(&theirs, err->status, err->where, err->hint,
                     "the sequence stopped in job \"%s\": %s", name, err->message);
    if (binding->outer.store)
        rs_store_rollback(binding->outer.store);
    for (size_t i = 0; i < binding->sequence->count; i++) {
        const rs_error *reason = i == binding->position ? err : &theirs;
        rs_run_log *log =
            i < run->tried ? NULL
                           : rs_run_log_open(binding->sequence->entries[i].job, &binding->options,
                                             rs_sequence_turn(binding->sequence, i));
        rs_run_log_result(log, reason->status, reason);
        rs_run_log_close(log, NULL);
        if (run->runs[i] && i != binding->position)
            rs_run_rolled_back(run->runs[i], reason);
    }
}

/* A dead run's prepared transactions cannot be finished from inside another. */
static rs_status recover(const rs_sequence_binding *binding, rs_error *err)
{
    rs_state *state = rs_state_new(binding->outer.store);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < binding->sequence->count; i++)
        status = rs_two_phase_recover(binding->contexts[i], state, err);
    rs_state_free(state);
    return status;
}

static rs_status begin(rs_sequence_run *run, const char *reviewed_path, rs_error *err)
{
    rs_sequence_binding *binding = &run->binding;
    rs_status status = rs_sequence_binding_lock(binding, err);
    if (status == RS_OK && !binding->options.dry_run)
        status = recover(binding, err);
    if (status == RS_OK)
        status = rs_store_begin(binding->outer.store, err);
    if (status == RS_OK && (reviewed_path || binding->options.changes_path))
        status = rs_sequence_changes_open(&run->changes, binding, reviewed_path, err);
    if (status == RS_OK)
        binding->position = 0;
    return status;
}

rs_status rs_sequence_run_open(rs_sequence_run **out, const rs_sequence *sequence,
                               const rs_run_options *options, const char *reviewed_path,
                               rs_error *err)
{
    rs_sequence_run *run = rs_alloc(1, sizeof *run);
    run->runs = rs_alloc(sequence->count, sizeof(rs_run *));
    run->opened_at = rs_clock_seconds();
    rs_status status =
        rs_sequence_binding_open(&run->binding, sequence, options, rs_run_access(options), err);
    if (status == RS_OK)
        status = begin(run, reviewed_path, err);
    *out = status == RS_OK ? run : NULL;
    if (status != RS_OK) {
        abandon(run, err);
        rs_sequence_run_close(run);
    }
    return status;
}

void rs_sequence_run_close(rs_sequence_run *run)
{
    if (!run)
        return;
    for (size_t i = 0; i < run->tried; i++)
        rs_run_close(run->runs[i]);
    rs_sequence_changes_close(run->changes);
    rs_sequence_binding_close(&run->binding);
    rs_arena_free(&run->total_arena);
    free((void *)run->runs);
    free(run);
}

static rs_status commit(rs_sequence_run *run, rs_error *err)
{
    const rs_sequence_binding *binding = &run->binding;
    rs_sequence_part *parts = rs_alloc(run->tried, sizeof *parts);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < run->tried; i++) {
        parts[i] = (rs_sequence_part){rs_run_journal(run->runs[i]), rs_run_wrote(run->runs[i])};
        status = rs_run_leave_record(run->runs[i], err);
    }
    if (status == RS_OK && binding->sequence->file)
        status = rs_sequence_journal_add(binding, parts, err);
    free(parts);
    if (status != RS_OK)
        return status;
    status = rs_store_commit(binding->outer.store, err);
    run->in_doubt = status == RS_EIO && rs_store_about(binding->outer.store)->commit_in_doubt;
    return status;
}

/* The commit is known to have succeeded, so the records that guarded against doubt can go. */
static void clear_records(rs_sequence_run *run)
{
    rs_store *store = run->binding.outer.store;
    bool begun = false;
    rs_error err;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < run->tried; i++) {
        if (!rs_run_has_record(run->runs[i]))
            continue;
        status = begun ? RS_OK : rs_store_begin(store, &err);
        begun = true;
        if (status == RS_OK)
            status = rs_run_clear_record(run->runs[i], &err);
    }
    if (status == RS_OK && begun)
        status = rs_store_commit(store, &err);
    if (status != RS_OK)
        rs_context_notice(run->binding.contexts[0], RS_NOTICE_WARNING,
                          "every row is committed, but the resume records may be left: %s",
                          err.message);
}

/* A job that cannot archive does not keep the others from it. The first failure is returned. */
static rs_status conclude(rs_sequence_run *run, rs_error *err)
{
    rs_sequence_binding *binding = &run->binding;
    size_t failed = run->tried;
    clear_records(run);
    for (binding->position = 0; binding->position < run->tried; binding->position++) {
        for (size_t i = 0; i < binding->position; i++)
            rs_run_leave_files(run->runs[binding->position], run->runs[i]);
        rs_error own;
        if (rs_run_committed(run->runs[binding->position], &own) != RS_OK && failed == run->tried) {
            failed = binding->position;
            *err = own;
        }
    }
    binding->position = failed;
    run->done = failed == run->tried;
    return run->done ? RS_DONE : err->status;
}

/* The target's records belong to a job's name and table. */
static bool job_returns(const rs_sequence_binding *binding)
{
    const rs_context *job = binding->contexts[binding->position];
    for (size_t i = binding->position + 1; i < binding->sequence->count; i++)
        if (strcmp(binding->contexts[i]->spec->name, job->spec->name) == 0 &&
            strcmp(binding->contexts[i]->root->table->name, job->root->table->name) == 0)
            return true;
    return false;
}

static rs_status step_job(rs_sequence_run *run, size_t max_rows, rs_error *err)
{
    rs_sequence_binding *binding = &run->binding;
    rs_run **current = &run->runs[binding->position];
    rs_status status = RS_OK;
    if (!*current) {
        run->tried++;
        binding->outer.turn = rs_sequence_turn(binding->sequence, binding->position);
        binding->outer.job_returns = job_returns(binding);
        status = rs_run_open_within(current, binding->sequence->entries[binding->position].job,
                                    &binding->options, &binding->outer, err);
    }
    if (status == RS_OK)
        status = rs_run_step(*current, max_rows, err);
    binding->position += status == RS_DONE;
    return status == RS_DONE ? RS_OK : status;
}

rs_status rs_sequence_run_step(rs_sequence_run *run, size_t max_rows, rs_error *err)
{
    const rs_sequence_binding *binding = &run->binding;
    if (run->done)
        return RS_DONE;
    rs_status status = step_job(run, max_rows, err);
    if (status == RS_OK && binding->position < binding->sequence->count)
        return RS_OK;
    if (status == RS_OK && run->changes)
        status = rs_sequence_changes_finish(run->changes, err);
    if (status == RS_OK && !binding->options.dry_run)
        status = commit(run, err);
    if (status != RS_OK) {
        err->status = status;
        abandon(run, err);
        return status;
    }
    rs_sequence_changes_keep(run->changes);
    return conclude(run, err);
}

size_t rs_sequence_run_position(const rs_sequence_run *run)
{
    return run->binding.position;
}

const rs_summary *rs_sequence_run_job_summary(rs_sequence_run *run, size_t index)
{
    static const rs_summary nothing;
    assert(index < run->binding.sequence->count);
    return run->runs[index] ? rs_run_summary(run->runs[index]) : &nothing;
}

const rs_summary *rs_sequence_run_summary(rs_sequence_run *run)
{
    const rs_sequence *sequence = run->binding.sequence;
    rs_arena_reset(&run->total_arena);
    run->total = sequence->file ? (rs_summary){0} : *rs_sequence_run_job_summary(run, 0);
    for (size_t i = 0; sequence->file && i < sequence->count; i++)
        rs_summary_total_add(&run->total, rs_sequence_run_job_summary(run, i), &run->total_arena);
    run->total.in_doubt = run->in_doubt;
    run->total.seconds = rs_clock_seconds() - run->opened_at;
    return &run->total;
}

rs_status rs_sequence_check(const rs_sequence *sequence, const rs_run_options *options,
                            rs_error *err)
{
    rs_sequence_binding binding;
    rs_status status = rs_sequence_binding_open(&binding, sequence, options, RS_ACCESS_READ, err);
    for (binding.position = 0; status == RS_OK && binding.position < sequence->count;
         binding.position++)
        status = rs_job_check(sequence->entries[binding.position].job, &binding.options, err);
    rs_sequence_binding_close(&binding);
    return status;
}

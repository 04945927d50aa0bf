/* `rowsmith run` and `rowsmith preview`: one loop, with or without keeping what it writes. */
#include "commands/command.h"
#include "commands/output.h"
#include "commands/rejects.h"
#include "commands/sequence.h"
#include "commands/summary.h"

#include <inttypes.h>

enum { ROWS_PER_STEP = 65536 };

/* The outcomes that --debug names. */
#define PASSED_OVER (1U << RS_SKIPPED | 1U << RS_SUPERSEDED | 1U << RS_RESUMED)

static void on_report(void *context, const rs_report *report)
{
    struct call *call = context;
    if (report->outcome == RS_REJECTED) {
        rejects_add(call->own, call, report);
        return;
    }
    const bool keyed = report->key && *report->key;
    remark(call, "%s:%" PRIu64 ": %s%s%s%s%s", report->file, report->line,
           rs_outcome_name(report->outcome), keyed ? " " : "", keyed ? report->key : "",
           report->reason ? ": " : "", report->reason ? report->reason : "");
}

static bool wrote_rows(const rs_summary *summary)
{
    const uint64_t *counts = summary->counts;
    return counts[RS_INSERTED] || counts[RS_UPDATED] || counts[RS_DELETED];
}

static void conclude(struct call *call, rs_status status, const rs_summary *summary, bool dry_run)
{
    summary_json(&call->json, summary, dry_run);
    if (status == RS_DONE) {
        summary_finished(call, summary, dry_run);
        if (summary->counts[RS_REJECTED] > 0 || summary->earlier_rejects > 0)
            call->exit = EXIT_FLAGGED;
    } else if (status != RS_EJOB || wrote_rows(summary)) {
        /* A job error found after rows were written, as in a glob's second file, must not exit 2.
         */
        summary_stopped(call, summary, dry_run);
        call->exit = EXIT_STOPPED;
    }
}

static rs_status replay_job(struct call *call, const rs_run_options *options, rs_error *err)
{
    rs_job *job = NULL;
    rs_run *run = NULL;
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = rs_run_open(&run, job, options, err);
    rs_job_free(job);
    while (status == RS_OK)
        status = rs_run_step(run, ROWS_PER_STEP, err);
    rejects_sum_up(call->own, call);
    conclude(call, status, run ? rs_run_summary(run) : &(rs_summary){0}, options->dry_run);
    rs_run_close(run);
    return status;
}

/* A reviewed job runs as a sequence of one. */
static rs_status replay_sequence(struct call *call, const rs_run_options *options, rs_error *err)
{
    rs_sequence *sequence = NULL;
    rs_sequence_run *run = NULL;
    rs_status status = call_load_sequence(&sequence, call, err);
    if (status == RS_OK)
        status = rs_sequence_run_open(&run, sequence, options,
                                      option_value(&call->args, OPT_REVIEWED), err);
    while (status == RS_OK)
        status = rs_sequence_run_step(run, ROWS_PER_STEP, err);
    rejects_sum_up(call->own, call);
    if (rs_sequence_takes(call->args.operands[0]))
        sequence_sum_up(call, sequence, run, options->dry_run, status == RS_DONE);
    conclude(call, status, run ? rs_sequence_run_summary(run) : &(rs_summary){0}, options->dry_run);
    rs_sequence_run_close(run);
    rs_sequence_free(sequence);
    return status;
}

static rs_status replay(struct call *call, bool dry_run, rs_error *err)
{
    const struct arguments *args = &call->args;
    rs_run_options options = call_run_options(call);
    options.dry_run = dry_run;
    options.on_report = on_report;
    options.reported = 1U << RS_REJECTED | (option_given(args, OPT_DEBUG) ? PASSED_OVER : 0);
    if (options.in_place && !dry_run) {
        conclude(call, RS_EJOB, &(rs_summary){0}, dry_run);
        return usage_error(err, "use `rowsmith preview`, or add --dry-run",
                           "--in-place is a way to preview");
    }
    struct rejects rejects = {0};
    call->own = &rejects;
    const rs_status status =
        option_given(args, OPT_REVIEWED) || rs_sequence_takes(args->operands[0])
            ? replay_sequence(call, &options, err)
            : replay_job(call, &options, err);
    call->own = NULL;
    return status;
}

static rs_status run(struct call *call, rs_error *err)
{
    return replay(call, option_given(&call->args, OPT_DRY_RUN), err);
}

static rs_status preview(struct call *call, rs_error *err)
{
    return replay(call, true, err);
}

#define REPLAY_OPTIONS                                                                             \
    (JOB_OPTIONS | TAKES(OPT_DRY_RUN) | TAKES(OPT_IN_PLACE) | TAKES(OPT_READ_ONLY) |               \
     TAKES(OPT_REJECTS) | TAKES(OPT_CHANGES) | TAKES(OPT_RESTART) | TAKES(OPT_SHARD) |             \
     TAKES(OPT_MEMORY) | TAKES(OPT_PLAIN) | TAKES(OPT_DEBUG))

const struct command run_command = {
    .name = "run",
    .operands = "JOB",
    .summary = "Load the job's source into its target",
    .details = "Exits 0 when done, 1 if it stopped, 2 if the job is wrong and 3 if rows were\n"
               "rejected. An interrupted run resumes from its last committed batch.\n"
               "JOB may be a sequence, whose jobs are committed together or not at all.",
    .options = REPLAY_OPTIONS | TAKES(OPT_REVIEWED),
    .run = run,
};

const struct command preview_command = {
    .name = "preview",
    .operands = "JOB",
    .summary = "Show a run's outcomes and exit code, and change nothing",
    .details = "SQLite is previewed on a private copy. A server is previewed in a transaction\n"
               "that is rolled back, which takes locks, fires triggers and uses up sequences.\n"
               "--read-only does none of that, but cannot foresee what the database refuses.",
    .options = REPLAY_OPTIONS,
    .run = preview,
};

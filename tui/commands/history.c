/* `rowsmith history`: list the runs in a job's journal. */
#include "commands/findings.h"
#include "commands/output.h"

#include <inttypes.h>

static void show_run(void *context, const rs_past_run *run)
{
    struct call *call = context;
    uint64_t *shown = call->own;
    json_object(&call->json, NULL);
    past_run_json(&call->json, run);
    json_end(&call->json);
    if ((*shown)++ == 0)
        say(call, "%-19s  %-11s %9s %9s %9s  %s", "Started (UTC)", "State", "Inserted", "Updated",
            "Deleted", "Source");
    const char *state = run->undone ? "undone" : run->finished ? "finished" : "unfinished";
    say(call, "%-19s  %-11s %9" PRIu64 " %9" PRIu64 " %9" PRIu64 "  %s", run->started, state,
        run->inserted, run->updated, run->deleted, run->source);
}

static rs_status history(struct call *call, rs_error *err)
{
    uint64_t shown = 0;
    call->own = &shown;
    const rs_run_options options = call_run_options(call);
    rs_job *job = NULL;
    json_array(&call->json, "runs");
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = rs_job_history(job, &options, show_run, err);
    json_end(&call->json);
    if (status == RS_OK && !shown)
        say(call, "The journal has no runs of this job.");
    rs_job_free(job);
    call->own = NULL;
    return status;
}

const struct command history_command = {
    .name = "history",
    .operands = "JOB",
    .summary = "List the runs in the job's journal, the newest first",
    .details = "A job keeps a journal if it has <journal/>. Runs that wrote nothing are omitted.",
    .options = JOB_OPTIONS,
    .run = history,
};

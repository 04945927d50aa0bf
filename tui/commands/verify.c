/* `rowsmith verify`: find the stored rows that do not match their checksums. */
#include "commands/findings.h"
#include "commands/output.h"

#include <inttypes.h>

static void show_row(void *context, const rs_finding *row)
{
    struct call *call = context;
    uint64_t *shown = call->own;
    finding_json(&call->json, row);
    if (++*shown <= ROWS_SHOWN)
        say(call, "%s: the row with %s %s", row->table, row->key, row->reason);
}

static void sum_up(struct call *call, const rs_verification *found, bool repair)
{
    if (found->drifted > ROWS_SHOWN)
        say(call, "and %" PRIu64 " more, which --json lists", found->drifted - ROWS_SHOWN);
    say(call, "%" PRIu64 " row%s checked: %" PRIu64 " drifted", found->checked,
        plural(found->checked), found->drifted);
    if (found->unsummed)
        say(call, "%" PRIu64 " more row%s with no checksum", found->unsummed,
            plural(found->unsummed));
    if (!found->drifted)
        return;
    call->exit = EXIT_FLAGGED;
    if (repair)
        say(call, "Cleared %" PRIu64 " checksum%s, so the next run rewrites those rows.",
            found->repaired, plural(found->repaired));
    else
        say(call, "With --repair, the next run will rewrite them.");
}

static rs_status verify(struct call *call, rs_error *err)
{
    uint64_t shown = 0;
    call->own = &shown;
    const bool repair = option_given(&call->args, OPT_REPAIR);
    const rs_run_options options = call_run_options(call);
    rs_verification found = {0};
    rs_job *job = NULL;
    json_array(&call->json, "rows");
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = rs_job_verify(&found, job, &options, repair, show_row, err);
    json_end(&call->json);
    json_count(&call->json, "checked", found.checked);
    json_count(&call->json, "without_checksum", found.unsummed);
    json_count(&call->json, "drifted", found.drifted);
    json_count(&call->json, "repaired", found.repaired);
    if (status == RS_OK)
        sum_up(call, &found, repair);
    rs_job_free(job);
    call->own = NULL;
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "JOB",
    .summary = "Find stored rows that do not match their checksum",
    .details = "Exits 3 if there are any, repaired or not. The source is read only to tell\n"
               "an edit from a value that the database reformatted.",
    .options = JOB_OPTIONS | TAKES(OPT_REPAIR) | TAKES(OPT_MEMORY),
    .run = verify,
};

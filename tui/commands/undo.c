/* `rowsmith undo`: undo the job's newest run, or show what that would do. */
#include "commands/findings.h"
#include "commands/output.h"
#include "commands/sequence.h"

#include <inttypes.h>

struct undoing {
    bool dry_run;
    bool in_array; /* The JSON array of rows is open. */
    uint64_t counts[RS_FINDING_CONFLICT + 1];
    uint64_t shown;
};

static void show_run(void *context, const rs_past_run *run)
{
    struct call *call = context;
    struct undoing *undoing = call->own;
    /* Of a sequence's jobs, `run` describes the first to be undone, and `rows` lists them all. */
    if (!undoing->in_array) {
        json_object(&call->json, "run");
        past_run_json(&call->json, run);
        json_end(&call->json);
        json_array(&call->json, "rows");
    }
    undoing->in_array = true;
    say(call, "The %srun of %s, from %s", run->finished ? "" : "unfinished ", run->started,
        run->source);
}

static void show_row(void *context, const rs_finding *row)
{
    struct call *call = context;
    struct undoing *undoing = call->own;
    const uint64_t count = ++undoing->counts[row->kind];
    const bool is_conflict = row->kind == RS_FINDING_CONFLICT;
    if (is_conflict || undoing->dry_run)
        finding_json(&call->json, row);
    if (is_conflict && count <= ROWS_SHOWN)
        remark(call, "%s: the row with %s %s", row->table, row->key, row->reason);
    else if (!is_conflict && undoing->dry_run && ++undoing->shown <= ROWS_SHOWN)
        say(call, "  %-7s  %s: %s", finding_word(row->kind), row->table, row->key);
}

static void conclude(struct call *call, const struct undoing *undoing, rs_status status)
{
    static const char *const names[] = {[RS_FINDING_REMOVED] = "removed",
                                        [RS_FINDING_REVERTED] = "reverted",
                                        [RS_FINDING_RESTORED] = "restored"};
    const uint64_t *counts = undoing->counts;
    if (undoing->in_array)
        json_end(&call->json);
    json_bool(&call->json, "dry_run", undoing->dry_run);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        json_count(&call->json, names[i], status == RS_OK ? counts[i] : 0);
    json_count(&call->json, "conflicts", counts[RS_FINDING_CONFLICT]);
    if (undoing->shown > ROWS_SHOWN)
        say(call, "  and %" PRIu64 " more, which --json lists", undoing->shown - ROWS_SHOWN);
    if (counts[RS_FINDING_CONFLICT] > ROWS_SHOWN)
        remark(call, "and %" PRIu64 " more, which --json lists",
               counts[RS_FINDING_CONFLICT] - ROWS_SHOWN);
    if (status == RS_OK)
        say(call, "%s: %" PRIu64 " removed, %" PRIu64 " reverted, %" PRIu64 " restored",
            undoing->dry_run ? "Would be undone" : "Undone", counts[RS_FINDING_REMOVED],
            counts[RS_FINDING_REVERTED], counts[RS_FINDING_RESTORED]);
    else if (undoing->in_array)
        snprintf(call->state_after_failure, sizeof call->state_after_failure, "%s",
                 status == RS_EIO ? "`rowsmith history` shows whether the run was undone."
                                  : "Nothing was changed.");
}

static rs_status undo(struct call *call, rs_error *err)
{
    struct undoing undoing = {.dry_run = option_given(&call->args, OPT_DRY_RUN)};
    call->own = &undoing;
    rs_run_options options = call_run_options(call);
    options.dry_run = undoing.dry_run;
    rs_sequence *sequence = NULL;
    rs_status status = call_load_sequence(&sequence, call, err);
    if (status == RS_OK)
        status = rs_sequence_undo(sequence, &options, show_run, show_row, err);
    conclude(call, &undoing, status);
    rs_sequence_free(sequence);
    call->own = NULL;
    return status;
}

const struct command undo_command = {
    .name = "undo",
    .operands = "JOB",
    .summary = "Undo the job's newest run that is not yet undone",
    .details = "The job needs a <journal/>. If any of the run's rows has been changed since,\n"
               "they are named, nothing is changed, and the exit code is 1.\n"
               "For a sequence, what all its jobs wrote in its newest run is undone together.",
    .options = JOB_OPTIONS | TAKES(OPT_DRY_RUN) | TAKES(OPT_MEMORY),
    .run = undo,
};

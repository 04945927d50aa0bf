/* `rowsmith history`: list the runs that a job's journal remembers, or what they changed. */
#include "commands/findings.h"
#include "commands/output.h"

#include <inttypes.h>
#include <stdlib.h>

struct listing {
    uint64_t count;
    uint64_t wanted; /* The number of the run to find, */
    uint32_t id;     /* and its id once it is found. */
    uint64_t outcomes[RS_OUTCOME_COUNT];
};

static void show_run(void *context, const rs_past_run *run)
{
    struct call *call = context;
    struct listing *listing = call->own;
    json_object(&call->json, NULL);
    json_count(&call->json, "run", ++listing->count);
    past_run_json(&call->json, run);
    json_end(&call->json);
    if (listing->count == 1)
        say(call, "Run  %-19s  %-11s %9s %9s %9s  %s", "Started (UTC)", "State", "Inserted",
            "Updated", "Deleted", "Source");
    const char *state = run->undone ? "undone" : run->finished ? "finished" : "unfinished";
    say(call, "%-3" PRIu64 "  %-19s  %-11s %9" PRIu64 " %9" PRIu64 " %9" PRIu64 "  %s",
        listing->count, run->started, state, run->inserted, run->updated, run->deleted,
        run->source);
}

static rs_status list_runs(struct call *call, const rs_job *job, rs_error *err)
{
    const struct listing *listing = call->own;
    const rs_run_options options = call_run_options(call);
    const rs_status status = rs_job_history(job, &options, show_run, err);
    if (status == RS_OK && !listing->count)
        say(call, "The journal has no runs of this job.");
    return status;
}

static void match_run(void *context, const rs_past_run *run)
{
    struct listing *listing = ((struct call *)context)->own;
    if (++listing->count == listing->wanted)
        listing->id = run->id;
}

static rs_status find_run(struct call *call, const rs_job *job, rs_error *err)
{
    struct listing *listing = call->own;
    const rs_run_options options = call_run_options(call);
    const rs_status status = rs_job_history(job, &options, match_run, err);
    if (status == RS_OK && !listing->id)
        return usage_error(err, "`rowsmith history JOB` lists them",
                           "there is no run %" PRIu64 ": the journal has %" PRIu64 " run%s",
                           listing->wanted, listing->count, plural(listing->count));
    listing->count = 0;
    return status;
}

static void change_json(struct json *json, const rs_past_change *change)
{
    const rs_report *report = &change->report;
    json_object(json, NULL);
    json_count(json, "run", change->run);
    json_string(json, "started", change->started);
    json_string(json, "table", change->table);
    json_string(json, "outcome", rs_outcome_name(report->outcome));
    json_string(json, "key", report->key);
    json_object(json, "changes");
    for (size_t i = 0; i < report->change_count; i++) {
        if (!report->changes[i].differs)
            continue;
        json_array(json, report->changes[i].column);
        json_text(json, NULL, report->changes[i].before);
        json_text(json, NULL, report->changes[i].after);
        json_end(json);
    }
    json_end(json);
    json_string(json, "reason", report->reason);
    json_end(json);
}

static rs_text or_null(rs_text value)
{
    return value.bytes ? value : (rs_text){"NULL", 4};
}

static void say_change(struct call *call, const rs_past_change *change)
{
    const rs_report *report = &change->report;
    say(call, "Run %zu, %s: %s %s %s", change->run, change->started,
        rs_outcome_name(report->outcome), change->table, report->key);
    for (size_t i = 0; i < report->change_count; i++) {
        const rs_change *column = &report->changes[i];
        const rs_text before = or_null(column->before), after = or_null(column->after);
        const rs_text only = report->outcome == RS_INSERTED ? after : before;
        if (column->differs && report->outcome == RS_UPDATED)
            say(call, "  %s %.*s -> %.*s", column->column, (int)before.length, before.bytes,
                (int)after.length, after.bytes);
        else if (column->differs)
            say(call, "  %s %.*s", column->column, (int)only.length, only.bytes);
    }
    if (report->reason)
        say(call, "  (%s)", report->reason);
}

static void show_change(void *context, const rs_past_change *change)
{
    struct call *call = context;
    struct listing *listing = call->own;
    listing->outcomes[change->report.outcome]++;
    listing->count++;
    if (option_given(&call->args, OPT_CHANGES))
        return;
    change_json(&call->json, change);
    if (listing->count <= ROWS_SHOWN || option_given(&call->args, OPT_KEY))
        say_change(call, change);
}

static rs_status list_changes(struct call *call, const rs_job *job, rs_error *err)
{
    const struct listing *listing = call->own;
    const rs_run_options options = call_run_options(call);
    const char *key = option_value(&call->args, OPT_KEY);
    if (option_nth(&call->args, OPT_KEY, 1))
        return usage_error(err, "give a key of several columns as --key 'A1, Leeds'",
                           "history takes one --key");
    rs_status status = listing->wanted ? find_run(call, job, err) : RS_OK;
    if (status == RS_OK)
        status = rs_job_changes(job, &options, listing->id, key, show_change, err);
    if (status != RS_OK)
        return status;
    if (!options.changes_path && !key && listing->count > ROWS_SHOWN)
        say(call, "and %" PRIu64 " more, which --changes FILE lists", listing->count - ROWS_SHOWN);
    if (key && !listing->count)
        say(call, "The journal has no change to a row with the key \"%s\".", key);
    else
        say(call, "%" PRIu64 " inserted, %" PRIu64 " updated, %" PRIu64 " deleted%s%s",
            listing->outcomes[RS_INSERTED], listing->outcomes[RS_UPDATED],
            listing->outcomes[RS_DELETED], options.changes_path ? ", listed in " : "",
            options.changes_path ? options.changes_path : "");
    return RS_OK;
}

static rs_status history(struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    struct listing listing = {.wanted = option_number(args, OPT_RUN)};
    const bool shows_changes =
        listing.wanted || option_given(args, OPT_KEY) || option_given(args, OPT_CHANGES);
    call->own = &listing;
    rs_job *job = NULL;
    json_array(&call->json, shows_changes ? "rows" : "runs");
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = shows_changes ? list_changes(call, job, err) : list_runs(call, job, err);
    json_end(&call->json);
    for (rs_outcome outcome = 0; shows_changes && outcome <= RS_DELETED; outcome++)
        if (outcome != RS_UNCHANGED)
            json_count(&call->json, rs_outcome_name(outcome), listing.outcomes[outcome]);
    rs_job_free(job);
    call->own = NULL;
    return status;
}

const struct command history_command = {
    .name = "history",
    .operands = "JOB",
    .summary = "List the runs in the job's journal, or what they changed",
    .details = "A job keeps a journal if it has <journal/>. Runs that wrote nothing are omitted.\n"
               "--run shows what one run changed, and --key what every run did to one row.",
    .options =
        JOB_OPTIONS | TAKES(OPT_RUN) | TAKES(OPT_KEY) | TAKES(OPT_CHANGES) | TAKES(OPT_MEMORY),
    .run = history,
};

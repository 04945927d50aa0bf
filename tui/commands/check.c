/* `rowsmith check`: validate a job against its source and target, and show how it would run. */
#include "commands/command.h"
#include "commands/output.h"
#include "commands/sequence.h"

#include <stdlib.h>
#include <string.h>

/* The engine gives its notices in any order, and JSON wants those of a kind together. */
struct notices {
    struct notice {
        rs_notice kind;
        char *text;
    } * items;
    size_t count;
};

static void keep_notice(void *context, rs_notice kind, const char *text)
{
    struct notices *notices = context;
    struct notice *items = reallocarray(notices->items, notices->count + 1, sizeof *items);
    char *copy = strdup(text);
    if (!items || !copy)
        abort();
    notices->items = items;
    items[notices->count++] = (struct notice){kind, copy};
}

/* Gives how many there were. */
static size_t show_notices(struct call *call, const struct notices *notices, rs_notice kind,
                           const char *json_name)
{
    size_t shown = 0;
    json_array(&call->json, json_name);
    for (size_t i = 0; i < notices->count; i++) {
        const char *text = notices->items[i].text;
        if (notices->items[i].kind != kind)
            continue;
        json_string(&call->json, NULL, text);
        call_notice(call, kind, text);
        shown++;
    }
    json_end(&call->json);
    return shown;
}

static rs_status check(struct call *call, rs_error *err)
{
    struct notices notices = {0};
    rs_run_options options = call_run_options(call);
    if (option_given(&call->args, OPT_VERBOSE))
        rs_monitor_trace(call->monitor);
    options.on_notice = keep_notice;
    options.context = &notices;

    const bool is_sequence = rs_sequence_takes(call->args.operands[0]);
    rs_job *job = NULL;
    rs_sequence *sequence = NULL;
    rs_status status =
        is_sequence ? call_load_sequence(&sequence, call, err) : call_load_job(&job, call, err);
    if (status == RS_OK)
        status = is_sequence ? rs_sequence_check(sequence, &options, err)
                             : rs_job_check(job, &options, err);
    rs_sequence_free(sequence);
    rs_job_free(job);

    json_bool(&call->json, "valid", status == RS_OK);
    show_notices(call, &notices, RS_NOTICE_PLAN, "plan");
    show_notices(call, &notices, RS_NOTICE_INFO, "notes");
    const size_t warnings = show_notices(call, &notices, RS_NOTICE_WARNING, "warnings");
    if (status == RS_OK && warnings > 0)
        say(call, "%s job fits its source and target, with %zu warning%s.",
            is_sequence ? "Each" : "The", warnings, plural(warnings));
    else if (status == RS_OK)
        say(call, "%s job fits its source and target.", is_sequence ? "Each" : "The");

    for (size_t i = 0; i < notices.count; i++)
        free(notices.items[i].text);
    free(notices.items);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "JOB",
    .summary = "Validate a job against its source and target, and show its plan",
    .details = "Warnings, such as a match without an index, leave the exit code at 0.",
    .options =
        JOB_OPTIONS | TAKES(OPT_SHARD) | TAKES(OPT_MEMORY) | TAKES(OPT_PLAIN) | TAKES(OPT_VERBOSE),
    .run = check,
};

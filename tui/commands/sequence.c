/* A sequence, as the command line names it, and the end of its run. */
#include "commands/sequence.h"

#include "commands/output.h"
#include "commands/summary.h"

#include <stdlib.h>
#include <string.h>

static void warn_if_unused(struct call *call, const rs_sequence *sequence, const char *definition)
{
    char *name = strndup(definition, strcspn(definition, "="));
    if (!name)
        abort();
    if (!rs_sequence_uses_variable(sequence, name))
        remark(call, "warning: -D %s has no effect: no job of the sequence has ${%s}", name, name);
    free(name);
}

static rs_status load_file(rs_sequence **out, struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    if (option_given(args, OPT_SOURCE))
        return usage_error(err, "give --source to one of its jobs, run by itself",
                           "a sequence cannot take --source: each job has its own");
    const char **defines = calloc(args->option_count + 1, sizeof *defines);
    if (!defines)
        abort();
    for (size_t i = 0; (defines[i] = option_nth(args, OPT_DEFINE, i)); i++)
        continue;
    const rs_status status =
        rs_sequence_load(out, args->operands[0], defines, option_value(args, OPT_DATABASE), err);
    for (size_t i = 0; status == RS_OK && defines[i]; i++)
        warn_if_unused(call, *out, defines[i]);
    free((void *)defines);
    return status;
}

rs_status call_load_sequence(rs_sequence **out, struct call *call, rs_error *err)
{
    if (rs_sequence_takes(call->args.operands[0]))
        return load_file(out, call, err);
    rs_job *job = NULL;
    const rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        *out = rs_sequence_of_job(job);
    rs_job_free(job);
    return status;
}

void sequence_sum_up(struct call *call, const rs_sequence *sequence, rs_sequence_run *run,
                     bool dry_run, bool done)
{
    const char *name = NULL;
    json_array(&call->json, "jobs");
    for (size_t i = 0; run && (name = rs_sequence_job_name(sequence, i)); i++) {
        const rs_summary *summary = rs_sequence_run_job_summary(run, i);
        json_object(&call->json, NULL);
        json_string(&call->json, "name", name);
        json_string(&call->json, "path", rs_job_path(rs_sequence_job(sequence, i)));
        summary_json(&call->json, summary, dry_run);
        json_end(&call->json);
        if (done)
            summary_of_job(call, name, summary);
        else if (summary->rejects_path)
            remark(call, "%s: rejected rows are in %s", name, summary->rejects_path);
    }
    json_end(&call->json);
    name = run ? rs_sequence_job_name(sequence, rs_sequence_run_position(run)) : NULL;
    json_string(&call->json, "stopped_in", name);
    if (name)
        remark(call, "The sequence stopped in job \"%s\".", name);
}

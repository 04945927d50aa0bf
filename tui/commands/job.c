/* A job and the engine's options, as the command line asks for them. */
#include "commands/command.h"
#include "commands/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool uses_variable(const rs_job *job, const char *name)
{
    char *reference = NULL;
    if (asprintf(&reference, "${%s}", name) < 0)
        abort();
    char *text = rs_job_text(job);
    const bool used = strstr(text, reference) != NULL;
    free(text);
    free(reference);
    return used;
}

static void warn_of_unused(struct call *call, const rs_job *job, const char *name)
{
    char *meant = rs_job_variable_like(job, name);
    remark(call, "warning: -D %s has no effect: the job has no ${%s}%s%s%s", name, name,
           meant ? "; did you mean " : "", meant ? meant : "", meant ? "?" : "");
    free(meant);
}

static void define(struct call *call, rs_job *job, const char *definition)
{
    const size_t name_length = strcspn(definition, "=");
    char *name = strndup(definition, name_length);
    if (!name)
        abort();
    if (!uses_variable(job, name))
        warn_of_unused(call, job, name);
    rs_job_define(job, name, definition + name_length + 1);
    free(name);
}

rs_status call_load_job(rs_job **out, struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    const rs_status status = rs_job_load(out, args->operands[0], err);
    if (status != RS_OK)
        return status;
    for (size_t i = 0; option_nth(args, OPT_DEFINE, i); i++)
        define(call, *out, option_nth(args, OPT_DEFINE, i));
    if (option_given(args, OPT_SOURCE))
        rs_job_use_source(*out, option_value(args, OPT_SOURCE));
    if (option_given(args, OPT_DATABASE))
        rs_job_use_database(*out, option_value(args, OPT_DATABASE));
    return RS_OK;
}

void call_notice(void *context, rs_notice kind, const char *text)
{
    struct call *call = context;
    switch (kind) {
    case RS_NOTICE_PLAN:
        say(call, "plan: %s", text);
        break;
    case RS_NOTICE_WARNING:
        remark(call, "warning: %s", text);
        break;
    case RS_NOTICE_INFO:
        remark(call, "note: %s", text);
        break;
    }
}

rs_run_options call_run_options(struct call *call)
{
    const struct arguments *args = &call->args;
    rs_run_options options = {
        .dry_run = option_given(args, OPT_DRY_RUN),
        .in_place = option_given(args, OPT_IN_PLACE),
        .sandbox = option_given(args, OPT_READ_ONLY) ? rs_sandbox_read_only() : NULL,
        .restart = option_given(args, OPT_RESTART),
        .plain = option_given(args, OPT_PLAIN),
        .memory_bytes = option_memory_bytes(args),
        .rejects_path = option_value(args, OPT_REJECTS),
        .changes_path = option_value(args, OPT_CHANGES),
        .monitor = call->monitor,
        .on_notice = call_notice,
        .context = call,
    };
    option_shard(&options.shard, &options.shards, args);
    return options;
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

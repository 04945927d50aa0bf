/* `rowsmith import`: convert a Kettle or Hop pipeline into a job. */
#include "commands/command.h"
#include "commands/output.h"

static void show_note(void *context, const char *text)
{
    struct call *call = context;
    json_string(&call->json, NULL, text);
    remark(call, "note: %s", text);
}

static rs_status import(struct call *call, rs_error *err)
{
    const char *pipeline = call->args.operands[0];
    const char *output = option_value(&call->args, OPT_OUTPUT);
    const rs_import_options options = {
        .database = option_value(&call->args, OPT_DATABASE), .on_note = show_note, .context = call};
    if (same_file(pipeline, output) || (options.database && same_file(options.database, output)))
        return usage_error(err, "choose another name for the job", "the job would replace %s",
                           output);

    rs_job *job = NULL;
    json_array(&call->json, "notes");
    rs_status status = rs_job_import(&job, pipeline, &options, err);
    json_end(&call->json);
    if (status == RS_OK)
        status = rs_job_save(job, output, err);
    rs_job_free(job);
    json_string(&call->json, "job", status == RS_OK ? output : NULL);
    if (status == RS_OK)
        say(call, "Wrote %s. To see what it would do: rowsmith preview %s", output, output);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "Convert a Kettle .ktr or Hop .hpl pipeline into a job",
    .details = "If any step cannot be converted, each such step is named and nothing is written.\n"
               "Where the job will behave differently, a note says so, here and in the job.",
    .options = TAKES(OPT_OUTPUT) | TAKES(OPT_DATABASE),
    .required = TAKES(OPT_OUTPUT),
    .run = import,
};

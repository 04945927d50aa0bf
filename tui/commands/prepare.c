/* rowsmith prepare: create what a job needs and its database lacks. */
#include "commands/prepare.h"

#include "commands/output.h"

#include <stdlib.h>

static void say_sql(struct call *call, const rs_lack *lack)
{
    char *statement = NULL;
    if (!lack->sql)
        return;
    if (asprintf(&statement, "%s;", lack->sql) < 0)
        abort();
    say_lines(call, statement);
    free(statement);
}

void report_lacks(struct call *call, const rs_lacks *lacks, bool created)
{
    json_array(&call->json, created ? "created" : "missing");
    for (size_t i = 0; i < lacks->count; i++) {
        json_object(&call->json, NULL);
        json_string(&call->json, "what", lacks->items[i].what);
        json_string(&call->json, "sql", lacks->items[i].sql);
        json_end(&call->json);
        if (created)
            say(call, "Created %s.", lacks->items[i].what);
    }
    json_end(&call->json);
}

static rs_status run_prepare(struct call *call, rs_error *err)
{
    const bool create = !option_given(&call->args, OPT_PRINT);
    const bool own_tables = option_given(&call->args, OPT_OWN_TABLES);
    if (own_tables && !create)
        return usage_error(err, "leave out one of them", "--own-tables takes no --print");
    rs_job *job = NULL;
    rs_lacks *lacks = NULL;
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = own_tables ? rs_job_prepare_own_tables(&lacks, job, call->monitor, err)
                            : rs_job_prepare(&lacks, job, create, call->monitor, err);
    if (status == RS_OK) {
        report_lacks(call, lacks, create);
        for (size_t i = 0; !create && i < lacks->count; i++)
            say_sql(call, &lacks->items[i]);
        if (lacks->count == 0)
            say(call, "%sNothing is missing.", create ? "" : "-- ");
    }
    rs_lacks_free(lacks);
    rs_job_free(job);
    return status;
}

const struct command prepare_command = {
    .name = "prepare",
    .operands = "JOB",
    .summary = "Create the file, tables, checksum column and indexes that a job lacks",
    .details = "Everything is created in one transaction. Existing objects are never changed.",
    .options = JOB_OPTIONS | TAKES(OPT_PRINT) | TAKES(OPT_OWN_TABLES),
    .run = run_prepare,
};

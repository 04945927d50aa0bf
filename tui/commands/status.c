/* `rowsmith status`: say how each job's last run went, from the run logs alone. */
#include "commands/output.h"
#include "commands/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WIDTH = 32 };

static void list_json(struct json *json, const char *name, const char *list)
{
    json_array(json, name);
    for (const char *end = NULL; (end = strchr(list, '\n')); list = end + 1)
        json_text(json, NULL, (rs_text){list, (size_t)(end - list)});
    json_end(json);
}

static void run_json(struct json *json, const rs_logged_run *run)
{
    json_object(json, "last");
    json_string(json, "started", run->started);
    json_real(json, "seconds", run->seconds);
    if (run->exit_code >= 0)
        json_count(json, "exit_code", (uint64_t)run->exit_code);
    else
        json_string(json, "exit_code", NULL);
    json_string(json, "error", run->error);
    json_count(json, "read", run->read);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        json_count(json, rs_outcome_name(outcome), run->counts[outcome]);
    summary_files_json(json, run->files, run->file_count);
    json_string(json, "rejects_file", run->rejects_path);
    list_json(json, "new_fields", run->new_fields);
    list_json(json, "gone_fields", run->gone_fields);
    json_end(json);
}

static void job_json(struct json *json, const rs_job_status *job)
{
    json_object(json, NULL);
    json_string(json, "name", job->name);
    json_string(json, "path", job->path);
    json_string(json, "state", rs_job_state_name(job->state));
    json_string(json, "error", job->error);
    if (job->last)
        run_json(json, job->last);
    else
        json_string(json, "last", NULL);
    json_end(json);
}

static void print_list(FILE *out, const char *label, const char *list)
{
    const char *before = label;
    for (const char *end = NULL; (end = strchr(list, '\n')); list = end + 1, before = ", ")
        fprintf(out, "%s%.*s", before, (int)(end - list), list);
}

static void print_result(FILE *out, const rs_logged_run *run)
{
    fprintf(out, "%s", run->started);
    if (run->error) {
        fprintf(out, "  exit %d: %.*s", run->exit_code, (int)strcspn(run->error, "\n"), run->error);
    } else if (run->exit_code >= 0 || run->read) {
        fprintf(out, "  %" PRIu64 " read", run->read);
        for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
            if (run->counts[outcome] && outcome != RS_UNCHANGED)
                fprintf(out, ", %" PRIu64 " %s", run->counts[outcome], rs_outcome_name(outcome));
    }
    print_list(out, "; new fields: ", run->new_fields);
    print_list(out, "; fields gone: ", run->gone_fields);
}

static void say_job(struct call *call, const rs_job_status *job, int width)
{
    char result[4096] = "";
    FILE *out = fmemopen(result, sizeof result - 1, "w");
    if (!out)
        abort();
    if (job->error)
        fprintf(out, "%.*s", (int)strcspn(job->error, "\n"), job->error);
    else if (job->last)
        print_result(out, job->last);
    else
        fputs(job->state == RS_JOB_NEVER ? "no run is logged" : "the job has no <log/>", out);
    fclose(out);
    say(call, "%-*s  %-11s  %s", width, job->name, rs_job_state_name(job->state), result);
}

static void report(struct call *call, const rs_overview *overview)
{
    const rs_job_status *job = NULL;
    size_t width = strlen("Job");
    for (size_t i = 0; (job = rs_overview_at(overview, i)); i++)
        if (strlen(job->name) > width && strlen(job->name) <= NAME_WIDTH)
            width = strlen(job->name);
    say(call, "%-*s  %-11s  %s", (int)width, "Job", "State", "Last run (UTC)");
    json_array(&call->json, "jobs");
    for (size_t i = 0; (job = rs_overview_at(overview, i)); i++) {
        job_json(&call->json, job);
        say_job(call, job, (int)width);
        if (job->state < RS_JOB_RUNNING)
            call->exit = EXIT_FLAGGED;
    }
    json_end(&call->json);
}

static rs_status show_status(struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    rs_overview *overview = rs_overview_new(0);
    rs_status status = args->operand_count ? RS_OK : rs_overview_add_path(overview, ".", err);
    for (size_t i = 0; status == RS_OK && i < args->operand_count; i++)
        status = rs_overview_add_path(overview, args->operands[i], err);
    /* A monitor that looks in the wrong folder must not hear that all is well. */
    if (status == RS_OK && !rs_overview_at(overview, 0))
        status = usage_error(err, "name a job, or a folder that holds *.xml jobs",
                             "there are no jobs in %s",
                             args->operand_count ? args->operands[0] : "this folder");
    if (status == RS_OK)
        report(call, overview);
    rs_overview_free(overview);
    return status;
}

const struct command status_command = {
    .name = "status",
    .operands = "[FOLDER|JOB]...",
    .summary = "Say how each job's last run went, from the run log",
    .details = "Connects to no database. Exits 0 if each job is ok, running or unlogged, and 3\n"
               "if any is failed, interrupted, late, has rejects or has never run.",
    .run = show_status,
};

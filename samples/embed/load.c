/* Run a job through librowsmith, and print what became of its rows. */
#include <inttypes.h>
#include <rowsmith.h>
#include <stdio.h>

static void print_row(void *context, const rs_report *report)
{
    fprintf(context, "line %" PRIu64 ": %s\n", report->line, rs_outcome_name(report->outcome));
}

static rs_status load(const char *path, rs_error *err)
{
    const rs_run_options options = {
        .reported = 1U << RS_INSERTED | 1U << RS_UPDATED | 1U << RS_REJECTED,
        .on_report = print_row,
        .context = stdout,
    };
    rs_job *job = NULL;
    rs_run *run = NULL;
    rs_status status = rs_job_load(&job, path, err);
    if (status == RS_OK)
        status = rs_run_open(&run, job, &options, err);
    while (status == RS_OK)
        status = rs_run_step(run, 1000, err);
    if (status == RS_DONE)
        printf("%" PRIu64 " rows read\n", rs_run_summary(run)->read);
    rs_run_close(run);
    rs_job_free(job);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: load JOB\n", stderr);
        return 2;
    }
    rs_error err;
    if (load(argv[1], &err) == RS_DONE)
        return 0;
    fprintf(stderr, "%s: %s\n", err.where, err.message);
    return 1;
}

/* Drives a sequence on a worker thread. */
#include "model/sequence_pass.h"

#include "model/job_tree.h"

enum { STEP_ROWS = 8192, MOST_NOTICES = 20 };

struct sequence_pass *sequence_pass_new(const char *path, const struct workbench_options *options)
{
    struct sequence_pass *pass = allocate(sizeof *pass);
    *pass = (struct sequence_pass){.path = text_copy(path), .options = options};
    rs_sequence_load(&pass->sequence, path, options->defines, options->database, &pass->err);
    for (; pass->sequence && rs_sequence_job(pass->sequence, pass->count); pass->count++) {
        const rs_job *job = rs_sequence_job(pass->sequence, pass->count);
        pass->jobs = extend(pass->jobs, pass->count, sizeof *pass->jobs);
        pass->jobs[pass->count] = (struct sequence_job){
            .name = text_copy(rs_sequence_job_name(pass->sequence, pass->count)),
            .source = text_copy(source_name(job).text),
            .table = text_copy(element_resolved(job_target(job), "table").text)};
    }
    pass->position = pass->count;
    return pass;
}

void sequence_pass_free(void *data)
{
    struct sequence_pass *pass = data;
    if (!pass)
        return;
    for (size_t i = 0; i < pass->count; i++) {
        free(pass->jobs[i].name);
        free(pass->jobs[i].source);
        free(pass->jobs[i].table);
        free(pass->jobs[i].rejects_path);
        rs_preview_free(pass->jobs[i].reports);
    }
    rs_sequence_free(pass->sequence);
    lines_clear(&pass->notices);
    free(pass->jobs);
    free(pass->path);
    free(pass);
}

static void keep_report(void *context, const rs_report *report)
{
    const struct sequence_pass *pass = context;
    struct sequence_job *job = &pass->jobs[rs_sequence_run_position(pass->run)];
    if (!job->reports)
        job->reports = rs_preview_new();
    rs_preview_add(job->reports, report);
}

static void keep_notice(void *context, rs_notice kind, const char *text)
{
    struct sequence_pass *pass = context;
    if (kind != RS_NOTICE_PLAN && pass->notices.count < MOST_NOTICES)
        lines_split(&pass->notices, kind == RS_NOTICE_WARNING ? STYLE_WARNING : STYLE_PLAIN, text);
}

static void keep_summaries(struct sequence_pass *pass, rs_sequence_run *run)
{
    pass->position = rs_sequence_run_position(run);
    pass->in_doubt = rs_sequence_run_summary(run)->in_doubt;
    for (size_t i = 0; i < pass->count; i++) {
        const rs_summary *summary = rs_sequence_run_job_summary(run, i);
        pass->jobs[i].read = summary->read;
        memcpy(pass->jobs[i].counts, summary->counts, sizeof summary->counts);
        pass->jobs[i].rejects_path = text_copy(summary->rejects_path);
    }
}

rs_status sequence_pass_work(struct task *task, rs_error *err)
{
    struct sequence_pass *pass = task->data;
    const bool dry_run = pass->stage == SEQUENCE_PREVIEWED;
    const rs_run_options options = {
        .dry_run = dry_run,
        .details = dry_run,
        .memory_bytes = pass->options->memory_bytes,
        .monitor = task->monitor,
        .reported = dry_run ? ~(1U << RS_UNCHANGED) : 1U << RS_REJECTED,
        .on_report = keep_report,
        .on_notice = keep_notice,
        .context = pass,
    };
    rs_sequence_run *run = NULL;
    rs_status status = rs_sequence_run_open(&run, pass->sequence, &options, NULL, err);
    pass->run = run;
    while (status == RS_OK)
        status = rs_sequence_run_step(run, STEP_ROWS, err);
    if (run)
        keep_summaries(pass, run);
    rs_sequence_run_close(run);
    pass->run = NULL;
    if (status != RS_DONE)
        pass->err = *err;
    return RS_OK;
}

struct phrase sequence_pass_total(const struct sequence_pass *pass)
{
    uint64_t read = 0, counts[RS_OUTCOME_COUNT] = {0};
    for (size_t i = 0; i < pass->count; i++) {
        read += pass->jobs[i].read;
        for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
            counts[outcome] += pass->jobs[i].counts[outcome];
    }
    struct phrase total = counted(read, "row");
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        if (counts[outcome])
            total = phrase("%s, %s %s", total.text, number(counts[outcome]).text,
                           rs_outcome_name(outcome));
    return total;
}

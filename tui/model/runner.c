/* Drives the engine on a worker thread. */
#include "model/runner.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"

#define IN_DOUBT "The last commit may have succeeded on the server; the next run checks."

enum { STEP_ROWS = 8192, MOST_NOTICES = 20 };

const char *outcome_label(rs_outcome outcome)
{
    static const char *const labels[RS_OUTCOME_COUNT] = {[RS_INSERTED] = "insert",
                                                         [RS_UPDATED] = "update",
                                                         [RS_DELETED] = "delete",
                                                         [RS_SKIPPED] = "skip"};
    return text_or(labels[outcome], rs_outcome_name(outcome));
}

static void keep_report(void *context, const rs_report *report)
{
    const struct pass *pass = context;
    rs_preview_add(pass->reports, report);
}

static void keep_notice(void *context, rs_notice kind, const char *text)
{
    struct pass *pass = context;
    if (kind != RS_NOTICE_PLAN && pass->notices.count < MOST_NOTICES)
        lines_split(&pass->notices, kind == RS_NOTICE_WARNING ? STYLE_WARNING : STYLE_PLAIN, text);
}

static struct phrase figure(uint64_t count)
{
    return phrase("%8s", number(count).text);
}

static void keep_summary(struct pass *pass, const rs_summary *summary)
{
    pass->summary = *summary;
    pass->summary.rejects_path = pass->rejects_path = text_copy(summary->rejects_path);
    pass->summary.tables = NULL;
    pass->summary.files = NULL;
    pass->summary.rules = NULL;
    if (summary->in_doubt)
        lines_add(&pass->notices, STYLE_WARNING, "%s", IN_DOUBT);
    if (summary->table_count < 2)
        return;
    lines_row(&pass->tables, STYLE_STRONG, "Table", "Inserted", " Updated", " Deleted", NULL);
    for (size_t i = 0; i < summary->table_count; i++) {
        const rs_table_count *table = &summary->tables[i];
        lines_row(&pass->tables, STYLE_PLAIN, table->table, figure(table->inserted).text,
                  figure(table->updated).text, figure(table->deleted).text, NULL);
    }
}

static void wait_while_paused(struct pass *pass, const struct task *task)
{
    pthread_mutex_lock(&pass->lock);
    while (pass->pausing) {
        pass->paused = true;
        terminal_wake(task->terminal);
        pthread_cond_wait(&pass->released, &pass->lock);
    }
    pass->paused = false;
    pthread_mutex_unlock(&pass->lock);
}

static rs_status drive(struct pass *pass, const struct task *task, rs_error *err)
{
    rs_run *run = NULL;
    pass->options.monitor = task->monitor;
    rs_status status = rs_run_open(&run, task->job, &pass->options, err);
    while (status == RS_OK) {
        if (!rs_run_in_batch(run))
            wait_while_paused(pass, task);
        status = rs_run_step(run, STEP_ROWS, err);
    }
    if (run)
        keep_summary(pass, rs_run_summary(run));
    rs_run_close(run);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status preview(struct task *task, rs_error *err)
{
    struct pass *pass = task->data;
    pthread_mutex_lock(&pass->owner->sandbox_lock);
    rs_status status = drive(pass, task, err);
    pthread_mutex_unlock(&pass->owner->sandbox_lock);
    return status;
}

static rs_status run(struct task *task, rs_error *err)
{
    struct pass *pass = task->data;
    rs_lacks *made = NULL;
    rs_status status =
        pass->request.prepare ? rs_job_prepare(&made, task->job, true, task->monitor, err) : RS_OK;
    for (size_t i = 0; made && i < made->count; i++)
        lines_add(&pass->notices, STYLE_PLAIN, "Created %s.", made->items[i].what);
    rs_lacks_free(made);
    return status == RS_OK ? drive(pass, task, err) : status;
}

static void finish_preview(struct app *app, struct task *task)
{
    (void)app;
    struct pass *pass = task->data;
    if (task->status != RS_OK)
        pass->err = task->err;
}

static void add_exit_summary(struct lines *exit_summary, const struct pass *pass)
{
    const rs_summary *summary = &pass->summary;
    struct phrase counts = phrase("%s", counted(summary->read, "row").text);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        if (summary->counts[outcome])
            counts = phrase("%s, %s %s", counts.text, number(summary->counts[outcome]).text,
                            rs_outcome_name(outcome));
    if (pass->err.status == RS_OK) {
        lines_add(exit_summary, STYLE_PLAIN, "Finished: %s.", counts.text);
    } else {
        if (pass->err.status != RS_ECANCELLED)
            lines_error(exit_summary, &pass->err);
        lines_add(exit_summary, STYLE_PLAIN, "Stopped, having committed %s.",
                  summary->read ? counts.text : "nothing");
    }
    if (summary->in_doubt)
        lines_add(exit_summary, STYLE_PLAIN, "%s", IN_DOUBT);
    if (summary->rejects_path)
        lines_add(exit_summary, STYLE_PLAIN, "The rejected rows are in %s.", summary->rejects_path);
}

static void finish_run(struct app *app, struct task *task)
{
    finish_preview(app, task);
    add_exit_summary(&app->messages->exit_summary, task->data);
    metadata_invalidate_database(app);
    if (!app->runner->run_is_shown)
        notify(app->messages, STYLE_STRONG, "The run has %s; 5 shows the result.",
               task->status == RS_OK ? "finished" : "stopped");
    else
        lines_clear(&app->messages->notice); /* The notice was about the run that has ended. */
}

static const struct task_kind previewing = {.work = preview, .finish = finish_preview};
static const struct task_kind running = {.work = run, .finish = finish_run};

static void free_pass(void *data)
{
    struct pass *pass = data;
    rs_preview_free(pass->reports);
    free(pass->rejects_path);
    lines_clear(&pass->tables);
    lines_clear(&pass->notices);
    pthread_mutex_destroy(&pass->lock);
    pthread_cond_destroy(&pass->released);
    free(pass);
}

static void drop(struct app *app, struct pass **slot)
{
    struct pass *pass = *slot;
    if (!pass)
        return;
    pass_stop(pass);
    task_cancel(&pass->task);
    row_page_clear(&pass->rows);
    task_release_later(app, pass, free_pass);
    *slot = NULL;
}

void pass_start(struct app *app, struct pass_request request)
{
    struct runner *runner = app->runner;
    struct pass *pass = allocate(sizeof *pass);
    pass->request = request;
    pass->epoch = app->metadata->epoch;
    pass->reports = rs_preview_new();
    pass->findings = rs_preview_findings(pass->reports);
    pass->started_ms = clock_ms();
    pass->owner = runner;
    pthread_mutex_init(&pass->lock, NULL);
    pthread_cond_init(&pass->released, NULL);
    rs_sandbox *sandbox = runner->read_only ? rs_sandbox_read_only() : runner->sandbox;
    pass->options = (rs_run_options){
        .dry_run = request.dry_run,
        .as_prepared = request.dry_run,
        .details = request.dry_run,
        .restart = request.restart,
        .memory_bytes = app->options->memory_bytes,
        .sandbox = request.dry_run ? sandbox : NULL,
        .reported = request.dry_run ? (1U << RS_OUTCOME_COUNT) - 1 : 1U << RS_REJECTED,
        .on_report = keep_report,
        .on_notice = keep_notice,
        .context = pass,
    };
    if (request.dry_run || pass_is_active(runner->preview))
        drop(app, &runner->preview);
    if (!request.dry_run)
        drop(app, &runner->run);
    *(request.dry_run ? &runner->preview : &runner->run) = pass;
    task_start(app, &pass->task, request.dry_run ? &previewing : &running, pass);
}

bool pass_is_active(const struct pass *pass)
{
    return pass && pass->task;
}

bool preview_is_current(const struct app *app)
{
    const struct pass *pass = app->runner->preview;
    return pass && pass->epoch == app->metadata->epoch;
}

void pass_pause(struct pass *pass, bool pausing)
{
    pthread_mutex_lock(&pass->lock);
    pass->pausing = pausing;
    pthread_cond_signal(&pass->released);
    pthread_mutex_unlock(&pass->lock);
}

void pass_stop(struct pass *pass)
{
    if (!pass_is_active(pass))
        return;
    pass->stopping = true;
    rs_monitor_cancel(pass->task->monitor);
    pass_pause(pass, false);
}

bool pass_is_paused(struct pass *pass)
{
    pthread_mutex_lock(&pass->lock);
    bool paused = pass->paused && pass->pausing;
    pthread_mutex_unlock(&pass->lock);
    return paused;
}

void runner_pause_then(struct app *app, void (*then)(struct app *app))
{
    struct runner *runner = app->runner;
    runner->when_paused = then;
    if (is_server(job_connection(app->open_job->job)))
        pass_stop(runner->preview); /* It is one transaction, with no batch to finish. */
    if (pass_is_active(runner->run) && !runner->run->pausing) {
        runner->resumes_afterwards = true;
        pass_pause(runner->run, true);
        notify(app->messages, STYLE_WARNING, "Finishing the batch first, to release its locks...");
    }
}

static void stop_clock_while_paused(struct pass *pass, bool is_paused)
{
    int64_t now_ms = clock_ms();
    if (pass->paused_ms)
        pass->started_ms += now_ms - pass->paused_ms;
    pass->paused_ms = is_paused ? now_ms : 0;
}

void runner_update(struct app *app)
{
    struct runner *runner = app->runner;
    struct pass *live = pass_is_active(runner->run) ? runner->run : NULL;
    bool is_still = !live || pass_is_paused(live);
    if (live)
        stop_clock_while_paused(live, is_still);
    void (*then)(struct app *) = runner->when_paused;
    if (!then || !is_still || (pass_is_active(runner->preview) && runner->preview->stopping))
        return;
    runner->when_paused = NULL;
    lines_clear(&app->messages->notice);
    then(app);
    if (live && runner->resumes_afterwards)
        pass_pause(live, false);
    runner->resumes_afterwards = false;
}

struct runner *runner_new(void)
{
    struct runner *runner = allocate(sizeof *runner);
    runner->sandbox = rs_sandbox_new();
    pthread_mutex_init(&runner->sandbox_lock, NULL);
    return runner;
}

void runner_drop(struct app *app)
{
    drop(app, &app->runner->preview);
    drop(app, &app->runner->run);
}

void runner_free(struct runner *runner)
{
    rs_sandbox_free(runner->sandbox);
    pthread_mutex_destroy(&runner->sandbox_lock);
    free(runner);
}

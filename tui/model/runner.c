/* Drives the engine on a worker thread. */
#include "model/runner.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"

#define IN_DOUBT "The server may also have made the last commit; the next run finds out."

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

static void rest_if_paused(struct pass *pass, const struct task *task)
{
    pthread_mutex_lock(&pass->lock);
    while (pass->pausing) {
        pass->parked = true;
        terminal_wake(task->terminal);
        pthread_cond_wait(&pass->released, &pass->lock);
    }
    pass->parked = false;
    pthread_mutex_unlock(&pass->lock);
}

static rs_status drive(struct pass *pass, const struct task *task, rs_error *err)
{
    rs_run *run = NULL;
    pass->options.monitor = task->monitor;
    rs_status status = rs_run_open(&run, task->job, &pass->options, err);
    while (status == RS_OK) {
        if (!rs_run_in_batch(run))
            rest_if_paused(pass, task);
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

static void finish_preview(struct bench *bench, struct task *task)
{
    (void)bench;
    struct pass *pass = task->data;
    if (task->status != RS_OK)
        pass->err = task->err;
}

static void leave_summary(struct lines *farewell, const struct pass *pass)
{
    const rs_summary *summary = &pass->summary;
    struct phrase counts = phrase("%s", counted(summary->read, "row").text);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        if (summary->counts[outcome])
            counts = phrase("%s, %s %s", counts.text, number(summary->counts[outcome]).text,
                            rs_outcome_name(outcome));
    if (pass->err.status == RS_OK) {
        lines_add(farewell, STYLE_PLAIN, "Finished: %s.", counts.text);
    } else {
        if (pass->err.status != RS_ECANCELLED)
            lines_error(farewell, &pass->err);
        lines_add(farewell, STYLE_PLAIN, "Stopped, having committed %s.",
                  summary->read ? counts.text : "nothing");
    }
    if (summary->in_doubt)
        lines_add(farewell, STYLE_PLAIN, "%s", IN_DOUBT);
    if (summary->rejects_path)
        lines_add(farewell, STYLE_PLAIN, "The rejected rows are in %s.", summary->rejects_path);
}

static void finish_run(struct bench *bench, struct task *task)
{
    finish_preview(bench, task);
    leave_summary(&bench->farewell, task->data);
    facts_forget_database(bench);
    if (bench->screen != SCREEN_RUN)
        notify(bench, STYLE_STRONG, "The run has %s; 5 shows how it went.",
               task->status == RS_OK ? "finished" : "stopped");
    else
        lines_clear(&bench->notice); /* It was about the run that is now over. */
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

static void drop(struct bench *bench, struct pass **slot)
{
    struct pass *pass = *slot;
    if (!pass)
        return;
    pass_stop(pass);
    task_abandon(&pass->task);
    listing_clear(&pass->rows);
    task_retire(bench, pass, free_pass);
    *slot = NULL;
}

void pass_start(struct bench *bench, struct pass_request request)
{
    struct passes *passes = bench->passes;
    struct pass *pass = allocate(sizeof *pass);
    pass->request = request;
    pass->epoch = bench->facts->epoch;
    pass->reports = rs_preview_new();
    pass->findings = rs_preview_findings(pass->reports);
    pass->started_ms = clock_ms();
    pass->owner = passes;
    pthread_mutex_init(&pass->lock, NULL);
    pthread_cond_init(&pass->released, NULL);
    pass->options = (rs_run_options){
        .dry_run = request.dry_run,
        .as_prepared = request.dry_run,
        .details = request.dry_run,
        .restart = request.restart,
        .memory_bytes = bench->options->memory_bytes,
        .sandbox = request.dry_run ? passes->sandbox : NULL,
        .reported = request.dry_run ? (1U << RS_OUTCOME_COUNT) - 1 : 1U << RS_REJECTED,
        .on_report = keep_report,
        .on_notice = keep_notice,
        .context = pass,
    };
    if (request.dry_run || pass_is_active(passes->preview))
        drop(bench, &passes->preview);
    if (!request.dry_run)
        drop(bench, &passes->run);
    *(request.dry_run ? &passes->preview : &passes->run) = pass;
    task_start(bench, &pass->task, request.dry_run ? &previewing : &running, pass);
}

bool pass_is_active(const struct pass *pass)
{
    return pass && pass->task;
}

bool preview_is_current(const struct bench *bench)
{
    const struct pass *pass = bench->passes->preview;
    return pass && pass->epoch == bench->facts->epoch;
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

bool pass_is_parked(struct pass *pass)
{
    pthread_mutex_lock(&pass->lock);
    bool parked = pass->parked && pass->pausing;
    pthread_mutex_unlock(&pass->lock);
    return parked;
}

void passes_park(struct bench *bench, void (*then)(struct bench *bench))
{
    struct passes *passes = bench->passes;
    passes->when_parked = then;
    if (is_server(job_connection(bench->job)))
        pass_stop(passes->preview); /* It is one transaction, with no batch to finish. */
    if (pass_is_active(passes->run) && !passes->run->pausing) {
        passes->paused_to_park = true;
        pass_pause(passes->run, true);
        notify(bench, STYLE_WARNING, "Finishing the batch first, so as to hold no lock...");
    }
}

static void stop_clock_while_parked(struct pass *pass, bool is_parked)
{
    int64_t now_ms = clock_ms();
    if (pass->paused_ms)
        pass->started_ms += now_ms - pass->paused_ms;
    pass->paused_ms = is_parked ? now_ms : 0;
}

void passes_update(struct bench *bench)
{
    struct passes *passes = bench->passes;
    struct pass *live = pass_is_active(passes->run) ? passes->run : NULL;
    bool is_still = !live || pass_is_parked(live);
    if (live)
        stop_clock_while_parked(live, is_still);
    void (*then)(struct bench *) = passes->when_parked;
    if (!then || !is_still || (pass_is_active(passes->preview) && passes->preview->stopping))
        return;
    passes->when_parked = NULL;
    lines_clear(&bench->notice);
    then(bench);
    if (live && passes->paused_to_park)
        pass_pause(live, false);
    passes->paused_to_park = false;
}

struct passes *passes_new(void)
{
    struct passes *passes = allocate(sizeof *passes);
    passes->sandbox = rs_sandbox_new();
    pthread_mutex_init(&passes->sandbox_lock, NULL);
    return passes;
}

void passes_drop(struct bench *bench)
{
    drop(bench, &bench->passes->preview);
    drop(bench, &bench->passes->run);
}

void passes_free(struct passes *passes)
{
    rs_sandbox_free(passes->sandbox);
    pthread_mutex_destroy(&passes->sandbox_lock);
    free(passes);
}

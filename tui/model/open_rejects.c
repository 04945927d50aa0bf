/* Slow work on the list of rejects. A task takes the list with it, so that nothing draws it
 * meanwhile, and gives it back whatever happens. */
#include "model/open_rejects.h"

#include "model/job_tree.h"
#include "model/metadata.h"

struct errand {
    struct open_rejects *owner, taken;
    rs_run_options options;
    rs_status status;
    open_rejects_fn *then;
};

void open_rejects_clear(struct open_rejects *rejects)
{
    rs_reject_list_close(rejects->list);
    rs_monitor_free(rejects->monitor);
    lines_clear(&rejects->warnings);
    *rejects = (struct open_rejects){.epoch = rejects->epoch};
}

static void free_errand(void *data)
{
    open_rejects_clear(&((struct errand *)data)->taken);
    free(data);
}

/* A check must not take locks on a server, or use up its sequences. */
static struct errand *new_errand(struct app *app, struct open_rejects *rejects, bool dry_run,
                                 open_rejects_fn *then)
{
    struct errand *errand = allocate(sizeof *errand);
    *errand = (struct errand){.owner = rejects, .taken = *rejects, .then = then};
    const bool read_only = dry_run && is_server(job_connection(app->open_job->job));
    errand->options = (rs_run_options){.dry_run = dry_run,
                                       .sandbox = read_only ? rs_sandbox_read_only() : NULL,
                                       .memory_bytes = app->options->memory_bytes};
    *rejects = (struct open_rejects){.epoch = rejects->epoch};
    return errand;
}

static void give_back(struct app *app, struct task *task)
{
    struct errand *errand = task->data;
    *errand->owner = errand->taken;
    errand->taken = (struct open_rejects){0};
    if (errand->status == RS_ECANCELLED)
        notify(app->messages, STYLE_PLAIN, "Stopped.");
    else if (errand->status != RS_OK)
        notify_error(app->messages, &task->err);
    else if (errand->then)
        errand->then(app);
}

static rs_status run_rows(struct task *task, rs_error *err)
{
    struct errand *errand = task->data;
    errand->options.monitor = task->monitor;
    errand->status =
        rs_reject_list_load(errand->taken.counts, errand->taken.list, &errand->options, err);
    return RS_OK;
}

static void keep_warning(void *warnings, rs_notice kind, const char *text)
{
    if (kind == RS_NOTICE_WARNING)
        lines_split(warnings, STYLE_WARNING, text);
}

/* The rows can be edited even if the check fails. */
static rs_status read_list(struct task *task, rs_error *err)
{
    struct errand *errand = task->data;
    struct open_rejects *taken = &errand->taken;
    open_rejects_clear(taken);
    rs_run_options options = {.memory_bytes = errand->options.memory_bytes,
                              .monitor = task->monitor,
                              .on_notice = keep_warning,
                              .context = &taken->warnings};
    rs_status status = rs_reject_list_open(&taken->list, task->job, &options, err);
    return status == RS_OK ? run_rows(task, err) : status;
}

static void take_list(struct app *app, struct task *task)
{
    ((struct errand *)task->data)->taken.monitor = task->monitor;
    task->monitor = NULL;
    give_back(app, task);
}

void open_rejects_read(struct app *app, struct open_rejects *rejects)
{
    static const struct task_kind kind = {"Reading the rejects", read_list, take_list, free_errand};
    rejects->epoch = app->metadata->epoch;
    task_await_read_only(app, &kind, new_errand(app, rejects, true, NULL));
}

static rs_status set_alike(struct task *task, rs_error *err)
{
    struct errand *errand = task->data;
    errand->status = rs_reject_list_set_alike(errand->taken.list, task->monitor, err);
    return RS_OK;
}

void open_rejects_set_alike(struct app *app, struct open_rejects *rejects, open_rejects_fn *then)
{
    static const struct task_kind kind = {"Changing the rows", set_alike, give_back, free_errand};
    task_await(app, &kind, new_errand(app, rejects, true, then));
}

void open_rejects_check(struct app *app, struct open_rejects *rejects, open_rejects_fn *then)
{
    static const struct task_kind kind = {"Checking the rows", run_rows, give_back, free_errand};
    task_await(app, &kind, new_errand(app, rejects, true, then));
}

/* The list knows what the load has changed, so it need not be read again. */
static void finish_load(struct app *app, struct task *task)
{
    metadata_invalidate_database(app);
    ((struct errand *)task->data)->taken.epoch = app->metadata->epoch;
    give_back(app, task);
}

void open_rejects_load(struct app *app, struct open_rejects *rejects, open_rejects_fn *then)
{
    static const struct task_kind kind = {"Loading the rows", run_rows, finish_load, free_errand};
    task_await(app, &kind, new_errand(app, rejects, false, then));
}

/* Work on other threads. */
#include "model/task.h"

static struct task *append(struct app *app, void *data, void (*release)(void *data))
{
    struct task **end = &app->tasks->first;
    while (*end)
        end = &(*end)->next;
    *end = allocate(sizeof **end);
    (*end)->data = data;
    (*end)->release = release;
    return *end;
}

static void end_work(struct task *task, rs_status status)
{
    task->status = status;
    atomic_store(&task->done, true);
    terminal_wake(task->terminal);
}

static void *work(void *argument)
{
    struct task *task = argument;
    end_work(task, task->kind->work(task, &task->err));
    return NULL;
}

static void launch(const struct tasks *tasks, struct task *task, const struct task_kind *kind)
{
    task->kind = kind;
    task->terminal = tasks->terminal;
    int failure = pthread_create(&task->thread, NULL, work, task);
    task->has_thread = failure == 0;
    if (failure)
        end_work(task, refuse(&task->err, "cannot start a thread: %s", strerror(failure)));
}

void task_start(struct app *app, struct task **slot, const struct task_kind *kind, void *data)
{
    task_cancel(slot);
    struct task *task = append(app, data, kind->release);
    task->job = rs_job_copy(app->open_job->job);
    task->monitor = rs_monitor_new();
    task->started_ms = clock_ms();
    task->slot = slot;
    *slot = task;
    launch(app->tasks, task, kind);
}

void task_await(struct app *app, const struct task_kind *kind, void *data)
{
    task_start(app, &app->tasks->awaited, kind, data);
}

void task_await_read_only(struct app *app, const struct task_kind *kind, void *data)
{
    task_await(app, kind, data);
    app->tasks->awaited->is_read_only = true;
}

bool task_is_imminent(const struct task *task)
{
    enum { IMMINENT_MS = 250 };
    return task && clock_ms() - task->started_ms < IMMINENT_MS;
}

void task_interrupt(struct app *app)
{
    rs_monitor_cancel(app->tasks->awaited->monitor);
    if (!app->tasks->awaited->is_read_only)
        return;
    task_cancel(&app->tasks->awaited);
    notify(app->messages, STYLE_PLAIN, "Stopped.");
}

void task_cancel(struct task **slot)
{
    if (!*slot)
        return;
    rs_monitor_cancel((*slot)->monitor);
    (*slot)->slot = NULL;
    *slot = NULL;
}

/* It joins the queue as a task with no work, and is released when it reaches the front. */
void task_release_later(struct app *app, void *data, void (*release)(void *data))
{
    if (data)
        append(app, data, release);
}

static void finish(struct app *app, struct task *task)
{
    bool was_awaited = task->slot == &app->tasks->awaited;
    *task->slot = NULL;
    if (was_awaited && task->status == RS_ECANCELLED)
        notify(app->messages, STYLE_PLAIN, "Stopped.");
    else if (was_awaited && task->status != RS_OK)
        notify_error(app->messages, &task->err);
    else
        task->kind->finish(app, task);
}

static void reap(struct app *app, struct task **link)
{
    struct task *task = *link;
    *link = task->next;
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    if (task->kind && task->slot)
        finish(app, task);
    if (task->release)
        task->release(task->data);
    rs_job_free(task->job);
    rs_monitor_free(task->monitor);
    free(task);
}

static rs_status release_data(struct task *task, rs_error *err)
{
    (void)err;
    task->release(task->data);
    task->release = NULL;
    return RS_OK;
}

void tasks_collect(struct app *app)
{
    /* Closing a large scratch file can take seconds. */
    static const struct task_kind releasing = {.work = release_data};
    for (struct task **link = &app->tasks->first; *link;) {
        struct task *task = *link;
        if (!task->kind && task == app->tasks->first)
            launch(app->tasks, task, &releasing);
        if (atomic_load(&task->done))
            reap(app, link);
        else
            link = &task->next;
    }
}

void tasks_close(struct app *app)
{
    for (struct task *task = app->tasks->first; task; task = task->next)
        if (task->slot)
            task_cancel(task->slot);
    while (app->tasks->first)
        reap(app, &app->tasks->first);
}

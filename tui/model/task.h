/* Work that may be slow runs on a thread of its own, on a copy of the job. Nothing here blocks but
 * tasks_close(): work that is no longer wanted is cancelled and left to end by itself. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "model/app.h"
#include "widgets/terminal.h"

#include <pthread.h>
#include <stdatomic.h>

struct task;

struct task_kind {
    const char *doing;                                   /* Shown while it is awaited. */
    rs_status (*work)(struct task *task, rs_error *err); /* On its own thread. */
    void (*finish)(struct app *app, struct task *task);  /* Not called after task_cancel(). */
    void (*release)(void *data);                         /* Always, last; may be NULL. */
};

struct task {
    void *data;
    rs_job *job;
    rs_monitor *monitor;
    rs_status status;
    rs_error err;
    int64_t started_ms;

    const struct task_kind *kind;
    void (*release)(void *data);
    const struct terminal *terminal;
    struct task **slot; /* NULL after task_cancel(). */
    pthread_t thread;
    bool has_thread, is_read_only;
    atomic_bool done;
    struct task *next;
};

struct tasks {
    struct task *first;              /* The list, oldest first. */
    struct task *awaited;            /* Keys wait for this one. */
    const struct terminal *terminal; /* Woken when a task ends. */
};

/* Start a task, cancelling any in `slot`, which holds the task until it finishes. */
void task_start(struct app *app, struct task **slot, const struct task_kind *kind, void *data);

/* Start work that the next keys depend on. They wait for it, but Esc cancels it. A failure becomes
 * the notice, and `finish` sees only success. */
void task_await(struct app *app, const struct task_kind *kind, void *data);

/* Like task_await(), for work that writes nothing: Esc returns at once, even while the work is
 * blocked, as on a server that does not answer. */
void task_await_read_only(struct app *app, const struct task_kind *kind, void *data);

/* Whether a task has only just started, so that keys typed ahead should wait for its result. NULL
 * is allowed. */
bool task_is_imminent(const struct task *task);

/* Stop the awaited task, for Esc. */
void task_interrupt(struct app *app);

/* Cancel a task and discard its result. An empty slot is allowed. */
void task_cancel(struct task **slot);

/* Release something, on another thread, once every task that may have borrowed it is over. */
void task_release_later(struct app *app, void *data, void (*release)(void *data));

/* Finish the tasks that are done. */
void tasks_collect(struct app *app);

/* Cancel every task, and wait until they end. */
void tasks_close(struct app *app);

#endif

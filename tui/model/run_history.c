/* The open job's past runs. */
#include "model/run_history.h"

#include <assert.h>

/* What one worker found. Only the main thread follows `owner`. */
struct history_reading {
    struct run_history *owner;
    rs_overview *overview;
    rs_past_run *runs;
    size_t run_count;
    rs_error error;
};

static void free_reading(void *data)
{
    struct history_reading *reading = data;
    if (!reading)
        return;
    for (size_t i = 0; i < reading->run_count; i++) {
        free((char *)reading->runs[i].started);
        free((char *)reading->runs[i].source);
    }
    free(reading->runs);
    rs_overview_free(reading->overview);
    free(reading);
}

static rs_status read_log(struct task *task, rs_error *err)
{
    (void)err;
    struct history_reading *reading = task->data;
    reading->overview = rs_overview_new(SIZE_MAX);
    rs_overview_add_job(reading->overview, task->job);
    return RS_OK;
}

static void keep_run(void *context, const rs_past_run *run)
{
    struct history_reading *reading = context;
    reading->runs = extend(reading->runs, reading->run_count, sizeof *reading->runs);
    rs_past_run *kept = &reading->runs[reading->run_count++];
    *kept = *run;
    kept->started = text_copy(run->started);
    kept->source = text_copy(run->source);
}

static rs_status read_journal(struct task *task, rs_error *err)
{
    const rs_run_options options = {.monitor = task->monitor, .context = task->data};
    return rs_job_history(task->job, &options, keep_run, err);
}

static const char *started(const struct past_run *run)
{
    assert(run->logged || run->journalled);
    return run->logged ? run->logged->started : run->journalled->started;
}

static void insert(struct run_history *history, size_t at, struct past_run run)
{
    history->runs = extend(history->runs, history->count, sizeof run);
    memmove(&history->runs[at + 1], &history->runs[at], (history->count++ - at) * sizeof run);
    history->runs[at] = run;
}

/* A run that was resumed is in the log once for each attempt, and in the journal once. */
static void join_run(struct run_history *history, const rs_past_run *run)
{
    bool is_logged = false;
    size_t later = 0;
    for (size_t i = 0; i < history->count; i++) {
        struct past_run *past = &history->runs[i];
        later += strcmp(started(past), run->started) >= 0;
        if (past->logged && past->logged->journal_id == run->id) {
            past->journalled = run;
            is_logged = true;
        }
    }
    if (!is_logged)
        insert(history, later, (struct past_run){.journalled = run});
    if (!history->undoable && !run->undone)
        history->undoable = run;
}

static void join(struct run_history *history)
{
    const struct history_reading *journal = history->journal;
    const rs_job_status *job =
        history->log && history->log->overview ? rs_overview_at(history->log->overview, 0) : NULL;
    free(history->runs);
    history->runs = extend(NULL, 0, sizeof *history->runs);
    history->count = 0;
    history->undoable = NULL;
    history->log_error = job ? job->error : NULL;
    history->journal_error = journal && journal->error.status != RS_OK ? &journal->error : NULL;
    for (size_t i = 0; job && i < job->run_count; i++)
        insert(history, i, (struct past_run){.logged = job->runs[i]});
    for (size_t i = 0; journal && i < journal->run_count; i++)
        join_run(history, &journal->runs[i]);
}

static void take(struct app *app, struct task *task)
{
    (void)app;
    struct history_reading *reading = task->data;
    struct run_history *history = reading->owner;
    struct history_reading **slot =
        task->kind->work == read_log ? &history->log : &history->journal;
    if (task->status != RS_OK)
        reading->error = task->err;
    task->data = *slot;
    *slot = reading;
    join(history);
}

static struct history_reading *new_reading(struct run_history *history)
{
    struct history_reading *reading = allocate(sizeof *reading);
    reading->owner = history;
    return reading;
}

void run_history_read(struct app *app, struct run_history *history)
{
    static const struct task_kind log = {NULL, read_log, take, free_reading};
    static const struct task_kind journal = {NULL, read_journal, take, free_reading};
    task_start(app, &history->reading_log, &log, new_reading(history));
    task_start(app, &history->reading_journal, &journal, new_reading(history));
}

void run_history_clear(struct run_history *history)
{
    task_cancel(&history->reading_log);
    task_cancel(&history->reading_journal);
    free_reading(history->log);
    free_reading(history->journal);
    free(history->runs);
    *history = (struct run_history){0};
}

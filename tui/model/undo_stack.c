/* Undo and redo of edits, kept as whole copies of the job. */
#include "model/undo_stack.h"

#include "model/job_tree.h"

enum { UNDO_STEPS = 200 };

struct stack {
    rs_job *jobs[UNDO_STEPS];
    size_t count;
};

struct undo_stack {
    struct stack past, future;
    rs_job *recorded; /* The job after the last whole step. */
    char *recorded_text, *seen_text, *saved_text;
};

static void push(struct stack *stack, rs_job *job)
{
    if (stack->count == UNDO_STEPS) {
        rs_job_free(stack->jobs[0]);
        memmove(stack->jobs, stack->jobs + 1, --stack->count * sizeof *stack->jobs);
    }
    stack->jobs[stack->count++] = job;
}

static void empty(struct stack *stack)
{
    while (stack->count)
        rs_job_free(stack->jobs[--stack->count]);
}

/* Returns the version that was recorded before. */
static rs_job *record_current(struct open_job *open_job)
{
    struct undo_stack *undo_stack = open_job->undo_stack;
    rs_job *before = undo_stack->recorded;
    undo_stack->recorded = rs_job_copy(open_job->job);
    text_replace(&undo_stack->recorded_text, rs_job_text(open_job->job));
    return before;
}

void undo_stack_replace_job(struct open_job *open_job, rs_job *job)
{
    for (size_t i = 0; i < open_job->define_count; i++) {
        const char *define = open_job->defines[i];
        int length = (int)strcspn(define, "=");
        rs_job_define(job, phrase("%.*s", length, define).text,
                      define + length + (define[length] == '='));
    }
    rs_job_use_source(job, open_job->source);
    rs_job_use_database(job, open_job->database);
    if (open_job->path && !text_same(rs_job_path(job), open_job->path))
        rs_job_move(job, open_job->path);
    rs_job_free(open_job->job);
    open_job->job = job;
}

void undo_stack_begin(struct open_job *open_job, rs_job *job, const char *path)
{
    char *own_path = text_copy(path);
    undo_stack_close(open_job);
    open_job->undo_stack = allocate(sizeof *open_job->undo_stack);
    open_job->path = own_path;
    undo_stack_replace_job(open_job, job);
    record_current(open_job);
    open_job->undo_stack->saved_text = own_path ? rs_job_text(job) : NULL;
}

bool undo_stack_record(struct open_job *open_job, bool dialog_is_open)
{
    struct undo_stack *undo_stack = open_job->undo_stack;
    char *text = rs_job_text(open_job->job);
    bool changed = !text_same(text, undo_stack->seen_text);
    text_replace(&undo_stack->seen_text, text);
    if (!dialog_is_open && !text_same(text, undo_stack->recorded_text)) {
        push(&undo_stack->past, record_current(open_job));
        empty(&undo_stack->future);
    }
    return changed;
}

void undo_stack_revert(struct app *app)
{
    undo_stack_replace_job(app->open_job, rs_job_copy(app->open_job->undo_stack->recorded));
}

bool undo_stack_can_undo(const struct open_job *open_job)
{
    return open_job->undo_stack->past.count > 0;
}

bool undo_stack_can_redo(const struct open_job *open_job)
{
    return open_job->undo_stack->future.count > 0;
}

static void move_between(struct open_job *open_job, struct stack *from, struct stack *to)
{
    undo_stack_replace_job(open_job, from->jobs[--from->count]);
    push(to, record_current(open_job));
}

void undo_stack_undo(struct open_job *open_job)
{
    move_between(open_job, &open_job->undo_stack->past, &open_job->undo_stack->future);
}

void undo_stack_redo(struct open_job *open_job)
{
    move_between(open_job, &open_job->undo_stack->future, &open_job->undo_stack->past);
}

/* Saving may rewrite the job's paths, which does not count as an edit. */
void undo_stack_mark_saved(struct open_job *open_job, const char *path)
{
    struct undo_stack *undo_stack = open_job->undo_stack;
    text_replace(&open_job->path, text_copy(path));
    rs_job_free(record_current(open_job));
    text_replace(&undo_stack->seen_text, text_copy(undo_stack->recorded_text));
    text_replace(&undo_stack->saved_text, text_copy(undo_stack->recorded_text));
}

bool undo_stack_has_unsaved(const struct open_job *open_job)
{
    return job_target(open_job->job) &&
           !text_same(open_job->undo_stack->seen_text, open_job->undo_stack->saved_text);
}

void undo_stack_close(struct open_job *open_job)
{
    struct undo_stack *undo_stack = open_job->undo_stack;
    if (!undo_stack)
        return;
    empty(&undo_stack->past);
    empty(&undo_stack->future);
    rs_job_free(undo_stack->recorded);
    free(undo_stack->recorded_text);
    free(undo_stack->seen_text);
    free(undo_stack->saved_text);
    free(undo_stack);
    rs_job_free(open_job->job);
    free(open_job->path);
    open_job->undo_stack = NULL;
    open_job->job = NULL;
    open_job->path = NULL;
}

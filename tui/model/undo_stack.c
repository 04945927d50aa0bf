/* The job's past and future, kept as whole copies. */
#include "model/undo_stack.h"

#include "model/job_tree.h"

enum { UNDO_STEPS = 200 };

struct stack {
    rs_job *jobs[UNDO_STEPS];
    size_t count;
};

struct edits {
    struct stack past, future;
    rs_job *settled; /* The job after the last whole step. */
    char *settled_text, *seen_text, *saved_text;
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

/* Returns the job that was settled before. */
static rs_job *settle(struct bench *bench)
{
    struct edits *edits = bench->edits;
    rs_job *before = edits->settled;
    edits->settled = rs_job_copy(bench->job);
    text_replace(&edits->settled_text, rs_job_text(bench->job));
    return before;
}

void edits_replace(struct bench *bench, rs_job *job)
{
    for (size_t i = 0; i < bench->options->define_count; i++) {
        const char *define = bench->options->defines[i];
        int length = (int)strcspn(define, "=");
        rs_job_define(job, phrase("%.*s", length, define).text,
                      define + length + (define[length] == '='));
    }
    rs_job_use_source(job, bench->source);
    rs_job_use_database(job, bench->database);
    if (bench->path && !text_same(rs_job_path(job), bench->path))
        rs_job_move(job, bench->path);
    rs_job_free(bench->job);
    bench->job = job;
}

void edits_begin(struct bench *bench, rs_job *job, const char *path)
{
    char *own_path = text_copy(path);
    edits_close(bench);
    bench->edits = allocate(sizeof *bench->edits);
    bench->path = own_path;
    edits_replace(bench, job);
    settle(bench);
    bench->edits->saved_text = own_path ? rs_job_text(job) : NULL;
}

bool edits_notice(struct bench *bench)
{
    struct edits *edits = bench->edits;
    char *text = rs_job_text(bench->job);
    bool changed = !text_same(text, edits->seen_text);
    text_replace(&edits->seen_text, text);
    if (!bench->dialog && !text_same(text, edits->settled_text)) {
        push(&edits->past, settle(bench));
        empty(&edits->future);
    }
    return changed;
}

void edits_revert(struct bench *bench)
{
    edits_replace(bench, rs_job_copy(bench->edits->settled));
}

bool edits_can_undo(const struct bench *bench)
{
    return bench->edits->past.count > 0;
}

bool edits_can_redo(const struct bench *bench)
{
    return bench->edits->future.count > 0;
}

static void travel(struct bench *bench, struct stack *from, struct stack *to)
{
    edits_replace(bench, from->jobs[--from->count]);
    push(to, settle(bench));
}

void edits_undo(struct bench *bench)
{
    travel(bench, &bench->edits->past, &bench->edits->future);
}

void edits_redo(struct bench *bench)
{
    travel(bench, &bench->edits->future, &bench->edits->past);
}

/* Saving may respell the job's paths, which is no edit. */
void edits_saved(struct bench *bench, const char *path)
{
    struct edits *edits = bench->edits;
    text_replace(&bench->path, text_copy(path));
    rs_job_free(settle(bench));
    text_replace(&edits->seen_text, text_copy(edits->settled_text));
    text_replace(&edits->saved_text, text_copy(edits->settled_text));
}

bool edits_unsaved(const struct bench *bench)
{
    return job_target(bench->job) && !text_same(bench->edits->seen_text, bench->edits->saved_text);
}

void edits_close(struct bench *bench)
{
    struct edits *edits = bench->edits;
    if (!edits)
        return;
    empty(&edits->past);
    empty(&edits->future);
    rs_job_free(edits->settled);
    free(edits->settled_text);
    free(edits->seen_text);
    free(edits->saved_text);
    free(edits);
    rs_job_free(bench->job);
    free(bench->path);
    bench->edits = NULL;
    bench->job = NULL;
    bench->path = NULL;
}

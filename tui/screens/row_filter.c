/* Picks rows out of a pass's reports. */
#include "screens/row_filter.h"

#include "model/task.h"

/* A selection that a worker can keep, as the findings do not last. */
struct search {
    rs_preview *reports;
    rs_outcome outcome;
    char *cause, *field, *column, *text, *path;
    struct listing *listing;
    rs_rows *rows;
};

static struct search *new_search(const struct pass *pass, struct selection selection)
{
    const rs_cause *cause = selection.cause ? selection.cause : &(rs_cause){0};
    struct search *search = allocate(sizeof *search);
    *search = (struct search){.reports = pass->reports,
                              .outcome = selection.outcome,
                              .cause = text_copy(cause->cause),
                              .field = text_copy(cause->field),
                              .column = text_copy(cause->column),
                              .text = text_copy(selection.text)};
    return search;
}

static void free_search(void *data)
{
    struct search *search = data;
    rs_rows_free(search->rows);
    free(search->cause);
    free(search->field);
    free(search->column);
    free(search->text);
    free(search->path);
    free(search);
}

static rs_status find_rows(struct task *task, rs_error *err)
{
    struct search *search = task->data;
    rs_cause cause = {.cause = search->cause, .field = search->field, .column = search->column};
    rs_status status =
        rs_preview_rows(&search->rows, search->reports, search->outcome,
                        cause.cause ? &cause : NULL, search->text, task->monitor, err);
    if (status == RS_OK && search->path)
        status = rs_rows_export(search->rows, search->path, task->monitor, err);
    return status;
}

static void take_rows(struct bench *bench, struct task *task)
{
    struct search *search = task->data;
    if (task->status != RS_OK)
        notify_error(bench, &task->err);
    search->listing->rows = search->rows;
    search->rows = NULL;
}

void selection_list(struct bench *bench, struct pass *pass, struct selection selection)
{
    static const struct task_kind searching = {
        .work = find_rows, .finish = take_rows, .release = free_search};
    bool is_narrowed = selection.cause || selection.text;
    uint64_t extent =
        is_narrowed ? pass_is_active(pass) : pass->findings->counts[selection.outcome];
    struct phrase query = phrase("%d %ju %ju %s", (int)selection.outcome, (uintmax_t)extent,
                                 (uintmax_t)(selection.cause ? selection.cause->first_line + 1 : 0),
                                 text_or(selection.text, ""));
    if (!listing_renew(&pass->rows, query.text))
        return;
    rs_error err;
    if (is_narrowed) {
        struct search *search = new_search(pass, selection);
        search->listing = &pass->rows;
        task_start(bench, &pass->rows.task, &searching, search);
    } else if (rs_preview_rows(&pass->rows.rows, pass->reports, selection.outcome, NULL, NULL, NULL,
                               &err) != RS_OK) {
        notify_error(bench, &err);
    }
}

static void say_exported(struct bench *bench, struct task *task)
{
    const struct search *search = task->data;
    notify(bench, STYLE_GOOD, "Exported %s to %s.",
           counted(rs_rows_count(search->rows), "row").text, search->path);
}

void selection_export(struct bench *bench, const struct pass *pass, struct selection selection,
                      const char *path)
{
    static const struct task_kind exporting = {"Exporting", find_rows, say_exported, free_search};
    struct search *search = new_search(pass, selection);
    search->path = text_copy(path);
    task_await(bench, &exporting, search);
}

/* Picks rows out of a pass's reports. */
#include "screens/row_filter.h"

#include "model/task.h"

/* A copy of a filter for a worker thread, since the findings are short-lived. */
struct search {
    rs_preview *reports;
    rs_outcome outcome;
    char *cause, *field, *column, *text, *path;
    struct row_page *row_page;
    rs_rows *rows;
};

static struct search *new_search(const struct pass *pass, struct row_filter filter)
{
    const rs_cause *cause = filter.cause ? filter.cause : &(rs_cause){0};
    struct search *search = allocate(sizeof *search);
    *search = (struct search){.reports = pass->reports,
                              .outcome = filter.outcome,
                              .cause = text_copy(cause->cause),
                              .field = text_copy(cause->field),
                              .column = text_copy(cause->column),
                              .text = text_copy(filter.text)};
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

static void take_rows(struct app *app, struct task *task)
{
    struct search *search = task->data;
    if (task->status != RS_OK)
        notify_error(app->messages, &task->err);
    search->row_page->rows = search->rows;
    search->rows = NULL;
}

void row_filter_list(struct app *app, struct pass *pass, struct row_filter filter)
{
    static const struct task_kind searching = {
        .work = find_rows, .finish = take_rows, .release = free_search};
    bool is_narrowed = filter.cause || filter.text;
    uint64_t extent = is_narrowed ? pass_is_active(pass) : pass->findings->counts[filter.outcome];
    struct phrase query = phrase("%d %ju %ju %s", (int)filter.outcome, (uintmax_t)extent,
                                 (uintmax_t)(filter.cause ? filter.cause->first_line + 1 : 0),
                                 text_or(filter.text, ""));
    if (!row_page_set_query(&pass->rows, query.text))
        return;
    rs_error err;
    if (is_narrowed) {
        struct search *search = new_search(pass, filter);
        search->row_page = &pass->rows;
        task_start(app, &pass->rows.task, &searching, search);
    } else if (rs_preview_rows(&pass->rows.rows, pass->reports, filter.outcome, NULL, NULL, NULL,
                               &err) != RS_OK) {
        notify_error(app->messages, &err);
    }
}

static void say_exported(struct app *app, struct task *task)
{
    const struct search *search = task->data;
    notify(app->messages, STYLE_GOOD, "Exported %s to %s.",
           counted(rs_rows_count(search->rows), "row").text, search->path);
}

void row_filter_export(struct app *app, const struct pass *pass, struct row_filter filter,
                       const char *path)
{
    static const struct task_kind exporting = {"Exporting", find_rows, say_exported, free_search};
    struct search *search = new_search(pass, filter);
    search->path = text_copy(path);
    task_await(app, &exporting, search);
}

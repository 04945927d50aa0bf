/* The rows in view of a long list. */
#include "model/row_page.h"

#include "model/task.h"

bool row_page_set_query(struct row_page *row_page, const char *query)
{
    if (text_same(row_page->query, query))
        return false;
    row_page_clear(row_page);
    row_page->query = text_copy(query);
    return true;
}

void row_page_fetch(struct messages *messages, struct row_page *row_page, struct list *list,
                    int height)
{
    list_fit(list, row_page->rows ? (size_t)rs_rows_count(row_page->rows) : 0, height);
    if (!list->count || (row_page->first == list->top && row_page->wanted == list->height))
        return;
    row_page->first = list->top;
    row_page->wanted = list->height;
    rs_error err;
    if (rs_rows_fetch(&row_page->page, &row_page->fetched, row_page->rows, row_page->first,
                      row_page->wanted, &err) != RS_OK) {
        row_page->fetched = 0;
        notify_error(messages, &err);
    }
}

const rs_listed *row_page_row(const struct row_page *row_page, size_t index)
{
    bool in_view = index >= row_page->first && index - row_page->first < row_page->fetched;
    return in_view ? &row_page->page[index - row_page->first] : NULL;
}

void row_page_clear(struct row_page *row_page)
{
    task_cancel(&row_page->task);
    rs_rows_free(row_page->rows);
    free(row_page->query);
    *row_page = (struct row_page){0};
}

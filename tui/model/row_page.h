/* The rows in view of a list that may be too long for memory. A zeroed one is empty. */
#ifndef MODEL_ROW_PAGE_H
#define MODEL_ROW_PAGE_H

#include "model/app.h"
#include "widgets/list.h"

struct row_page {
    rs_rows *rows;
    char *query;       /* Identifies the rows, in a format that the owner chooses. */
    struct task *task; /* The search in progress, or NULL. */
    const rs_listed *page;
    size_t first, wanted, fetched;
};

/* If the query has changed, empty the page and return true: the caller then fills it. */
bool row_page_set_query(struct row_page *row_page, const char *query);

/* Fit `list` to the rows, and fetch those in view. */
void row_page_fetch(struct messages *messages, struct row_page *row_page, struct list *list,
                    int height);

/* A row that is in view, or NULL. */
const rs_listed *row_page_row(const struct row_page *row_page, size_t index);

void row_page_clear(struct row_page *row_page);

#endif

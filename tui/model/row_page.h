/* The rows in view of a list that may be too long for memory. A zeroed one is empty. */
#ifndef MODEL_ROW_PAGE_H
#define MODEL_ROW_PAGE_H

#include "model/app.h"
#include "widgets/list.h"

struct listing {
    rs_rows *rows;
    char *query;       /* What they were asked for by, in any form that the owner likes. */
    struct task *task; /* Looking for the rows that answer it. */
    const rs_listed *page;
    size_t first, wanted, fetched;
};

/* If the query is a new one, empty the listing and return true: the caller then fills it. */
bool listing_renew(struct listing *listing, const char *query);

/* Fit `list` to the rows, and fetch those in view. */
void listing_show(struct bench *bench, struct listing *listing, struct list *list, int height);

/* A row that is in view, or NULL. */
const rs_listed *listing_row(const struct listing *listing, size_t index);

void listing_clear(struct listing *listing);

#endif

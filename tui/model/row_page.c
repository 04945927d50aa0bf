/* The rows in view of a long list. */
#include "model/row_page.h"

#include "model/task.h"

bool listing_renew(struct listing *listing, const char *query)
{
    if (text_same(listing->query, query))
        return false;
    listing_clear(listing);
    listing->query = text_copy(query);
    return true;
}

void listing_show(struct bench *bench, struct listing *listing, struct list *list, int height)
{
    list_fit(list, listing->rows ? (size_t)rs_rows_count(listing->rows) : 0, height);
    if (!list->count || (listing->first == list->top && listing->wanted == list->height))
        return;
    listing->first = list->top;
    listing->wanted = list->height;
    rs_error err;
    if (rs_rows_fetch(&listing->page, &listing->fetched, listing->rows, listing->first,
                      listing->wanted, &err) != RS_OK) {
        listing->fetched = 0;
        notify_error(bench, &err);
    }
}

const rs_listed *listing_row(const struct listing *listing, size_t index)
{
    bool in_view = index >= listing->first && index - listing->first < listing->fetched;
    return in_view ? &listing->page[index - listing->first] : NULL;
}

void listing_clear(struct listing *listing)
{
    task_abandon(&listing->task);
    rs_rows_free(listing->rows);
    free(listing->query);
    *listing = (struct listing){0};
}

/* A cursor in a list that scrolls. The owner keeps the rows, and draws those in view. */
#ifndef WIDGETS_LIST_H
#define WIDGETS_LIST_H

#include "widgets/canvas.h"

struct list {
    size_t count, cursor;
    size_t top, height; /* The rows in view. */
};

/* Give the list its length and its height on screen, and bring the cursor into view. */
void list_fit(struct list *list, size_t count, int height);

/* Move the cursor if that is what the key is for, and say whether it is. */
bool list_key(struct list *list, int code);

/* One past the last row in view. */
size_t list_end(const struct list *list);

/* Take the line of `area` for row `index`, marked if the cursor is on it. */
struct pen list_line(const struct list *list, size_t index, struct area *area);

/* On the last row in view, say how many more are below it. */
void list_draw_more(const struct list *list, size_t index, struct pen *pen);

/* Move to the next or previous row that is `wanted`, wrapping around. False if there is none. */
bool list_seek(struct list *list, bool forward, bool (*wanted)(const void *context, size_t index),
               const void *context);

#endif

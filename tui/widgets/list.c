/* A cursor in a list that scrolls. */
#include "widgets/list.h"

#include "widgets/keys.h"

void list_fit(struct list *list, size_t count, int height)
{
    list->count = count;
    list->height = height > 0 ? (size_t)height : 1;
    if (list->cursor >= count)
        list->cursor = count ? count - 1 : 0;
    if (list->top + list->height > count)
        list->top = count > list->height ? count - list->height : 0;
    if (list->cursor < list->top)
        list->top = list->cursor;
    if (list->cursor >= list->top + list->height)
        list->top = list->cursor - list->height + 1;
}

static size_t less(size_t value, size_t amount)
{
    return value > amount ? value - amount : 0;
}

bool list_key(struct list *list, int code)
{
    if (code == KEYS_UP || code == 'k') {
        list->cursor = less(list->cursor, 1);
    } else if (code == KEYS_DOWN || code == 'j') {
        list->cursor++;
    } else if (code == KEYS_PAGE_UP) {
        list->cursor = less(list->cursor, list->height);
        list->top = less(list->top, list->height);
    } else if (code == KEYS_PAGE_DOWN) {
        list->cursor += list->height;
        list->top += list->height;
    } else if (code == KEYS_HOME || code == 'g') {
        list->cursor = 0;
    } else if (code == KEYS_END || code == 'G') {
        list->cursor = list->count;
    } else {
        return false;
    }
    list_fit(list, list->count, (int)list->height);
    return true;
}

size_t list_end(const struct list *list)
{
    size_t end = list->top + list->height;
    return end < list->count ? end : list->count;
}

struct pen list_line(const struct list *list, size_t index, struct area *area)
{
    struct pen pen = area_line(area);
    pen.x--;
    if (index == list->cursor)
        pen_focus(&pen);
    pen_text(&pen, STYLE_STRONG, index == list->cursor ? ">" : " ");
    return pen;
}

void list_draw_more(const struct list *list, size_t index, struct pen *pen)
{
    if (index + 1 == list_end(list) && index + 1 < list->count)
        pen_right(pen, STYLE_FAINT, phrase("+%zu more", list->count - index - 1).text);
}

bool list_seek(struct list *list, bool forward, bool (*wanted)(const void *context, size_t index),
               const void *context)
{
    for (size_t step = 1; step <= list->count; step++) {
        size_t index = (list->cursor + (forward ? step : list->count - step)) % list->count;
        if (wanted(context, index)) {
            list->cursor = index;
            return true;
        }
    }
    return false;
}

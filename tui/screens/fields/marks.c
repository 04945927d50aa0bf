/* The columns that are marked on Fields. */
#include "screens/fields/marks.h"

static struct phrase full_name(const rs_element *table, const char *column)
{
    return phrase("%s\n%s", text_or(rs_element_get(table, "table"), ""), column);
}

static size_t find(const struct marks *marks, const char *name)
{
    size_t at = 0;
    while (at < marks->count && !text_same(marks->names[at], name))
        at++;
    return at;
}

bool marks_has(const struct marks *marks, const rs_element *table, const char *column)
{
    return marks->count && find(marks, full_name(table, column).text) < marks->count;
}

void marks_set(struct marks *marks, const rs_element *table, const char *column, bool is_marked)
{
    struct phrase name = full_name(table, column);
    size_t at = find(marks, name.text);
    if (is_marked && at == marks->count) {
        marks->names = extend(marks->names, marks->count, sizeof *marks->names);
        marks->names[marks->count++] = text_copy(name.text);
    } else if (!is_marked && at < marks->count) {
        free(marks->names[at]);
        marks->names[at] = marks->names[--marks->count];
    }
}

void marks_clear(struct marks *marks)
{
    while (marks->count)
        free(marks->names[--marks->count]);
    free(marks->names);
    marks->names = NULL;
}

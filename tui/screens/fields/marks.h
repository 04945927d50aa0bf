/* The columns that are marked on Fields. They are kept by name, so that they outlast an undo. */
#ifndef SCREENS_FIELDS_MARKS_H
#define SCREENS_FIELDS_MARKS_H

#include "model/app.h"

struct marks {
    char **names;
    size_t count;
};

/* `table` is a <target> or <child>. */
bool marks_has(const struct marks *marks, const rs_element *table, const char *column);
void marks_set(struct marks *marks, const rs_element *table, const char *column, bool is_marked);
void marks_clear(struct marks *marks);

#endif

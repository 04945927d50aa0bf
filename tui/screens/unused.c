/* Finds the source's fields that fill no column. */
#include "screens/unused.h"

#include "screens/facts.h"
#include "screens/tree.h"

#include <strings.h>

static bool uses(const struct column_row *row, const rs_field_info *field)
{
    const char *from = rs_element_get(row->map, "from");
    const char *formula = from ? NULL : rs_element_get(row->map, "formula");
    bool is_named = from ? strcasecmp(from, field->name) == 0
                         : formula && strcasestr(formula, phrase("$%s$", field->name).text);
    return is_named && field_is_within(field, row->table);
}

/* Columns mostly come in their fields' order, so each search starts where the last one ended. */
struct unused unused_fields(const struct columns *columns, const rs_profile *profile)
{
    struct unused unused = {0};
    size_t *mapped = allocate(columns->count * sizeof *mapped), count = 0, at = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (columns->rows[i].map)
            mapped[count++] = i;
    for (size_t i = 0; i < profile->field_count; i++) {
        size_t tried = 0;
        for (; tried < count && !uses(&columns->rows[mapped[at]], &profile->fields[i]); tried++)
            at = (at + 1) % count;
        if (tried == count && unused.count++ == 0)
            unused.first = &profile->fields[i];
    }
    free(mapped);
    return unused;
}

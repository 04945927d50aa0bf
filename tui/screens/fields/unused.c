/* Finds the source's fields that the job does not use. */
#include "screens/fields/unused.h"

#include "model/job_tree.h"
#include "model/metadata.h"

#include <strings.h>

static bool uses(const struct column_row *row, const rs_field_info *field)
{
    const char *from = rs_element_get(row->map, "from");
    const char *formula = from ? NULL : rs_element_get(row->map, "formula");
    bool is_named = from ? strcasecmp(from, field->name) == 0
                         : formula && strcasestr(formula, phrase("$%s$", field->name).text);
    return is_named && field_is_within(field, row->table);
}

/* Add the fields named outside mappings, written as in an expression. */
static void gather_mentions(char **mentions, const rs_element *element)
{
    const rs_setting *setting;
    for (size_t i = 0; (setting = rs_setting_at(rs_element_name(element), i)); i++) {
        const char *value = rs_element_get(element, setting->name);
        if (value && setting->kind == RS_SETTING_FIELD)
            text_append(mentions, " $%s$", value);
        else if (value && (setting->kind == RS_SETTING_EXPRESSION ||
                           setting->kind == RS_SETTING_QUALIFICATION))
            text_append(mentions, " %s", value);
    }
    for (const rs_element *child = rs_element_child(element, NULL); child;
         child = rs_element_next(child, NULL))
        if (!element_is(child, "map") && !element_is(child, "source") &&
            !element_is(child, "child"))
            gather_mentions(mentions, child);
}

static bool is_mentioned(const char *mentions, const rs_field_info *field)
{
    return mentions && !field->part && strcasestr(mentions, phrase("$%s$", field->name).text);
}

/* Columns mostly come in their fields' order, so each search starts where the last one ended. */
struct unused fields_unused(const rs_job *job, const struct fields_grid *grid,
                            const rs_profile *profile)
{
    struct unused unused = {0};
    char *mentions = NULL;
    gather_mentions(&mentions, rs_job_root(job));
    size_t *mapped = allocate(grid->count * sizeof *mapped), count = 0, at = 0;
    for (size_t i = 0; i < grid->count; i++)
        if (grid->rows[i].map)
            mapped[count++] = i;
    for (size_t i = 0; i < profile->field_count; i++) {
        size_t tried = 0;
        for (; tried < count && !uses(&grid->rows[mapped[at]], &profile->fields[i]); tried++)
            at = (at + 1) % count;
        if (tried == count && !is_mentioned(mentions, &profile->fields[i]) && unused.count++ == 0)
            unused.first = &profile->fields[i];
    }
    free(mapped);
    free(mentions);
    return unused;
}

/* Draft the mappings that take a JSON source's values whole. */
#include "advise/draft/nested.h"

#include "advise/draft/names.h"
#include "advise/profile/catalog.h"
#include "advise/profile/profile.h"
#include "base/text.h"

static bool is_json(const rs_element *element)
{
    const char *type = element ? rs_element_get(element, "type") : NULL;
    return type && strcmp(type, "json") == 0;
}

static bool reads_json(const rs_element *element)
{
    while (rs_element_parent(element))
        element = rs_element_parent(element);
    return is_json(rs_element_child(element, "source"));
}

/* The first step of `path`, if it has the column's name; else NULL. */
static const char *step_named(const char *path, const char *column, rs_arena *arena)
{
    const char *step = rs_arena_copy(arena, path, strcspn(path, "/"));
    const rs_words own = rs_words_of(step, arena), wanted = rs_words_of(column, arena);
    return rs_words_compare(&own, &wanted) == RS_NAMES_SAME ? step : NULL;
}

/* The object or array in `part` that has the column's name, or NULL. */
static const char *find_nested(const rs_profile *profile, const char *part, const char *column,
                               rs_arena *arena)
{
    const size_t prefix = part ? strlen(part) + 1 : 0;
    const char *found = NULL;
    for (size_t i = 0; !found && i < profile->field_count; i++)
        if (rs_field_is_in(&profile->fields[i], part) && strchr(profile->fields[i].name, '/'))
            found = step_named(profile->fields[i].name, column, arena);
    for (size_t i = 0; !found && i < profile->part_count; i++) {
        const char *path = profile->parts[i];
        if (!part || (strncmp(path, part, prefix - 1) == 0 && path[prefix - 1] == '/'))
            found = step_named(path + prefix, column, arena);
    }
    return found;
}

static bool holds_json_text(const rs_field_info *field)
{
    const rs_text commonest = field->value_count ? field->values[0].value : (rs_text){0};
    return commonest.length && strchr("{[", commonest.bytes[0]);
}

static bool is_for_json(const rs_draft_edit *edit, const rs_column_info *column)
{
    const rs_table_properties *properties =
        rs_catalog_properties(edit->options->catalog, edit->existing);
    return properties->holds_json[column - edit->existing->columns];
}

bool rs_draft_edit_map_whole(rs_draft_edit *edit, rs_element *table,
                             const rs_field_match *field_match, const char *part)
{
    if (!field_match->column || !is_for_json(edit, field_match->column) || !reads_json(table))
        return false;
    const char *path = find_nested(edit->options->profile, part, field_match->name, &edit->arena);
    if (!path && field_match->field && !holds_json_text(field_match->field))
        path = field_match->field->name;
    if (!path)
        return false;
    rs_element *map = rs_element_add(table, "map");
    rs_draft_edit_set(edit, map, "from", path);
    rs_draft_edit_set(edit, map, "to", field_match->name);
    rs_draft_edit_set(edit, map, "type", "json");
    rs_draft_edit_note(edit, RS_NOTE_REASON, &(rs_field_match){.name = field_match->name},
                       "The column holds JSON, so %s is taken whole.", path);
    return true;
}

bool rs_table_takes_whole(const rs_element *table, const char *path)
{
    for (const rs_element *map = rs_element_child(table, "map"); map;
         map = rs_element_next(map, "map")) {
        const char *from = is_json(map) ? rs_element_get(map, "from") : NULL;
        if (from && strncmp(path, from, strlen(from)) == 0 && strchr("/", path[strlen(from)]))
            return true;
    }
    return false;
}

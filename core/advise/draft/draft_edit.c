/* One act of drafting: edits to a job, and the notes that explain them. */
#include "advise/draft/draft_edit.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

rs_drafter *rs_drafter_new(const rs_draft_options *options, const char *table, rs_error *err)
{
    rs_drafter *drafter = rs_alloc(1, sizeof *drafter);
    drafter->options = options;
    drafter->table = rs_arena_strdup(&drafter->arena, table);
    drafter->existing = rs_catalog_table(options->catalog, table);
    drafter->err = err;
    if (!table || !*table)
        drafter->status = rs_fail(err, RS_EJOB, NULL, NULL, "the table has no name");
    else if (drafter->existing && drafter->existing->is_view)
        drafter->status = rs_fail(err, RS_EJOB, options->catalog->name, "load the table behind it",
                                  "\"%s\" is a view", table);
    return drafter;
}

rs_status rs_drafter_finish(rs_advice **out, rs_drafter *drafter)
{
    rs_status status = drafter->status;
    *out = status == RS_OK ? &drafter->advice : NULL;
    if (status != RS_OK)
        rs_advice_free(&drafter->advice);
    return status;
}

void rs_advice_free(rs_advice *advice)
{
    if (advice)
        rs_arena_free(&((rs_drafter *)advice)->arena);
    free(advice);
}

void rs_drafter_note(rs_drafter *drafter, rs_note_kind kind, const rs_pairing *about,
                     const char *format, ...)
{
    char text[sizeof drafter->err->message];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    rs_arena *arena = &drafter->arena;
    size_t at = drafter->advice.count++;
    drafter->advice.notes = drafter->notes =
        rs_arena_append(arena, drafter->notes, at, sizeof *drafter->notes);
    drafter->notes[at] = (rs_note){
        .kind = kind,
        .table = drafter->table,
        .column = about ? rs_arena_strdup(arena, about->name) : NULL,
        .field = about && about->field ? rs_arena_strdup(arena, about->field->name) : NULL,
        .text = rs_arena_strdup(arena, text),
    };
}

void rs_drafter_set(rs_drafter *drafter, rs_element *element, const char *setting,
                    const char *value)
{
    if (drafter->status != RS_OK)
        return;
    rs_buffer escaped = {0};
    for (const char *at = value; at && *at; at++) {
        if (at[0] == '$' && at[1] == '{')
            rs_buffer_byte(&escaped, '$');
        rs_buffer_byte(&escaped, *at);
    }
    drafter->status =
        rs_element_set(element, setting, value ? rs_buffer_string(&escaped) : NULL, drafter->err);
    rs_buffer_free(&escaped);
}

rs_element *rs_map_to(const rs_element *table, const char *column)
{
    rs_element *alike = NULL;
    for (rs_element *map = rs_element_child(table, "map"); map; map = rs_element_next(map, "map")) {
        const char *to = rs_element_get(map, "to");
        if (to && strcmp(to, column) == 0)
            return map;
        if (to && !alike && rs_name_alike(to, column))
            alike = map;
    }
    return alike;
}

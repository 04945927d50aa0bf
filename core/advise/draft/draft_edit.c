/* One drafting step: edits to a job, and the notes that explain them. */
#include "advise/draft/draft_edit.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

rs_draft_edit *rs_draft_edit_new(const rs_draft_options *options, const char *table, rs_error *err)
{
    rs_draft_edit *edit = rs_alloc(1, sizeof *edit);
    edit->options = options;
    edit->table = rs_arena_strdup(&edit->arena, table);
    edit->existing = rs_catalog_table(options->catalog, table);
    edit->err = err;
    if (!table || !*table)
        edit->status = rs_fail(err, RS_EJOB, NULL, NULL, "the table has no name");
    else if (edit->existing && edit->existing->is_view)
        edit->status = rs_fail(err, RS_EJOB, options->catalog->name, "load the table behind it",
                               "\"%s\" is a view", table);
    return edit;
}

rs_status rs_draft_edit_finish(rs_advice **out, rs_draft_edit *edit)
{
    rs_status status = edit->status;
    *out = status == RS_OK ? &edit->advice : NULL;
    if (status != RS_OK)
        rs_advice_free(&edit->advice);
    return status;
}

void rs_advice_free(rs_advice *advice)
{
    if (advice)
        rs_arena_free(&((rs_draft_edit *)advice)->arena);
    free(advice);
}

void rs_draft_edit_note(rs_draft_edit *edit, rs_note_kind kind, const rs_field_match *about,
                        const char *format, ...)
{
    char text[sizeof edit->err->message];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    rs_arena *arena = &edit->arena;
    size_t at = edit->advice.count++;
    edit->advice.notes = edit->notes = rs_arena_append(arena, edit->notes, at, sizeof *edit->notes);
    edit->notes[at] = (rs_note){
        .kind = kind,
        .table = edit->table,
        .column = about ? rs_arena_strdup(arena, about->name) : NULL,
        .field = about && about->field ? rs_arena_strdup(arena, about->field->name) : NULL,
        .text = rs_arena_strdup(arena, text),
    };
}

void rs_draft_edit_set(rs_draft_edit *edit, rs_element *element, const char *setting,
                       const char *value)
{
    if (edit->status != RS_OK)
        return;
    rs_buffer escaped = {0};
    for (const char *at = value; at && *at; at++) {
        if (at[0] == '$' && at[1] == '{')
            rs_buffer_byte(&escaped, '$');
        rs_buffer_byte(&escaped, *at);
    }
    edit->status =
        rs_element_set(element, setting, value ? rs_buffer_string(&escaped) : NULL, edit->err);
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

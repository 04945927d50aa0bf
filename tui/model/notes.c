/* Why each guess was made. */
#include "model/notes.h"

#include "model/job_tree.h"

void notes_take(struct open_job *open_job, rs_advice *advice)
{
    for (size_t i = 0; advice && i < advice->count; i++) {
        const rs_note *note = &advice->notes[i];
        open_job->notes = extend(open_job->notes, open_job->note_count, sizeof *open_job->notes);
        open_job->notes[open_job->note_count++] =
            (struct note){note->kind, text_copy(note->table), text_copy(note->column),
                          text_copy(note->field), text_copy(note->text)};
    }
    rs_advice_free(advice);
}

bool note_concerns(const struct note *note, const rs_element *table, const char *column)
{
    return text_same(note->column, column) &&
           text_same(note->table, rs_element_get(table, "table"));
}

static bool is_mapped(const rs_element *table, const char *field)
{
    struct phrase reference = quoted_name(field, "$");
    const rs_element *map = rs_element_child(table, "map");
    while (map && !text_same(rs_element_get(map, "from"), field) &&
           !strstr(text_or(rs_element_get(map, "formula"), ""), reference.text))
        map = rs_element_next(map, "map");
    return map != NULL;
}

/* A note about a field and no column says why the field was left out. */
void notes_describe(const struct open_job *open_job, struct lines *lines, const rs_element *table,
                    const char *column)
{
    for (size_t i = 0; i < open_job->note_count; i++) {
        const struct note *note = &open_job->notes[i];
        bool names_field = note->field && !column;
        if (note_concerns(note, table, column) && !(names_field && is_mapped(table, note->field)))
            lines_add(lines, note->kind == RS_NOTE_REASON ? STYLE_PLAIN : STYLE_WARNING, "%s%s%s",
                      names_field ? note->field : "", names_field ? ": " : "", note->text);
    }
}

bool notes_has_warning(const struct open_job *open_job, const rs_element *table, const char *column)
{
    for (size_t i = 0; i < open_job->note_count; i++)
        if (open_job->notes[i].kind != RS_NOTE_REASON &&
            note_concerns(&open_job->notes[i], table, column))
            return true;
    return false;
}

static void free_note(struct note *note)
{
    free(note->table);
    free(note->column);
    free(note->field);
    free(note->text);
}

void notes_forget(struct open_job *open_job, const rs_element *table, const char *column)
{
    size_t kept = 0;
    for (size_t i = 0; i < open_job->note_count; i++) {
        if (note_concerns(&open_job->notes[i], table, column))
            free_note(&open_job->notes[i]);
        else
            open_job->notes[kept++] = open_job->notes[i];
    }
    open_job->note_count = kept;
}

void notes_clear(struct open_job *open_job)
{
    while (open_job->note_count)
        free_note(&open_job->notes[--open_job->note_count]);
    free(open_job->notes);
    open_job->notes = NULL;
}

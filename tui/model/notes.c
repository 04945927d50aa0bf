/* Why each guess was made. */
#include "model/notes.h"

void notes_take(struct bench *bench, rs_advice *advice)
{
    for (size_t i = 0; advice && i < advice->count; i++) {
        const rs_note *note = &advice->notes[i];
        bench->notes = extend(bench->notes, bench->note_count, sizeof *bench->notes);
        bench->notes[bench->note_count++] =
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

void notes_describe(const struct bench *bench, struct lines *lines, const rs_element *table,
                    const char *column)
{
    for (size_t i = 0; i < bench->note_count; i++) {
        const struct note *note = &bench->notes[i];
        bool names_field = note->field && !column;
        if (note_concerns(note, table, column))
            lines_add(lines, note->kind == RS_NOTE_REASON ? STYLE_PLAIN : STYLE_WARNING, "%s%s%s",
                      names_field ? note->field : "", names_field ? ": " : "", note->text);
    }
}

bool notes_doubt(const struct bench *bench, const rs_element *table, const char *column)
{
    for (size_t i = 0; i < bench->note_count; i++)
        if (bench->notes[i].kind != RS_NOTE_REASON &&
            note_concerns(&bench->notes[i], table, column))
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

void notes_forget(struct bench *bench, const rs_element *table, const char *column)
{
    size_t kept = 0;
    for (size_t i = 0; i < bench->note_count; i++) {
        if (note_concerns(&bench->notes[i], table, column))
            free_note(&bench->notes[i]);
        else
            bench->notes[kept++] = bench->notes[i];
    }
    bench->note_count = kept;
}

void notes_clear(struct bench *bench)
{
    while (bench->note_count)
        free_note(&bench->notes[--bench->note_count]);
    free(bench->notes);
    bench->notes = NULL;
}

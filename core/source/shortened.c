/* Remember the first long number that a spreadsheet has shortened, to warn of it once. */
#include "source/shortened.h"

#include <inttypes.h>
#include <stdio.h>

void rs_shortened_note(rs_shortened *first, const rs_record *record, const char *field,
                       rs_text value)
{
    pthread_mutex_lock(&first->lock);
    if (!first->origin || record->origin < first->origin ||
        (record->origin == first->origin && record->line < first->line)) {
        first->origin = record->origin;
        first->line = record->line;
        snprintf(first->field, sizeof first->field, "%s", field);
        snprintf(first->value, sizeof first->value, "%.*s", (int)value.length, value.bytes);
    }
    pthread_mutex_unlock(&first->lock);
}

void rs_shortened_warn(rs_shortened *first, rs_warnings *warnings)
{
    pthread_mutex_lock(&first->lock);
    if (first->origin) {
        const char *text = rs_arena_format(
            &warnings->arena,
            "%s: line %" PRIu64 " has %s in \"%s\", which looks like a long number whose last "
            "digits a spreadsheet has dropped; it and any like it are read with zeros in their "
            "place, so export them again as text",
            first->origin->name, first->line, first->value, first->field);
        warnings->texts =
            rs_arena_append(&warnings->arena, warnings->texts, warnings->count, sizeof text);
        warnings->texts[warnings->count++] = text;
    }
    first->origin = NULL;
    pthread_mutex_unlock(&first->lock);
}

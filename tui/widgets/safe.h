/* Escapes users' text for a terminal. It needs no curses, so the commands use it too. */
#ifndef TUI_WIDGETS_SAFE_H
#define TUI_WIDGETS_SAFE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* One character as it is shown. */
struct safe_glyph {
    char text[12]; /* Terminated. The character, or an escape such as \n, \x1b or \u202e. */
    int width;     /* In cells: 0 for a combining mark, 2 for a wide character. */
    bool escaped;
};

/* Set *code to the UTF-8 character that opens `bytes`, and give its size: 0 if it is not valid.
 * `length` must not be 0. */
size_t safe_decode(uint32_t *code, const char *bytes, size_t length);

/* Whether a character moves the cursor, starts a control sequence, or hides or reorders text. */
bool safe_is_harmful(uint32_t code);

/* Give the first character's glyph, and the bytes that it took: at least one. Controls, invalid
 * UTF-8, BOMs, direction overrides and what the locale cannot show are escaped.
 * `length` must not be 0. */
size_t safe_next(struct safe_glyph *out, const char *bytes, size_t length);

/* Write text escaped likewise, but as UTF-8 whatever the locale: a stream is often a log. */
void safe_print(FILE *stream, const char *bytes, size_t length);

#endif

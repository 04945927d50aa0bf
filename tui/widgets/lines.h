/* Text that is written first and laid out later: paragraphs that wrap, and rows that line up.
 * Detail panes, messages, dialogs and help are all made of it. A zeroed one is empty. */
#ifndef WIDGETS_LINES_H
#define WIDGETS_LINES_H

#include "widgets/canvas.h"

enum { LINE_CELLS = 4 };

struct line {
    enum style style;
    char *cells[LINE_CELLS]; /* A paragraph has only the first. */
    size_t cell_count;
    bool points; /* Its cells are one text: what is before the carets, over them and after. */
};

struct lines {
    struct line *items;
    size_t count;
    bool compact; /* Only a row's last cell wraps, under the others if it is narrow. */
};

/* Add a paragraph. The format's newlines and the data's are both escaped. */
void lines_add(struct lines *lines, enum style style, const char *format, ...) FORMATS(3, 4);

/* Add a paragraph for each line of `text`. */
void lines_split(struct lines *lines, enum style style, const char *text);

void lines_blank(struct lines *lines);

void lines_append(struct lines *lines, const struct lines *more);

/* Add where, what, and what to try. */
void lines_error(struct lines *lines, const rs_error *err);

/* Add a row of cells, ending with NULL. Rows that follow each other share their columns. */
void lines_row(struct lines *lines, enum style style, ...) __attribute__((sentinel));

/* Add a line of text with carets under `length` bytes at `offset`, cut to keep them in view. */
void lines_point(struct lines *lines, rs_text text, size_t offset, size_t length);

/* Screen lines that they take in an area this wide. */
int lines_height(const struct lines *lines, int width);

/* Draw them from screen line `first` on. */
void lines_draw(const struct lines *lines, struct area area, int first);

/* Empty them. They may be used again. */
void lines_clear(struct lines *lines);

#endif

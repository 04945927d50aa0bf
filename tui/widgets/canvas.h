/* Drawing. All text reaches the screen through pen_bytes(), which escapes and clips it. */
#ifndef WIDGETS_CANVAS_H
#define WIDGETS_CANVAS_H

#include "widgets/words.h"

enum style {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_STRONG,
    STYLE_KEY,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_CHOSEN
};

struct area {
    int y, x, height, width;
};

/* Writes rightwards along one line, and never at or past `right`. */
struct pen {
    int y, x, right;
    bool focused; /* It is on the cursor's row. */
};

/* The whole screen. */
struct area canvas_area(void);

/* Start a blank frame, with the cursor hidden. */
void canvas_begin(void);
void canvas_show(void);

/* Make the next frame repaint every cell. */
void canvas_invalidate(void);

/* Split lines off the top or the bottom of `area`, or columns off its right. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_right(struct area *area, int width);

/* Take the top line, less a margin at each end. Once there is none, the pen writes nothing. */
struct pen area_line(struct area *area);

void area_blank(struct area area);

/* Fill an area that is one line high or one column wide with a rule. */
void area_rule(struct area area);

/* Blank the area, put a titled border round it, and return the inside. */
struct area area_box(struct area area, const char *title);

void pen_bytes(struct pen *pen, enum style style, rs_text text);
void pen_text(struct pen *pen, enum style style, const char *text);
void pen_format(struct pen *pen, enum style style, const char *format, ...) FORMATS(3, 4);

/* Write against the right end, which then moves left of the text. */
void pen_right(struct pen *pen, enum style style, const char *text);

/* Split off a column of `width` cells, and move past it and a gap. */
struct pen pen_column(struct pen *pen, int width);

/* Fill one such column. */
void pen_cell(struct pen *pen, int width, enum style style, const char *text);
void pen_cell_right(struct pen *pen, int width, enum style style, const char *text);

/* Highlight the rest of the line, and put the terminal's cursor at its start. */
void pen_focus(struct pen *pen);

/* Put the terminal's cursor where the pen is. */
void pen_cursor(const struct pen *pen);

/* A bar of `width` cells that is `fraction` full. */
void pen_bar(struct pen *pen, int width, double fraction);

/* One cell of a chart, `fraction` of its full height. */
void pen_level(struct pen *pen, enum style style, double fraction);

/* Cells that the text takes on screen. */
int bytes_width(rs_text text);
int text_width(const char *text);

/* How many of the text's first bytes fit in `width` cells. */
size_t bytes_fitting(rs_text text, int width);

/* The text, cut short with dots if it is wider than `width` cells. */
struct phrase clipped(const char *text, int width);

static inline int clamp(int value, int least, int most)
{
    return value > most ? most : value < least ? least : value;
}

static inline int wider(int width, const char *text)
{
    int other = text_width(text);
    return other > width ? other : width;
}

#endif

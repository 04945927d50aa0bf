/* Drawing, with text escaped and clipped by cells. */
#include "widgets/canvas.h"

#include "widgets/safe.h"

#include <curses.h>

static const struct {
    short color; /* The terminal gives each colour the pair of its own number. */
    attr_t attributes;
} looks[] = {
    [STYLE_PLAIN] = {0, A_NORMAL},          [STYLE_FAINT] = {0, A_DIM},
    [STYLE_STRONG] = {0, A_BOLD},           [STYLE_KEY] = {COLOR_CYAN, A_BOLD},
    [STYLE_GOOD] = {COLOR_GREEN, A_NORMAL}, [STYLE_WARNING] = {COLOR_YELLOW, A_NORMAL},
    [STYLE_BAD] = {COLOR_RED, A_BOLD},      [STYLE_CHOSEN] = {0, A_REVERSE | A_BOLD},
};

static void use_style(enum style style, bool focused)
{
    if (focused)
        attr_set(A_REVERSE | (looks[style].attributes & A_BOLD), 0, NULL);
    else
        attr_set(looks[style].attributes, (short)(COLOR_PAIRS > 0 ? looks[style].color : 0), NULL);
}

static bool is_unicode(void)
{
    return MB_CUR_MAX > 1;
}

struct area canvas_area(void)
{
    return (struct area){0, 0, LINES, COLS};
}

void canvas_begin(void)
{
    erase();
    leaveok(stdscr, TRUE);
}

void canvas_show(void)
{
    curs_set(!is_leaveok(stdscr));
    refresh();
}

void canvas_invalidate(void)
{
    clearok(curscr, TRUE);
}

struct area area_take_top(struct area *area, int height)
{
    struct area top = *area;
    top.height = clamp(height, 0, area->height);
    area->y += top.height;
    area->height -= top.height;
    return top;
}

struct area area_take_bottom(struct area *area, int height)
{
    height = clamp(height, 0, area->height);
    area->height -= height;
    return (struct area){area->y + area->height, area->x, height, area->width};
}

struct area area_take_right(struct area *area, int width)
{
    width = clamp(width, 0, area->width);
    area->width -= width;
    return (struct area){area->y, area->x + area->width, area->height, width};
}

struct pen area_line(struct area *area)
{
    struct area line = area_take_top(area, 1);
    return (struct pen){line.y, line.x + 1, line.height ? line.x + line.width - 1 : 0, false};
}

/* Whatever is drawn, the cursor stays where pen_cursor() last put it. */
static void put(int y, int x, const char *text)
{
    int cursor_y = getcury(stdscr), cursor_x = getcurx(stdscr);
    mvaddstr(y, x, text);
    move(cursor_y, cursor_x);
}

static void fill(struct area area, const char *unicode, const char *ascii)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            put(y, x, is_unicode() ? unicode : ascii);
}

void area_blank(struct area area)
{
    use_style(STYLE_PLAIN, false);
    fill(area, " ", " ");
}

void area_rule(struct area area)
{
    use_style(STYLE_FAINT, false);
    if (area.height == 1)
        fill(area, "─", "-");
    else
        fill(area, "│", "|");
}

struct area area_box(struct area area, const char *title)
{
    int bottom = area.y + area.height - 1, right = area.x + area.width - 1;
    use_style(STYLE_PLAIN, false);
    fill(area, "─", "-");
    fill((struct area){area.y + 1, area.x, area.height - 2, area.width}, "│", "|");
    fill((struct area){area.y, area.x, 1, 1}, "┌", "+");
    fill((struct area){area.y, right, 1, 1}, "┐", "+");
    fill((struct area){bottom, area.x, 1, 1}, "└", "+");
    fill((struct area){bottom, right, 1, 1}, "┘", "+");
    struct area inside = {area.y + 1, area.x + 1, area.height - 2, area.width - 2};
    area_blank(inside);
    struct pen pen = {area.y, area.x + 2, right - 1, false};
    pen_format(&pen, STYLE_STRONG, " %s ", title);
    return inside;
}

size_t bytes_fitting(rs_text text, int width)
{
    size_t at = 0;
    while (at < text.length) {
        struct safe_glyph glyph;
        size_t length = safe_next(&glyph, text.bytes + at, text.length - at);
        width -= glyph.width;
        if (width < 0)
            break;
        at += length;
    }
    return at;
}

int bytes_width(rs_text text)
{
    int width = 0;
    for (size_t at = 0; at < text.length;) {
        struct safe_glyph glyph;
        at += safe_next(&glyph, text.bytes + at, text.length - at);
        width += glyph.width;
    }
    return width;
}

int text_width(const char *text)
{
    return bytes_width((rs_text){text, strlen(text)});
}

struct phrase clipped(const char *text, int width)
{
    rs_text whole = {text, strlen(text)};
    if (bytes_fitting(whole, width) == whole.length)
        return phrase("%s", text);
    return phrase("%.*s...", (int)bytes_fitting(whole, width - 3), text);
}

void pen_bytes(struct pen *pen, enum style style, rs_text text)
{
    int room = pen->right - pen->x;
    if (room <= 0)
        return;
    bool is_cut = bytes_fitting(text, room) < text.length;
    size_t length = is_cut ? bytes_fitting(text, room - 1) : text.length;
    use_style(style, pen->focused);
    for (size_t at = 0; at < length;) {
        struct safe_glyph glyph;
        at += safe_next(&glyph, text.bytes + at, length - at);
        put(pen->y, pen->x, glyph.text);
        pen->x += glyph.width;
    }
    if (is_cut) {
        put(pen->y, pen->x, is_unicode() ? "…" : ">");
        pen->x = pen->right;
    }
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
    pen_bytes(pen, style, (rs_text){text, strlen(text)});
}

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    pen_text(pen, style, text);
    free(text);
}

void pen_right(struct pen *pen, enum style style, const char *text)
{
    struct pen end = *pen;
    int start = pen->right - text_width(text);
    end.x = start > pen->x ? start : pen->x;
    pen->right = end.x - 1;
    pen_text(&end, style, text);
}

struct pen pen_column(struct pen *pen, int width)
{
    struct pen column = *pen;
    if (pen->x + width < pen->right)
        column.right = pen->x + width;
    pen->x += width + 2;
    return column;
}

void pen_cell(struct pen *pen, int width, enum style style, const char *text)
{
    struct pen column = pen_column(pen, width);
    pen_text(&column, style, text);
}

void pen_cell_right(struct pen *pen, int width, enum style style, const char *text)
{
    struct pen column = pen_column(pen, width);
    pen_right(&column, style, text);
}

void pen_focus(struct pen *pen)
{
    pen->focused = true;
    use_style(STYLE_PLAIN, true);
    fill((struct area){pen->y, pen->x, 1, pen->right - pen->x}, " ", " ");
    pen_cursor(pen);
}

void pen_cursor(const struct pen *pen)
{
    if (pen->x > pen->right)
        return;
    leaveok(stdscr, FALSE);
    move(pen->y, pen->x);
}

void pen_bar(struct pen *pen, int width, double fraction)
{
    width = clamp(width, 0, pen->right - pen->x);
    int full = clamp((int)(fraction * width + 0.5), 0, width);
    use_style(STYLE_GOOD, pen->focused);
    fill((struct area){pen->y, pen->x, 1, full}, "█", "#");
    use_style(STYLE_FAINT, pen->focused);
    fill((struct area){pen->y, pen->x + full, 1, width - full}, "░", "-");
    pen->x += width;
}

void pen_level(struct pen *pen, enum style style, double fraction)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    static const char *const ascii[COUNT(blocks)] = {"_", ".", "-", "=", "+", "*", "#"};
    int top = COUNT(blocks) - 1, level = clamp((int)(fraction * top + 0.5), 0, top);
    pen_text(pen, style, is_unicode() ? blocks[level] : ascii[level]);
}

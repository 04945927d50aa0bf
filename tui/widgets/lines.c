/* Paragraphs that wrap, and rows that line up. */
#include "widgets/lines.h"

enum { GAP = 2, NARROWEST_COLUMN = 6, POINT_CONTEXT = 20, POINT_WIDTH = 40 };

static struct line *add_line(struct lines *lines, enum style style)
{
    lines->items = extend(lines->items, lines->count, sizeof *lines->items);
    struct line *line = &lines->items[lines->count++];
    *line = (struct line){.style = style};
    return line;
}

void lines_add(struct lines *lines, enum style style, const char *format, ...)
{
    struct line *line = add_line(lines, style);
    va_list arguments;
    va_start(arguments, format);
    line->cells[line->cell_count++] = text_vformat(format, arguments);
    va_end(arguments);
}

void lines_split(struct lines *lines, enum style style, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        lines_add(lines, style, "%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

void lines_blank(struct lines *lines)
{
    lines_add(lines, STYLE_PLAIN, "%s", "");
}

void lines_append(struct lines *lines, const struct lines *more)
{
    for (size_t i = 0; i < more->count; i++) {
        const struct line *line = &more->items[i];
        lines_row(lines, line->style, line->cells[0], line->cells[1], line->cells[2],
                  line->cells[3], NULL);
    }
}

void lines_error(struct lines *lines, const rs_error *err)
{
    char *text = text_format("%s%s%s", err->where, *err->where ? ": " : "", err->message);
    lines_split(lines, STYLE_BAD, text);
    lines_split(lines, STYLE_PLAIN, err->hint);
    free(text);
}

void lines_row(struct lines *lines, enum style style, ...)
{
    struct line *line = add_line(lines, style);
    va_list cells;
    va_start(cells, style);
    for (const char *cell; line->cell_count < LINE_CELLS && (cell = va_arg(cells, const char *));)
        line->cells[line->cell_count++] = text_copy(cell);
    va_end(cells);
}

void lines_point(struct lines *lines, rs_text text, size_t offset, size_t length)
{
    size_t start = offset > POINT_CONTEXT ? offset - POINT_CONTEXT : 0;
    while (start > 0 && (text.bytes[start] & 0xC0) == 0x80)
        start--;
    const char *cut = start ? "..." : "";
    size_t kept = bytes_fitting((rs_text){text.bytes + start, text.length - start}, POINT_WIDTH);
    int indent = text_width(cut) + bytes_width((rs_text){text.bytes + start, offset - start});
    int marked = clamp(bytes_width((rs_text){text.bytes + offset, length}), 1, POINT_CONTEXT);
    lines_add(lines, STYLE_PLAIN, "%s%.*s%s", cut, (int)kept, text.bytes + start,
              start + kept < text.length ? "..." : "");
    lines_add(lines, STYLE_BAD, "%*s%.*s", indent, "", marked, "^^^^^^^^^^^^^^^^^^^^");
}

/* Take what goes on one screen line off the front of `rest`, breaking at a space if there is one.
 */
static rs_text take_piece(rs_text *rest, int width)
{
    size_t length = width > 0 ? bytes_fitting(*rest, width) : 0, skipped = 0;
    if (length == 0) {
        length = rest->length;
    } else if (length < rest->length) {
        size_t indent = strspn(rest->bytes, " ");
        const char *space =
            indent < length ? memrchr(rest->bytes + indent, ' ', length - indent + 1) : NULL;
        length = space ? (size_t)(space - rest->bytes) : length;
        skipped = space != NULL;
    }
    rs_text piece = {rest->bytes, length};
    *rest = (rs_text){rest->bytes + length + skipped, rest->length - length - skipped};
    return piece;
}

static bool shares_columns(const struct line *a, const struct line *b)
{
    return a->cell_count > 1 && a->cell_count == b->cell_count;
}

/* Size the columns of the rows from `first` on, narrowing the widest until they fit. */
static void measure(int *widths, const struct line *first, const struct line *end, int width)
{
    size_t count = first->cell_count;
    int total = GAP * ((int)count - 1);
    for (size_t column = 0; column < count; column++) {
        widths[column] = 0;
        for (const struct line *line = first; line < end && shares_columns(first, line); line++)
            widths[column] = wider(widths[column], line->cells[column]);
        widths[column] = clamp(widths[column], 0, width);
        total += widths[column];
    }
    for (; total > width; total--) {
        int *widest = widths;
        for (size_t column = 1; column < count; column++)
            widest = widths[column] >= *widest ? &widths[column] : widest;
        if (*widest <= NARROWEST_COLUMN)
            return;
        --*widest;
    }
}

struct layout {
    struct area area;
    int hidden; /* Screen lines above the area. */
    int used;
    bool compact;
    int widths[LINE_CELLS];
};

static void lay_out_line(struct layout *layout, const struct line *line)
{
    rs_text rests[LINE_CELLS];
    for (size_t i = 0; i < line->cell_count; i++)
        rests[i] = (rs_text){line->cells[i], strlen(line->cells[i])};
    for (bool more = true; more; layout->used++) {
        struct pen pen = layout->used < layout->hidden ? (struct pen){0} : area_line(&layout->area);
        more = false;
        for (size_t i = 0; i < line->cell_count; i++) {
            struct pen column = pen_column(&pen, layout->widths[i]);
            bool wraps = !layout->compact || i + 1 == line->cell_count;
            pen_bytes(&column, line->style, take_piece(&rests[i], wraps ? layout->widths[i] : 0));
            more |= rests[i].length > 0;
        }
    }
}

static int lay_out(const struct lines *lines, struct area area, int first)
{
    struct layout layout = {.area = area, .hidden = first, .compact = lines->compact};
    for (size_t i = 0; i < lines->count; i++) {
        const struct line *line = &lines->items[i];
        if (line->cell_count == 1)
            layout.widths[0] = area.width - 2;
        else if (i == 0 || !shares_columns(line, line - 1))
            measure(layout.widths, line, lines->items + lines->count, area.width - 2);
        lay_out_line(&layout, line);
    }
    return layout.used;
}

int lines_height(const struct lines *lines, int width)
{
    return lay_out(lines, (struct area){.width = width}, 0);
}

void lines_draw(const struct lines *lines, struct area area, int first)
{
    lay_out(lines, area, first);
}

void lines_clear(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        for (size_t cell = 0; cell < lines->items[i].cell_count; cell++)
            free(lines->items[i].cells[cell]);
    free(lines->items);
    *lines = (struct lines){0};
}

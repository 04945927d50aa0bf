/* Paragraphs that wrap, and rows that line up. */
#include "widgets/lines.h"

enum { GAP = 2, NARROWEST_COLUMN = 6, NARROWEST_WRAP = 24, RUN_ON_INDENT = 4, POINT_BYTES = 800 };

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
        lines->items[lines->count - 1].points = line->points;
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

static char *copy_start(const char *bytes, size_t length)
{
    return text_format("%.*s", length < POINT_BYTES ? (int)length : POINT_BYTES, bytes);
}

void lines_point(struct lines *lines, rs_text text, size_t offset, size_t length)
{
    size_t start = offset > POINT_BYTES ? offset - POINT_BYTES : 0;
    struct line *line = add_line(lines, STYLE_PLAIN);
    line->points = true;
    line->cells[line->cell_count++] = copy_start(text.bytes + start, offset - start);
    line->cells[line->cell_count++] = copy_start(text.bytes + offset, length);
    line->cells[line->cell_count++] =
        copy_start(text.bytes + offset + length, text.length - offset - length);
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
    return a->cell_count > 1 && a->cell_count == b->cell_count && a->points == b->points;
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

static struct pen next_line(struct layout *layout)
{
    return layout->used++ < layout->hidden ? (struct pen){0} : area_line(&layout->area);
}

/* What a narrow last column cannot hold goes on across the whole width. */
static void run_on(struct layout *layout, enum style style, rs_text rest)
{
    while (rest.length) {
        struct pen pen = next_line(layout);
        pen.x += RUN_ON_INDENT;
        pen_bytes(&pen, style, take_piece(&rest, layout->area.width - 2 - RUN_ON_INDENT));
    }
}

static void lay_out_line(struct layout *layout, const struct line *line)
{
    size_t last = line->cell_count - 1;
    rs_text rests[LINE_CELLS] = {0};
    for (size_t i = 0; i <= last; i++)
        rests[i] = (rs_text){line->cells[i], strlen(line->cells[i])};
    for (bool more = true; more;) {
        struct pen pen = next_line(layout);
        more = false;
        for (size_t i = 0; i <= last; i++) {
            struct pen column = pen_column(&pen, layout->widths[i]);
            bool wraps = !layout->compact || i == last;
            pen_bytes(&column, line->style, take_piece(&rests[i], wraps ? layout->widths[i] : 0));
            more |= rests[i].length > 0;
        }
        if (layout->compact && last > 0 && layout->widths[last] < NARROWEST_WRAP) {
            run_on(layout, line->style, rests[last]);
            return;
        }
    }
}

static void lay_out_point(struct layout *layout, const struct line *line)
{
    static const char cut[] = "...";
    struct pen text = next_line(layout), carets = next_line(layout);
    int width = layout->area.width - 2;
    int marked = clamp(text_width(line->cells[1]), 1, width / 2);
    int room = width - marked - clamp(text_width(line->cells[2]), 0, width / 4);
    rs_text before = {line->cells[0], strlen(line->cells[0])};
    int excess = bytes_width(before) - room;
    if (excess > 0) {
        size_t dropped = bytes_fitting(before, excess + text_width(cut) + 1);
        before = (rs_text){before.bytes + dropped, before.length - dropped};
        pen_text(&text, STYLE_FAINT, cut);
    }
    pen_bytes(&text, line->style, before);
    carets.x = layout->area.x + 1 + (excess > 0 ? text_width(cut) : 0) + bytes_width(before);
    pen_format(&text, line->style, "%s%s", line->cells[1], line->cells[2]);
    while (marked-- > 0)
        pen_text(&carets, STYLE_BAD, "^");
}

static int lay_out(const struct lines *lines, struct area area, int first)
{
    struct layout layout = {.area = area, .hidden = first, .compact = lines->compact};
    for (size_t i = 0; i < lines->count; i++) {
        const struct line *line = &lines->items[i];
        if (line->points) {
            lay_out_point(&layout, line);
            continue;
        }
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

/* Count the rows of a table that do not fit its header, and find what ends it. */
#include "advise/draft/row_shapes.h"

#include "base/text.h"
#include "source/body.h"
#include "source/cell_kind.h"
#include "source/cells.h"

#include <stdio.h>

enum { WORDS_IN_A_NOTE = 4, COLUMNS_COMPARED = 16 };

static const char *const trailer_labels[] = {
    "trailer", "trl",     "trlr",      "footer",   "eof",          "end of file", "count",
    "rows",    "records", "row count", "rowcount", "record count", "total rows",  "total records"};

typedef struct {
    rs_row_shapes *shapes;
    size_t header_cells;
    uint64_t next_line;  /* Where a row would start with no blank line above it. */
    size_t latest_short; /* The cells of the row before, if it was counted as short. */
    uint64_t numbers;    /* A bit for each of the first columns in which it had a number or date. */
    uint64_t unlabelled; /* Rows whose first cell is blank. */
    uint64_t comment;    /* The line of the first # comment. */
    rs_arena scratch;
} counter;

/* The label may go on with a count or a date, as in "TRAILER|0042". */
static bool has_trailer_label(rs_cells row)
{
    const rs_text label = rs_cells_label(row);
    size_t length = 0;
    while (length < label.length && !strchr("0123456789:=|", label.bytes[length]))
        length++;
    const rs_text words = rs_text_trim((rs_text){label.bytes, length});
    for (size_t i = 0; length && i < RS_COUNT(trailer_labels); i++)
        if (rs_text_alike(words, rs_text_of(trailer_labels[i])))
            return true;
    return false;
}

/* Whether a cell is the number of the rows above, with or without the header and the row itself. */
static bool states_count(rs_cells row, uint64_t rows_above)
{
    rs_arena arena = {0};
    bool states = false;
    for (size_t i = 0; i < row.count; i++) {
        if (rs_cell_is_blank(&row.cells[i]) || row.cells[i].kind == RS_FAULT)
            continue;
        const rs_text text = rs_value_show(&arena, &row.cells[i]);
        char *end = NULL;
        const uint64_t number = strtoull(rs_arena_copy(&arena, text.bytes, text.length), &end, 10);
        states |= !*end && number >= rows_above && number <= rows_above + 2;
    }
    rs_arena_free(&arena);
    return states;
}

/* Whether a row's only cell is a remark, and not the first value of a row that lacks the others. */
static bool is_note(rs_cells row, bool stands_apart)
{
    const rs_text label = rs_cells_label(row);
    if (!label.length || rs_cell_kind_of(&row.cells[rs_cells_extent(row) - 1]) == RS_CELL_NUMBER)
        return false;
    const size_t words = 1 + rs_text_count(label, " ");
    const bool is_marked = strchr("*#(", label.bytes[0]) || label.bytes[label.length - 1] == ':' ||
                           memmem(label.bytes, label.length, ": ", 2);
    return is_marked || (words > 1 && stands_apart) ||
           (words >= WORDS_IN_A_NOTE && row.count == 1) ||
           rs_text_has_word(label, stands_apart ? " note notes source sources " : "");
}

/* The pattern leaves out a note's dates and counts, which change from file to file. */
static void start_footer(rs_row_shapes *shapes, rs_cells row, const char *kind)
{
    const rs_text label = rs_cells_label(row);
    size_t length = 0;
    while (length < rs_min(label.length, RS_FOOTER_BYTES) &&
           (unsigned char)label.bytes[length] >= ' ' &&
           (!length || !strchr("0123456789", label.bytes[length])))
        length++;
    while (length && length < label.length && (label.bytes[length] & 0xc0) == 0x80)
        length--;
    snprintf(shapes->footer.pattern, sizeof shapes->footer.pattern, "%.*s%s", (int)length,
             label.bytes, length < label.length ? "%" : "");
    shapes->footer.line = row.line;
    shapes->footer.rows_above = shapes->rows;
    shapes->footer.kind = kind;
}

static void follow_footer(counter *c, rs_cells row)
{
    rs_row_shapes *shapes = c->shapes;
    if (!shapes->rows || shapes->width < 2)
        return;
    const bool is_odd = row.count < shapes->width ||
                        ((c->numbers & 1) && rs_cell_kind_of(row.cells) == RS_CELL_WORDS);
    const bool is_named = has_trailer_label(row);
    const bool counts = (is_named || is_odd) && states_count(row, shapes->rows);
    const bool is_trailer = is_named && (counts || row.count == 1);
    shapes->odd_end = is_named || counts ? row.line : 0;
    if (rs_row_is_total(row))
        start_footer(shapes, row, "total");
    else if (is_trailer)
        start_footer(shapes, row, "trailer");
    else if (rs_cells_filled(row) > 1)
        shapes->footer.line = 0;
    else if (!shapes->footer.line && is_note(row, row.line > c->next_line))
        start_footer(shapes, row, "note");
}

/* A second table starts below a blank line, with only words where the row before had numbers. */
static void find_strays(counter *c, rs_cells row)
{
    uint64_t numbers = 0, words = 0;
    for (size_t i = 0; i < rs_min(row.count, COLUMNS_COMPARED); i++) {
        const rs_cell_kind kind = rs_cell_kind_of(&row.cells[i]);
        numbers |= (uint64_t)(kind == RS_CELL_NUMBER || kind == RS_CELL_MOMENT) << i;
        words |= (uint64_t)(kind == RS_CELL_WORDS) << i;
    }
    rs_row_shapes *shapes = c->shapes;
    if (!shapes->other_header && row.line > c->next_line && !numbers && (words & c->numbers) &&
        rs_cells_filled(row) > 1)
        shapes->other_header = row.line;
    if (!shapes->subtotal && numbers &&
        rs_text_has_word(rs_cells_label(row), " subtotal subtotaal subtotale zwischensumme "))
        shapes->subtotal = row.line;
    c->numbers = numbers;
}

static bool has_only_numbers(rs_cells row)
{
    for (size_t i = 0; i < row.count; i++)
        if (!rs_cell_is_blank(&row.cells[i]) && rs_cell_kind_of(&row.cells[i]) != RS_CELL_NUMBER)
            return false;
    return true;
}

/* Totals that are no footer: those anywhere with a label, and a last row that alone has none. */
static void find_totals(counter *c, rs_cells row)
{
    enum { FEWEST_SUMMED = 2 };
    rs_row_shapes *shapes = c->shapes;
    if (!shapes->total && rs_row_is_total(row))
        shapes->total = row.line;
    const bool is_unlabelled = row.count > 1 && rs_cell_is_blank(row.cells);
    const bool is_bare =
        is_unlabelled && !c->unlabelled && shapes->rows >= FEWEST_SUMMED && has_only_numbers(row);
    shapes->bare_total = is_bare ? row.line : 0;
    c->unlabelled += is_unlabelled;
}

/* A line that starts with # may also be a row, whose first value is a colour or a number. */
static void find_comments(counter *c, rs_cells row, rs_text line)
{
    rs_row_shapes *shapes = c->shapes;
    if (!line.length || line.bytes[0] != '#') {
        shapes->comment = c->comment;
        return;
    }
    const bool is_whole = row.count == shapes->width;
    const bool is_prose = line.length > 1 && line.bytes[1] == ' ';
    if (!c->comment && (is_prose || (row.count == 1 && !is_whole)))
        c->comment = row.line;
    if (!shapes->hashed_row && (is_whole || (!is_prose && row.count > 1)))
        shapes->hashed_row = row.line;
}

static void measure(counter *c, rs_cells row)
{
    rs_row_shapes *shapes = c->shapes;
    const size_t extent = rs_cells_extent(row), before = c->latest_short;
    shapes->widest = rs_max(shapes->widest, extent);
    if (row.count <= c->header_cells)
        shapes->widest_within = rs_max(shapes->widest_within, extent);
    shapes->long_rows += extent > c->header_cells;
    shapes->open_ended += row.count >= shapes->width && extent < shapes->width;
    c->latest_short = 0;
    if (before && before + row.count == shapes->width + 1 && shapes->open_ended) {
        shapes->short_rows--;
    } else if (row.count < shapes->width && row.count > 1) {
        shapes->short_rows++;
        c->latest_short = row.count;
    }
}

static rs_status count_record(void *context, const rs_record *record, rs_error *err)
{
    (void)err;
    counter *c = context;
    const rs_layout *layout = record->origin->layout;
    rs_arena_reset(&c->scratch);
    const rs_cells row = layout->format->row(record, &c->scratch);
    c->shapes->width = layout->width;
    if (rs_row_repeats_header(row, layout, &c->scratch)) {
        c->shapes->headers++;
    } else {
        measure(c, row);
        follow_footer(c, row);
        find_strays(c, row);
        find_totals(c, row);
        if (layout->separator)
            find_comments(c, row, record->raw);
    }
    c->shapes->rows++;
    c->shapes->last_line = row.line;
    c->next_line = row.line + 1;
    for (size_t i = 0; layout->separator && i < record->raw.length; i++)
        c->next_line += record->raw.bytes[i] == '\n';
    return RS_OK;
}

rs_status rs_row_shapes_take(rs_row_shapes *shapes, const rs_spec *spec, size_t header_cells,
                             uint64_t max_rows, rs_monitor *monitor, rs_error *err)
{
    *shapes = (rs_row_shapes){0};
    counter c = {.shapes = shapes, .header_cells = header_cells};
    rs_sampler sampler;
    rs_status status =
        rs_sampler_open(&sampler, spec, (rs_source_options){.monitor = monitor}, err);
    if (status == RS_OK)
        status = rs_sampler_each(&sampler, max_rows, count_record, &c, err);
    if (!sampler.complete)
        shapes->footer.line = shapes->odd_end = shapes->bare_total = 0;
    rs_sampler_close(&sampler);
    rs_arena_free(&c.scratch);
    return status;
}

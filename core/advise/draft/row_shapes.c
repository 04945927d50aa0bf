/* Count the rows of a table that do not fit its header, and find what ends it. */
#include "advise/draft/row_shapes.h"

#include "base/text.h"
#include "source/body.h"
#include "source/cell_kind.h"
#include "source/cells.h"

#include <stdio.h>

enum { WORDS_IN_A_NOTE = 4, COLUMNS_COMPARED = 16 };

static const char *const total_labels[] = {
    "total", "totals", "grand total", "total general",  "total geral", "total général", "sum",
    "summe", "gesamt", "insgesamt",   "gesamtergebnis", "totaal",      "totale",        "totalt",
    "итого", "合計",   "合计"};

typedef struct {
    rs_row_shapes *shapes;
    size_t header_cells;
    uint64_t next_line;  /* Where a row would start with no blank line above it. */
    size_t latest_short; /* The cells of the row before, if it was counted as short. */
    uint64_t numbers;    /* A bit for each of the first columns in which it had a number or date. */
    rs_arena scratch;
} counter;

static bool is_total(rs_cells row)
{
    rs_text label = rs_cells_label(row);
    label.length -= label.length && label.bytes[label.length - 1] == ':';
    bool has_label = false, has_number = false;
    for (size_t i = 0; i < RS_COUNT(total_labels); i++)
        has_label |= rs_text_alike(label, rs_text_of(total_labels[i]));
    for (size_t i = 0; has_label && i < row.count; i++)
        has_number |= rs_cell_kind_of(&row.cells[i]) == RS_CELL_NUMBER;
    return has_number;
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
static void start_footer(rs_row_shapes *shapes, rs_cells row, bool total)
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
    shapes->footer.is_total = total;
}

static void follow_footer(counter *c, rs_cells row)
{
    rs_row_shapes *shapes = c->shapes;
    if (!shapes->rows || shapes->width < 2)
        return;
    if (is_total(row))
        start_footer(shapes, row, true);
    else if (rs_cells_filled(row) > 1)
        shapes->footer.line = 0;
    else if (!shapes->footer.line && is_note(row, row.line > c->next_line))
        start_footer(shapes, row, false);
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
        shapes->footer.line = 0;
    rs_sampler_close(&sampler);
    rs_arena_free(&c.scratch);
    return status;
}

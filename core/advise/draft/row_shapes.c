/* Count the rows of a table that do not fit its header, and find what ends it. */
#include "advise/draft/row_shapes.h"

#include "base/text.h"
#include "source/body.h"
#include "source/cells.h"
#include "source/looks.h"

#include <stdio.h>

enum { WORDS_IN_A_NOTE = 4 };

static const char *const total_labels[] = {
    "total", "totals", "grand total", "total general",  "total geral", "total général", "sum",
    "summe", "gesamt", "insgesamt",   "gesamtergebnis", "totaal",      "totale",        "totalt",
    "итого", "合計",   "合计"};

typedef struct {
    rs_census *census;
    size_t header_cells;
    uint64_t next_line;  /* Where a row would start with no blank line above it. */
    size_t latest_short; /* The cells of the row before, if it was counted as short. */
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
        has_number |= rs_looks_numeric(&row.cells[i]);
    return has_number;
}

/* Whether a row's only cell is a remark, and not the first value of a row that lacks the others. */
static bool is_note(rs_cells row, bool stands_apart)
{
    const rs_text label = rs_cells_label(row);
    if (!label.length || rs_looks_numeric(&row.cells[rs_cells_extent(row) - 1]))
        return false;
    size_t words = 1;
    for (size_t i = 0; i < label.length; i++)
        words += label.bytes[i] == ' ';
    const bool is_marked = strchr("*#(", label.bytes[0]) || label.bytes[label.length - 1] == ':' ||
                           memmem(label.bytes, label.length, ": ", 2);
    return is_marked || (words > 1 && stands_apart) ||
           (words >= WORDS_IN_A_NOTE && row.count == 1) ||
           rs_looks_has_word(label, stands_apart ? " note notes source sources " : "");
}

/* The pattern leaves out a note's dates and counts, which change from file to file. */
static void start_footer(rs_census *census, rs_cells row, bool total)
{
    const rs_text label = rs_cells_label(row);
    size_t length = 0;
    while (length < rs_min(label.length, RS_FOOTER_BYTES) &&
           (unsigned char)label.bytes[length] >= ' ' &&
           (!length || !strchr("0123456789", label.bytes[length])))
        length++;
    while (length && length < label.length && (label.bytes[length] & 0xc0) == 0x80)
        length--;
    snprintf(census->footer.pattern, sizeof census->footer.pattern, "%.*s%s", (int)length,
             label.bytes, length < label.length ? "%" : "");
    census->footer.line = row.line;
    census->footer.rows_above = census->rows;
    census->footer.is_total = total;
}

static void follow_footer(counter *c, rs_cells row)
{
    rs_census *census = c->census;
    if (!census->rows || census->width < 2)
        return;
    if (is_total(row))
        start_footer(census, row, true);
    else if (rs_cells_filled(row) > 1)
        census->footer.line = 0;
    else if (!census->footer.line && is_note(row, row.line > c->next_line))
        start_footer(census, row, false);
}

static void measure(counter *c, rs_cells row)
{
    rs_census *census = c->census;
    const size_t extent = rs_cells_extent(row), before = c->latest_short;
    census->widest = rs_max(census->widest, extent);
    if (row.count <= c->header_cells)
        census->widest_within = rs_max(census->widest_within, extent);
    census->long_rows += extent > c->header_cells;
    census->open_ended += row.count >= census->width && extent < census->width;
    c->latest_short = 0;
    if (before && before + row.count == census->width + 1 && census->open_ended) {
        census->short_rows--;
    } else if (row.count < census->width && row.count > 1) {
        census->short_rows++;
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
    c->census->width = layout->width;
    if (rs_row_repeats_header(row, layout, &c->scratch)) {
        c->census->headers++;
    } else {
        measure(c, row);
        follow_footer(c, row);
    }
    c->census->rows++;
    c->census->last_line = row.line;
    c->next_line = row.line + 1;
    for (size_t i = 0; layout->separator && i < record->raw.length; i++)
        c->next_line += record->raw.bytes[i] == '\n';
    return RS_OK;
}

rs_status rs_census_take(rs_census *census, const rs_spec *spec, size_t header_cells,
                         uint64_t max_rows, rs_monitor *monitor, rs_error *err)
{
    *census = (rs_census){0};
    counter c = {.census = census, .header_cells = header_cells};
    rs_look look;
    rs_status status = rs_look_open(&look, spec, (rs_source_options){.monitor = monitor}, err);
    if (status == RS_OK)
        status = rs_look_each(&look, max_rows, count_record, &c, err);
    if (!look.complete)
        census->footer.line = 0;
    rs_look_close(&look);
    rs_arena_free(&c.scratch);
    return status;
}

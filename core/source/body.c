/* Recognise the lines in a table that are not rows: a repeated header, a footer, a total. */
#include "source/body.h"

#include "base/text.h"
#include "expr/eval.h"
#include "source/cell_kind.h"
#include "source/cells.h"

#include <inttypes.h>

static const char *const total_labels[] = {
    "total",         "totals", "grand total", "page total", "total general", "total geral",
    "total général", "sum",    "summe",       "gesamt",     "insgesamt",     "gesamtergebnis",
    "totaal",        "totale", "totalt",      "итого",      "合計",          "合计"};

/* The label may go on with a remark, as in "Total (3 regions)" and "Total: all". */
bool rs_row_is_total(rs_cells row)
{
    rs_text label = rs_cells_label(row);
    size_t length = 0;
    while (length < label.length && label.bytes[length] != ':' && label.bytes[length] != '(')
        length++;
    label = rs_text_trim((rs_text){label.bytes, length});
    bool has_label = false, has_number = false;
    for (size_t i = 0; i < RS_COUNT(total_labels); i++)
        has_label |= rs_text_alike(label, rs_text_of(total_labels[i]));
    for (size_t i = 0; has_label && i < row.count; i++)
        has_number |= rs_cell_kind_of(&row.cells[i]) == RS_CELL_NUMBER;
    return has_number;
}

/* Where files were joined, each may have brought its BOM, which also hides a quote. */
static rs_text without_bom(rs_text text)
{
    static const char bom[] = "\xef\xbb\xbf";
    const size_t length = strlen(bom);
    if (text.length < length || memcmp(text.bytes, bom, length) != 0)
        return text;
    text = (rs_text){text.bytes + length, text.length - length};
    const bool quoted =
        text.length >= 2 && text.bytes[0] == '"' && text.bytes[text.length - 1] == '"';
    return quoted ? (rs_text){text.bytes + 1, text.length - 2} : text;
}

bool rs_row_repeats_header(rs_cells row, const rs_layout *header, rs_arena *scratch)
{
    if (!header->header_line || header->is_rejects || header->headed < 2 ||
        rs_cells_extent(row) != header->headed)
        return false;
    for (size_t i = 0; i < header->headed; i++) {
        const rs_text text = without_bom(rs_value_show(scratch, &row.cells[i]));
        if (!rs_text_equal(text, rs_text_of(header->headings[i])))
            return false;
    }
    return true;
}

bool rs_cell_is_heading(const rs_value *cell, const rs_layout *layout)
{
    if (cell->kind != RS_TEXT)
        return false;
    const rs_text text = without_bom(rs_value_bytes(cell));
    for (size_t i = 0; i < layout->headed; i++)
        if (text.length && *text.bytes == *layout->headings[i] &&
            rs_text_equal(text, rs_text_of(layout->headings[i])))
            return true;
    return false;
}

/* Whether the row has every heading once, in any order. Two words the other way round, or
 * numbers, may well be a row's values. */
static bool shuffles_header(rs_cells row, const rs_layout *layout)
{
    if (!layout->header_line || layout->is_rejects || layout->headed < 3 ||
        rs_cells_extent(row) != layout->headed)
        return false;
    for (size_t i = 0; i < layout->headed; i++) {
        if (!rs_cell_is_heading(&row.cells[i], layout) ||
            rs_cell_kind_of(&row.cells[i]) != RS_CELL_WORDS)
            return false;
        for (size_t j = 0; j < i; j++)
            if (rs_text_equal(rs_value_bytes(&row.cells[i]), rs_value_bytes(&row.cells[j])))
                return false;
    }
    return true;
}

static void spoil_misplaced(rs_record *record, rs_reader *reader, rs_arena *arena)
{
    if (!reader->shuffled_line)
        reader->shuffled_line = record->line;
    const char *detail = rs_arena_format(arena,
                                         "line %" PRIu64 " repeats the header in another order; "
                                         "load the rows from there on as a file of their own",
                                         reader->shuffled_line);
    rs_record_spoil(record, &reader->layout, "the columns have moved", detail, arena);
}

static bool is_footer(const rs_layout *layout, rs_cells row)
{
    const char *footer = layout->spec->footer;
    return footer && !layout->is_rejects && rs_like(rs_cells_label(row), rs_text_of(footer));
}

/* A total has at least two rows above it. */
static bool is_unforeseen_total(const rs_layout *layout, rs_cells row)
{
    return !layout->spec->footer && !layout->is_rejects && row.line > layout->header_line + 2 &&
           rs_row_is_total(row);
}

void rs_body_spoil_below_footer(rs_record *record, const rs_reader *reader, rs_arena *arena)
{
    const char *detail = rs_arena_format(
        arena, "the source's footer setting ends the table at line %" PRIu64, reader->footer_line);
    rs_record_spoil(record, &reader->layout, "a row below the footer", detail, arena);
}

bool rs_body_omits(rs_record *record, rs_reader *reader, rs_cells row, rs_arena *arena)
{
    const rs_layout *layout = &reader->layout;
    if (is_footer(layout, row) && !reader->footer_line) {
        reader->footer_line = record->line;
        return true;
    }
    if (rs_row_repeats_header(row, layout, arena)) {
        reader->footer_line = reader->shuffled_line = 0;
        if (layout->spec->skips_repeated_header)
            return true;
        rs_record_spoil(record, layout, "the header is repeated",
                        "set repeated-header=\"skip\" if the file is several joined together",
                        arena);
    } else if (reader->shuffled_line || shuffles_header(row, layout)) {
        spoil_misplaced(record, reader, arena);
    } else if (reader->footer_line) {
        if (rs_cells_filled(row) == 1)
            return true;
        rs_body_spoil_below_footer(record, reader, arena);
    } else if (is_unforeseen_total(layout, row)) {
        reader->total_line = record->line;
    }
    return false;
}

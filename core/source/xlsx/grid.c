/* Parse a sheet's cells into rows of packed values. */
#include "source/xlsx/grid.h"

#include "base/text.h"
#include "source/cells.h"
#include "source/sheet.h"
#include "value/numeral.h"

#include <math.h>

enum { SECTION_DEPTH = 1, ROW_DEPTH, CELL_DEPTH, LAST_COLUMN = 16384 };

/* For a name of one or two letters, as those in a cell are; a call of strcmp() costs more. */
static inline bool is_named(const char *name, const char *wanted)
{
    return name[0] == wanted[0] && name[1] == wanted[1] && (!wanted[1] || !name[2]);
}

/* "AB12" gives 28, and no letters 0. */
static size_t column_of(rs_text reference)
{
    size_t column = 0;
    for (size_t i = 0; i < reference.length && column <= LAST_COLUMN; i++) {
        const char letter = rs_ascii_lower(reference.bytes[i]);
        if (letter < 'a' || letter > 'z')
            break;
        column = column * 26 + (size_t)(letter - 'a') + 1;
    }
    return column;
}

static void start_section(rs_grid *grid, const rs_tag *tag)
{
    grid->in_data = strcmp(tag->name, "sheetData") == 0;
    const rs_text range = rs_tag_attribute(tag, "ref");
    const char *colon = range.bytes ? memchr(range.bytes, ':', range.length) : NULL;
    if (colon && strcmp(tag->name, "dimension") == 0)
        grid->stated_width =
            column_of((rs_text){colon + 1, range.length - (size_t)(colon + 1 - range.bytes)});
}

static void start_row(rs_grid *grid, const rs_tag *tag)
{
    const uint64_t number = rs_leading_number(rs_tag_attribute(tag, "r"));
    grid->line = number ? number : grid->line + 1;
    grid->column = grid->packed = 0;
    grid->is_blank = true;
    rs_backlog_begin(&grid->rows, grid->line);
}

static rs_status start_cell(rs_grid *grid, const rs_tag *tag, rs_error *err)
{
    const size_t column = column_of(rs_tag_attribute(tag, "r"));
    grid->column = column ? column : grid->column + 1;
    if (grid->column <= grid->packed || grid->column > LAST_COLUMN)
        return rs_fail_workbook(err, grid->name, "a cell is out of place");
    const rs_buffer *styles = &grid->workbook->styles;
    const uint64_t style = rs_leading_number(rs_tag_attribute(tag, "s"));
    const rs_text type = rs_tag_attribute(tag, "t");
    grid->cell.type = (char)(type.length == 0 ? 'n' : type.length == 1 ? type.bytes[0] : 't');
    grid->cell.shows = style < styles->length ? (rs_shows)styles->bytes[style] : RS_SHOWS_NUMBER;
    grid->cell.has_formula = grid->cell.has_value = grid->cell.has_inline = false;
    return RS_OK;
}

static rs_status on_start(void *context, const rs_tag *tag, rs_error *err)
{
    rs_grid *grid = context;
    if (tag->depth == SECTION_DEPTH) {
        start_section(grid, tag);
    } else if (tag->depth == ROW_DEPTH) {
        grid->in_row = grid->in_data && strcmp(tag->name, "row") == 0;
        if (grid->in_row)
            start_row(grid, tag);
    } else if (grid->in_row && tag->depth == CELL_DEPTH) {
        return is_named(tag->name, "c") ? start_cell(grid, tag, err) : RS_OK;
    } else if (grid->in_row) {
        /* An inline string takes the place of a value that says the same. */
        if (is_named(tag->name, "is"))
            grid->gatherer.text.length = 0;
        if (!grid->cell.has_inline || !is_named(tag->name, "v"))
            rs_string_tag(&grid->gatherer, tag->name, true);
        grid->cell.has_inline |= is_named(tag->name, "is");
        grid->cell.has_formula |= is_named(tag->name, "f");
        grid->cell.has_value |= grid->gatherer.in_text;
    }
    return RS_OK;
}

static rs_status on_text(void *context, rs_text piece, rs_error *err)
{
    rs_grid *grid = context;
    return rs_string_piece(&grid->gatherer, piece, grid->name, err);
}

static rs_value number_in(rs_grid *grid, rs_text text)
{
    rs_numeral numeral;
    if (!rs_numeral_parse(&numeral, text, ".", NULL))
        return rs_value_fault("the cell's number cannot be read");
    int64_t integer;
    const bool is_whole = rs_numeral_integer(&integer, &numeral);
    const double real = is_whole ? (double)integer : rs_numeral_real(&numeral);
    if (!isfinite(real))
        return rs_value_fault("the cell's number is out of range");
    if (grid->cell.shows == RS_SHOWS_PADDED && !grid->padded_column)
        grid->padded_column = grid->column;
    rs_value date;
    if (rs_serial_read(&date, real, grid->cell.shows, grid->workbook->from_1904, &grid->scratch))
        return date;
    return is_whole ? rs_value_integer(integer) : rs_value_real(real);
}

/* A program that cannot calculate saves nothing for a formula, or else 0 for every one of them. */
static bool lacks_result(rs_grid *grid, rs_text text)
{
    if (!grid->cell.has_formula)
        return false;
    if (!text.length)
        return !grid->cell.has_value || grid->cell.type == 'n';
    grid->has_results |= !rs_text_equal(text, rs_text_of("0"));
    return grid->workbook->awaits_calculation && !grid->has_results;
}

static rs_status read_cell(rs_value *out, rs_grid *grid, rs_error *err)
{
    const char type = grid->cell.type;
    rs_text text = rs_string_finish(&grid->gatherer);
    text = type == 't' ? text : rs_text_trim(text);
    rs_status status = RS_OK;
    if (type == 's' && text.length)
        status = rs_strings_get(&text, &grid->workbook->strings, rs_leading_number(text), err);
    if (lacks_result(grid, text))
        *out = rs_value_fault("the cell's formula has no saved result");
    else if (!text.length)
        *out = (rs_value){.kind = RS_NULL};
    else if (type == 'n')
        *out = number_in(grid, text);
    else if (type == 'b')
        *out = rs_value_string(text.bytes[0] == '1' || text.bytes[0] == 't' ? "TRUE" : "FALSE");
    else if (type == 'e')
        *out = rs_sheet_fault(text, &grid->scratch);
    else
        *out = rs_value_text(text.bytes, text.length);
    return status;
}

static rs_status end_cell(rs_grid *grid, rs_error *err)
{
    static const rs_value gap = {.kind = RS_NULL};
    rs_value value;
    const rs_status status = read_cell(&value, grid, err);
    if (status != RS_OK || value.kind == RS_NULL)
        return status;
    while (++grid->packed < grid->column)
        rs_value_pack(&grid->rows.bytes, &gap);
    rs_value_pack(&grid->rows.bytes, &value);
    grid->is_blank = grid->is_blank && rs_cell_is_blank(&value);
    return rs_backlog_overflows(&grid->rows) ? rs_fail_too_large(err, grid->name, grid->line)
                                             : RS_OK;
}

static rs_status on_end(void *context, const char *name, size_t depth, rs_error *err)
{
    rs_grid *grid = context;
    if (!grid->in_row)
        return RS_OK;
    if (depth == CELL_DEPTH)
        return is_named(name, "c") ? end_cell(grid, err) : RS_OK;
    if (depth > CELL_DEPTH) {
        rs_string_tag(&grid->gatherer, name, false);
        return RS_OK;
    }
    if (!grid->is_blank)
        rs_backlog_end(&grid->rows);
    rs_arena_reset(&grid->scratch);
    grid->in_row = false;
    return RS_OK;
}

const rs_sax_handlers rs_grid_handlers = {.start = on_start, .text = on_text, .end = on_end};

void rs_grid_free(rs_grid *grid)
{
    rs_buffer_free(&grid->rows.bytes);
    rs_buffer_free(&grid->gatherer.text);
    rs_arena_free(&grid->scratch);
}

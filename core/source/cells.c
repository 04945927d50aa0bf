/* What the formats that are tables share: from a row's cells to a record, and back. */
#include "source/cells.h"

#include "base/text.h"
#include "source/sheet.h"
#include "source/utf8.h"

bool rs_cell_is_blank(const rs_value *cell)
{
    if (cell->kind != RS_TEXT)
        return cell->kind == RS_NULL;
    for (size_t i = 0; i < cell->length; i++)
        if (cell->bytes[i] != ' ' && cell->bytes[i] != '\t')
            return false;
    return true;
}

size_t rs_cells_extent(rs_cells row)
{
    while (row.count && rs_cell_is_blank(&row.cells[row.count - 1]))
        row.count--;
    return row.count;
}

size_t rs_cells_filled(rs_cells row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row.count; i++)
        filled += !rs_cell_is_blank(&row.cells[i]);
    return filled;
}

rs_text rs_cells_label(rs_cells row)
{
    size_t first = 0;
    while (first < row.count && rs_cell_is_blank(&row.cells[first]))
        first++;
    const bool is_text = first < row.count && row.cells[first].kind == RS_TEXT;
    return is_text ? rs_text_trim(rs_value_bytes(&row.cells[first])) : rs_text_of("");
}

/* A workbook's numbers and errors count by how they are shown: null="-999|#N/A". */
static bool means_null(const rs_value *cell, const rs_source_spec *spec, rs_arena *arena)
{
    const rs_text text =
        cell->kind == RS_FAULT ? rs_sheet_error_in(cell) : rs_value_show(arena, cell);
    for (size_t i = 0; text.bytes && i < spec->null_count; i++)
        if (rs_text_equal(text, rs_text_of(spec->nulls[i])))
            return true;
    return false;
}

rs_value rs_cell_interpret(rs_value cell, const rs_layout *layout, rs_arena *arena)
{
    if (layout->is_rejects)
        cell = rs_sheet_restore(cell, arena);
    const bool is_null = layout->spec->null_count && means_null(&cell, layout->spec, arena);
    return is_null ? (rs_value){.kind = RS_NULL} : cell;
}

void rs_record_spoil(rs_record *record, const rs_layout *layout, const char *cause,
                     const char *detail, rs_arena *arena)
{
    rs_reject_reason *reason = rs_arena_take(arena, sizeof *reason);
    *reason = (rs_reject_reason){.cause = cause, .detail = detail};
    record->malformed = reason;
    record->item.cells = rs_arena_array(arena, layout->pick_count, sizeof(rs_value));
}

void rs_record_spoil_ragged(rs_record *record, const rs_layout *layout, size_t count,
                            rs_arena *arena)
{
    const char *detail = rs_arena_format(arena, "the row has %zu where the %s has %zu", count,
                                         layout->header_line ? "header" : "table", layout->width);
    rs_record_spoil(record, layout, count < layout->width ? "too few cells" : "too many cells",
                    detail, arena);
}

rs_cells rs_cells_unpack(rs_text packed, uint64_t line, rs_arena *arena)
{
    rs_value cell;
    size_t count = 0;
    for (rs_text rest = packed; rest.length && rs_value_unpack(&cell, &rest);)
        count++;
    rs_value *cells = rs_arena_take(arena, count * sizeof *cells);
    for (size_t i = 0; i < count; i++)
        rs_value_unpack(&cells[i], &packed);
    return (rs_cells){cells, count, line};
}

/* Most cells are, and one pass over them costs less than two calls. */
static bool is_short_ascii(rs_text text)
{
    enum { LONGEST = 32 };
    size_t at = 0;
    while (at < rs_min(text.length, LONGEST) && (signed char)text.bytes[at] > 0)
        at++;
    return at == text.length;
}

rs_value rs_cell_vetted(rs_value cell)
{
    if (cell.kind != RS_TEXT || is_short_ascii(rs_value_bytes(&cell)))
        return cell;
    if (memchr(cell.bytes, '\0', cell.length))
        return rs_value_fault("the text holds a NUL character");
    if (rs_utf8_span(rs_value_bytes(&cell)) < cell.length)
        return rs_value_fault("the text is not valid UTF-8");
    return cell;
}

rs_cells rs_record_take(rs_record *record, const rs_layout *layout, rs_text packed, rs_arena *arena)
{
    record->raw = (rs_text){rs_arena_copy(arena, packed.bytes, packed.length), packed.length};
    const rs_cells row = rs_cells_unpack(record->raw, record->line, arena);
    if ((layout->header_line || layout->spec->columns) && rs_cells_extent(row) > layout->width) {
        rs_record_spoil_ragged(record, layout, rs_cells_extent(row), arena);
        return row;
    }
    rs_value *cells = rs_arena_array(arena, layout->pick_count, sizeof *cells);
    for (size_t i = 0; i < layout->pick_count; i++)
        if (layout->picks[i] < row.count)
            cells[i] =
                rs_cell_vetted(rs_cell_interpret(row.cells[layout->picks[i]], layout, arena));
    record->item.cells = cells;
    return row;
}

rs_cells rs_cells_of_record(const rs_record *record, rs_arena *arena)
{
    return rs_cells_unpack(record->raw, record->line, arena);
}

void rs_cells_show(rs_buffer *out, const rs_record *record, rs_arena *scratch)
{
    const rs_cells row = rs_cells_of_record(record, scratch);
    for (size_t i = 0; i < row.count; i++) {
        const rs_value *cell = &row.cells[i];
        const rs_text text =
            cell->kind == RS_FAULT ? rs_sheet_error_in(cell) : rs_value_show(scratch, cell);
        rs_buffer_text(out, i ? ", " : "");
        rs_buffer_add(out, text.bytes, text.length);
    }
}

/* Returns the first cell that neither the item nor its parts take. */
static const rs_value *spread(rs_item *item, const rs_shape *shape, rs_arena *arena)
{
    const rs_value *rest = item->cells + shape->field_count;
    rs_part *parts = rs_arena_array(arena, shape->part_count, sizeof *parts);
    rs_item *items = rs_arena_array(arena, shape->part_count, sizeof *items);
    for (size_t i = 0; i < shape->part_count; i++) {
        parts[i] = (rs_part){.items = &items[i], .count = 1};
        items[i].cells = rest;
        rest = spread(&items[i], &shape->parts[i], arena);
    }
    item->parts = parts;
    return rest;
}

void rs_item_spread(rs_item *item, const rs_shape *shape, rs_arena *arena)
{
    spread(item, shape, arena);
}

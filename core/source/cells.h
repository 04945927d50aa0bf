/* What the formats that are tables share: from a row's cells to a record, and back. */
#ifndef RS_SOURCE_CELLS_H
#define RS_SOURCE_CELLS_H

#include "source/format.h"

static inline rs_value rs_value_fault(const char *cause)
{
    return (rs_value){.kind = RS_FAULT, .length = (uint32_t)strlen(cause), .bytes = cause};
}

/* The cell, or a fault if it is text that has a NUL or is not UTF-8. */
rs_value rs_cell_vetted(rs_value cell);

/* NULL, or nothing but spaces and tabs. */
bool rs_cell_is_blank(const rs_value *cell);

/* The number of cells up to the last that is not blank, and the number that are not. */
size_t rs_cells_extent(rs_cells row);
size_t rs_cells_filled(rs_cells row);

/* The first filled cell without outer spaces, if it is text; else the empty text. */
rs_text rs_cells_label(rs_cells row);

/* Whether cells need rs_cell_interpret(). */
static inline bool rs_layout_interprets(const rs_layout *layout)
{
    return layout->is_rejects || layout->spec->null_count;
}

/* Apply the source's `null` texts, or in a rejects file undo what made the cell safe. */
rs_value rs_cell_interpret(rs_value cell, const rs_layout *layout, rs_arena *arena);

/* Make the record malformed, with every field NULL. */
void rs_record_spoil(rs_record *record, const rs_layout *layout, const char *cause,
                     const char *detail, rs_arena *arena);

/* The same for a row that has `count` cells, which is not the header's number. */
void rs_record_spoil_ragged(rs_record *record, const rs_layout *layout, size_t count,
                            rs_arena *arena);

/* For tables whose cells have types, a raw record is its cells as rs_value_pack() writes them.
 * These make the record from one, and serve as the format's row() and show(). Gives all the row's
 * cells. */
rs_cells rs_record_take(rs_record *record, const rs_layout *layout, rs_text packed,
                        rs_arena *arena);
rs_cells rs_cells_of_record(const rs_record *record, rs_arena *arena);
void rs_cells_show(rs_buffer *out, const rs_record *record, rs_arena *scratch);

/* The cells borrow from `packed`. */
rs_cells rs_cells_unpack(rs_text packed, uint64_t line, rs_arena *arena);

/* Give the item, whose cells are the layout's picks, one row for each part of `shape`. */
void rs_item_spread(rs_item *item, const rs_shape *shape, rs_arena *arena);

#endif

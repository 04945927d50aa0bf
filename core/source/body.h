/* Recognise the lines in a table that are not rows: a repeated header, a footer, a total. */
#ifndef RS_SOURCE_BODY_H
#define RS_SOURCE_BODY_H

#include "source/format.h"

/* Whether the row is `header` again. One cell alone may as well be a value. */
bool rs_row_repeats_header(rs_cells row, const rs_layout *header, rs_arena *scratch);

bool rs_cell_is_heading(const rs_value *cell, const rs_layout *layout);

/* Whether the row is labelled as a total, and has a number. */
bool rs_row_is_total(rs_cells row);

/* Whether `record`, whose cells are `row`, is to be passed over. If it is neither that nor a row of
 * the table, it is made malformed. A total that is a row is noted in the reader. */
bool rs_body_omits(rs_record *record, rs_reader *reader, rs_cells row, rs_arena *arena);

/* Make the record malformed, since the reader has passed its footer. */
void rs_body_spoil_below_footer(rs_record *record, const rs_reader *reader, rs_arena *arena);

#endif

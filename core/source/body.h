/* Recognise the lines in a table that are not rows: a repeated header, and the footer. */
#ifndef RS_SOURCE_BODY_H
#define RS_SOURCE_BODY_H

#include "source/format.h"

/* Whether the row is `header` again. One cell alone may as well be a value. */
bool rs_row_repeats_header(rs_cells row, const rs_layout *header, rs_arena *scratch);

/* Whether `record`, whose cells are `row`, is to be passed over. If it is neither that nor a row of
 * the table, it is made malformed. */
bool rs_body_omits(rs_record *record, rs_reader *reader, rs_cells row, rs_arena *arena);

#endif

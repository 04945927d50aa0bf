/* CSV cells that are no formula to a spreadsheet, yet give their values back exactly. */
#ifndef RS_SOURCE_SHEET_H
#define RS_SOURCE_SHEET_H

#include "source/format.h"

/* Add one cell, quoted if need be. NULL is nothing, a blob x'00ff', a fault its error code; text
 * that could be taken for one of those, or for a formula, gets an apostrophe in front. */
void rs_sheet_add(rs_buffer *out, const rs_value *value);

/* The value for which rs_sheet_add() wrote `cell`, but that numbers are now text. */
rs_value rs_sheet_restore(rs_value cell, rs_arena *arena);

/* The fault for a spreadsheet's error code, such as "#N/A", and the code for a fault. */
rs_value rs_sheet_fault(rs_text code, rs_arena *arena);
rs_text rs_sheet_error_in(const rs_value *fault);

/* How the rejects of any table are written. */
extern const rs_rejects_format rs_sheet_rejects;

#endif

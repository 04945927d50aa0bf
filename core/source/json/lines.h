/* Parse a block of JSON Lines on any thread, after the reader has only cut them apart. */
#ifndef RS_SOURCE_JSON_LINES_H
#define RS_SOURCE_JSON_LINES_H

#include "source/format.h"

/* False only if the line is sure to be within every limit, so that parsing it cannot end a run. */
bool rs_json_may_pass_limit(rs_text line);

/* Mark the record as malformed, if there was `trouble` with its JSON or that is no object. */
bool rs_json_spoil(rs_record *record, const rs_layout *layout, const char *trouble,
                   rs_arena *arena);

/* The format's parse() and outline(). */
void rs_json_parse_lines(rs_block *block, const rs_shape *shape);
void rs_json_outline_lines(struct rs_outline *outline, rs_block *block);

#endif

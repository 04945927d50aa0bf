/* Recognise a line under a header that is no row: a rule of dashes, or the columns' units. */
#ifndef RS_ADVISE_DRAFT_SUBHEADING_H
#define RS_ADVISE_DRAFT_SUBHEADING_H

#include "source/cells.h"

/* What the first of the rows is, as "dashes" or "units"; NULL if it is a row like the others. */
const char *rs_subheading_kind(const rs_cells *rows, size_t count);

/* A LIKE pattern that fits only `line`. */
const char *rs_pattern_for_line(rs_text line, rs_arena *arena);

#endif

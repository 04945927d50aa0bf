/* Weigh the ways in which a field's values could be read: as numbers, dates, booleans or text. */
#ifndef RS_ADVISE_PROFILE_TYPE_INFERENCE_H
#define RS_ADVISE_PROFILE_TYPE_INFERENCE_H

#include "advise/profile/type_counts.h"
#include "value/convert.h"

#include <rowsmith/survey.h>

/* Whether the field is numbers that only a decimal comma explains. */
bool rs_type_counts_shows_comma(const rs_type_counts *counts);

/* Likewise for a decimal point. */
bool rs_type_counts_shows_point(const rs_type_counts *counts);

/* Set the field's readings, `ambiguous` and `counts`. Where other fields show a decimal comma,
 * 1.234 may be a thousand and more. */
void rs_type_counts_weigh(rs_field_info *field, const rs_type_counts *counts, bool comma_elsewhere,
                          rs_arena *arena);

/* The type that a reading or a catalog calls `name`. */
rs_type rs_type_called(const char *name);

bool rs_type_is_number(rs_type type);

/* The reading that gives most of the field's values as what a column of `type` holds, or NULL. */
const rs_reading *rs_reading_for(const rs_field_info *field, rs_type type);

#endif

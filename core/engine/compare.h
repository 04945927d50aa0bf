/* Tell whether a row has changed: by its checksum, or by its fields. */
#ifndef RS_ENGINE_COMPARE_H
#define RS_ENGINE_COMPARE_H

#include "engine/convert.h"

/* The checksum of a converted row and its children. */
rs_digest rs_entry_checksum(const rs_entry *entry, rs_converter *converter);

/* Put the checksum among a converted row's values, if the table has a column for it. */
void rs_row_sum(rs_row *row, rs_converter *converter);

/* Give a converted row its gist, summing it if that is how the job compares. */
void rs_row_gist(rs_row *row, rs_converter *converter);

/* The columns of the searched table that `compare` reads. */
rs_columns rs_compared_columns(const rs_binding *binding, const rs_search *search,
                               rs_compare compare, rs_arena *arena);

/* The gist of a stored row, from its compared columns. False if it has none: it is no row's. */
bool rs_stored_gist(rs_gist *out, const rs_value *compared, const rs_binding *binding,
                    rs_compare compare, rs_buffer *scratch);

/* Whether a stored row's compared columns say that it is as `values` would leave it. */
bool rs_stored_is_same(const rs_value *compared, const rs_value *values, const rs_binding *binding,
                       const rs_search *search, rs_compare compare, rs_buffer *scratch);

/* Whether writing `value` would leave the column as it is. */
bool rs_column_holds(const rs_column *column, const rs_value *stored, const rs_value *value,
                     rs_buffer *scratch);

#endif

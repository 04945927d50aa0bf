/* Decide whether a row has changed: by its checksum, or by its fields. */
#ifndef RS_ENGINE_TRANSFORM_COMPARE_H
#define RS_ENGINE_TRANSFORM_COMPARE_H

#include "engine/transform/convert.h"

/* The checksum of a converted row and its children. */
rs_digest rs_entry_checksum(const rs_entry *entry, rs_converter *converter);

/* Put the checksum among a converted row's values, if the table has a column for it. */
void rs_row_set_checksum(rs_row *row, rs_converter *converter);

/* Filter and convert a row, and make it ready to be compared. It is checksummed if that is how the
 * job compares, or if `with_checksum` says that it is likely to be written. */
rs_status rs_row_prepare(rs_row *row, rs_converter *converter, bool with_checksum, rs_error *err);

/* The columns of the searched table that are read to compare a row. */
rs_columns rs_compared_columns(const rs_binding *binding, const rs_search *search, rs_arena *arena);

/* The row hash of a stored row, from its compared columns. False if it has none: it is no row's. */
bool rs_stored_row_hash(rs_row_hash *out, const rs_value *compared, const rs_binding *binding,
                        rs_buffer *scratch);

/* Whether a stored row's compared columns say that it is as `values` would leave it. */
bool rs_stored_is_same(const rs_value *compared, const rs_value *values, const rs_binding *binding,
                       const rs_search *search, rs_buffer *scratch);

/* Whether writing `value` would leave the column as it is. */
bool rs_column_holds(const rs_column *column, const rs_value *stored, const rs_value *value,
                     rs_buffer *scratch);

#endif

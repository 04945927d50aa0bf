/* <xref>: keep the cross references in step with the rows that a run writes. */
#ifndef RS_ENGINE_WRITE_XREF_WRITE_H
#define RS_ENGINE_WRITE_XREF_WRITE_H

#include "engine/write/row_savepoint.h"
#include "state/xref.h"

/* RS_EJOB if the job has an <xref> and its table has no key for a pair to name. */
rs_status rs_pairs_check(const rs_context *context, rs_error *err);

/* The pair that `xref` makes for the row and `stored`, still without its source key. */
rs_pair rs_pair_for(const rs_context *context, const rs_xref_spec *xref, const rs_row *row,
                    const rs_value *stored);

/* That key. False if it cannot be worked out, for which rs_pairs_store() would reject the row. */
bool rs_pair_source_key(rs_value *out, rs_writer *writer, const rs_row *row,
                        const rs_xref_spec *xref);

/* Pair the row's keys with `stored`, the whole row that it wrote or matched. */
rs_status rs_pairs_store(rs_row_savepoint *savepoint, rs_row *row, const rs_value *stored);

/* Reject the row if its pair led to `stored`, whose key may have been reused, and which lacks the
 * checksum that the pair's own row was written with. */
rs_status rs_pairs_check_reused_key(rs_row_savepoint *savepoint, const rs_row *row,
                                    const rs_value *stored);

/* Remove the pairs that name `stored`, which the row has deleted. */
rs_status rs_pairs_remove(rs_row_savepoint *savepoint, rs_row *row, const rs_value *stored);

#endif

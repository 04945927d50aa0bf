/* Where a job's deletes would cascade to, beyond the rows that it means to delete. */
#ifndef RS_ENGINE_MISSING_CASCADE_H
#define RS_ENGINE_MISSING_CASCADE_H

#include "engine/access/table_io.h"
#include "engine/bind/context.h"

/* RS_EJOB if they would reach a history table, or if those of <missing> would come back to the
 * target by way of another table. */
rs_status rs_cascade_check(const rs_context *context, rs_error *err);

/* Whether <missing> can treat many rows in one call: treating one cannot change another. */
bool rs_vanished_rows_are_independent(const rs_context *context);

/* A foreign key by which deleting a row deletes others of the same table. */
typedef struct rs_self_reference {
    rs_columns parent, child;
    const struct rs_self_reference *next;
} rs_self_reference;

/* All that the table has; NULL for none. */
const rs_self_reference *rs_self_references_of(const rs_table *table, rs_arena *arena);

/* Whether deleting `stored`, a whole row of the target, would take another row with it. */
rs_status rs_self_reference_has_dependents(bool *out, const rs_self_reference *self_reference,
                                           rs_target *target, const rs_value *stored,
                                           rs_arena *arena, rs_error *err);

#endif

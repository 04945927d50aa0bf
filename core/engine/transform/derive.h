/* A row's derived fields. The evaluator works each out when it is first used, and the row keeps
 * the value for its later stages. */
#ifndef RS_ENGINE_TRANSFORM_DERIVE_H
#define RS_ENGINE_TRANSFORM_DERIVE_H

#include "engine/bind/row.h"

/* Have the scope read the record's fields and place, and keep no derived value. */
void rs_scope_enter_record(rs_scope *scope, const rs_record *record);

/* Have it read the row's, and keep derived values with the row, in the scope's arena. */
void rs_scope_enter_row(rs_scope *scope, rs_row *row, const rs_spec *spec);

/* The value of the derived field `slot` for the scope's row, as by rs_expr_eval(). */
rs_status rs_derived_eval(rs_value *out, const rs_spec *spec, size_t slot, rs_scope *scope);

/* Have the derived fields that use a lookup worked out again. */
void rs_row_forget_lookups(rs_row *row, const rs_spec *spec);

#endif

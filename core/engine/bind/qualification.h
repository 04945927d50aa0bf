/* Split a qualification into a condition for the store and operands for each row. */
#ifndef RS_ENGINE_BIND_QUALIFICATION_H
#define RS_ENGINE_BIND_QUALIFICATION_H

#include "engine/bind/binding.h"
#include "expr/eval.h"

/* Bind `expr`, a <match> or the scope of <missing>, to the binding's searched table. */
rs_status rs_qualification_bind(rs_qualification *out, rs_expr *expr, const char *where,
                                const rs_binding *binding, rs_arena *arena, rs_error *err);

/* Refuse a job whose qualifications apply a function to a column where `store` cannot. */
rs_status rs_qualifications_check(const rs_spec *spec, const rs_store *store, rs_error *err);

/* The root's condition, reworded from the alternate table's columns to the staging table's. */
rs_status rs_condition_restage(const rs_expr **out, const rs_binding *root, rs_arena *arena,
                               rs_error *err);

/* Work out one operand for the scope's row. RS_EROW, with the scope's reason, if it cannot be. */
rs_status rs_operand_eval(rs_value *out, const rs_operand *operand, rs_scope *scope);

/* The name of the one field that `expr` uses, to blame; NULL if it has none or several. */
const char *rs_expr_sole_field(const rs_expr *expr);

/* Whether the scope's row has no key: each of its fields in the qualification is NULL. */
bool rs_qualification_is_empty(const rs_qualification *match, rs_scope *scope);

/* Whether a keyed match can find nothing, because a part of the key is RS_ABSENT. */
bool rs_qualification_is_void(const rs_qualification *match, const rs_value *operands);

/* Make each NULL operand that would match an unrelated row RS_ABSENT, so that it matches nothing.
 */
void rs_qualification_guard(const rs_qualification *match, rs_value *operands, rs_scope *scope);

#endif

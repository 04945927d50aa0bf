/* What the files of the evaluator share: arguments read as one kind, and rejections. */
#ifndef RS_EXPR_OPERAND_H
#define RS_EXPR_OPERAND_H

#include "expr/eval.h"

/* Add to the scope's reason the field that `expr` reads, if it reads just one. */
void rs_scope_blame(rs_scope *scope, const rs_expr *expr);

/* Reject the row for what `expr` came to. `detail` and `value` may be NULL. */
static inline rs_status rs_scope_reject(rs_scope *scope, const rs_expr *expr, const rs_value *value,
                                        const char *cause, const char *detail)
{
    scope->reason = (rs_reject_reason){.cause = cause, .detail = detail};
    if (value)
        scope->reason.value = *value;
    rs_scope_blame(scope, expr);
    return RS_EROW;
}

/* Evaluate `expr` and read it as arithmetic does. */
rs_status rs_eval_number(rs_value *out, const rs_expr *expr, rs_scope *scope);

/* Evaluate one of + - * / % or a sign. */
rs_status rs_eval_arithmetic(rs_value *out, const rs_expr *expr, rs_scope *scope);

rs_status rs_eval_call(rs_value *out, const rs_expr *call, rs_scope *scope);

/* These are given the numbers that the call's arguments came to, none of them NULL. */
rs_status rs_eval_round(rs_value *out, const rs_value *args, const rs_expr *call, rs_scope *scope);
rs_status rs_eval_abs(rs_value *out, const rs_value *args, const rs_expr *call, rs_scope *scope);

/* Order two values, neither NULL, as the numbers that the arguments `a` and `b` came to. */
rs_status rs_order_numbers(int *out, const rs_value *left, const rs_value *right, const rs_expr *a,
                           const rs_expr *b, rs_scope *scope);

#endif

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

/* Evaluate `expr` and convert it to text. */
rs_status rs_eval_text(rs_value *out, const rs_expr *expr, rs_scope *scope);

rs_status rs_eval_call(rs_value *out, const rs_expr *expr, rs_scope *scope);

/* Compare `left`, which the first argument of `expr` came to, with its argument `at`. */
rs_status rs_eval_compare(bool *out, rs_op op, const rs_value *left, const rs_expr *expr, size_t at,
                          rs_scope *scope);

/* These change a number that is not NULL, and blame `expr` if it overflows. */
rs_status rs_number_round(rs_value *number, int64_t places, const rs_expr *expr, rs_scope *scope);
rs_status rs_number_abs(rs_value *number, const rs_expr *expr, rs_scope *scope);

/* Whether `value`, which `expr` came to and is not NULL, is compared as a number. */
bool rs_is_number(const rs_value *value, const rs_expr *expr);

int rs_order_bytes(rs_text a, rs_text b);

/* Sort the list of an IN, if it is long and all constants of one kind. */
void rs_list_prepare(rs_expr *in, rs_arena *arena);

/* Look for `subject` in that sorted list. False if each item has to be compared in turn. */
bool rs_list_search(bool *found, const rs_value *subject, const rs_expr *in);

/* Order two values, neither NULL, as the numbers that the arguments `a` and `b` came to. */
rs_status rs_order_numbers(int *out, const rs_value *left, const rs_value *right, const rs_expr *a,
                           const rs_expr *b, rs_scope *scope);

#endif

/* The functions that give one of their arguments. Each evaluates only those that it needs. */
#include "expr/functions/functions.h"

bool rs_returns_any(size_t at, size_t count)
{
    return at < count;
}

bool rs_returns_first(size_t at, size_t count)
{
    return at == 0 && count > 0;
}

bool rs_returns_rest(size_t at, size_t count)
{
    return at > 0 && at < count;
}

bool rs_returns_case(size_t at, size_t count)
{
    return at > 0 && (at % 2 == 0 || at == count - 1);
}

static rs_status eval_argument(rs_value *out, const rs_invocation *call, size_t at)
{
    return rs_expr_eval(out, call->expr->args[at], call->scope);
}

rs_status rs_fn_if(rs_value *out, const rs_invocation *call)
{
    bool holds;
    const rs_status status = rs_expr_test(&holds, call->expr->args[0], call->scope);
    return status == RS_OK ? eval_argument(out, call, holds ? 1 : 2) : status;
}

rs_status rs_fn_coalesce(rs_value *out, const rs_invocation *call)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && out->kind == RS_NULL && i < call->count; i++)
        status = eval_argument(out, call, i);
    return status;
}

rs_status rs_fn_nullif(rs_value *out, const rs_invocation *call)
{
    bool equal = false;
    rs_status status = eval_argument(out, call, 0);
    if (status == RS_OK)
        status = rs_eval_compare(&equal, RS_OP_EQ, out, call->expr, 1, call->scope);
    if (equal)
        *out = (rs_value){.kind = RS_NULL};
    return status;
}

rs_status rs_fn_case(rs_value *out, const rs_invocation *call)
{
    rs_value subject;
    rs_status status = eval_argument(&subject, call, 0);
    size_t when = 1;
    for (; status == RS_OK && when + 1 < call->count; when += 2) {
        bool equal;
        status = rs_eval_compare(&equal, RS_OP_EQ, &subject, call->expr, when, call->scope);
        if (status == RS_OK && equal)
            return eval_argument(out, call, when + 1);
    }
    return status == RS_OK && when < call->count ? eval_argument(out, call, when) : status;
}

/* One number among the arguments makes them all numbers, so that their order does not matter. */
static rs_status pick_extreme(rs_value *out, const rs_invocation *call, int sign)
{
    rs_expr *const *exprs = call->expr->args;
    rs_value *values = rs_arena_take(call->scope->arena, call->count * sizeof *values);
    bool as_numbers = false;
    for (size_t i = 0; i < call->count; i++) {
        const rs_status status = eval_argument(&values[i], call, i);
        if (status != RS_OK)
            return status;
        as_numbers |= values[i].kind != RS_NULL && rs_is_number(&values[i], exprs[i]);
    }
    for (size_t i = 0, best = 0; i < call->count; i++) {
        if (values[i].kind == RS_NULL)
            continue;
        int order = sign;
        if (out->kind != RS_NULL && !as_numbers)
            order = rs_order_bytes(rs_value_bytes(&values[i]), rs_value_bytes(out));
        else if (out->kind != RS_NULL && rs_order_numbers(&order, &values[i], out, exprs[i],
                                                          exprs[best], call->scope) != RS_OK)
            return RS_EROW;
        if (sign < 0 ? order < 0 : order > 0) {
            best = i;
            *out = values[i];
        }
    }
    return RS_OK;
}

rs_status rs_fn_least(rs_value *out, const rs_invocation *call)
{
    return pick_extreme(out, call, -1);
}

rs_status rs_fn_greatest(rs_value *out, const rs_invocation *call)
{
    return pick_extreme(out, call, 1);
}

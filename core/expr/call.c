/* Call a function, having read its arguments as its row of the table says. */
#include "expr/functions/functions.h"
#include "value/convert.h"

enum { USUAL_ARGUMENTS = 3 };

const char *rs_constant_text(const rs_expr *call, size_t at, rs_arena *arena)
{
    const rs_expr *argument = call->args[at];
    if (argument->op != RS_OP_CONSTANT || argument->value.kind == RS_NULL)
        return NULL;
    const rs_text text = rs_value_show(arena, &argument->value);
    return rs_arena_copy(arena, text.bytes, text.length);
}

rs_status rs_eval_text(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    static const rs_conversion text = {.type = RS_TYPE_TEXT};
    /* Most arguments are a field's text or a string, which need no evaluator. */
    const rs_value *given = expr->op == RS_OP_FIELD ? &scope->fields[expr->slot] : &expr->value;
    if (given->kind == RS_TEXT) {
        *out = *given;
        return RS_OK;
    }
    const rs_status status = rs_expr_eval(out, expr, scope);
    if (status != RS_OK || out->kind == RS_TEXT ||
        rs_convert(out, out, &text, scope->arena, &scope->reason))
        return status;
    rs_scope_blame(scope, expr);
    return RS_EROW;
}

static rs_status read_argument(rs_value *out, char type, const rs_expr *expr, rs_scope *scope)
{
    if (type == 't')
        return rs_eval_text(out, expr, scope);
    const rs_status status = rs_eval_number(out, expr, scope);
    if (status != RS_OK || type == 'n' || out->kind == RS_NULL)
        return status;
    if (out->kind == RS_REAL)
        return rs_scope_reject(scope, expr, out, "not a whole number", NULL);
    if (type == 'c' && out->integer < 0)
        return rs_scope_reject(scope, expr, out, "a negative number of characters", NULL);
    return RS_OK;
}

rs_status rs_eval_call(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    const char *type = expr->function->takes;
    rs_invocation call = {.expr = expr, .scope = scope, .count = expr->arg_count};
    *out = (rs_value){.kind = RS_NULL};
    if (!type)
        return expr->function->body(out, &call);

    rs_value usual[USUAL_ARGUMENTS];
    rs_value *args = call.count <= USUAL_ARGUMENTS
                         ? usual
                         : rs_arena_take(scope->arena, call.count * sizeof *args);
    bool any_null = false;
    for (size_t i = 0; i < call.count; i++, type += type[1] != '\0') {
        const rs_status status = read_argument(&args[i], *type, expr->args[i], scope);
        if (status != RS_OK)
            return status;
        any_null |= args[i].kind == RS_NULL;
    }
    call.args = args;
    return any_null ? RS_OK : expr->function->body(out, &call);
}

/* Evaluates leaves, logic and comparisons, and hands the rest to arithmetic.c and call.c. */
#include "base/text.h"
#include "expr/operand.h"
#include "value/convert.h"

/* The name of the one field under `expr`, starting from `known`; "" if there are several. */
static const char *only_field(const rs_expr *expr, const char *known)
{
    if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED)
        return !known || rs_name_alike(known, expr->name) ? expr->name : "";
    for (size_t i = 0; i < expr->arg_count; i++)
        known = only_field(expr->args[i], known);
    return known;
}

void rs_scope_blame(rs_scope *scope, const rs_expr *expr)
{
    const char *field = only_field(expr, NULL);
    scope->reason.field = field && field[0] ? field : NULL;
}

static rs_status fetch(rs_value *out, const rs_value *value, const rs_expr *leaf, rs_scope *scope)
{
    *out = *value;
    if (value->kind == RS_FAULT)
        return rs_scope_reject(scope, leaf, NULL, rs_value_copy(scope->arena, value).bytes, NULL);
    return RS_OK;
}

static rs_status evaluate(rs_value *out, const rs_expr *expr, rs_scope *scope);

/* Whether any argument is `wanted`, looking no further than the first that is. */
static rs_status test_any(bool *out, bool wanted, const rs_expr *expr, rs_scope *scope)
{
    *out = false;
    for (size_t i = 0; !*out && i < expr->arg_count; i++) {
        bool truth;
        const rs_status status = rs_expr_test(&truth, expr->args[i], scope);
        if (status != RS_OK)
            return status;
        *out = truth == wanted;
    }
    return RS_OK;
}

static rs_status eval_logic(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    bool found;
    const rs_status status = test_any(&found, expr->op != RS_OP_AND, expr, scope);
    *out = rs_value_integer(found == (expr->op == RS_OP_OR));
    return status;
}

int rs_order_bytes(rs_text a, rs_text b)
{
    const size_t shared = rs_min(a.length, b.length);
    const int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool rs_is_number(const rs_value *value, const rs_expr *expr)
{
    return !rs_value_has_bytes(value) || rs_expr_yields(expr) == RS_YIELDS_NUMBER;
}

static bool order_satisfies(rs_op op, int order)
{
    if (order < 0)
        return op == RS_OP_NE || op == RS_OP_LT || op == RS_OP_LE;
    if (order > 0)
        return op == RS_OP_NE || op == RS_OP_GT || op == RS_OP_GE;
    return op == RS_OP_EQ || op == RS_OP_IN || op == RS_OP_LE || op == RS_OP_GE;
}

rs_status rs_eval_compare(bool *out, rs_op op, const rs_value *left, const rs_expr *expr, size_t at,
                          rs_scope *scope)
{
    const rs_expr *a = expr->args[0], *b = expr->args[at];
    rs_value right;
    rs_status status = evaluate(&right, b, scope);
    *out = false;
    if (status != RS_OK || left->kind == RS_ABSENT || right.kind == RS_ABSENT)
        return status;
    int order = left->kind != right.kind;
    if (left->kind == RS_NULL || right.kind == RS_NULL) {
        if (op >= RS_OP_LT && op <= RS_OP_GE)
            return RS_OK;
    } else if (rs_is_number(left, a) || rs_is_number(&right, b)) {
        status = rs_order_numbers(&order, left, &right, a, b, scope);
    } else {
        order = rs_order_bytes(rs_value_bytes(left), rs_value_bytes(&right));
    }
    *out = order_satisfies(op, order);
    return status;
}

/* A comparison is an IN with a list of one. */
static rs_status eval_comparison(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    rs_value left;
    bool holds = false;
    rs_status status = evaluate(&left, expr->args[0], scope);
    const bool searched = status == RS_OK && expr->prepared && rs_list_search(&holds, &left, expr);
    for (size_t i = 1; status == RS_OK && !searched && !holds && i < expr->arg_count; i++)
        status = rs_eval_compare(&holds, expr->op, &left, expr, i, scope);
    *out = rs_value_integer(holds);
    return status;
}

static rs_status eval_like(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    rs_text sides[2];
    for (size_t i = 0; i < RS_COUNT(sides); i++) {
        rs_value value;
        const rs_status status = rs_expr_eval(&value, expr->args[i], scope);
        if (status != RS_OK)
            return status;
        sides[i] =
            value.kind == RS_BLOB ? rs_value_bytes(&value) : rs_value_show(scope->arena, &value);
    }
    *out = rs_value_integer(sides[0].bytes && sides[1].bytes && rs_like(sides[0], sides[1]));
    return RS_OK;
}

static rs_status derive(rs_derived *out, const rs_expr *field, rs_scope *scope)
{
    const rs_value *fields = scope->fields;
    const bool missed = scope->missed;
    scope->fields = scope->record_fields ? scope->record_fields : fields;
    scope->missed = false;
    const rs_status status = rs_expr_eval(&out->value, field->args[0], scope);
    *out = (rs_derived){out->value, status == RS_OK, scope->missed};
    scope->fields = fields;
    scope->missed = missed;
    return status;
}

/* A lookup that found nothing is tried again where that rejects the row, to have it say so. */
static rs_status eval_derived(rs_value *out, const rs_expr *field, rs_scope *scope)
{
    rs_derived *kept = scope->derived ? &scope->derived[field->slot] : &(rs_derived){0};
    rs_derived again;
    rs_status status = RS_OK;
    if (!kept->known)
        status = derive(kept, field, scope);
    else if (kept->missed && scope->must_find)
        status = derive(&again, field, scope);
    scope->missed |= kept->missed;
    *out = kept->value;
    return status;
}

/* As rs_expr_eval(), but a leaf may give RS_ABSENT, which a comparison must see. */
static rs_status evaluate(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    switch (expr->op) {
    case RS_OP_CONSTANT:
        return fetch(out, &expr->value, expr, scope);
    case RS_OP_FIELD:
        return fetch(out, &scope->fields[expr->slot], expr, scope);
    case RS_OP_COLUMN:
        return fetch(out, &scope->columns[expr->slot], expr, scope);
    case RS_OP_OPERAND:
        return fetch(out, &scope->operands[expr->slot], expr, scope);
    case RS_OP_DERIVED:
        return eval_derived(out, expr, scope);
    case RS_OP_USER:
        return fetch(out, &scope->user, expr, scope);
    case RS_OP_DATE:
        return fetch(out, &scope->date, expr, scope);
    case RS_OP_TIMESTAMP:
        return fetch(out, &scope->timestamp, expr, scope);
    case RS_OP_OR:
    case RS_OP_AND:
    case RS_OP_NOT:
        return eval_logic(out, expr, scope);
    case RS_OP_EQ:
    case RS_OP_NE:
    case RS_OP_LT:
    case RS_OP_LE:
    case RS_OP_GT:
    case RS_OP_GE:
    case RS_OP_IN:
        return eval_comparison(out, expr, scope);
    case RS_OP_LIKE:
        return eval_like(out, expr, scope);
    case RS_OP_ADD:
    case RS_OP_SUBTRACT:
    case RS_OP_MULTIPLY:
    case RS_OP_DIVIDE:
    case RS_OP_REMAINDER:
    case RS_OP_NEGATE:
        return rs_eval_arithmetic(out, expr, scope);
    case RS_OP_CALL:
        break;
    }
    return rs_eval_call(out, expr, scope);
}

rs_status rs_expr_eval(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    const rs_status status = evaluate(out, expr, scope);
    if (status != RS_OK || out->kind == RS_ABSENT)
        *out = (rs_value){.kind = RS_NULL};
    return status;
}

/* A text is read as a boolean would be, so that IF($Active$, ...) takes yes and no. */
static rs_status read_truth(bool *out, const rs_value *value, const rs_expr *expr, rs_scope *scope)
{
    static const rs_conversion boolean = {.type = RS_TYPE_BOOLEAN};
    rs_value number;
    rs_reject_reason reason;
    if (!rs_expr_number(&number, value, &reason) &&
        !rs_convert(&number, value, &boolean, scope->arena, &reason))
        return rs_scope_reject(scope, expr, value, "neither true nor false",
                               "compare it with something, as in $field$ != $NULL$");
    *out = number.kind == RS_REAL ? number.real != 0 : number.integer != 0;
    return RS_OK;
}

rs_status rs_expr_test(bool *out, const rs_expr *expr, rs_scope *scope)
{
    rs_value value;
    const rs_status status = rs_expr_eval(&value, expr, scope);
    *out = value.kind == RS_INTEGER && value.integer != 0;
    if (value.kind == RS_NULL || value.kind == RS_INTEGER)
        return status;
    return read_truth(out, &value, expr, scope);
}

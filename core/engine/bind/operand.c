/* Work out a qualification's operands for one row. */
#include "engine/bind/qualification.h"

static bool has_default(const rs_operand *operand)
{
    return operand->is_mapped && operand->mapping->spec->fallback;
}

static bool convert_operand(rs_value *value, const rs_operand *operand, rs_scope *scope)
{
    if (value->kind == RS_NULL && has_default(operand))
        *value = rs_value_string(operand->mapping->spec->fallback);
    const rs_value given = *value;
    if (operand->mapping
            ? rs_mapping_convert(value, operand->mapping, scope->arena, &scope->reason)
            : rs_convert(value, &given, &operand->conversion, scope->arena, &scope->reason))
        return true;
    /* What the job or the clock supplies is not in the source's format. */
    const rs_conversion plain = {.type = operand->conversion.type};
    return !(operand->uses & RS_USES_FIELD) && plain.type != RS_TYPE_ENUM &&
           rs_convert(value, &given, &plain, scope->arena, &scope->reason);
}

rs_status rs_operand_eval(rs_value *out, const rs_operand *operand, rs_scope *scope)
{
    bool truth = false;
    scope->must_find = false;
    scope->missed = false;
    scope->reason = (rs_reject_reason){0};
    const rs_status status = operand->use == RS_OPERAND_TRUTH
                                 ? rs_expr_test(&truth, operand->expr, scope)
                                 : rs_expr_eval(out, operand->expr, scope);
    if (status != RS_OK)
        return status;

    bool fits = true;
    if (operand->use == RS_OPERAND_TRUTH)
        *out = rs_value_integer(truth);
    else if (scope->missed && out->kind == RS_NULL)
        out->kind = RS_ABSENT;
    else if (operand->use == RS_OPERAND_CONVERTED)
        fits = convert_operand(out, operand, scope);
    else if (operand->use == RS_OPERAND_NUMBER)
        fits = rs_expr_number(out, (const rs_value[]){*out}, &scope->reason);
    if (fits && operand->is_mapped && operand->mapping->may_alter && out->kind != RS_NULL &&
        out->kind != RS_ABSENT)
        fits = rs_column_fits(operand->mapping->column, operand->conversion.type, out, scope->arena,
                              &scope->reason);
    if (fits)
        return RS_OK;
    scope->reason.field = rs_expr_sole_field(operand->expr);
    scope->reason.column = operand->mapping ? operand->mapping->column->name : NULL;
    return RS_EROW;
}

const char *rs_expr_sole_field(const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED)
        return expr->name;
    const char *name = NULL;
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (!(rs_expr_uses(expr->args[i]) & RS_USES_FIELD))
            continue;
        const char *inner = rs_expr_sole_field(expr->args[i]);
        if (!inner || (name && strcmp(name, inner) != 0))
            return NULL;
        name = inner;
    }
    return name;
}

/* A derived field that makes a lookup counts as the fields that it looks up, like a formula. One
 * that cannot be worked out has a value, so that the row is rejected for the real reason. */
static bool has_a_value(const rs_expr *expr, const rs_value *fields, rs_scope *scope)
{
    if (expr->op == RS_OP_FIELD)
        return fields[expr->slot].kind != RS_NULL;
    if (expr->op == RS_OP_CALL && (expr->function->uses & RS_USES_PLACE))
        return true;
    if (expr->op == RS_OP_DERIVED) {
        rs_value value;
        const unsigned uses = rs_expr_uses(expr);
        if ((uses & RS_USES_FIELD) && !(uses & RS_USES_LOOKUP))
            return rs_expr_eval(&value, expr, scope) != RS_OK || value.kind != RS_NULL;
        fields = scope->record_fields;
    }
    for (size_t i = 0; i < expr->arg_count; i++)
        if (has_a_value(expr->args[i], fields, scope))
            return true;
    return false;
}

static bool is_given(const rs_operand *operand, rs_scope *scope)
{
    return has_a_value(operand->expr, scope->fields, scope) ||
           ((operand->uses & RS_USES_FIELD) && has_default(operand));
}

bool rs_qualification_is_empty(const rs_qualification *match, rs_scope *scope)
{
    for (size_t i = 0; i < match->operand_count; i++)
        if (is_given(&match->operands[i], scope))
            return false;
    return match->needs_key || !match->condition;
}

bool rs_qualification_is_void(const rs_qualification *match, const rs_value *operands)
{
    for (size_t i = 0; i < match->keys.count; i++)
        if (operands[i].kind == RS_ABSENT)
            return true;
    return false;
}

void rs_qualification_guard(const rs_qualification *match, rs_value *operands, rs_scope *scope)
{
    for (size_t i = 0; i < match->operand_count; i++) {
        const rs_operand *operand = &match->operands[i];
        bool alone = operand->conjunct_count && operands[i].kind == RS_NULL;
        for (size_t j = 0; alone && j < operand->conjunct_count; j++)
            alone = !is_given(&match->operands[operand->conjuncts[j]], scope);
        if (alone || (operand->skips_null && operands[i].kind == RS_NULL))
            operands[i].kind = RS_ABSENT;
    }
}

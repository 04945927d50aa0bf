/* The mark that <missing> sets: its column and its value. */
#include "engine/missing/mark.h"

#include "engine/bind/row.h"

rs_status rs_mark_find_column(size_t *out, const rs_context *context, rs_error *err)
{
    const rs_binding *root = context->root;
    const rs_missing_spec *spec = context->spec->missing;
    const rs_status status = rs_table_need(out, root->table, spec->column, spec->where, err);
    if (status != RS_OK)
        return status;
    const rs_column *column = &root->table->columns[*out];
    if (column->computed || *out == root->checksum || rs_columns_have(root->match.keys, *out))
        return rs_fail(err, RS_EJOB, spec->where, "mark a status column",
                       "column \"%s\" cannot take the mark: it is computed, matched on or the "
                       "checksum",
                       column->name);
    if (spec->formula && column->not_null)
        return rs_fail(err, RS_EJOB, spec->where, "let it be NULL, or mark with a value",
                       "column \"%s\" cannot be NULL, which a formula's mark is cleared to",
                       column->name);
    return RS_OK;
}

static rs_status evaluate(rs_value *out, rs_context *context, rs_error *err)
{
    const rs_missing_spec *spec = context->spec->missing;
    rs_scope scope = rs_context_scope(context, &context->arena, err);
    if (rs_expr_eval(out, spec->formula, &scope) != RS_OK)
        return rs_fail(err, RS_EJOB, spec->where, NULL, "in the formula of <missing>: %s",
                       rs_reject_reason_to_text(&context->arena, &scope.reason));
    if (out->kind == RS_NULL)
        return rs_fail(err, RS_EJOB, spec->where, "use $TIMESTAMP$, or another value",
                       "the formula of <missing> gives NULL, which means that a row is not marked");
    return RS_OK;
}

rs_status rs_mark_work_out(rs_value *out, rs_context *context, size_t column, rs_error *err)
{
    const rs_missing_spec *spec = context->spec->missing;
    rs_value given = rs_value_string(spec->value);
    const rs_status status = spec->formula ? evaluate(&given, context, err) : RS_OK;
    if (status != RS_OK)
        return status;
    const rs_text shown = rs_value_show(&context->arena, &given);
    context->mark = rs_arena_copy(&context->arena, shown.bytes, shown.length);

    /* The mark may be an enum's label, but is not in the source's format for dates or numbers. */
    const rs_column *marked = &context->root->table->columns[column];
    const rs_mapping *mapping = rs_binding_mapping(context->root, column);
    const rs_conversion plain = {.type = mapping ? mapping->conversion.type : marked->type};
    const rs_conversion *conversion =
        mapping && plain.type == RS_TYPE_ENUM ? &mapping->conversion : &plain;
    rs_reject_reason reason = {0};
    if (!rs_convert(out, &given, conversion, &context->arena, &reason) ||
        !rs_column_fits(marked, plain.type, out, &context->arena, &reason))
        return rs_fail(err, RS_EJOB, spec->where, reason.detail,
                       "the mark \"%s\" for column \"%s\": %s", context->mark, marked->name,
                       reason.cause);
    return RS_OK;
}

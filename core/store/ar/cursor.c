/* A form as a source. */
#include "store/ar/driver.h"

typedef struct {
    rs_cursor base;
    rs_query query;
    rs_value *operands;
    rs_ar_search search;
} form_cursor;

static rs_status refuse_query(rs_cursor *cursor, const char *sql, bool users, rs_error *err)
{
    (void)sql, (void)users;
    return rs_fail(err, RS_EJOB, cursor->where,
                   "a source names a form in `table`, and may have a `qualification`",
                   "AR System runs no SQL queries");
}

/* Give a constant the form of the field that it is compared with, or dates would compare as text.
 */
static rs_status convert(form_cursor *cursor, const rs_expr *field, const rs_expr *constant,
                         rs_error *err)
{
    if (field->op != RS_OP_COLUMN || constant->op != RS_OP_OPERAND)
        return RS_OK;
    const rs_column *column = &cursor->query.table->columns[field->slot];
    const bool is_number = constant->value.kind == RS_INTEGER || constant->value.kind == RS_REAL;
    const rs_ar_kind kind = rs_ar_field_of(column)->kind;
    if (is_number && (kind == RS_AR_INTEGER || kind == RS_AR_REAL || kind == RS_AR_DECIMAL))
        return RS_OK;
    rs_arena *arena = &cursor->base.arena;
    rs_reject_reason reason = {0};
    if (rs_ar_held(&cursor->operands[constant->slot], column, &constant->value, arena, &reason))
        return RS_OK;
    const rs_text shown = rs_value_show(arena, &constant->value);
    return rs_fail(err, RS_EJOB, cursor->base.where, reason.detail,
                   "\"%.*s\" in the qualification: %s", (int)shown.length, shown.bytes,
                   reason.cause);
}

/* Copy the qualification as a store's condition, whose constants are operands. */
static rs_status bind(rs_expr **out, form_cursor *cursor, const rs_expr *expr, rs_error *err)
{
    rs_arena *arena = &cursor->base.arena;
    rs_expr *node = *out = memcpy(rs_arena_take(arena, sizeof *node), expr, sizeof *node);
    if (expr->op == RS_OP_COLUMN)
        return rs_table_need(&node->slot, cursor->query.table, expr->name, cursor->base.where, err);
    if (expr->op == RS_OP_CONSTANT) {
        node->op = RS_OP_OPERAND;
        node->slot = cursor->query.operand_count++;
        cursor->operands = rs_arena_append(arena, cursor->operands, node->slot, sizeof(rs_value));
        cursor->operands[node->slot] = expr->value;
    }
    node->args = rs_arena_array(arena, expr->arg_count, sizeof *node->args);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < expr->arg_count; i++)
        status = bind(&node->args[i], cursor, expr->args[i], err);
    const bool compares = (expr->op >= RS_OP_EQ && expr->op <= RS_OP_GE) || expr->op == RS_OP_IN;
    for (size_t i = 1; compares && status == RS_OK && i < expr->arg_count; i++) {
        status = convert(cursor, node->args[0], node->args[i], err);
        if (status == RS_OK)
            status = convert(cursor, node->args[i], node->args[0], err);
    }
    return status;
}

static void name_columns(form_cursor *cursor)
{
    const rs_table *form = cursor->query.table;
    size_t *stored = rs_arena_array(&cursor->base.arena, form->column_count, sizeof *stored);
    size_t count = 0;
    for (size_t i = 0; i < form->column_count; i++)
        if (rs_ar_field_of(&form->columns[i])->is_stored)
            stored[count++] = i;
    cursor->query.returns = (rs_columns){stored, count};
    rs_cursor_widen(&cursor->base, count);
    for (size_t i = 0; i < count; i++) {
        cursor->base.names[i] = form->columns[stored[i]].name;
        cursor->base.is_decimal[i] = form->columns[stored[i]].type == RS_TYPE_DECIMAL;
    }
}

static rs_status open_qualified(rs_cursor *base, const char *name, const rs_expr *qualification,
                                rs_error *err)
{
    form_cursor *cursor = (form_cursor *)base;
    rs_expr *condition = NULL;
    rs_status status = rs_store_need(&cursor->query.table, base->store, name, base->where, err);
    if (status == RS_OK && qualification)
        status = bind(&condition, cursor, qualification, err);
    cursor->query.condition = condition;
    if (status == RS_OK)
        status = rs_ar_check(&cursor->query, base->where, err);
    if (status != RS_OK)
        return status;
    name_columns(cursor);
    rs_ar_search_open(&cursor->search, rs_ar_store_of(base->store), &cursor->query,
                      cursor->operands);
    return RS_OK;
}

static rs_status open_table(rs_cursor *cursor, const char *name, rs_error *err)
{
    return open_qualified(cursor, name, NULL, err);
}

static rs_status next(rs_cursor *base, rs_error *err)
{
    form_cursor *cursor = (form_cursor *)base;
    const rs_status status = rs_ar_search_next(&cursor->search, err);
    for (size_t i = 0; status == RS_OK && i < base->width; i++)
        base->row[i] = cursor->search.row[cursor->query.returns.at[i]];
    return status;
}

static void close_cursor(rs_cursor *cursor)
{
    rs_ar_search_close(&((form_cursor *)cursor)->search);
}

const rs_cursor_ops rs_ar_cursor_ops = {
    .cursor_size = sizeof(form_cursor),
    .open = refuse_query,
    .open_table = open_table,
    .open_qualified = open_qualified,
    .next = next,
    .close = close_cursor,
};

/* Write the `q` that narrows a search.
 *
 * Every entry that comes back is tested again here, so `q` need only lose none. It leaves out what
 * a server may read in its own way: dates, functions, NOT, and the order and inequality of text,
 * which depend on whether its database minds letter case. */
#include "store/ar/driver.h"

/* Once it is percent-encoded. With the list of fields, a URL then stays within 2,000 bytes. */
enum { LONGEST_QUALIFICATION = 1100 };

/* The entries that a part reaches. Only for SOME has anything been written. */
typedef enum { NONE, SOME, ALL } reach;

typedef struct {
    rs_buffer *out;
    const rs_row_test *test;
    rs_arena arena;
} writer;

/* An AND or an OR that is being written. */
typedef struct {
    bool is_or, is_settled;
    size_t start, part_start, parts;
} chain;

static chain begin_chain(writer *w, bool is_or)
{
    const size_t start = w->out->length;
    rs_buffer_byte(w->out, '(');
    return (chain){.is_or = is_or, .start = start};
}

static void begin_part(writer *w, chain *c)
{
    c->part_start = w->out->length;
    if (c->parts)
        rs_buffer_text(w->out, c->is_or ? " OR " : " AND ");
}

static bool is_too_long(const rs_buffer *qualification)
{
    rs_buffer encoded = {0};
    rs_percent_encode(&encoded, rs_buffer_view(qualification), "");
    const size_t length = encoded.length;
    rs_buffer_free(&encoded);
    return length > LONGEST_QUALIFICATION;
}

static void end_part(writer *w, chain *c, reach part)
{
    if (part == SOME && is_too_long(w->out))
        part = ALL;
    c->is_settled |= part == (c->is_or ? ALL : NONE);
    c->parts += part == SOME;
    if (part != SOME)
        w->out->length = c->part_start;
}

static reach end_chain(writer *w, const chain *c)
{
    if (c->parts && !c->is_settled) {
        rs_buffer_byte(w->out, ')');
        return SOME;
    }
    w->out->length = c->start;
    return c->is_or == c->is_settled ? ALL : NONE;
}

static bool is_safe(const rs_ar_field *field, rs_op op, const rs_value *value)
{
    const bool is_number = field->kind == RS_AR_INTEGER || field->kind == RS_AR_DECIMAL;
    if (!field->is_stored || field->kind == RS_AR_COMPOUND)
        return false;
    if (value->kind == RS_NULL)
        return op == RS_OP_EQ || op == RS_OP_NE;
    if (op == RS_OP_LIKE)
        return field->kind == RS_AR_CHAR && !memchr(value->bytes, '[', value->length) &&
               !memchr(value->bytes, '\\', value->length);
    if (op == RS_OP_EQ)
        return is_number || field->kind == RS_AR_CHAR || field->kind == RS_AR_ENUM;
    return is_number && op != RS_OP_NE;
}

static reach compare(writer *w, size_t at, rs_op op, const rs_value *given)
{
    const rs_column *column = &w->test->query->table->columns[at];
    rs_value value;
    if (!rs_ar_held(&value, column, given, &w->arena, &(rs_reject_reason){0}))
        return op == RS_OP_EQ ? NONE : ALL;
    if (!is_safe(rs_ar_field_of(column), op, &value))
        return ALL;
    const char *word = op == RS_OP_LIKE ? " LIKE " : op == RS_OP_NE ? " != " : NULL;
    const rs_text text = rs_value_show(&w->arena, &value);
    rs_buffer_format(w->out, "'%s'%s", column->id, word ? word : rs_sql_operator(op));
    if (value.kind == RS_NULL)
        rs_buffer_text(w->out, "$NULL$");
    else if (column->type == RS_TYPE_TEXT)
        rs_buffer_quoted(w->out, text, '"');
    else
        rs_buffer_add(w->out, text.bytes, text.length);
    return SOME;
}

static reach compare_leaves(writer *w, const rs_expr *left, rs_op op, const rs_expr *right)
{
    if (left->op == RS_OP_COLUMN && right->op == RS_OP_OPERAND)
        return compare(w, left->slot, op, &w->test->operands[right->slot]);
    if (left->op == RS_OP_OPERAND && right->op == RS_OP_COLUMN && op == RS_OP_EQ)
        return compare(w, right->slot, op, &w->test->operands[left->slot]);
    return ALL;
}

static reach write_condition(writer *w, const rs_expr *expr)
{
    const bool is_in = expr->op == RS_OP_IN;
    if (expr->op >= RS_OP_EQ && expr->op <= RS_OP_LIKE)
        return compare_leaves(w, expr->args[0], expr->op, expr->args[1]);
    if (expr->op != RS_OP_AND && expr->op != RS_OP_OR && !is_in)
        return ALL;
    chain c = begin_chain(w, expr->op != RS_OP_AND);
    for (size_t i = is_in; i < expr->arg_count && !c.is_settled; i++) {
        begin_part(w, &c);
        end_part(w, &c,
                 is_in ? compare_leaves(w, expr->args[0], RS_OP_EQ, expr->args[i])
                       : write_condition(w, expr->args[i]));
    }
    return end_chain(w, &c);
}

bool rs_ar_qualification(rs_buffer *out, const rs_row_test *test)
{
    const rs_query *query = test->query;
    writer w = {.out = out, .test = test};
    chain c = begin_chain(&w, false);
    for (size_t i = 0; i < query->keys.count; i++) {
        begin_part(&w, &c);
        end_part(&w, &c, compare(&w, query->keys.at[i], RS_OP_EQ, &test->keys[i]));
    }
    if (query->condition) {
        begin_part(&w, &c);
        end_part(&w, &c, write_condition(&w, query->condition));
    }
    rs_arena_free(&w.arena);
    return end_chain(&w, &c) != NONE;
}

static rs_status check_orders(const rs_expr *condition, const rs_table *form, const char *where,
                              rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; condition && status == RS_OK && i < condition->arg_count; i++) {
        const rs_expr *arg = condition->args[i];
        const rs_op op = condition->op;
        const bool takes_number =
            (op >= RS_OP_LT && op <= RS_OP_GE) || (op >= RS_OP_ADD && op <= RS_OP_NEGATE);
        if (takes_number && arg->op == RS_OP_COLUMN &&
            rs_ar_field_of(&form->columns[arg->slot])->kind == RS_AR_ENUM)
            return rs_fail(
                err, RS_EJOB, where, "compare it with its labels in quotes, by = or IN",
                "the selection field \"%s\" cannot be compared by order or with a number",
                form->columns[arg->slot].name);
        status = check_orders(arg, form, where, err);
    }
    return status;
}

rs_status rs_ar_check(const rs_query *query, const char *where, rs_error *err)
{
    return check_orders(query->condition, query->table, where, err);
}

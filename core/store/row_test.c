/* Test and order whole rows as a query says, where no database does it. */
#include "store/row_test.h"

#include "base/text.h"
#include "expr/eval.h"
#include "value/numeral.h"

rs_row_test rs_row_test_for(const rs_query *query, const rs_value *keys)
{
    return (rs_row_test){
        .query = query, .keys = keys, .operands = keys ? keys + query->keys.count : NULL};
}

void rs_row_test_free(rs_row_test *test)
{
    rs_arena_free(&test->passing);
    rs_buffer_free(&test->left);
    rs_buffer_free(&test->right);
}

static bool equal_in(rs_row_test *test, size_t column, const rs_value *a, const rs_value *b)
{
    if (b->kind == RS_ABSENT)
        return false;
    test->left.length = test->right.length = 0;
    rs_column_key(&test->left, &test->query->table->columns[column], a);
    rs_column_key(&test->right, &test->query->table->columns[column], b);
    return rs_text_equal(rs_buffer_view(&test->left), rs_buffer_view(&test->right));
}

bool rs_comparison_is_plain(size_t *column, size_t *operand, const rs_expr *left,
                            const rs_expr *right)
{
    const bool swapped = left->op == RS_OP_OPERAND;
    *column = (swapped ? right : left)->slot;
    *operand = (swapped ? left : right)->slot;
    return swapped ? right->op == RS_OP_COLUMN
                   : left->op == RS_OP_COLUMN && right->op == RS_OP_OPERAND;
}

static bool is_absent(const rs_row_test *test, const rs_expr *expr)
{
    return expr->op == RS_OP_OPERAND && test->operands[expr->slot].kind == RS_ABSENT;
}

static bool evaluate(rs_row_test *test, const rs_expr *expr, const rs_value *row)
{
    rs_error unused;
    rs_scope scope = {
        .columns = row, .operands = test->operands, .arena = &test->passing, .err = &unused};
    bool result = false;
    return rs_expr_test(&result, expr, &scope) == RS_OK && result;
}

static bool compare(rs_row_test *test, rs_op op, rs_expr *left, rs_expr *right, const rs_value *row)
{
    size_t column = 0, operand = 0;
    if (is_absent(test, left) || is_absent(test, right))
        return false;
    if ((op == RS_OP_EQ || op == RS_OP_NE) &&
        rs_comparison_is_plain(&column, &operand, left, right))
        return equal_in(test, column, &row[column], &test->operands[operand]) == (op == RS_OP_EQ);
    return evaluate(test, &(rs_expr){.op = op, .args = (rs_expr *[]){left, right}, .arg_count = 2},
                    row);
}

static bool holds(rs_row_test *test, const rs_expr *expr, const rs_value *row)
{
    if (expr->op == RS_OP_AND || expr->op == RS_OP_OR) {
        const bool decisive = expr->op == RS_OP_OR;
        for (size_t i = 0; i < expr->arg_count; i++)
            if (holds(test, expr->args[i], row) == decisive)
                return decisive;
        return !decisive;
    }
    if (expr->op == RS_OP_IN) {
        for (size_t i = 1; i < expr->arg_count; i++)
            if (compare(test, RS_OP_EQ, expr->args[0], expr->args[i], row))
                return true;
        return false;
    }
    if (expr->op >= RS_OP_EQ && expr->op <= RS_OP_GE)
        return compare(test, expr->op, expr->args[0], expr->args[1], row);
    return expr->op == RS_OP_NOT ? !holds(test, expr->args[0], row) : evaluate(test, expr, row);
}

bool rs_row_test_passes(rs_row_test *test, const rs_value *row)
{
    const rs_columns keys = test->query->keys;
    for (size_t i = 0; i < keys.count; i++)
        if (!equal_in(test, keys.at[i], &row[keys.at[i]], &test->keys[i]))
            return false;
    rs_arena_reset(&test->passing);
    return !test->query->condition || holds(test, test->query->condition, row);
}

static double real_of(const rs_value *value)
{
    return value->kind == RS_REAL ? value->real : (double)value->integer;
}

static int order_values(const rs_column *column, const rs_value *a, const rs_value *b)
{
    if (a->kind == RS_NULL || b->kind == RS_NULL)
        return (b->kind == RS_NULL) - (a->kind == RS_NULL);
    if (rs_value_has_bytes(a) != rs_value_has_bytes(b))
        return rs_value_has_bytes(a) ? 1 : -1;
    if (a->kind == RS_INTEGER && b->kind == RS_INTEGER)
        return (a->integer > b->integer) - (a->integer < b->integer);
    if (!rs_value_has_bytes(a))
        return (real_of(a) > real_of(b)) - (real_of(a) < real_of(b));
    rs_numeral left, right;
    if (column->type == RS_TYPE_DECIMAL && rs_numeral_parse(&left, rs_value_bytes(a), ".", NULL) &&
        rs_numeral_parse(&right, rs_value_bytes(b), ".", NULL))
        return rs_numeral_compare(&left, &right);
    const size_t common = rs_min(a->length, b->length);
    const int order = common ? memcmp(a->bytes, b->bytes, common) : 0;
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

int rs_rows_order(const rs_query *query, const rs_value *a, const rs_value *b)
{
    int order = 0;
    for (size_t i = 0; !order && i < query->order.count; i++) {
        const size_t at = query->order.at[i];
        order = order_values(&query->table->columns[at], &a[at], &b[at]);
    }
    return query->descending ? -order : order;
}

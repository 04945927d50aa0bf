/* Write a condition's logic and its plain comparisons, which indexes can serve.
 *
 * Our logic has two values and SQL's has three. Letting NULL stand for false keeps AND, OR and
 * the comparisons as they are; only NOT needs care. */
#include "store/sql.h"

/* Indexes serve no deeper than this, and SQLite's parser has room for some twenty levels. */
enum { MOST_NESTED = 6 };

static const char never[] = "1 = 0";

const char *rs_sql_operator(rs_op op)
{
    static const char *const operators[] = {
        [RS_OP_EQ] = " = ",  [RS_OP_NE] = " <> ", [RS_OP_LT] = " < ",
        [RS_OP_LE] = " <= ", [RS_OP_GT] = " > ",  [RS_OP_GE] = " >= ",
    };
    return operators[op];
}

size_t rs_sql_parameter(const rs_sql *sql, const rs_expr *operand)
{
    return sql->query->writes.count + sql->query->keys.count + operand->slot;
}

rs_kind rs_sql_kind(const rs_sql *sql, const rs_expr *operand)
{
    return (rs_kind)sql->variant->pattern[rs_sql_parameter(sql, operand)];
}

static bool has_absent(const rs_sql *sql, const rs_expr *expr)
{
    for (size_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i]->op == RS_OP_OPERAND && rs_sql_kind(sql, expr->args[i]) == RS_ABSENT)
            return true;
    return false;
}

static const char *side(const rs_column *column, rs_op op)
{
    return op == RS_OP_EQ ? column->traits->equated : column->traits->ordered;
}

void rs_sql_compare(rs_sql *sql, const rs_column *column, rs_op op, size_t parameter)
{
    const rs_kind kind = (rs_kind)sql->variant->pattern[parameter];
    if (kind == RS_NULL && op == RS_OP_EQ) {
        rs_buffer_format(&sql->text, "%s IS NULL", column->traits->value);
    } else if (kind == RS_NULL || kind == RS_ABSENT) {
        rs_sql_add(sql, never);
    } else {
        rs_buffer_format(&sql->text, "%s%s", side(column, op), rs_sql_operator(op));
        rs_sql_placeholder(sql, parameter, column);
        if (sql->dialect->cast)
            rs_sql_add(sql, sql->dialect->cast(column, kind));
    }
}

static void compare_columns(rs_sql *sql, const rs_column *left, rs_op op, const rs_column *right)
{
    rs_buffer_format(&sql->text, "(%s%s%s", side(left, op), rs_sql_operator(op), side(right, op));
    if (op == RS_OP_EQ)
        rs_buffer_format(&sql->text, " OR %s IS NULL AND %s IS NULL", left->traits->value,
                         right->traits->value);
    rs_sql_add(sql, ")");
}

/* Write the comparison if `left` is a column, `right` a leaf, and the database can be trusted. */
static bool compare_plainly(rs_sql *sql, const rs_expr *left, rs_op op, const rs_expr *right)
{
    if (left->op != RS_OP_COLUMN)
        return false;
    const rs_column *columns = sql->query->table->columns;
    const rs_column *column = &columns[left->slot];
    if (right->op == RS_OP_COLUMN &&
        sql->dialect->compares(column, op, &columns[right->slot], RS_NULL)) {
        compare_columns(sql, column, op, &columns[right->slot]);
        return true;
    }
    if (right->op == RS_OP_OPERAND &&
        sql->dialect->compares(column, op, NULL, rs_sql_kind(sql, right))) {
        rs_sql_compare(sql, column, op, rs_sql_parameter(sql, right));
        return true;
    }
    return false;
}

static void write_comparison(rs_sql *sql, const rs_expr *expr)
{
    static const rs_op mirrored[] = {
        [RS_OP_EQ] = RS_OP_EQ, [RS_OP_LT] = RS_OP_GT, [RS_OP_LE] = RS_OP_GE,
        [RS_OP_GT] = RS_OP_LT, [RS_OP_GE] = RS_OP_LE,
    };
    if (!compare_plainly(sql, expr->args[0], expr->op, expr->args[1]) &&
        !compare_plainly(sql, expr->args[1], mirrored[expr->op], expr->args[0]))
        sql->dialect->test(sql, expr);
}

static rs_expr *equality(rs_sql *sql, rs_expr *left, rs_expr *right)
{
    rs_expr *node = rs_arena_take(&sql->variant->arena, sizeof *node);
    rs_expr **args = rs_arena_array(&sql->variant->arena, 2, sizeof *args);
    args[0] = left;
    args[1] = right;
    *node = (rs_expr){.op = RS_OP_EQ, .args = args, .arg_count = 2};
    return node;
}

static void write_not(rs_sql *sql, const rs_expr *expr)
{
    rs_sql_add(sql, "CASE WHEN ");
    rs_sql_condition(sql, expr);
    rs_sql_add(sql, " THEN 0 ELSE 1 END = 1");
}

/* By halves, since databases limit the depth of an expression and a list may be long. */
static void write_chain(rs_sql *sql, rs_expr *const *terms, size_t count, const char *joint)
{
    if (count == 1) {
        rs_sql_condition(sql, terms[0]);
        return;
    }
    rs_sql_add(sql, "(");
    write_chain(sql, terms, count / 2, joint);
    rs_sql_add(sql, joint);
    write_chain(sql, terms + count / 2, count - count / 2, joint);
    rs_sql_add(sql, ")");
}

static void write_in(rs_sql *sql, const rs_expr *expr)
{
    const size_t count = expr->arg_count - 1;
    rs_expr **terms = rs_arena_array(&sql->variant->arena, count, sizeof *terms);
    for (size_t i = 0; i < count; i++)
        terms[i] = equality(sql, expr->args[0], expr->args[i + 1]);
    write_chain(sql, terms, count, " OR ");
}

static bool is_logic(const rs_expr *expr)
{
    return expr->op == RS_OP_AND || expr->op == RS_OP_OR || expr->op == RS_OP_NOT;
}

static size_t size_of(const rs_expr *expr)
{
    size_t size = 1;
    for (size_t i = 0; i < expr->arg_count; i++)
        size += size_of(expr->args[i]);
    return size;
}

static const rs_expr *largest_part(const rs_expr *expr)
{
    const rs_expr *largest = expr->args[0];
    size_t most = 0;
    for (size_t i = 0; i < expr->arg_count; i++) {
        const size_t size = size_of(expr->args[i]);
        largest = size > most ? expr->args[i] : largest;
        most = rs_max(most, size);
    }
    return largest;
}

/* One CASE that follows the largest part down, with a WHEN for each other part, which may decide
 * the whole. Only those nest, and none is more than half of what holds it. */
static void write_flat(rs_sql *sql, const rs_expr *expr)
{
    bool negated = false;
    rs_sql_add(sql, "CASE");
    for (const rs_expr *rest = expr; is_logic(expr); expr = rest) {
        const bool decides_if = expr->op == RS_OP_OR;
        rest = largest_part(expr);
        negated ^= expr->op == RS_OP_NOT;
        for (size_t i = 0; i < expr->arg_count; i++) {
            if (expr->args[i] == rest)
                continue;
            rs_sql_add(sql, " WHEN ");
            (decides_if ? rs_sql_condition : write_not)(sql, expr->args[i]);
            rs_buffer_format(&sql->text, " THEN %d", decides_if != negated);
        }
    }
    rs_sql_add(sql, " WHEN ");
    rs_sql_condition(sql, expr);
    rs_buffer_format(&sql->text, " THEN %d ELSE %d END = 1", !negated, negated);
}

static void write_logic(rs_sql *sql, const rs_expr *expr)
{
    if (sql->depth++ >= MOST_NESTED)
        write_flat(sql, expr);
    else if (expr->op == RS_OP_NOT)
        write_not(sql, expr->args[0]);
    else
        write_chain(sql, expr->args, expr->arg_count, expr->op == RS_OP_AND ? " AND " : " OR ");
    sql->depth--;
}

void rs_sql_condition(rs_sql *sql, const rs_expr *expr)
{
    if (is_logic(expr))
        write_logic(sql, expr);
    else if (expr->op == RS_OP_IN)
        write_in(sql, expr);
    else if (expr->op < RS_OP_EQ || expr->op > RS_OP_GE)
        sql->dialect->test(sql, expr);
    else if (has_absent(sql, expr))
        rs_sql_add(sql, never);
    else if (expr->op == RS_OP_NE)
        write_not(sql, equality(sql, expr->args[0], expr->args[1]));
    else
        write_comparison(sql, expr);
}

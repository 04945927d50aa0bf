/* What sort of value each part of a condition has, and SQL templates. */
#include "store/sort.h"

static bool is_number(rs_type type)
{
    return type == RS_TYPE_BOOLEAN || (type >= RS_TYPE_INTEGER && type <= RS_TYPE_DECIMAL);
}

/* A choice among numbers is a number; one that may give text is text. */
static rs_sort sort_of_choice(const rs_sql *sql, const rs_expr *expr)
{
    rs_sort common = RS_SORT_NULL;
    for (size_t i = 0; i < expr->arg_count && common != RS_SORT_TEXT; i++) {
        const rs_sort own = rs_sql_sort(sql, expr->args[i]);
        if (own != RS_SORT_NULL && rs_choice_returns(expr, i))
            common = own == RS_SORT_TEXT ? RS_SORT_TEXT : RS_SORT_NUMBER;
    }
    return common == RS_SORT_NULL ? RS_SORT_TEXT : common;
}

rs_sort rs_sql_sort(const rs_sql *sql, const rs_expr *expr)
{
    if (expr->op == RS_OP_COLUMN)
        return is_number(sql->query->table->columns[expr->slot].type) ? RS_SORT_NUMBER
                                                                      : RS_SORT_TEXT;
    if (expr->op == RS_OP_OPERAND) {
        const rs_kind kind = rs_sql_kind(sql, expr);
        if (kind == RS_NULL || kind == RS_ABSENT)
            return RS_SORT_NULL;
        return kind == RS_INTEGER || kind == RS_REAL ? RS_SORT_NUMBER : RS_SORT_TEXT;
    }
    if (rs_expr_is_choice(expr))
        return sort_of_choice(sql, expr);
    if (expr->op == RS_OP_CALL)
        return expr->function->yields == RS_YIELDS_TEXT ? RS_SORT_TEXT : RS_SORT_NUMBER;
    return expr->op >= RS_OP_ADD && expr->op <= RS_OP_NEGATE ? RS_SORT_NUMBER : RS_SORT_TRUTH;
}

void rs_sql_expand(rs_sql *sql, const char *template, const rs_expr *expr,
                   void (*write)(rs_sql *sql, const rs_expr *expr, char letter))
{
    for (const char *c = template; *c; c++) {
        if (*c != '@') {
            rs_buffer_byte(&sql->text, *c);
            continue;
        }
        char letter = *++c;
        if (letter == 's')
            letter = rs_sql_sort(sql, expr) == RS_SORT_TEXT ? 't' : 'n';
        if (c[1] >= '0' && c[1] <= '9') {
            write(sql, expr->args[*++c - '0'], letter);
        } else if (c[1] == '*') {
            c++;
            for (size_t i = 0; i < expr->arg_count; i++) {
                rs_sql_add(sql, i ? ", " : "");
                write(sql, expr->args[i], letter);
            }
        } else {
            write(sql, expr, letter);
        }
    }
}

const rs_sql_function *rs_sql_function_find(const rs_sql_function *functions, const char *name)
{
    for (const rs_sql_function *function = functions; function->name; function++)
        if (strcmp(function->name, name) == 0)
            return function;
    return NULL;
}

const char *rs_sql_call_template(const rs_sql_function *functions, const rs_expr *call)
{
    const rs_sql_function *function = rs_sql_function_find(functions, call->function->name);
    assert(function); /* A job that calls any other on a column has been refused. */
    const bool is_longer = function->longer && call->arg_count == call->function->most;
    return is_longer ? function->longer : function->template;
}

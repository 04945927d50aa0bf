/* SQLite's SQL. All of a condition but its plain comparisons is handed back to our own evaluator,
 * as rowsmith_test(which test, slot, column, slot, column...), so that meanings cannot drift. */
#include "expr/eval.h"
#include "store/sqlite/driver.h"

static bool compares(const rs_column *column, rs_op op, const rs_column *other, rs_kind kind)
{
    /* SQLite would order a number against text as text, or put all numbers first. */
    const bool is_number = kind == RS_INTEGER || kind == RS_REAL;
    (void)other;
    return op == RS_OP_EQ || !is_number || column->type == RS_TYPE_DECIMAL ||
           rs_lite_column_of(column)->affinity >= RS_AFFINITY_NUMERIC;
}

static void pass_columns(rs_sql *sql, const rs_expr *expr, bool *passed)
{
    if (expr->op == RS_OP_COLUMN && !passed[expr->slot]) {
        passed[expr->slot] = true;
        rs_buffer_format(&sql->text, ", %zu, %s", expr->slot,
                         sql->query->table->columns[expr->slot].traits->value);
    }
    for (size_t i = 0; i < expr->arg_count; i++)
        pass_columns(sql, expr->args[i], passed);
}

static void write_test(rs_sql *sql, const rs_expr *expr)
{
    rs_statement_variant *variant = sql->variant;
    variant->tests = rs_arena_append(&variant->arena, variant->tests, variant->test_count,
                                     sizeof *variant->tests);
    variant->tests[variant->test_count] = expr;
    rs_buffer_format(&sql->text, "rowsmith_test(%zu", variant->test_count++);
    pass_columns(sql, expr,
                 rs_arena_array(&variant->arena, sql->query->table->column_count, sizeof(bool)));
    rs_sql_add(sql, ")");
}

void rs_lite_test(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    rs_lite *lite = sqlite3_user_data(context);
    if (!lite->variant) {
        sqlite3_result_error(context, "rowsmith_test() is for Rowsmith's own use", -1);
        return;
    }
    const rs_query *query = lite->variant->query;
    rs_arena_reset(&lite->scratch);
    rs_value *columns = rs_arena_take(&lite->scratch, query->table->column_count * sizeof *columns);
    for (int i = 1; i + 1 < count; i += 2)
        columns[sqlite3_value_int(arguments[i])] = rs_lite_value(arguments[i + 1]);

    rs_error unused;
    rs_scope scope = {.columns = columns, .arena = &lite->scratch, .err = &unused};
    if (query->operand_count)
        scope.operands = lite->parameters + query->writes.count + query->keys.count;
    bool holds = false;
    if (rs_expr_test(&holds, lite->variant->tests[sqlite3_value_int(arguments[0])], &scope) ==
        RS_OK) {
        sqlite3_result_int(context, holds);
        return;
    }
    lite->reason = scope.reason;
    lite->reason.value = rs_value_copy(&lite->scratch, &scope.reason.value);
    sqlite3_result_error(context, scope.reason.cause, -1);
}

/* "DECIMAL TEXT" has text affinity, so it keeps every digit, and still says what it holds. */
static const char *const types[] = {
    [RS_TYPE_AUTO] = "TEXT",       [RS_TYPE_TEXT] = "TEXT",
    [RS_TYPE_INTEGER] = "INTEGER", [RS_TYPE_ULONG] = "INTEGER",
    [RS_TYPE_REAL] = "REAL",       [RS_TYPE_DECIMAL] = "DECIMAL TEXT",
    [RS_TYPE_DATE] = "DATE",       [RS_TYPE_DATETIME] = "DATETIME",
    [RS_TYPE_BOOLEAN] = "BOOLEAN", [RS_TYPE_ENUM] = "TEXT",
    [RS_TYPE_ATTACH] = "BLOB",     [RS_TYPE_JSON] = "TEXT",
};

const rs_dialect rs_lite_dialect = {
    .placeholder = '?',
    .quote = '"',
    .types = types,
    .automatic = "INTEGER PRIMARY KEY AUTOINCREMENT",
    .locking = "",
    .compares = compares,
    .test = write_test,
};

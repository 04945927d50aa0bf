/* MariaDB's and MySQL's SQL. The server compares text loosely and takes it for a number where it
 * can, so each part of a condition is written as what its place needs: exact text or a decimal. */
#include "base/text.h"
#include "store/mysql/driver.h"
#include "store/sort.h"

const rs_column rs_my_pattern = {.name = "pattern"};

static bool compares(const rs_column *column, rs_op op, const rs_column *other, rs_kind kind)
{
    const rs_my_column *traits = rs_my_column_of(column);
    if (other)
        return column->type == other->type &&
               traits->collation == rs_my_column_of(other)->collation;
    return op == RS_OP_EQ || traits->type >= RS_MY_INTEGER ||
           (kind != RS_INTEGER && kind != RS_REAL);
}

static void add_character(rs_buffer *out, rs_text *rest)
{
    rs_buffer_format(out, "\\x{%x}", (unsigned)rs_text_next(rest));
}

/* Add the [...] that starts `rest`, and take it off. False if it is never closed. */
static bool add_class(rs_buffer *out, rs_text *rest)
{
    const size_t lead = rest->length > 1 && rest->bytes[1] == '^' ? 2 : 1;
    const char *close =
        rest->length > lead ? memchr(rest->bytes + lead + 1, ']', rest->length - lead - 1) : NULL;
    if (!close)
        return false;
    rs_buffer_add(out, rest->bytes, lead);
    for (rs_text inside = {rest->bytes + lead, (size_t)(close - rest->bytes) - lead};
         inside.length;) {
        add_character(out, &inside);
        if (inside.length > 1 && *inside.bytes == '-') {
            rs_buffer_byte(out, (char)rs_text_next(&inside));
            add_character(out, &inside);
        }
    }
    rs_buffer_byte(out, ']');
    *rest = (rs_text){close + 1, rest->length - (size_t)(close + 1 - rest->bytes)};
    return true;
}

void rs_my_add_pattern(rs_buffer *out, rs_text pattern)
{
    rs_buffer regex = {0};
    rs_buffer_text(&regex, "(?s)\\A");
    while (pattern.length) {
        if (*pattern.bytes == '%' || *pattern.bytes == '_')
            rs_buffer_text(&regex, rs_text_next(&pattern) == '%' ? ".*" : ".");
        else if (*pattern.bytes != '[' || !add_class(&regex, &pattern))
            add_character(&regex, &pattern);
    }
    rs_buffer_text(&regex, "\\z");
    rs_my_add_text(out, rs_buffer_view(&regex));
    rs_buffer_free(&regex);
}

/* In a template, @ and a letter stand for an argument: its number follows, or * for all of them.
 * It is written as (t)ext, a (n)umber, a number that is (u)nrounded, a (b)oolean, or as the (s)ort
 * of the whole. */

static const char *const arithmetic[] = {
    [RS_OP_ADD] = "(@u0 + @u1)",         [RS_OP_SUBTRACT] = "(@u0 - @u1)",
    [RS_OP_MULTIPLY] = "(@u0 * @u1)",    [RS_OP_DIVIDE] = "(@u0 * 1.000000000000000000 / @u1)",
    [RS_OP_REMAINDER] = "mod(@u0, @u1)", [RS_OP_NEGATE] = "(- @u0)",
};

#define SPACES     "[ \\t\\n\\r\\f\\x0b]+"
#define CHARACTERS "[\\x00\\Q', replace(@t1, '\\', '\\E\\\\\\Q'), '\\E]+"
#define FROM_START "IF(@n1 < 0, right(@t0, -@n1), substr(@t0, greatest(@n1, 1)))"

/* Only those whose meaning on the server can be made the same as ours. */
static const rs_sql_function functions[] = {
    {"IF", "CASE WHEN @b0 THEN @s1 ELSE @s2 END", NULL},
    {"COALESCE", "coalesce(@s*)", NULL},
    {"CONCAT", "concat_ws('', @t*)", NULL},
    {"UPPER", "upper(@t0 COLLATE utf8mb4_unicode_520_ci)", NULL},
    {"LOWER", "lower(@t0 COLLATE utf8mb4_unicode_520_ci)", NULL},
    {"TRIM", "regexp_replace(@t0, '\\A" SPACES "|" SPACES "\\z', '')", NULL},
    {"LTRIM", "regexp_replace(@t0, '\\A" SPACES "', '')",
     "regexp_replace(@t0, concat('\\A" CHARACTERS "'), '')"},
    {"RTRIM", "regexp_replace(@t0, '" SPACES "\\z', '')",
     "regexp_replace(@t0, concat('" CHARACTERS "\\z'), '')"},
    {"SUBSTR", FROM_START, "left(" FROM_START ", @n2)"},
    {"LEFT", "left(@t0, @n1)", NULL},
    {"RIGHT", "right(@t0, @n1)", NULL},
    {"REPLACE", "replace(@t*)", NULL},
    {"INSTR", "instr(@t0, @t1)", NULL},
    {"LENGTH", "char_length(@t0)", NULL},
    {"ROUND", "round(@n0)", "round(@n0, @n1)"},
    {"ABS", "abs(@n0)", NULL},
    {"FLOOR", "floor(@n0)", NULL},
    {"CEIL", "ceil(@n0)", NULL},
    {"MD5", "md5(@t0)", NULL},
    {"SHA256", "sha2(@t0, 256)", NULL},
    {"PARTITION", "mod(CAST(conv(left(sha2(@t0, 256), 8), 16, 10) AS UNSIGNED), @n1)", NULL},
    {0},
};

static void write_as(rs_sql *sql, const rs_expr *expr, char letter);

static void expand(rs_sql *sql, const char *template, const rs_expr *expr)
{
    rs_sql_expand(sql, template, expr, write_as);
}

/* As the sort that rs_sql_sort() gives, but a boolean as the number 1 or 0. */
static void write_value(rs_sql *sql, const rs_expr *expr, bool rounded)
{
    const rs_sort own = rs_sql_sort(sql, expr);
    if (own == RS_SORT_NULL) {
        rs_sql_add(sql, "NULL");
    } else if (expr->op == RS_OP_OPERAND) {
        rs_sql_placeholder(sql, rs_sql_parameter(sql, expr), NULL);
    } else if (expr->op == RS_OP_COLUMN) {
        rs_sql_add(sql, sql->query->table->columns[expr->slot].traits->value);
    } else if (expr->op == RS_OP_CALL) {
        expand(sql, rs_sql_call_template(functions, expr), expr);
    } else if (own == RS_SORT_TRUTH) {
        rs_sql_add(sql, "IF(");
        rs_sql_condition(sql, expr);
        rs_sql_add(sql, ", 1, 0)");
    } else if (rounded) {
        /* Our results keep 15 digits, unless they are whole. */
        rs_sql_add(sql, "round(");
        write_value(sql, expr, false);
        rs_sql_add(sql, ", greatest(0, 14 - floor(log10(abs(");
        write_value(sql, expr, false);
        rs_sql_add(sql, ") + 1e-30))))");
    } else {
        expand(sql, arithmetic[expr->op], expr);
    }
}

static void write_as(rs_sql *sql, const rs_expr *expr, char letter)
{
    if (letter == 'b') {
        rs_sql_condition(sql, expr);
    } else if (letter != 't') {
        rs_sql_add(sql, "CAST(");
        write_value(sql, expr, letter != 'u');
        rs_sql_add(sql, " AS DECIMAL(65, 24))");
    } else {
        const bool is_number = rs_sql_sort(sql, expr) > RS_SORT_TEXT;
        rs_sql_add(sql, "(CONVERT(");
        if (is_number) {
            rs_sql_add(sql, "trim(TRAILING '.' FROM trim(TRAILING '0' FROM ");
            write_as(sql, expr, 'n');
            rs_sql_add(sql, "))");
        } else {
            write_value(sql, expr, true);
        }
        rs_buffer_format(&sql->text, " USING utf8mb4) COLLATE %s)",
                         rs_my_table_of(sql->query->table)->exact);
    }
}

static void write_comparison(rs_sql *sql, const rs_expr *expr)
{
    const rs_sort left = rs_sql_sort(sql, expr->args[0]), right = rs_sql_sort(sql, expr->args[1]);
    const bool as_text = (left <= RS_SORT_TEXT && right <= RS_SORT_TEXT) || left == RS_SORT_NULL ||
                         right == RS_SORT_NULL;
    expand(sql, as_text ? "(@t0" : "(@n0", expr);
    rs_sql_add(sql, expr->op == RS_OP_EQ ? " <=> " : rs_sql_operator(expr->op));
    expand(sql, as_text ? "@t1)" : "@n1)", expr);
}

static void write_like(rs_sql *sql, const rs_expr *expr)
{
    const rs_expr *pattern = expr->args[1];
    assert(pattern->op == RS_OP_OPERAND); /* A job that has any other has been refused. */
    expand(sql, "(@t0 REGEXP ", expr);
    if (rs_sql_sort(sql, pattern) == RS_SORT_NULL)
        rs_sql_add(sql, "NULL");
    else
        rs_sql_placeholder(sql, rs_sql_parameter(sql, pattern), &rs_my_pattern);
    rs_sql_add(sql, ")");
}

static void write_test(rs_sql *sql, const rs_expr *expr)
{
    if (expr->op == RS_OP_LIKE) {
        write_like(sql, expr);
    } else if (expr->op >= RS_OP_EQ && expr->op <= RS_OP_GE) {
        write_comparison(sql, expr);
    } else {
        const bool is_text = rs_sql_sort(sql, expr) <= RS_SORT_TEXT;
        write_as(sql, expr, is_text ? 't' : 'n');
        rs_sql_add(sql, is_text ? " REGEXP '(?i)^ *(1|y|yes|t|true|on) *$'" : " <> 0");
    }
}

static const char *const types[] = {
    [RS_TYPE_AUTO] = "LONGTEXT",   [RS_TYPE_TEXT] = "LONGTEXT",
    [RS_TYPE_INTEGER] = "BIGINT",  [RS_TYPE_ULONG] = "BIGINT",
    [RS_TYPE_REAL] = "DOUBLE",     [RS_TYPE_DECIMAL] = "DECIMAL(65, 30)",
    [RS_TYPE_DATE] = "DATE",       [RS_TYPE_DATETIME] = "DATETIME(6)",
    [RS_TYPE_BOOLEAN] = "BOOLEAN", [RS_TYPE_ENUM] = "LONGTEXT",
    [RS_TYPE_ATTACH] = "LONGBLOB", [RS_TYPE_JSON] = "LONGTEXT",
};

const rs_dialect rs_my_dialect = {
    .quote = '`',
    .types = types,
    .automatic = "BIGINT AUTO_INCREMENT PRIMARY KEY",
    .locking = " FOR UPDATE",
    .has_schemas = true,
    .longest_name = 64,
    .fixed_patterns = true,
    .compares = compares,
    .test = write_test,
    .functions = functions,
    .write_definition = rs_my_write_definition,
};

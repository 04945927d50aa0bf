/* PostgreSQL's SQL. Our values are loosely typed and the server's are not, so each part of a
 * condition is written as what its place needs: text, a number or a truth. */
#include "store/postgres/driver.h"
#include "store/sort.h"

#include <assert.h>

static bool is_number(const rs_column *column)
{
    return rs_pg_column_of(column)->type >= RS_PG_BOOLEAN;
}

static bool compares(const rs_column *column, rs_op op, const rs_column *other, rs_kind kind)
{
    if (other)
        return rs_pg_column_of(column)->type == rs_pg_column_of(other)->type;
    return op == RS_OP_EQ || is_number(column) || (kind != RS_INTEGER && kind != RS_REAL);
}

/* A number that an integer column cannot hold is no error, only unequal to all that it does. */
static const char *cast(const rs_column *column, rs_kind kind)
{
    if (column->type != RS_TYPE_INTEGER)
        return "";
    return kind == RS_INTEGER ? "::bigint" : kind == RS_REAL ? "::numeric" : "";
}

/* In a template, @ and a letter stand for an argument: its number follows, or * for all of them.
 * It is written as (t)ext, a (n)umber, a number that is (u)nrounded, an (i)nteger, a (b)oolean, or
 * as the (s)ort of the whole. @c brings in a collation that knows letter case, and @C ends it. */

/* The pattern becomes a regular expression, piece by piece. The last piece is always empty. */
static const char like_template[] =
    "(@t0 COLLATE \"C\" ~ (SELECT '^' || string_agg(CASE"
    " WHEN piece[1] = '%' THEN '.*' WHEN piece[1] = '_' THEN '.'"
    " WHEN length(piece[1]) > 1 THEN '[' || regexp_replace(substr(piece[1], 2), '[[\\\\]', "
    "'\\\\\\&', 'g')"
    " ELSE regexp_replace(piece[1], '[][\\\\^$.|?*+(){}]', '\\\\\\&') END, '' ORDER BY place) || "
    "'$'"
    " FROM regexp_matches(@t1 COLLATE \"C\", '\\[(?:\\^.|[^^])[^]]*\\]|.|$', 'g')"
    " WITH ORDINALITY AS pieces (piece, place)))";

static const char *const arithmetic[] = {
    [RS_OP_ADD] = "(@u0 + @u1)",
    [RS_OP_SUBTRACT] = "(@u0 - @u1)",
    [RS_OP_MULTIPLY] = "(@u0 * @u1)",
    [RS_OP_DIVIDE] = "(@u0 * 1.000000000000000000000000 / @u1)",
    [RS_OP_REMAINDER] = "mod(@u0, @u1)",
    [RS_OP_NEGATE] = "(- @u0)",
};

#define SPACES "E' \\t\\n\\r\\f\\013'"
#define FROM_START                                                                                 \
    "(SELECT CASE WHEN n < 0 THEN right(t, -n) ELSE substr(t, n) END"                              \
    " FROM (SELECT @t0, @i1 OFFSET 0) AS given (t, n))"

/* Only those whose meaning on the server can be made the same as ours. */
static const rs_sql_function functions[] = {
    {"IF", "CASE WHEN @b0 THEN @s1 ELSE @s2 END", NULL},
    {"COALESCE", "coalesce(@s*)", NULL},
    {"CONCAT", "array_to_string(ARRAY[@t*], '')", NULL},
    {"UPPER", "(upper(@t0@c)@C)", NULL},
    {"LOWER", "(lower(@t0@c)@C)", NULL},
    {"TRIM", "btrim(@t0, " SPACES ")", NULL},
    {"LTRIM", "ltrim(@t0, " SPACES ")", "ltrim(@t*)"},
    {"RTRIM", "rtrim(@t0, " SPACES ")", "rtrim(@t*)"},
    {"SUBSTR", FROM_START, "substr(" FROM_START ", 1, @i2)"},
    {"LEFT", "substr(@t0, 1, @i1)", NULL},
    {"RIGHT", "reverse(substr(reverse(@t0), 1, @i1))", NULL},
    {"REPLACE", "replace(@t*)", NULL},
    {"INSTR", "strpos(@t0 COLLATE \"C\", @t1)::numeric", NULL},
    {"LENGTH", "length(@t0)::numeric", NULL},
    {"ROUND", "round(@n0)", "round(@n0, @i1)"},
    {"ABS", "abs(@n0)", NULL},
    {"FLOOR", "floor(@n0)", NULL},
    {"CEIL", "ceil(@n0)", NULL},
    {"MD5", "md5(convert_to(@t0, 'UTF8'))", NULL},
    {"SHA256", "encode(sha256(convert_to(@t0, 'UTF8')), 'hex')", NULL},
    {"PARTITION",
     "mod(('x' || encode(sha256(convert_to(@t0, 'UTF8')), 'hex'))::bit(32)::bigint::numeric, @n1)",
     NULL},
    {0},
};

static const rs_column *column_of(const rs_sql *sql, const rs_expr *expr)
{
    return &sql->query->table->columns[expr->slot];
}

static void write_as(rs_sql *sql, const rs_expr *expr, char letter);

static void expand(rs_sql *sql, const char *template, const rs_expr *expr)
{
    rs_sql_expand(sql, template, expr, write_as);
}

/* As the value that rs_pg_decode() would give. */
static void write_column(rs_sql *sql, const rs_column *column)
{
    static const char *const casts[RS_PG_NUMERIC + 1] = {[RS_PG_BOOLEAN] = "::integer",
                                                         [RS_PG_TIMESTAMPTZ] = "::timestamp",
                                                         [RS_PG_FLOAT4] = "::text",
                                                         [RS_PG_FLOAT8] = "::text"};
    const char *first = casts[rs_pg_column_of(column)->type];
    rs_buffer_format(&sql->text, "%s%s::%s", column->traits->value, first ? first : "",
                     is_number(column) ? "numeric" : "text");
}

/* As the sort that rs_sql_sort() gives, but a boolean as the number 1 or 0. */
static void write_value(rs_sql *sql, const rs_expr *expr, bool rounded)
{
    const rs_sort own = rs_sql_sort(sql, expr);
    if (own == RS_SORT_NULL) {
        rs_sql_add(sql, "NULL::text");
    } else if (expr->op == RS_OP_OPERAND) {
        rs_sql_placeholder(sql, rs_sql_parameter(sql, expr), NULL);
        rs_sql_add(sql, own == RS_SORT_TEXT ? "::text" : "::numeric");
    } else if (expr->op == RS_OP_COLUMN) {
        write_column(sql, column_of(sql, expr));
    } else if (expr->op == RS_OP_CALL) {
        expand(sql, rs_sql_call_template(functions, expr), expr);
    } else if (own == RS_SORT_TRUTH) {
        rs_sql_add(sql, "CASE WHEN ");
        rs_sql_condition(sql, expr);
        rs_sql_add(sql, " THEN 1 ELSE 0 END::numeric");
    } else if (rounded) {
        /* A trip through a double leaves 15 digits. */
        rs_sql_add(
            sql, "(SELECT CASE WHEN n = trunc(n) THEN n ELSE n::float8::numeric END FROM (SELECT ");
        expand(sql, arithmetic[expr->op], expr);
        rs_sql_add(sql, " OFFSET 0) AS result (n))");
    } else {
        expand(sql, arithmetic[expr->op], expr);
    }
}

static void write_as(rs_sql *sql, const rs_expr *expr, char letter)
{
    if (letter == 'c' || letter == 'C') {
        const char *casing = rs_pg_table_of(sql->query->table)->casing;
        rs_sql_add(sql, letter == 'C' && *casing ? " COLLATE \"C\"" : casing);
        return;
    }
    if (letter == 'b') {
        rs_sql_condition(sql, expr);
        return;
    }
    const bool is_text = rs_sql_sort(sql, expr) <= RS_SORT_TEXT;
    rs_sql_add(sql, letter == 't' && !is_text ? "trim_scale(" : "(");
    write_value(sql, expr, letter != 'u');
    rs_sql_add(sql, letter == 't'   ? ")::text"
                    : letter == 'i' ? ")::numeric::integer"
                                    : ")::numeric");
}

static void write_comparison(rs_sql *sql, const rs_expr *expr)
{
    const rs_expr *left = expr->args[0], *right = expr->args[1];
    const bool as_text =
        rs_sql_sort(sql, left) <= RS_SORT_TEXT && rs_sql_sort(sql, right) <= RS_SORT_TEXT;
    /* Beside a value that is known not to be NULL, a plain = can use an index. */
    const bool is_sure = (left->op == RS_OP_OPERAND && rs_sql_sort(sql, left) != RS_SORT_NULL) ||
                         (right->op == RS_OP_OPERAND && rs_sql_sort(sql, right) != RS_SORT_NULL);
    const bool has_null =
        rs_sql_sort(sql, left) == RS_SORT_NULL || rs_sql_sort(sql, right) == RS_SORT_NULL;
    const char letter = as_text || has_null ? 't' : 'n';
    rs_sql_add(sql, "(");
    write_as(sql, left, letter);
    rs_sql_add(sql, letter == 't' && expr->op != RS_OP_EQ ? " COLLATE \"C\"" : "");
    rs_sql_add(sql, expr->op == RS_OP_EQ && !is_sure ? " IS NOT DISTINCT FROM "
                                                     : rs_sql_operator(expr->op));
    write_as(sql, right, letter);
    rs_sql_add(sql, ")");
}

static void write_test(rs_sql *sql, const rs_expr *expr)
{
    if (expr->op == RS_OP_LIKE) {
        expand(sql, like_template, expr);
    } else if (expr->op >= RS_OP_EQ && expr->op <= RS_OP_GE) {
        write_comparison(sql, expr);
    } else {
        const bool is_text = rs_sql_sort(sql, expr) <= RS_SORT_TEXT;
        write_as(sql, expr, is_text ? 't' : 'n');
        rs_sql_add(sql, is_text ? "::boolean" : " <> 0");
    }
}

static const char *const types[] = {
    [RS_TYPE_AUTO] = "text",
    [RS_TYPE_TEXT] = "text",
    [RS_TYPE_INTEGER] = "bigint",
    [RS_TYPE_ULONG] = "bigint",
    [RS_TYPE_REAL] = "double precision",
    [RS_TYPE_DECIMAL] = "numeric",
    [RS_TYPE_DATE] = "date",
    [RS_TYPE_DATETIME] = "timestamp",
    [RS_TYPE_BOOLEAN] = "boolean",
    [RS_TYPE_ENUM] = "text",
    [RS_TYPE_ATTACH] = "bytea",
    [RS_TYPE_JSON] = "jsonb",
};

const rs_dialect rs_pg_dialect = {
    .placeholder = '$',
    .quote = '"',
    .types = types,
    .automatic = "bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
    /* A plan made while the table seemed small would read the whole primary key to save a sort. */
    .unindexed = "ROW",
    .locking = " FOR UPDATE",
    .has_schemas = true,
    .longest_name = 63,
    .schemas_sql = "SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                   " WHERE relname = $1 AND relkind = 'r' AND has_schema_privilege(n.oid, 'USAGE')"
                   " AND has_table_privilege(c.oid, 'SELECT')"
                   " ORDER BY nspname = ANY (current_schemas(false) || 'public'::name) DESC, 1",
    .may_create_sql = "SELECT has_schema_privilege(current_schema(), 'CREATE')",
    .compares = compares,
    .cast = cast,
    .test = write_test,
    .functions = functions,
};

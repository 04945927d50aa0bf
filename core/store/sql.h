/* Turn a query into SQL. There is one variant of it for each pattern of NULL and absent parameters,
 * since only `= ?` and `IS NULL` are sure to use an index, and only a column left out is left be.
 */
#ifndef RS_STORE_SQL_H
#define RS_STORE_SQL_H

#include "store/define.h"
#include "store/traits.h"

typedef struct {
    size_t parameter;        /* Its place among the call's. */
    const rs_column *column; /* What it is written to or compared with, or NULL. */
    size_t at;               /* Where it is in the SQL. */
} rs_placeholder;

typedef struct rs_statement_variant {
    struct rs_statement_variant *next;
    rs_arena arena;
    const rs_query *query;
    const uint8_t *pattern; /* An rs_kind for each parameter. */
    const char *sql;
    size_t where_at, where_end; /* The part of it that is the WHERE clause. */
    rs_placeholder *bindings;   /* One for each placeholder. */
    size_t binding_count;
    const rs_expr **tests; /* Parts of the condition that the SQL asks the driver to evaluate. */
    size_t test_count;
    bool kept;      /* It lasts as long as its statement, not only until the next call. */
    void *prepared; /* The driver's own. */
} rs_statement_variant;

typedef struct rs_dialect rs_dialect;

/* A variant while it is being written. */
typedef struct {
    const rs_dialect *dialect;
    const rs_query *query;
    rs_statement_variant *variant;
    rs_buffer text;
    size_t depth; /* Of the condition's ANDs, ORs and NOTs around the part in hand. */
} rs_sql;

/* A function of the expression language, as templates for rs_sql_expand(). */
typedef struct {
    const char *name;
    const char *template;
    const char *longer; /* For a call that has its optional argument; or NULL. */
} rs_sql_function;

/* NULL if `functions`, which ends with a NULL name, has none called `name`. */
const rs_sql_function *rs_sql_function_find(const rs_sql_function *functions, const char *name);

struct rs_dialect {
    char placeholder;         /* Before its number; 0 if nothing is written for one. */
    char quote;               /* Around a name, and doubled within it. */
    const char *const *types; /* A column type for each rs_type. */
    const char *automatic;    /* What follows the name of an automatic primary key. */
    const char *unindexed;    /* A function that keeps an order, but hides its index; or NULL. */
    const char *locking;      /* What makes a select lock its rows. */
    bool has_schemas;
    bool fixed_patterns;        /* The pattern of a LIKE cannot come from a column. */
    size_t longest_name;        /* In bytes; 0 for no limit. */
    const char *schemas_sql;    /* For rs_store_schemas_with(); or NULL. */
    const char *may_create_sql; /* For rs_store_may_create(); or NULL. */

    /* Whether the database's own `op` means what ours does between `column` and `other`, or if
     * that is NULL a value of `kind`. */
    bool (*compares)(const rs_column *column, rs_op op, const rs_column *other, rs_kind kind);

    /* What follows a placeholder of `kind` that is compared with `column`. May be NULL. */
    const char *(*cast)(const rs_column *column, rs_kind kind);

    /* Write a condition that is no AND, OR, NOT, IN, !=, plain comparison or comparison with an
     * absent operand. NULL stands for false. */
    void (*test)(rs_sql *sql, const rs_expr *expr);

    /* The functions that `test` can write, ending with a NULL name. NULL if it can write any. */
    const rs_sql_function *functions;

    /* As rs_definition_to_text(). NULL if standard SQL will do. */
    void (*write_definition)(rs_buffer *out, const rs_definition *definition);
};

size_t rs_query_parameter_count(const rs_query *query);

/* Whether the query is an insert that returns nothing but the table's rowid. Its SQL then returns
 * nothing. */
bool rs_query_returns_rowid(const rs_query *query);

/* Whether written parameter `i`, being of `kind`, leaves its column out. NULL does where that has
 * the database number the row. */
bool rs_query_omits(const rs_query *query, size_t i, rs_kind kind);

/* Fill `pattern`, which has room for each parameter. NULL parameters stand for any text. */
void rs_query_pattern(uint8_t *pattern, const rs_query *query, const rs_value *parameters);

/* The variant for these parameters. A select's columns become the arguments of `function`, unless
 * that is NULL. `query` must outlive the variant. */
rs_statement_variant *rs_statement_variant_new(const rs_dialect *dialect, const rs_query *query,
                                               const rs_value *parameters, const char *function);

/* NULL is allowed. The driver must have released `prepared`. */
void rs_statement_variant_free(rs_statement_variant *variant);

/* The one way that a name enters SQL. */
void rs_sql_name(rs_buffer *out, const rs_dialect *dialect, const char *name);
const char *rs_sql_quoted(rs_arena *arena, const rs_dialect *dialect, const char *name);

/* A table's name, which may start with a schema's and a dot. */
void rs_sql_table_name(rs_buffer *out, const rs_dialect *dialect, const char *name);

/* For dialects. */

void rs_sql_add(rs_sql *sql, const char *text);
void rs_sql_placeholder(rs_sql *sql, size_t parameter, const rs_column *column);

/* Which parameter an RS_OP_OPERAND is, and of what kind in this variant. */
size_t rs_sql_parameter(const rs_sql *sql, const rs_expr *operand);
rs_kind rs_sql_kind(const rs_sql *sql, const rs_expr *operand);

/* Write any condition. NULL stands for false. */
void rs_sql_condition(rs_sql *sql, const rs_expr *expr);

/* Write the comparison, by any `op` but RS_OP_NE, of a column with a parameter. */
void rs_sql_compare(rs_sql *sql, const rs_column *column, rs_op op, size_t parameter);

/* An operator from RS_OP_EQ to RS_OP_GE, with a space each side. */
const char *rs_sql_operator(rs_op op);

#endif

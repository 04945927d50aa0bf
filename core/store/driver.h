/* What a database must provide to be a store, and what it is given in return. A driver's
 * connection and cursor are structs that begin with rs_store and rs_cursor. */
#ifndef RS_STORE_DRIVER_H
#define RS_STORE_DRIVER_H

#include "store/define.h"
#include "store/sql.h"

#include <assert.h>

enum { RS_LOCK_PATIENCE_SECONDS = 30 };

typedef struct rs_driver rs_driver;

struct rs_store {
    const rs_driver *driver;
    rs_store_options options; /* With its own copies of the texts. */
    rs_store_properties properties;
    rs_arena arena;        /* Lives as long as the store. */
    rs_store *inner;       /* The store that this one wraps and owns; or NULL. */
    rs_store *local_state; /* Holds Rowsmith's tables if this one cannot; or NULL. */
    unsigned writers;      /* From rs_store_use_writers(); or 0. */
    rs_statement *statements;
    const rs_table **tables; /* Those described since the schema last changed. */
    size_t table_count;
    enum { RS_NO_SAVEPOINT, RS_SAVEPOINT_DEFERS, RS_SAVEPOINT_IMMEDIATE } savepoint;
    char transaction_name[64]; /* From rs_store_name_transaction(), until it is prepared. */
    bool defined;              /* The open transaction has changed the schema. */
    struct {
        double since; /* 0 when nothing is waited for. */
        const char *earlier_activity;
        bool announced, reported;
    } wait;
};

struct rs_statement {
    rs_statement *next;
    rs_store *store;
    rs_query query;
    uint8_t *pattern;               /* Room to work out a call's. */
    rs_statement_variant *variants; /* The last one used comes first. */
    size_t variant_count;
    rs_statement_variant *passing; /* The latest of the variants that there was no room to keep. */
    void *prepared;                /* For a driver that writes no SQL to keep what it likes in. */
};

struct rs_cursor {
    rs_store *store;
    rs_arena arena; /* Lives as long as the cursor. */
    const char *where;
    const char **names;
    rs_value *row;
    bool *is_decimal; /* By column: its texts are exact numbers. */
    size_t width;
};

/* The answer to a question about the catalog, as texts or NULLs. */
typedef struct {
    const char **cells;
    size_t count, width;
} rs_answer;

static inline const char *const *rs_answer_row(const rs_answer *answer, size_t row)
{
    return answer->cells + row * answer->width;
}

/* Whether a cell is SQLite's or PostgreSQL's truth. */
static inline bool rs_cell_is_true(const char *cell)
{
    return cell && (cell[0] == 't' || (cell[0] >= '1' && cell[0] <= '9'));
}

/* In the groups below, a member named after a function in store.h has that function's contract. */

/* What it takes to be a target, or the table of a lookup. */
typedef struct {
    rs_status (*list)(const char *const **names, size_t *count, rs_store *store, rs_error *err);
    rs_status (*describe)(const rs_table **out, rs_store *store, const char *name, rs_error *err);
    rs_status (*call)(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                      rs_error *err);
    rs_status (*scan)(rs_store *store, const rs_query *query, const rs_value *parameters,
                      rs_scan_fn *visit, void *context, rs_error *err);
    /* Fail if the query cannot be carried out. May be NULL. */
    rs_status (*check)(const rs_query *query, const char *where, rs_error *err);
    /* NULL where no column respells. */
    rs_status (*normalize)(rs_value *out, rs_store *store, const rs_column *column,
                           const rs_value *value, rs_arena *arena, rs_error *err);
    /* NULL where the database sees to it. */
    rs_status (*number_past)(rs_store *store, const rs_table *table, size_t column, int64_t used,
                             rs_error *err);
} rs_row_ops;

/* What it takes to be a source. Opening calls rs_cursor_widen(). */
typedef struct {
    size_t cursor_size;
    /* `users` tells the user's own query, which must only read, from one that a driver wrote. */
    rs_status (*open)(rs_cursor *cursor, const char *sql, bool users, rs_error *err);
    rs_status (*open_table)(rs_cursor *cursor, const char *name, rs_error *err);
    /* NULL where a query serves instead. */
    rs_status (*open_qualified)(rs_cursor *cursor, const char *name, const rs_expr *qualification,
                                rs_error *err);
    rs_status (*next)(rs_cursor *cursor, rs_error *err);
    void (*close)(rs_cursor *cursor); /* Called even if opening failed. */
} rs_cursor_ops;

/* What it takes to create tables, and to know their sizes and indexes. */
typedef struct {
    const rs_dialect *dialect;
    /* Run `sql`, whose one parameter, if any, is `argument`. The answer lives in `arena`. */
    rs_status (*ask)(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                     rs_arena *arena, rs_error *err);
    const char *list_sql; /* For rs_sql_list(). */
    rs_status (*estimate)(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err);
    rs_status (*index_for)(const char **name, rs_store *store, const rs_query *query,
                           rs_error *err);
    rs_status (*define)(rs_store *store, const rs_definition *definition, const char *sql,
                        rs_error *err);
    rs_status (*execute)(rs_store *store, const char *sql, const char *where, rs_error *err);
    void (*unprepare)(rs_statement_variant *variant); /* May be NULL. */
} rs_sql_ops;

/* Without these, each write commits by itself. */
typedef struct {
    rs_status (*begin)(rs_store *store, rs_error *err);
    rs_status (*commit)(rs_store *store, rs_error *err);
    void (*rollback)(rs_store *store);
    rs_status (*savepoint)(rs_store *store, rs_error *err);
    rs_status (*end_savepoint)(const rs_reject_reason **refusal, rs_store *store, bool keep,
                               rs_arena *arena, rs_error *err);
    rs_status (*changed_by_others)(bool *out, rs_store *store, rs_error *err);
} rs_transaction_ops;

/* Advisory locks, each a number below 2^62. */
typedef struct {
    rs_status (*try_lock)(bool *held, rs_store *store, int64_t lock_number, rs_error *err);
    rs_status (*is_locked)(bool *out, rs_store *store, int64_t lock_number, rs_error *err);
    /* These two are NULL where there is one writer. */
    rs_status (*share_lock)(rs_store *store, int64_t lock_number, bool holder, rs_error *err);
    rs_status (*transaction_lock)(rs_store *store, const char *name, rs_error *err);
} rs_lock_ops;

typedef struct {
    rs_status (*prepare_transaction)(rs_store *store, const char *name, rs_error *err);
    rs_status (*finish_prepared)(rs_store *store, const char *name, bool commit, rs_error *err);
    /* The name and the age in milliseconds of each whose name starts with `prefix`. */
    rs_status (*list)(rs_answer *out, rs_store *store, const char *prefix, rs_arena *arena,
                      rs_error *err);
} rs_two_phase_ops;

/* A group that the database does not support is NULL. */
struct rs_driver {
    size_t store_size;
    rs_status (*open)(rs_store *store, rs_error *err);
    void (*close)(rs_store *store); /* Called even if `open` failed. May be NULL. */
    const rs_row_ops *rows;
    const rs_cursor_ops *cursors;
    const rs_sql_ops *sql;
    const rs_transaction_ops *transactions;
    const rs_lock_ops *locks;
    const rs_two_phase_ops *two_phase;
};

/* The store's driver's group of that name, which it must have. */
#define RS_OPS(store, group) (assert((store)->driver->group), (store)->driver->group)

/* The `list` and `open_table` of a driver that has the `sql` group. */
rs_status rs_sql_list(const char *const **names, size_t *count, rs_store *store, rs_error *err);
rs_status rs_sql_open_table(rs_cursor *cursor, const char *name, rs_error *err);

/* The `list` of a driver that wraps another store. */
rs_status rs_inner_list(const char *const **names, size_t *count, rs_store *store, rs_error *err);

extern const rs_driver rs_sqlite_driver, rs_sqlite_rows_driver, rs_postgres_driver, rs_mysql_driver,
    rs_ar_driver;
extern const rs_driver rs_odbc_driver;

/* The driver that serves `url`, or NULL if none does or it was left out of the build. */
const rs_driver *rs_driver_for(const char *url);

/* The statement's variant for these parameters. */
rs_statement_variant *rs_statement_variant_for(rs_statement *statement, const rs_value *parameters);

/* Release the variants of all the store's statements. */
void rs_store_forget_statements(rs_store *store);

/* Make room for `width` names and values. */
void rs_cursor_widen(rs_cursor *cursor, size_t width);

/* Give the table its indexes and primary key from rows, one for each column of each index in order,
 * of: index, column, unique, exact, primary. */
void rs_table_set_indexes(rs_table *table, const rs_answer *answer, rs_arena *arena);

/* Likewise from: a name that tells keys apart, child, parent, child column, parent column, cascades
 * on delete, deletes on delete, cascades on update, deferred. */
void rs_table_set_foreign_keys(rs_table *table, const rs_answer *answer, rs_arena *arena);

/* The ways in which a database refuses a row, so that each reads the same for all of them. */
typedef enum {
    RS_REFUSED_OTHER,
    RS_REFUSED_UNIQUE,
    RS_REFUSED_NULL,
    RS_REFUSED_FOREIGN_KEY,
    RS_REFUSED_CHECK,
    RS_REFUSED_TRIGGER,
    RS_REFUSED_TYPE
} rs_refused;

/* `words` and `column` are copied, and may be NULL. */
rs_reject_reason *rs_refusal_new(rs_arena *arena, rs_refused how, const char *words,
                                 const char *column);

/* The refusal of a call that writes NULL to a required column; else NULL. */
const rs_reject_reason *rs_refusal_of_empty(const rs_call *call, rs_arena *arena);

/* Fail with RS_ELOST, because of `refusal` unless that is NULL. */
rs_status rs_store_fail_lost(const rs_store *store, const rs_reject_reason *refusal, rs_error *err);

/* Whether `table`, which may be NULL, shows that what is defined is there already. */
bool rs_definition_is_met(const rs_definition *definition, const rs_table *table);

/* Waiting for a lock. */

/* Note that the wait goes on, and show it if it is getting long. Returns the seconds so far. */
double rs_wait_continue(rs_store *store);

/* Harmless if nothing was waited for. */
void rs_wait_end(rs_store *store);

/* Fail with RS_EBUSY. */
rs_status rs_wait_fail(const rs_store *store, rs_error *err);

/* Sleep for between half of `longest_us` and all of it, so that competing writers fall out of step.
 */
void rs_wait_nap(unsigned longest_us);

/* A number below 2^62 that stands for `name` within `scope`, on every machine. */
int64_t rs_advisory_lock_number(const char *scope, const char *name);

#endif

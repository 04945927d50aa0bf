/* One connection to a database. Callers describe what they want; only the store writes SQL.
 * One thread at a time may use a store and its statements. */
#ifndef RS_STORE_STORE_H
#define RS_STORE_STORE_H

#include "expr/expr.h"
#include "store/table.h"

#include <rowsmith/run.h>

typedef struct rs_store rs_store;

typedef enum {
    RS_ACCESS_WRITE,
    RS_ACCESS_READ,   /* Takes no write lock, and works on a read-only file. */
    RS_ACCESS_PRIVATE /* Writable, but never committed: a private copy where there can be one. */
} rs_access;

typedef struct {
    const char *url;   /* "sqlite:PATH" or a server's URL. */
    const char *where; /* Of the <connection>, for errors; or NULL. */
    rs_access access;
    bool executes;      /* rs_store_execute() may be called. */
    bool never_commits; /* As with RS_ACCESS_PRIVATE, whatever the access. */
    bool create;        /* A SQLite file that is not there is made, or for a copy taken as empty. */
    rs_sandbox *sandbox; /* Keeps the private copy for the next time; or NULL. */
    size_t cache_bytes;  /* 0 for the database's default. */
    rs_monitor *monitor; /* Shows waits and copies, and cancels them and any statement. */
    void (*on_wait)(void *context); /* Called once when a lock has been waited for a second. */
    /* Shown each request to a REST API and each answer, without secrets; or NULL. */
    void (*on_trace)(void *context, const char *text);
    void *context;
} rs_store_options;

typedef struct {
    const char *name;     /* For messages: the path, or the URL without its password. */
    const char *identity; /* The same for two connections to one database. */
    bool one_writer;      /* A transaction shuts out all other writers. */
    bool round_trips;     /* Each call costs one, so batches pay. */
    bool may_deadlock;    /* Any write can end in RS_ELOST. */
    bool commit_in_doubt; /* A commit can succeed although its answer is lost. */
    bool coerces_values;  /* It has types and domains that may change a value in unknown ways. */
    bool is_simulated;    /* It comes from rs_store_simulate(). */
    bool ddl_commits;     /* A table that is created stays, whatever becomes of the transaction. */
    bool two_phase;       /* It can prepare transactions. */
    /* Each call is a request of its own, and writes may go over several connections. */
    bool request_per_call;
} rs_store_properties;

/* On failure *out is NULL. A missing file or library, or a malformed URL, is RS_EJOB. */
rs_status rs_store_open(rs_store **out, const rs_store_options *options, rs_error *err);

/* Roll back, and release the store with its tables and statements. NULL is allowed. */
void rs_store_close(rs_store *store);

const rs_store_properties *rs_store_about(const rs_store *store);
const rs_store_options *rs_store_options_of(const rs_store *store);

/* A store that reads `target` and never writes to it: writes stay in scratch space, and later
 * reads see them. No constraint, trigger, cascade or computed default is applied, and rows are
 * numbered on from the highest. It takes over `target`, also on failure. */
rs_status rs_store_simulate(rs_store **out, rs_store *target, rs_error *err);

/* Have `local` hold the tables and advisory locks that `store` cannot. `store` takes it over, and
 * begins, commits and rolls back a transaction there with each of its own. */
void rs_store_attach_state(rs_store *store, rs_store *local);

/* The attached store, or else `store`. */
rs_store *rs_store_for_state(rs_store *store);

enum {
    RS_CAN_BE_SOURCE = 1 << 0, /* It has cursors. */
    RS_CAN_BE_TARGET = 1 << 1, /* It has a catalog and statements, which lookups need too. */
    RS_CAN_RUN_SQL = 1 << 2,   /* It creates tables, and knows their sizes and indexes. */
    RS_CAN_ROLL_BACK = 1 << 3, /* It has transactions and savepoints. */
    RS_CAN_ROLL_BACK_DDL = 1 << 4,
    RS_CAN_HOLD_STATE = 1 << 5 /* Rowsmith's own tables and advisory locks can live in it. */
};

/* What the store can do with `table`, or if that is NULL with a table that Rowsmith creates. */
unsigned rs_store_capabilities(const rs_store *store, const rs_table *table);

/* Whether a condition may apply the function `name` to a column. */
bool rs_store_has_function(const rs_store *store, const char *name);

/* Whether the pattern of a LIKE may come from a column. */
bool rs_store_has_column_patterns(const rs_store *store);

/* The catalog. Results live as long as the store, and other stores of the database may use them. */

/* *out is NULL if there is no such table or view. */
rs_status rs_store_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err);

/* The same, but a missing one is RS_EJOB at `where`, with the nearest name as the hint. */
rs_status rs_store_need(const rs_table **out, rs_store *store, const char *name, const char *where,
                        rs_error *err);

/* The user's tables and views, in name order. */
rs_status rs_store_list(const char *const **names, size_t *count, rs_store *store, rs_error *err);

/* About how many rows the table has, found without reading them. */
rs_status rs_store_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err);

/* Statements. */

typedef enum { RS_SELECT, RS_INSERT, RS_UPDATE, RS_DELETE } rs_verb;

/* A statement's parameters are, in order: a value for each of `writes`, one for each of `keys`,
 * then the condition's operands. A written value that is RS_ABSENT leaves its column out. */
typedef struct {
    rs_verb verb;
    const rs_table *table;
    rs_columns writes; /* For an insert or update. */
    rs_columns resets; /* Columns that an update returns to their defaults. */
    rs_columns keys;   /* Each must equal its parameter, NULL being equal to NULL. */
    /* ANDed with the keys; or NULL. Its leaves are columns and operands only, and it means what
     * it means to rs_expr_test(), but that columns compare under their own collation and that a
     * comparison with an RS_ABSENT operand is false. */
    const rs_expr *condition;
    size_t operand_count;
    rs_columns returns; /* Of each row selected or deleted, or as it was written. */
    rs_columns order;   /* Of a select. */
    bool descending;
    bool sorts;      /* Rows are to be found first and then sorted, not read in order and sifted. */
    size_t limit;    /* Of a select; 0 for none. */
    bool for_update; /* A select locks its rows until the transaction ends. */
    bool skip_if_duplicate; /* An insert that breaks a unique index changes nothing. */
} rs_query;

typedef struct rs_statement rs_statement;

/* The query is copied, but not its table and condition. The store owns the statement. */
rs_status rs_store_prepare(rs_statement **out, rs_store *store, const rs_query *query,
                           rs_error *err);

size_t rs_statement_parameter_count(const rs_statement *statement);

/* One use of a statement, and what came of it. */
typedef struct {
    rs_statement *statement;
    const rs_value *parameters;
    size_t row_count;     /* Selected or changed. 0 for a write that a trigger ignored. */
    const rs_value *rows; /* `row_count` times the query's `returns`, in the caller's arena. */
    const rs_reject_reason *refusal; /* Why the database refused it, or NULL. */
} rs_call;

/* Carry out the calls with the effect of doing so one by one, in order, in as few round trips as
 * can be. Writes need an open transaction. One that is refused, by a deferred constraint too
 * unless inside rs_store_savepoint(), leaves no trace and gets a `refusal`; the others go on, and
 * the result is RS_OK. RS_ELOST: the transaction is gone, through a deadlock or else through the
 * refusal of the last call that has one, and no later call was made. */
rs_status rs_store_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                        rs_error *err);

/* Let a store with `request_per_call` send a batch's writes over this many connections at once. No
 * two of them may then be for one row. After a failure, those with a `row_count` were made. */
void rs_store_use_writers(rs_store *store, unsigned writers);

/* Make one call, for which a refusal is the failure RS_EDATA. `call` may be NULL. */
rs_status rs_statement_run(rs_call *call, rs_statement *statement, const rs_value *parameters,
                           rs_arena *arena, rs_error *err);

/* Takes one row, borrowed for the call. Anything but RS_OK ends the scan; RS_DONE is no failure. */
typedef rs_status rs_scan_fn(void *context, const rs_value *row, rs_error *err);

/* Stream a select of any size, as fast as can be. `visit` must not use the store. */
rs_status rs_store_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                        rs_scan_fn *visit, void *context, rs_error *err);

/* The name of an index that the select would use, or NULL if it would read the whole table. */
rs_status rs_store_index_for(const char **name, rs_store *store, const rs_query *query,
                             rs_error *err);

/* The highest number among the column's values that are `prefix` and then only digits, or 0. */
rs_status rs_store_highest(uint64_t *out, rs_store *store, const rs_table *table, size_t column,
                           const char *prefix, rs_error *err);

/* See to it that the automatic column's next value is above `used`, which is being inserted. */
rs_status rs_store_number_past(rs_store *store, const rs_table *table, size_t column, int64_t used,
                               rs_error *err);

/* What a column that `normalizes` would give back for `value`, which is not NULL. */
rs_status rs_store_normalize(rs_value *out, rs_store *store, const rs_column *column,
                             const rs_value *value, rs_arena *arena, rs_error *err);

/* A user's own query, which may only read, or with `query` NULL a whole table. Streamed. */
typedef struct rs_cursor rs_cursor;

rs_status rs_cursor_open(rs_cursor **out, rs_store *store, const char *query, const char *table,
                         const char *where, rs_error *err);

/* The rows of a form that meet a qualification, whose leaves are columns' names and constants. */
rs_status rs_cursor_open_qualified(rs_cursor **out, rs_store *store, const char *table,
                                   const rs_expr *qualification, const char *where, rs_error *err);

const char *const *rs_cursor_names(const rs_cursor *cursor, size_t *count);

/* Whether the texts of the column stand for exact numbers. */
bool rs_cursor_is_decimal(const rs_cursor *cursor, size_t column);

/* *row is borrowed until the next call. RS_DONE at the end. */
rs_status rs_cursor_next(const rs_value **row, rs_cursor *cursor, rs_error *err);
void rs_cursor_close(rs_cursor *cursor);

/* Set `executes` among the options, for the transactions that begin later. */
void rs_store_allow_execute(rs_store *store);

/* Run a user's own statements in the open transaction, which they cannot end. Rows that they select
 * are dropped. After a failure, described at `where`, the transaction must be rolled back. */
rs_status rs_store_execute(rs_store *store, const char *sql, const char *where, rs_error *err);

/* Transactions. A lock is waited for for 30 s; then the call fails with RS_EBUSY. Where there are
 * no transactions each write commits by itself, and begin, commit and rollback do nothing. */

rs_status rs_store_begin(rs_store *store, rs_error *err);

/* A failure leaves no transaction open. After RS_EIO it may be unknown whether it committed. */
rs_status rs_store_commit(rs_store *store, rs_error *err);

/* Does nothing if no transaction is open. It works on a cancelled store too. */
void rs_store_rollback(rs_store *store);

/* Group calls that stand or fall together. Savepoints need RS_CAN_ROLL_BACK, and do not nest.
 * Ending with `keep` judges deferred constraints; if one fails, the group is undone and *refusal,
 * else NULL, says why. */
rs_status rs_store_savepoint(rs_store *store, rs_error *err);
rs_status rs_store_end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                                 rs_arena *arena, rs_error *err);

/* A savepoint inside which every constraint is still judged after each call. */
rs_status rs_store_immediate_savepoint(rs_store *store, rs_error *err);

/* Whether, as far as the database can tell, someone else has committed since the last call.
 * The first call says false. PostgreSQL keeps no such count: there it is whether anything was
 * committed on the server while the store paused between transactions, or a program other than
 * Rowsmith is now writing to a table that the store has described. */
rs_status rs_store_changed_by_others(bool *out, rs_store *store, rs_error *err);

/* Hold `name` until the store closes or its process dies, waiting up to `wait_ms` for another
 * holder. *held is false if that one did not release it. */
rs_status rs_store_advisory_lock(bool *held, rs_store *store, const char *name, unsigned wait_ms,
                                 rs_error *err);

/* Let an advisory lock last until all the stores that share it have closed. Its `holder` shares it
 * first. Only for a database that has several writers. */
rs_status rs_store_share_advisory_lock(rs_store *store, const char *name, bool holder,
                                       rs_error *err);

/* Wait for the advisory lock `name`, and hold it only until the open transaction ends. */
rs_status rs_store_transaction_lock(rs_store *store, const char *name, rs_error *err);

/* Whether some connection holds the advisory lock. */
rs_status rs_store_is_locked(bool *out, rs_store *store, const char *name, rs_error *err);

/* Two-phase commit, for a store that has it. */

typedef struct {
    const char *name;
    double age_seconds;
} rs_prepared_transaction;

/* Say under which name the next transaction may be prepared. XA must know before it begins. */
void rs_store_name_transaction(rs_store *store, const char *name);

/* End the open transaction by preparing it under `name`. */
rs_status rs_store_prepare_transaction(rs_store *store, const char *name, rs_error *err);

/* Commit or roll back a prepared transaction. One that is no longer there is no failure. */
rs_status rs_store_finish_prepared(rs_store *store, const char *name, bool commit, rs_error *err);

/* This database's prepared transactions whose names start with `prefix`. */
rs_status rs_store_list_prepared(const rs_prepared_transaction **out, size_t *count,
                                 rs_store *store, const char *prefix, rs_arena *arena,
                                 rs_error *err);

#endif

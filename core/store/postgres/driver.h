/* What the files of the PostgreSQL driver share. rs_driver gives the contracts of its members. */
#ifndef RS_STORE_POSTGRES_DRIVER_H
#define RS_STORE_POSTGRES_DRIVER_H

#include "store/driver.h"
#include "value/numeral.h"

#include <libpq-fe.h>

/* The types that we can reason about. */
typedef enum {
    RS_PG_OTHER,
    RS_PG_TEXT,
    RS_PG_PADDED,
    RS_PG_ENUM,
    RS_PG_UUID,
    RS_PG_JSON,
    RS_PG_JSONB,
    RS_PG_TIME,
    RS_PG_BYTEA,
    RS_PG_DATE,
    RS_PG_TIMESTAMP,
    RS_PG_TIMESTAMPTZ,
    RS_PG_BOOLEAN, /* This and those after it are numbers to us. */
    RS_PG_INT2,
    RS_PG_INT4,
    RS_PG_INT8,
    RS_PG_FLOAT4,
    RS_PG_FLOAT8,
    RS_PG_NUMERIC
} rs_pg_type;

/* How the database's lc_monetary writes money. */
typedef struct {
    char point; /* The mark before the fraction. */
    int places;
} rs_pg_money;

typedef struct {
    rs_column_traits base;
    rs_pg_type type;
    Oid oid; /* Of its type, or of a domain's base type. */
    rs_pg_money money;
    int modifier;         /* Its length or precision, coded as the server does; or -1. */
    const char *sequence; /* What numbers it, as SQL; or NULL. */
} rs_pg_column;

typedef struct {
    rs_table_traits base;
    const char *oid;
    const char *casing; /* A COLLATE clause under which upper() knows Unicode. May be empty. */
    bool takes_copy;    /* COPY does to it just what a run of inserts would. */
    bool defers;        /* Its triggers may count on a constraint's being deferred. */
} rs_pg_table;

typedef struct {
    rs_store base;
    PGconn *conn;
    const char *backend; /* The server's process ID, which a pooler hides from libpq. */
    rs_pg_money money;
    uint64_t names;     /* How many have been given to statements and cursors. */
    bool ending;        /* A commit or rollback is under way, which must not be cancelled. */
    int64_t snapshot;   /* A hash of which transactions had ended, */
    double snapshot_at; /* and when; 0 until rs_store_changed_by_others() is called. */
    double quiet_since, asked_at, cancelled_at; /* While the server is silent; else 0. */
    const char *sequence; /* One that must be moved past `used` before the next write; or NULL. */
    int64_t used;
    rs_arena scratch; /* Lives for one exchange with the server. */
    rs_buffer bytes;  /* Likewise. */
} rs_pg;

static inline rs_pg *rs_pg_of(rs_store *store)
{
    return (rs_pg *)store;
}

static inline const rs_pg_column *rs_pg_column_of(const rs_column *column)
{
    return (const rs_pg_column *)column->traits;
}

static inline const rs_pg_table *rs_pg_table_of(const rs_table *table)
{
    return (const rs_pg_table *)table->traits;
}

static inline bool rs_pg_in_transaction(const rs_pg *pg)
{
    return PQtransactionStatus(pg->conn) != PQTRANS_IDLE;
}

/* connection.c */

/* The settings that decide how the server reads and writes values. */
extern const char rs_pg_session_sql[];

/* Another connection to the store's URL, which may have failed. */
PGconn *rs_pg_connect(const rs_pg *pg);

rs_status rs_pg_open(rs_store *store, rs_error *err);
void rs_pg_close(rs_store *store);

/* pooler.c */

/* Find the store's `backend`. RS_EJOB if other clients share it. Changes nothing in the session. */
rs_status rs_pg_need_own_session(rs_pg *pg, rs_error *err);

/* exchange.c: the only waiting for the server. */

/* Wait until some bytes have moved either way. False if the connection is lost. */
bool rs_pg_pump(rs_pg *pg);

/* PQgetResult(), but watchful while it waits. */
PGresult *rs_pg_next(rs_pg *pg);

/* Take all the results of what was sent. Returns the first that failed, else the last, or NULL. */
PGresult *rs_pg_finish(rs_pg *pg);

/* Send `sql` and finish it. With `values` NULL it may be several statements. */
PGresult *rs_pg_send(rs_pg *pg, const char *sql, size_t count, const char *const *values);

/* Send one query on a connection of its own. NULL if it is not answered within a second. */
PGresult *rs_pg_ask_aside(const rs_pg *pg, const char *sql);

/* Ask the server to give up the statement that it is running. */
void rs_pg_interrupt(const rs_pg *pg);

/* Send statements whose results are of no interest. */
rs_status rs_pg_exec(rs_pg *pg, const char *sql, rs_error *err);

rs_status rs_pg_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                    rs_arena *arena, rs_error *err);

/* Open a transaction, or a savepoint if there is one, that will be undone. *undo is SQL for that,
 * or NULL after a failure, to be given to rs_pg_undo(). */
rs_status rs_pg_enclose(const char **undo, rs_pg *pg, rs_error *err);
void rs_pg_undo(rs_pg *pg, const char *undo);

/* failure.c */

bool rs_pg_succeeded(const PGresult *result);

/* Whether the result's SQLSTATE starts with `prefix`. */
bool rs_pg_state_is(const PGresult *result, const char *prefix);

/* The status of a result, which may be NULL. SQL that is wrong is RS_EJOB at `where`, if given.
 * RS_ELOST rolls the transaction back. */
rs_status rs_pg_check(rs_pg *pg, const PGresult *result, const char *where, rs_error *err);

/* Why a row is to blame for the result, or NULL if none is. `table` may be NULL. */
const rs_reject_reason *rs_pg_refusal(const PGresult *result, const rs_table *table,
                                      rs_arena *arena);

/* libpq's message about the connection, as one line. */
const char *rs_pg_complaint(rs_pg *pg);

/* catalog.c */

extern const char rs_pg_list_sql[];

rs_status rs_pg_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err);
rs_status rs_pg_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err);

/* codec.c */

rs_pg_type rs_pg_type_of(Oid oid);

/* Add the value, not NULL, as the server reads it for `column`, which may be NULL. */
void rs_pg_encode(rs_buffer *out, const rs_column *column, const rs_value *value, rs_arena *arena);

/* The variant's parameters as libpq takes them. They live in the store's `scratch`. */
const char *const *rs_pg_bind(rs_pg *pg, const rs_statement_variant *variant,
                              const rs_value *parameters);

/* The value that the server sent as `text`, which it may change and borrow. */
rs_value rs_pg_decode(rs_pg_type type, char *text, size_t length);

rs_status rs_pg_normalize(rs_value *out, rs_store *store, const rs_column *column,
                          const rs_value *value, rs_arena *arena, rs_error *err);

/* The type to decode a column's values as, so that they can be written back exactly. */
rs_pg_type rs_pg_reading(const rs_column *column);

/* A cell of a result, in `arena`. */
rs_value rs_pg_cell(const PGresult *result, size_t row, size_t column, rs_pg_type type,
                    rs_arena *arena);

/* money.c */

enum { RS_PG_MONEY_OID = 790 };

/* Read a plain number, or else an amount as the database writes one. */
bool rs_pg_money_read(rs_numeral *out, rs_pg_money money, rs_text text);

/* Whether the text is a plain number that the database would take for thousands, as in 1.200. */
bool rs_pg_money_is_ambiguous(rs_pg_money money, rs_text text);

/* A plain number as the server reads it. Other text is left as it is. */
rs_text rs_pg_money_to_text(rs_pg_money money, rs_text text, rs_arena *arena);

/* array.c */

/* The type of the elements of a built-in array that could alter them, or InvalidOid. */
Oid rs_pg_element_of(Oid array);

/* Take the next element that is not NULL, at any depth, from the text of an array. */
bool rs_pg_next_element(rs_text *out, rs_text *rest, rs_arena *arena);

/* column.c */

/* Give a column the `type` and the rules for its traits' type. */
void rs_pg_classify(rs_column *column, rs_pg_column *traits);

/* dialect.c */

extern const rs_dialect rs_pg_dialect;

/* call.c */

rs_status rs_pg_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err);

/* pipeline.c and copy.c: two ways to try calls, all or none. Each returns NULL if all went well.
 * Otherwise the caller must clear the result, which says why, and roll back to a savepoint. */

#define RS_PG_SAVE_CALLS "SAVEPOINT calls"
#define RS_PG_KEEP_CALLS "RELEASE calls"
#define RS_PG_UNDO_CALLS "ROLLBACK TO calls"
#define RS_PG_SAVE_CALL  "SAVEPOINT call"
#define RS_PG_KEEP_CALL  "RELEASE call"
#define RS_PG_UNDO_CALL  "ROLLBACK TO call"

typedef struct {
    const char *const *first; /* Commands to send before all else, up to a NULL; or NULL. */
    rs_call *calls;
    size_t count;
    bool holds;    /* It is left to the caller to keep or undo a success too. */
    bool isolates; /* Each call has a savepoint of its own as well. */
} rs_pg_run;

/* *culprit is the place of the call that failed, or the run's `count` if none is to blame. */
PGresult *rs_pg_pipeline(size_t *culprit, rs_pg *pg, const rs_pg_run *run, rs_arena *arena);

/* How many of the calls, from the first, one COPY could make. */
size_t rs_pg_copyable(const rs_call *calls, size_t count);
PGresult *rs_pg_copy(rs_pg *pg, rs_call *calls, size_t count);

/* driver.c */

/* Move the sequence that rs_store_number_past() was last given. */
rs_status rs_pg_advance_sequence(rs_pg *pg, rs_error *err);

/* scan.c */

typedef struct {
    rs_cursor base;
    const char *name;
    const char *undo;      /* NULL once the server's cursor is closed. */
    const rs_query *query; /* Of a scan, or NULL. */
    PGresult *rows;
    size_t next, fetch_size;
    rs_arena values;
} rs_pg_cursor;

rs_status rs_pg_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err);
rs_status rs_pg_index_for(const char **name, rs_store *store, const rs_query *query, rs_error *err);
rs_status rs_pg_cursor_open(rs_cursor *cursor, const char *sql, bool users, rs_error *err);
rs_status rs_pg_cursor_next(rs_cursor *cursor, rs_error *err);
void rs_pg_cursor_close(rs_cursor *cursor);

#endif

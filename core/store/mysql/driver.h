/* What the files of the MariaDB and MySQL driver share. rs_driver gives the contracts of its
 * members. */
#ifndef RS_STORE_MYSQL_DRIVER_H
#define RS_STORE_MYSQL_DRIVER_H

#include "store/driver.h"

#include <mysql.h>

/* The types that we can reason about. */
typedef enum {
    RS_MY_OTHER,
    RS_MY_CHAR,
    RS_MY_VARCHAR,
    RS_MY_TEXT,
    RS_MY_ENUM,
    RS_MY_SET,
    RS_MY_JSON, /* MySQL's. MariaDB's is text with a check. */
    RS_MY_BINARY,
    RS_MY_VARBINARY,
    RS_MY_BLOB,
    RS_MY_TIME,
    RS_MY_DATE,
    RS_MY_DATETIME,
    RS_MY_TIMESTAMP,
    RS_MY_INTEGER, /* This and those after it are numbers. */
    RS_MY_BIT,
    RS_MY_YEAR,
    RS_MY_DECIMAL,
    RS_MY_FLOAT,
    RS_MY_DOUBLE
} rs_my_type;

typedef struct rs_my_collation rs_my_collation;

typedef struct {
    rs_column_traits base;
    rs_my_type type;
    uint64_t size; /* The most characters, bytes, bits or digits; 0 for no limit. */
    int places;    /* After the point; or -1 for no limit. */
    bool is_unsigned;
    const rs_text *labels; /* Of an ENUM or SET. */
    size_t label_count;
    const rs_my_collation *collation; /* NULL if it holds no characters. */
} rs_my_column;

typedef struct {
    rs_table_traits base;
    const char *exact; /* A collation of utf8mb4 that tells all texts apart. */
    uint64_t rows;     /* As the server estimates them. */
} rs_my_table;

/* The parts of a URL; NULL if it does not give them. */
typedef struct {
    const char *user, *password, *host, *port, *database, *socket, *connect_timeout;
    const char *sslmode, *sslrootcert, *sslcrl, *sslcert, *sslkey, *sslpassword;
} rs_my_url;

typedef struct {
    rs_store base;
    MYSQL *conn;
    rs_my_url url;
    bool is_mariadb;
    const char *database; /* As the server writes it. */
    size_t packet_bytes;  /* The most SQL that can be sent at once. */
    rs_my_collation *collations;
    const char **temporary; /* Tables that were created only for a preview. */
    size_t temporary_count;

    bool in_transaction;
    bool failed;       /* A statement of the transaction failed for no fault of a row's. */
    bool called;       /* A call has been made in it. */
    bool executed;     /* The job's own SQL has run in it. */
    bool ending;       /* A commit or rollback is under way, which must not be cancelled. */
    rs_buffer xid;     /* Of the open transaction, as SQL, if it is an XA one. */
    bool has_locks;    /* Advisory ones that last as long as the session. */
    rs_buffer unlocks; /* SQL that releases the transaction's advisory locks. */

    uint64_t others_writes; /* How many statements of other sessions had written, */
    double counted_at;      /* and when that was asked or we last committed; at first 0. */
    rs_arena scratch;       /* Lives for one exchange with the server. */
} rs_my;

static inline rs_my *rs_my_of(rs_store *store)
{
    return (rs_my *)store;
}

static inline const rs_my_column *rs_my_column_of(const rs_column *column)
{
    return (const rs_my_column *)column->traits;
}

static inline const rs_my_table *rs_my_table_of(const rs_table *table)
{
    return (const rs_my_table *)table->traits;
}

/* url.c */

/* False if the URL is malformed. */
bool rs_my_url_parse(rs_my_url *out, const char *url, rs_arena *arena);

/* The URL without its password. */
const char *rs_my_url_name(const rs_my_url *parts, const char *url, rs_arena *arena);

/* connection.c */

rs_status rs_my_open(rs_store *store, rs_error *err);
void rs_my_close(rs_store *store);
rs_status rs_my_execute(rs_store *store, const char *sql, const char *where, rs_error *err);

/* Another connection to the same database. One that is not `watched` ignores the monitor. */
rs_status rs_my_open_another(rs_store **out, const rs_my *my, rs_access access, bool watched,
                             rs_error *err);

/* exchange.c: the only waiting for the server. */

/* The connection, for a call of libmariadb that may wait. */
MYSQL *rs_my_use(rs_my *my);

/* Have the connection's waits check for cancellation. */
void rs_my_watch(rs_my *my);

/* Ask the server to give up the statement that it is running. */
void rs_my_interrupt(rs_my *my);

/* Send statements whose results are of no interest. False if one fails. */
bool rs_my_run(rs_my *my, const char *sql);
rs_status rs_my_exec(rs_my *my, const char *sql, rs_error *err);

/* Likewise, but they cannot be cancelled. If they fail, so will the next, which can say so. */
void rs_my_clean_up(rs_my *my, const char *sql);

/* The answer is that of the last statement that gives rows. `$1` stands for the argument. */
rs_status rs_my_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                    rs_arena *arena, rs_error *err);

/* failure.c */

/* Fail with the connection's last error. SQL that is wrong is RS_EJOB at `where`, if given.
 * RS_ELOST rolls the transaction back. */
rs_status rs_my_fail(rs_my *my, const char *where, rs_error *err);

/* Likewise with a prepared statement's. */
rs_status rs_my_fail_statement(rs_my *my, MYSQL_STMT *statement, const char *where, rs_error *err);

/* Why a row is to blame for the last error, or NULL if none is. */
const rs_reject_reason *rs_my_refusal(rs_my *my, const rs_table *table, rs_arena *arena);

/* catalog.c */

extern const char rs_my_list_sql[];

rs_status rs_my_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err);

/* identity.c */

/* Give the table its identity. `columns` has room for one more, which `counts` says how to make:
 * whether each of the others changes only when it is written. */
void rs_my_set_identity(rs_table *table, rs_column *columns, const bool *counts, rs_arena *arena);

/* Whether no unique index tells the table's rows apart. */
bool rs_my_is_keyless(const rs_table *table);

rs_status rs_my_index_for(const char **name, rs_store *store, const rs_query *query, rs_error *err);

/* collation.c */

/* Learn from the server which characters the collation has, and which it finds equal. */
rs_status rs_my_collation_find(const rs_my_collation **out, rs_my *my, const char *name,
                               rs_error *err);
bool rs_my_collation_holds(const rs_my_collation *collation, rs_text text);
bool rs_my_collation_is_known(const rs_my_collation *collation);
bool rs_my_collation_is_exact(const rs_my_collation *collation);

/* As rs_column_key(), for a collation that is known. */
void rs_my_collation_key(rs_buffer *out, const rs_my_collation *collation, rs_text text);

/* type.c */

/* Fill in what follows from the column's `name`, `declared` type and collation. */
void rs_my_classify(rs_column *column, rs_my_column *traits, rs_arena *arena);

/* The default that SHOW COLUMNS gives, as a standard literal; NULL if it must be worked out. */
const char *rs_my_default_sql(const rs_my_column *traits, const char *shown, bool is_expression,
                              rs_arena *arena);

/* column.c */

extern const rs_column_rules rs_my_rules;

rs_status rs_my_normalize(rs_value *out, rs_store *store, const rs_column *column,
                          const rs_value *value, rs_arena *arena, rs_error *err);

/* codec.c */

/* The one way that text enters SQL. It reads the same under any sql_mode. */
void rs_my_add_text(rs_buffer *out, rs_text text);
const char *rs_my_quoted(rs_arena *arena, const char *text);

/* Add a value that is written to `column` or else compared with it. `column` may be NULL. */
void rs_my_add_value(rs_buffer *out, const rs_column *column, const rs_value *value, bool written,
                     rs_arena *arena);

/* The value that the server sent as `text`, which it may borrow. */
rs_value rs_my_decode(rs_my_type type, const char *text, size_t length);

/* The query's `returns` from a row of `result`, which they borrow from. */
void rs_my_decode_row(rs_value *out, const rs_query *query, MYSQL_RES *result, MYSQL_ROW row);

/* dialect.c */

extern const rs_dialect rs_my_dialect;

/* What the pattern of a LIKE is bound to, so that it is sent as a regular expression. */
extern const rs_column rs_my_pattern;
void rs_my_add_pattern(rs_buffer *out, rs_text pattern);

/* define.c */

void rs_my_write_definition(rs_buffer *out, const rs_definition *definition);
rs_status rs_my_define(rs_store *store, const rs_definition *definition, const char *sql,
                       rs_error *err);

/* statement.c: SQL for a call, with its values in place. */

typedef struct {
    rs_buffer *out;
    const rs_statement_variant *variant;
    const rs_value *parameters;
    rs_arena *arena;
} rs_my_rendering;

void rs_my_add_select(const rs_my_rendering *call);
void rs_my_add_returns(const rs_my_rendering *call);
void rs_my_add_insert_head(const rs_my_rendering *call);
void rs_my_add_insert_row(const rs_my_rendering *call);
void rs_my_add_update(const rs_my_rendering *call);
void rs_my_add_delete(const rs_my_rendering *call);

/* Selects that stand in for RETURNING: after an insert, after an update, and before a delete. */
void rs_my_add_select_inserted(const rs_my_rendering *call);
void rs_my_add_select_updated(const rs_my_rendering *call);
void rs_my_add_select_deleted(const rs_my_rendering *call);

/* call.c */

rs_status rs_my_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err);

/* scan.c */

extern const rs_cursor_ops rs_my_cursor_ops;

rs_status rs_my_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err);

/* transaction.c */

extern const rs_transaction_ops rs_my_transaction_ops;
extern const rs_two_phase_ops rs_my_two_phase_ops;

/* lock.c */

extern const rs_lock_ops rs_my_lock_ops;

#endif

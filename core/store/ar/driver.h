/* What the files of the AR System driver share. A form is a table, and an entry a row. */
#ifndef RS_STORE_AR_DRIVER_H
#define RS_STORE_AR_DRIVER_H

#include "net/request.h"
#include "store/driver.h"
#include "store/row_test.h"
#include "store/traits.h"

#include <pthread.h>

/* url.c */

typedef struct {
    const char *user, *password;
    const char *root; /* The HTTP URL that "/api" follows. */
    const char *name; /* The connection's URL without its password and parameters. */
    const char *ca_file;
    long timeout_s;
} rs_ar_url;

/* False if it is malformed. */
bool rs_ar_url_parse(rs_ar_url *out, const char *url, rs_arena *arena);

/* session.c */

/* All its connections share one login. */
typedef struct {
    rs_store base;
    rs_ar_url url;
    rs_client *client;
    rs_client **spare_clients; /* For writers beyond the first. */
    size_t spare_count;
    pthread_mutex_t lock; /* Guards the rest. */
    const char *token;    /* NULL until the first request. */
    const char **secrets; /* Each spelling of the password, and each token so far. */
    size_t secret_count;
    rs_arena secret_arena;
} rs_ar_store;

static inline rs_ar_store *rs_ar_store_of(rs_store *store)
{
    return (rs_ar_store *)store;
}

/* One request and its answer. Zero it, then set the first three. */
typedef struct {
    const char *method;
    rs_buffer path; /* Encoded, from "/api" on. */
    rs_buffer body;
    rs_response response;
    bool answered;   /* rs_ar_send_all() has sent it, with success. */
    bool refused;    /* The server turned this request down, and would take others. */
    int64_t number;  /* Of the server's first error message; or 0. */
    rs_buffer words; /* Its messages, without secrets. */
} rs_ar_exchange;

/* Send nothing yet: the first request logs in. */
rs_status rs_ar_open(rs_store *base, rs_error *err);

/* Log out. */
void rs_ar_close(rs_store *base);

/* Log in, unless that has been done. */
rs_status rs_ar_log_in(rs_ar_store *store, rs_error *err);

/* RS_OK if it was carried out or `refused`. An expired token is renewed, and a request that got no
 * answer is repeated, unless it is an insert that may have arrived. Threads may call this at once,
 * each with its own client. */
rs_status rs_ar_send(rs_ar_exchange *exchange, rs_ar_store *store, rs_client *client,
                     rs_error *err);

/* Start the exchange afresh, with the path of the form's `resource`: "entry" or "fields". */
void rs_ar_address(rs_ar_exchange *exchange, const char *method, const char *resource,
                   const char *form);

void rs_ar_exchange_free(rs_ar_exchange *exchange);

/* answer.c */

/* Whether `text` is well-formed JSON that starts with `opener`. *out has no space around it. */
bool rs_ar_json(rs_text *out, rs_text text, char opener);

/* These take well-formed JSON. What is not there, or of another type, is the NULL text or 0. */
rs_text rs_ar_member(rs_text object, const char *name);
const char *rs_ar_string(rs_text json, rs_arena *arena);
int64_t rs_ar_integer(rs_text json);

/* Add the messages of an array as people read them, and give the number of the first error. */
int64_t rs_ar_messages(rs_buffer *out, rs_text text);

bool rs_ar_has_message(rs_text text, int64_t number);

/* Fail with RS_EIO because the answer about `form` was a refusal, or not of the expected shape. */
rs_status rs_ar_fail_reading(const rs_ar_store *store, rs_ar_exchange *exchange, const char *form,
                             rs_error *err);

/* catalog.c */

rs_status rs_ar_list(const char *const **names, size_t *count, rs_store *store, rs_error *err);
rs_status rs_ar_describe(const rs_table **out, rs_store *base, const char *name, rs_error *err);

/* field.c */

typedef enum {
    RS_AR_CHAR,
    RS_AR_INTEGER,
    RS_AR_REAL,
    RS_AR_DECIMAL,
    RS_AR_ENUM,
    RS_AR_DATE,
    RS_AR_DATE_TIME,
    RS_AR_TIME_OF_DAY,
    RS_AR_COMPOUND /* A diary, a currency or an attachment: read as JSON, and never written. */
} rs_ar_kind;

typedef struct {
    const char *label;
    int64_t id;
} rs_ar_choice;

typedef struct {
    rs_column_traits base;
    rs_ar_kind kind;
    bool is_stored;    /* False for a display-only field, which only workflow sees. */
    size_t max_length; /* 0 for no limit. */
    bool counts_bytes;
    const bool *ignores_case; /* The form's, for a character field but the request ID; else NULL. */
    int64_t places;           /* After a decimal's point. */
    const rs_ar_choice *choices;
    size_t choice_count;
} rs_ar_field;

extern const rs_column_rules rs_ar_column_rules;

static inline const rs_ar_field *rs_ar_field_of(const rs_column *column)
{
    return (const rs_ar_field *)column->traits;
}

/* The value as the field would hold it: an enum's label, or NULL for empty text. False, with a
 * reason, if it is not of the field's type. */
bool rs_ar_held(rs_value *out, const rs_column *column, const rs_value *value, rs_arena *arena,
                rs_reject_reason *reason);

/* Add a value that rs_ar_held() gave, as JSON. */
void rs_ar_encode(rs_buffer *out, const rs_column *column, const rs_value *held, rs_arena *arena);

/* The result may borrow from `json`. */
rs_value rs_ar_decode(const rs_column *column, rs_text json, rs_arena *arena);

/* qualification.c */

/* Add a `q` that reaches at least the entries that the test does, or nothing if only all entries
 * are sure to. False if no entry can pass. */
bool rs_ar_qualification(rs_buffer *out, const rs_row_test *test);

/* RS_EJOB at `where` if the condition would mean something else to AR System. */
rs_status rs_ar_check(const rs_query *query, const char *where, rs_error *err);

/* search.c */

/* Reads the entries that a query reaches, in pages and in the order of their request IDs. */
typedef struct {
    rs_ar_store *store;
    rs_row_test test;
    size_t *wanted, wanted_count; /* The columns that are read. */
    rs_value *row;                /* Whole, but NULL in the other columns. */
    rs_buffer qualification, last_id;
    uint64_t passed; /* Entries that the server has given. */
    bool ended;
    rs_ar_exchange exchange;
    rs_text entries; /* What is left of the page. */
    rs_arena arena;  /* For one entry. */
} rs_ar_search;

/* `keys` are a call's parameters without those that it writes. Both are borrowed. */
void rs_ar_search_open(rs_ar_search *search, rs_ar_store *store, const rs_query *query,
                       const rs_value *keys);

/* Fill `row`, which is borrowed until the next call. RS_DONE at the end. */
rs_status rs_ar_search_next(rs_ar_search *search, rs_error *err);

/* A zeroed one is allowed. */
void rs_ar_search_close(rs_ar_search *search);

/* letter_case.c */

/* Set the flag that the form's fields point to. It is false if no entry can show the answer. */
rs_status rs_ar_learn_case(bool *ignores_case, rs_ar_store *store, const rs_table *form,
                           rs_error *err);

/* select.c */

/* The whole rows that the query reaches, in its order and up to its limit, in `arena`. */
rs_status rs_ar_select(const rs_value ***rows, size_t *count, rs_ar_store *store,
                       const rs_query *query, const rs_value *keys, rs_arena *arena, rs_error *err);

rs_status rs_ar_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err);

/* call.c */

rs_status rs_ar_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err);

/* writers.c */

/* Send the exchanges over the store's `writers` connections, passing over those with no method.
 * After a failure no more are begun. */
rs_status rs_ar_send_all(rs_ar_exchange *exchanges, size_t count, rs_ar_store *store,
                         rs_error *err);

/* cursor.c */

extern const rs_cursor_ops rs_ar_cursor_ops;

#endif

/* Read many rows: scans, and the cursors of sources. */
#include "base/monitor.h"
#include "store/mysql/driver.h"
#include "value/numeral.h"

#include <mysqld_error.h>

enum { ROWS_BETWEEN_CHECKS = 4096, BINARY_CHARACTER_SET = 63, FIRST_CELL_BYTES = 128 };
enum { FETCH_FAILED = 1 }; /* As mysql_stmt_fetch() says it. */

static rs_status visit_rows(rs_my *my, const rs_query *query, MYSQL_RES *result, rs_scan_fn *visit,
                            void *context, rs_error *err)
{
    rs_value *values = rs_arena_array(&my->scratch, query->returns.count, sizeof *values);
    rs_status status = RS_OK;
    MYSQL_ROW row = NULL;
    for (size_t count = 0; status == RS_OK && (row = mysql_fetch_row(result)); count++) {
        rs_my_decode_row(values, query, result, row);
        status = visit(context, values, err);
        rs_my_use(my);
        if (status == RS_OK && count % ROWS_BETWEEN_CHECKS == 0)
            status = rs_monitor_check(my->base.options.monitor, err);
    }
    if (status != RS_OK && status != RS_DONE)
        rs_my_interrupt(my);
    return status == RS_OK && mysql_errno(my->conn) ? rs_my_fail(my, NULL, err) : status;
}

rs_status rs_my_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                     rs_scan_fn *visit, void *context, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    rs_buffer sql = {0};
    rs_statement_variant *variant =
        rs_statement_variant_new(&rs_my_dialect, query, parameters, NULL);
    rs_arena_reset(&my->scratch);
    rs_my_add_select(&(rs_my_rendering){&sql, variant, parameters, &my->scratch});
    MYSQL_RES *result = mysql_real_query(rs_my_use(my), sql.bytes, sql.length) == 0
                            ? mysql_use_result(my->conn)
                            : NULL;
    const rs_status status =
        result ? visit_rows(my, query, result, visit, context, err) : rs_my_fail(my, NULL, err);
    mysql_free_result(result);
    rs_statement_variant_free(variant);
    rs_buffer_free(&sql);
    return status;
}

typedef struct {
    rs_my_type type;
    rs_buffer bytes;
    unsigned long length;
    my_bool is_null;
} cell;

/* A result keeps its connection busy to its end, so a cursor has its own, which may only read. It
 * is a prepared statement, which is one statement, and gives every digit of a FLOAT. */
typedef struct {
    rs_cursor base;
    rs_store *connection;
    MYSQL_STMT *statement;
    MYSQL_BIND *binds;
    cell *cells;
    bool is_bound; /* The statement has the binds as they now are. */
    bool unfinished;
} cursor;

static rs_my_type type_of(const MYSQL_FIELD *field)
{
    static const rs_my_type types[MYSQL_TYPE_GEOMETRY + 1] = {
        [MYSQL_TYPE_TINY] = RS_MY_INTEGER,      [MYSQL_TYPE_SHORT] = RS_MY_INTEGER,
        [MYSQL_TYPE_INT24] = RS_MY_INTEGER,     [MYSQL_TYPE_LONG] = RS_MY_INTEGER,
        [MYSQL_TYPE_LONGLONG] = RS_MY_INTEGER,  [MYSQL_TYPE_YEAR] = RS_MY_INTEGER,
        [MYSQL_TYPE_BIT] = RS_MY_BIT,           [MYSQL_TYPE_NEWDECIMAL] = RS_MY_DECIMAL,
        [MYSQL_TYPE_FLOAT] = RS_MY_FLOAT,       [MYSQL_TYPE_DOUBLE] = RS_MY_DOUBLE,
        [MYSQL_TYPE_TIME] = RS_MY_TIME,         [MYSQL_TYPE_DATE] = RS_MY_DATE,
        [MYSQL_TYPE_DATETIME] = RS_MY_DATETIME, [MYSQL_TYPE_TIMESTAMP] = RS_MY_TIMESTAMP,
        [MYSQL_TYPE_JSON] = RS_MY_JSON,
    };
    if (types[field->type] != RS_MY_OTHER)
        return types[field->type];
    return field->charsetnr == BINARY_CHARACTER_SET ? RS_MY_BLOB : RS_MY_TEXT;
}

static void bind_cell(MYSQL_BIND *bind, cell *c, size_t size)
{
    *bind =
        (MYSQL_BIND){.buffer_type = c->type >= RS_MY_FLOAT ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_STRING,
                     .buffer = rs_buffer_room(&c->bytes, size),
                     .buffer_length = size,
                     .length = &c->length,
                     .is_null = &c->is_null};
}

static bool bind_cells(cursor *own)
{
    rs_arena *arena = &own->base.arena;
    MYSQL_RES *fields = mysql_stmt_result_metadata(own->statement);
    if (!fields)
        return false;
    rs_cursor_widen(&own->base, mysql_num_fields(fields));
    own->binds = rs_arena_array(arena, own->base.width, sizeof *own->binds);
    own->cells = rs_arena_array(arena, own->base.width, sizeof *own->cells);
    for (size_t i = 0; i < own->base.width; i++) {
        const MYSQL_FIELD *field = mysql_fetch_field(fields);
        own->base.names[i] = rs_arena_strdup(arena, field->name);
        own->cells[i].type = type_of(field);
        own->base.is_decimal[i] = own->cells[i].type >= RS_MY_INTEGER;
        bind_cell(&own->binds[i], &own->cells[i], FIRST_CELL_BYTES);
    }
    mysql_free_result(fields);
    return true;
}

static rs_status open_cursor(rs_cursor *base, const char *sql, bool users, rs_error *err)
{
    static const char hint[] = "a source's query is one SELECT, which may only read";
    cursor *own = (cursor *)base;
    const rs_my *parent = rs_my_of(base->store);
    rs_status status = RS_OK;
    /* Only the transaction in which the job's own SQL ran can see what that did. */
    if (parent->executed)
        own->connection = base->store;
    else
        status = rs_my_open_another(&own->connection, parent, RS_ACCESS_READ, true, err);
    if (status != RS_OK)
        return status;
    rs_my *my = rs_my_of(own->connection);
    own->statement = mysql_stmt_init(rs_my_use(my));
    const bool is_prepared = mysql_stmt_prepare(own->statement, sql, strlen(sql)) == 0;
    if (is_prepared &&
        (!mysql_stmt_field_count(own->statement) || mysql_stmt_param_count(own->statement)))
        return rs_fail(err, RS_EJOB, base->where, hint,
                       "the query gives no rows, or has a ? in it");
    own->unfinished = is_prepared && mysql_stmt_execute(own->statement) == 0;
    if (own->unfinished && bind_cells(own))
        return RS_OK;
    status = rs_my_fail_statement(my, own->statement, base->where, err);
    if (status == RS_EJOB && users && !*err->hint)
        return rs_fail(err, RS_EJOB, err->where, hint, "%s", err->message);
    return status;
}

static rs_value value_of(const cell *c, rs_arena *arena)
{
    if (c->is_null)
        return (rs_value){.kind = RS_NULL};
    if (c->type >= RS_MY_FLOAT) {
        double real = 0;
        memcpy(&real, c->bytes.bytes, sizeof real);
        return rs_value_real(c->type == RS_MY_FLOAT ? rs_real_through_float(real) : real);
    }
    if (c->type != RS_MY_BIT)
        return rs_my_decode(c->type, c->bytes.bytes, c->length);
    unsigned long long bits = 0;
    for (size_t i = 0; i < c->length; i++)
        bits = bits << 8 | (unsigned char)c->bytes.bytes[i];
    const char *digits = rs_arena_format(arena, "%llu", bits);
    return rs_my_decode(RS_MY_INTEGER, digits, strlen(digits));
}

/* Fetch again each cell that was too long for its buffer. */
static bool fetch_long_cells(cursor *own)
{
    for (unsigned i = 0; i < own->base.width; i++) {
        cell *c = &own->cells[i];
        if (c->is_null || c->length <= own->binds[i].buffer_length)
            continue;
        bind_cell(&own->binds[i], c, c->length);
        if (mysql_stmt_fetch_column(own->statement, &own->binds[i], i, 0) != 0)
            return false;
    }
    return true;
}

/* Some versions of libmariadb zero each cell's length when they bind it, so buffers are bound only
 * here, when the row before is done with. */
static int fetch_row(cursor *own)
{
    if (!own->is_bound && mysql_stmt_bind_result(own->statement, own->binds) != 0)
        return FETCH_FAILED;
    const int outcome = mysql_stmt_fetch(own->statement);
    own->is_bound = outcome != MYSQL_DATA_TRUNCATED;
    if (outcome != MYSQL_DATA_TRUNCATED)
        return outcome;
    return fetch_long_cells(own) ? 0 : FETCH_FAILED;
}

/* The server only warns when it has cut a value, made it NULL for its size, or left rows out. */
static rs_status check_warnings(rs_my *my, const char *where, rs_error *err)
{
    enum { LEVEL, CODE, MESSAGE };
    enum { ANSWER_INCOMPLETE = 1931 }; /* Its name differs between versions of libmariadb. */
    rs_answer warnings;
    const rs_status status =
        rs_my_ask(&warnings, &my->base, "SHOW WARNINGS", NULL, &my->scratch, err);
    for (size_t i = 0; status == RS_OK && i < warnings.count; i++) {
        const char *const *row = rs_answer_row(&warnings, i);
        const long code = strtol(row[CODE], NULL, 10);
        if (code == ER_CUT_VALUE_GROUP_CONCAT || code == ER_WARN_ALLOWED_PACKET_OVERFLOWED ||
            code == ANSWER_INCOMPLETE)
            return rs_fail(err, RS_EDATA, where, "raise that limit, or change the query",
                           "the server cut the query's answer: %s", row[MESSAGE]);
    }
    return status == RS_OK ? RS_DONE : status;
}

static rs_status next_row(rs_cursor *base, rs_error *err)
{
    cursor *own = (cursor *)base;
    rs_my *my = rs_my_of(own->connection);
    if (!own->unfinished)
        return RS_DONE;
    rs_my_use(my);
    const int outcome = fetch_row(own);
    own->unfinished = outcome == 0;
    if (outcome == MYSQL_NO_DATA)
        return check_warnings(my, base->where, err);
    if (!own->unfinished)
        return rs_my_fail_statement(my, own->statement, base->where, err);
    rs_arena_reset(&my->scratch);
    for (size_t i = 0; i < base->width; i++)
        base->row[i] = value_of(&own->cells[i], &my->scratch);
    return rs_monitor_check(my->base.options.monitor, err);
}

static void close_cursor(rs_cursor *base)
{
    cursor *own = (cursor *)base;
    if (own->statement) {
        /* Closing reads all the rows that are left. */
        if (own->unfinished && own->connection != base->store)
            rs_my_interrupt(rs_my_of(own->connection));
        rs_my_use(rs_my_of(own->connection));
        mysql_stmt_close(own->statement);
    }
    for (size_t i = 0; i < base->width; i++)
        rs_buffer_free(&own->cells[i].bytes);
    if (own->connection != base->store)
        rs_store_close(own->connection);
}

const rs_cursor_ops rs_my_cursor_ops = {
    .cursor_size = sizeof(cursor),
    .open = open_cursor,
    .open_table = rs_sql_open_table,
    .next = next_row,
    .close = close_cursor,
};

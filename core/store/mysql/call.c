/* Carry out calls many to a round trip, and find which ones failed when the server refuses.
 *
 * Statements are sent in one packet, and like inserts as one statement. The server undoes a
 * statement that fails and runs none after it, so those are sent again. Runs shrink where calls
 * fail and double where they do not, so the work stays in proportion to the calls. */
#include "base/monitor.h"
#include "store/mysql/driver.h"

#include <mysqld_error.h>

enum { USUAL_PACKET_BYTES = 1 << 20, SHORTEST_RUN = 8 };

/* A statement that was sent, and so will be answered. */
typedef struct {
    size_t first, count; /* Its calls. */
    bool reads_back;     /* It selects what the statement before it wrote. */
} request;

typedef struct {
    rs_my *my;
    rs_call *calls;
    size_t count;
    size_t done;   /* The calls before this have their results. */
    size_t run;    /* How many to try at once. */
    size_t singly; /* Inserts before this go one by one, since one of them is refused. */
    rs_arena *arena;
    rs_buffer sql;
    request *requests;
    size_t request_count;
} batch;

static void start_statement(batch *b, request what)
{
    rs_buffer_text(&b->sql, b->request_count ? ";" : "");
    b->requests[b->request_count++] = what;
}

static size_t room(const batch *b)
{
    return rs_min(b->my->packet_bytes, USUAL_PACKET_BYTES);
}

static bool is_alike(const rs_call *call, const rs_call *first)
{
    const rs_query *query = &first->statement->query;
    if (call->statement != first->statement)
        return false;
    for (size_t i = 0; i < query->writes.count; i++)
        if (call->parameters[i].kind != first->parameters[i].kind &&
            rs_query_omits(query, i, call->parameters[i].kind) !=
                rs_query_omits(query, i, first->parameters[i].kind))
            return false;
    return true;
}

/* Under some settings the server would store the present time in place of this NULL. */
static const rs_column *null_timestamp(const rs_call *call)
{
    const rs_query *query = &call->statement->query;
    for (size_t i = 0; i < query->writes.count; i++) {
        const rs_column *column = &query->table->columns[query->writes.at[i]];
        if (call->parameters[i].kind == RS_NULL && column->not_null && !column->computed &&
            rs_my_column_of(column)->type == RS_MY_TIMESTAMP)
            return column;
    }
    return NULL;
}

/* Add rows for the inserts of the same shape that follow `first`, within half the room. Returns the
 * count. */
static size_t add_more_rows(batch *b, rs_my_rendering use, size_t first, size_t end)
{
    size_t next = first + 1;
    for (; next < end && is_alike(&b->calls[next], &b->calls[first]) &&
           !null_timestamp(&b->calls[next]);
         next++) {
        const size_t length = b->sql.length;
        use.parameters = b->calls[next].parameters;
        rs_buffer_byte(&b->sql, ',');
        rs_my_add_insert_row(&use);
        if (b->sql.length > room(b) / 2) {
            b->sql.length = length;
            break;
        }
    }
    return next - first;
}

static size_t add_insert(batch *b, const rs_my_rendering *use, size_t first, size_t end)
{
    const rs_query *query = use->variant->query;
    const bool reads_back = query->returns.count && !b->my->is_mariadb;
    rs_my_add_insert_head(use);
    rs_my_add_insert_row(use);
    const size_t count = reads_back || first < b->singly ? 1 : add_more_rows(b, *use, first, end);
    b->requests[b->request_count - 1].count = count;
    if (reads_back) {
        start_statement(b, (request){first, 1, true});
        rs_my_add_select_inserted(use);
    } else if (query->returns.count) {
        rs_buffer_text(&b->sql, " RETURNING ");
        rs_my_add_returns(use);
    }
    return count;
}

/* Add the statements for the call at `first`, and perhaps for others. Returns how many calls. */
static size_t add_calls(batch *b, size_t first, size_t end)
{
    const rs_call *call = &b->calls[first];
    const rs_query *query = &call->statement->query;
    const rs_my_rendering use = {&b->sql,
                                 rs_statement_variant_for(call->statement, call->parameters),
                                 call->parameters, &b->my->scratch};
    start_statement(b, (request){first, 1, false});
    switch (query->verb) {
    case RS_SELECT:
        rs_my_add_select(&use);
        break;
    case RS_INSERT:
        return add_insert(b, &use, first, end);
    case RS_UPDATE:
        rs_my_add_update(&use);
        if (query->returns.count) {
            start_statement(b, (request){first, 1, true});
            rs_my_add_select_updated(&use);
        }
        break;
    case RS_DELETE:
        if (query->returns.count) {
            rs_my_add_select_deleted(&use);
            start_statement(b, (request){first, 1, false});
        }
        rs_my_add_delete(&use);
        break;
    }
    return 1;
}

/* Fill one packet, and return where its calls end. The first call may make it too large. */
static size_t fill_packet(batch *b)
{
    const size_t end = rs_min(b->done + b->run, b->count);
    size_t next = b->done;
    b->sql.length = b->request_count = 0;
    while (next < end && b->sql.length < room(b) / 2 && !null_timestamp(&b->calls[next])) {
        const size_t length = b->sql.length, request_count = b->request_count;
        const size_t added = add_calls(b, next, end);
        if (next > b->done && b->sql.length > room(b)) {
            b->sql.length = length;
            b->request_count = request_count;
            break;
        }
        next += added;
    }
    return next;
}

static const rs_value *take_rows(const batch *b, const rs_query *query, MYSQL_RES *result)
{
    const size_t width = query->returns.count;
    rs_value *rows = rs_arena_take(b->arena, mysql_num_rows(result) * width * sizeof *rows);
    rs_value *value = rows;
    for (MYSQL_ROW row = NULL; (row = mysql_fetch_row(result));) {
        rs_my_decode_row(value, query, result, row);
        for (size_t i = 0; i < width; i++, value++)
            *value = rs_value_copy(b->arena, value);
    }
    return rows;
}

/* False if what was read back is not the one row that was written. */
static bool take_result(const batch *b, const request *r, MYSQL_RES *result)
{
    rs_call *calls = &b->calls[r->first];
    const rs_query *query = &calls->statement->query;
    const size_t count = result ? mysql_num_rows(result) : mysql_affected_rows(b->my->conn);
    const rs_value *rows = result ? take_rows(b, query, result) : NULL;
    if (r->reads_back) {
        calls->rows = rows;
        return calls->row_count <= 1 && count == 1;
    }
    for (size_t i = 0; i < r->count; i++) {
        calls[i].row_count = r->count > 1 ? 1 : count;
        if (rows)
            calls[i].rows = rows + i * query->returns.count;
    }
    return true;
}

static rs_status back_off(batch *b, const request *failed, rs_error *err)
{
    rs_call *call = &b->calls[failed->first];
    const rs_query *query = &call->statement->query;
    const rs_reject_reason *refusal = rs_my_refusal(b->my, query->table, b->arena);
    if (!refusal || failed->reads_back)
        return rs_my_fail(b->my, NULL, err);
    if (failed->count > 1) {
        b->done = failed->first;
        b->singly = failed->first + failed->count;
        return RS_OK;
    }
    const bool is_skipped = query->skip_if_duplicate && mysql_errno(b->my->conn) == ER_DUP_ENTRY;
    call->refusal = is_skipped ? NULL : refusal;
    call->row_count = 0;
    b->run = rs_max((failed->first - b->done) * 2, SHORTEST_RUN);
    b->done = failed->first + 1;
    return RS_OK;
}

static rs_status fail_to_read_back(const batch *b, const request *r, rs_error *err)
{
    b->my->failed = true;
    return rs_fail(
        err, RS_EDATA, b->my->base.properties.name,
        "give the table an AUTO_INCREMENT primary key, or one that the job fills",
        "a row that was written to \"%s\" cannot be distinguished from the others, and was not "
        "committed",
        b->calls[r->first].statement->query.table->name);
}

static rs_status send_packet(batch *b, size_t end, rs_error *err)
{
    MYSQL *conn = rs_my_use(b->my);
    const request *astray = NULL;
    for (const request *r = b->requests; r < b->requests + b->request_count; r++) {
        const bool failed = r == b->requests ? mysql_real_query(conn, b->sql.bytes, b->sql.length)
                                             : mysql_next_result(conn);
        MYSQL_RES *result = failed ? NULL : mysql_store_result(conn);
        if (failed || (!result && mysql_errno(conn)))
            return astray ? fail_to_read_back(b, astray, err) : back_off(b, r, err);
        if (!take_result(b, r, result))
            astray = r;
        mysql_free_result(result);
    }
    b->run = rs_max(b->run, (end - b->done) * 2);
    b->done = end;
    return astray ? fail_to_read_back(b, astray, err) : RS_OK;
}

static rs_status try_packet(batch *b, rs_error *err)
{
    rs_call *call = &b->calls[b->done];
    const size_t end = fill_packet(b);
    if (end > b->done && b->sql.length <= b->my->packet_bytes)
        return send_packet(b, end, err);
    if (end == b->done)
        call->refusal = rs_refusal_new(b->arena, RS_REFUSED_NULL, NULL, null_timestamp(call)->name);
    else
        call->refusal = rs_refusal_new(
            b->arena, RS_REFUSED_OTHER,
            rs_arena_format(&b->my->scratch,
                            "its statement of %zu bytes is over the server's max_allowed_packet",
                            b->sql.length),
            NULL);
    b->done++;
    return RS_OK;
}

/* Not under triggers: they would fire at each pass, and IGNORE would silence their errors. */
static bool empties_tree(const rs_query *query)
{
    const rs_table *table = query->table;
    if (query->verb != RS_DELETE || query->keys.count || query->condition || query->returns.count ||
        table->has_triggers)
        return false;
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (strcmp(table->foreign_keys[i].child, table->foreign_keys[i].parent) == 0)
            return true;
    return false;
}

/* InnoDB checks a foreign key at each row, not at the statement's end. So pass up and down the
 * table, deleting the rows that nothing refers to, for as long as there are any. */
static rs_status delete_leaves(size_t *deleted, rs_my *my, const rs_table *table, rs_error *err)
{
    const char *key = table->columns[table->identity.at[0]].traits->ordered;
    for (bool descending = true;; descending = !descending) {
        rs_arena_reset(&my->scratch);
        const char *sql =
            rs_arena_format(&my->scratch, "DELETE IGNORE FROM %s ORDER BY %s%s; SELECT row_count()",
                            table->traits->sql, key, descending ? " DESC" : "");
        rs_answer answer;
        const rs_status status = rs_my_ask(&answer, &my->base, sql, NULL, &my->scratch, err);
        const size_t count = status == RS_OK ? strtoull(answer.cells[0], NULL, 10) : 0;
        if (count == 0)
            return status;
        *deleted += count;
    }
}

rs_status rs_my_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    for (size_t i = 0; !my->in_transaction && i < count; i++)
        if (calls[i].statement->query.verb != RS_SELECT)
            return rs_store_fail_lost(store, NULL, err);

    my->called = my->in_transaction;
    batch b = {my, calls, count, .run = count, .arena = arena};
    b.requests = rs_alloc(count, 2 * sizeof *b.requests);
    size_t leaves = 0;
    rs_status status = count == 1 && empties_tree(&calls->statement->query)
                           ? delete_leaves(&leaves, my, calls->statement->query.table, err)
                           : RS_OK;
    while (status == RS_OK && b.done < count) {
        rs_arena_reset(&my->scratch);
        status = rs_monitor_check(store->options.monitor, err);
        if (status == RS_OK)
            status = try_packet(&b, err);
    }
    if (leaves)
        calls->row_count += leaves;
    /* A deadlock is no row's fault, and the caller would blame the last refusal for it. */
    for (size_t i = 0; status == RS_ELOST && i < count; i++)
        calls[i].refusal = NULL;
    free(b.requests);
    rs_buffer_free(&b.sql);
    return status;
}

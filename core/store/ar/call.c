/* Carry out calls. Each write is one request for one entry, and commits by itself. */
#include "base/text.h"
#include "store/ar/driver.h"

enum { NO_SUCH_ENTRY = 302, OUT_OF_LIMITS = 306, REQUIRED = 307, BLANK = 326, DUPLICATE = 382 };

static const rs_query *query_of(const rs_call *call)
{
    return &call->statement->query;
}

static const rs_value *keys_of(const rs_call *call)
{
    return call->parameters ? call->parameters + query_of(call)->writes.count : NULL;
}

static bool returns_only_id(const rs_query *query)
{
    return !query->returns.count ||
           (query->returns.count == 1 && *query->returns.at == *query->table->identity.at);
}

/* Whether it is a write that needs no search, before or after. */
static bool is_one_request(const rs_call *call)
{
    const rs_query *query = query_of(call);
    const bool names_entry = query->keys.count == 1 && !query->condition &&
                             *query->keys.at == *query->table->identity.at &&
                             keys_of(call)->kind == RS_TEXT;
    return query->verb != RS_SELECT && (query->verb == RS_INSERT || names_entry) &&
           returns_only_id(query);
}

/* Gives why the value cannot be sent, or NULL. */
static const rs_reject_reason *add_value(rs_buffer *body, const rs_column *column,
                                         const rs_value *value, rs_arena *arena)
{
    rs_value held;
    rs_reject_reason reason = {0};
    if (!rs_ar_held(&held, column, value, arena, &reason))
        return rs_refusal_new(arena, RS_REFUSED_TYPE, reason.detail, column->name);
    if (column->automatic && held.kind == RS_NULL)
        return NULL;
    if (column->automatic)
        return rs_refusal_new(arena, RS_REFUSED_OTHER, "only the server gives request IDs",
                              column->name);
    if (body->bytes[body->length - 1] != '{')
        rs_buffer_byte(body, ',');
    rs_buffer_json(body, rs_text_of(column->name));
    rs_buffer_byte(body, ':');
    rs_ar_encode(body, column, &held, arena);
    return NULL;
}

/* Make the request for the entry `id`, which an insert ignores. It has no method if the call has
 * been refused. */
static void compose(rs_ar_exchange *exchange, rs_call *call, const rs_value *id, rs_arena *arena)
{
    static const char *const methods[] = {
        [RS_INSERT] = "POST", [RS_UPDATE] = "PUT", [RS_DELETE] = "DELETE"};
    const rs_query *query = query_of(call);
    assert(!query->resets.count);
    rs_ar_address(exchange, methods[query->verb], "entry", query->table->name);
    if (query->verb != RS_INSERT) {
        rs_buffer_byte(&exchange->path, '/');
        rs_percent_encode(&exchange->path, rs_value_bytes(id), "");
    }
    if (query->verb == RS_DELETE)
        return;
    call->refusal = rs_refusal_of_empty(call, arena);
    rs_buffer_text(&exchange->body, "{\"values\":{");
    for (size_t i = 0; !call->refusal && i < query->writes.count; i++)
        if (call->parameters[i].kind != RS_ABSENT)
            call->refusal = add_value(&exchange->body, &query->table->columns[query->writes.at[i]],
                                      &call->parameters[i], arena);
    rs_buffer_text(&exchange->body, "}}");
    if (call->refusal)
        exchange->method = NULL;
}

/* NULL from a join form or a display-only form. */
static rs_value new_id(const rs_response *response, rs_arena *arena)
{
    const rs_text location = rs_response_header(response, "Location");
    const char *slash = location.bytes ? memrchr(location.bytes, '/', location.length) : NULL;
    if (!slash)
        return (rs_value){.kind = RS_NULL};
    const rs_text id = {slash + 1, location.length - (size_t)(slash + 1 - location.bytes)};
    return rs_value_string(rs_percent_decode(arena, id));
}

static rs_refused how_refused(int64_t number)
{
    if (number == REQUIRED || number == BLANK)
        return RS_REFUSED_NULL;
    if (number == OUT_OF_LIMITS)
        return RS_REFUSED_TYPE;
    return number == DUPLICATE ? RS_REFUSED_UNIQUE : RS_REFUSED_OTHER;
}

/* Count the entry or refuse the call, and give the entry's ID. A delete that is sent again after
 * its answer was lost finds its entry gone. */
static rs_value take_answer(rs_call *call, rs_ar_exchange *exchange, const rs_value *id,
                            rs_arena *arena)
{
    const rs_verb verb = query_of(call)->verb;
    if (exchange->refused && !(verb == RS_DELETE && exchange->number == NO_SUCH_ENTRY))
        call->refusal = rs_refusal_new(arena, how_refused(exchange->number),
                                       rs_buffer_string(&exchange->words), NULL);
    else
        call->row_count++;
    return verb == RS_INSERT ? new_id(&exchange->response, arena) : rs_value_copy(arena, id);
}

static rs_status write_together(rs_ar_store *store, rs_call *calls, size_t count, rs_arena *arena,
                                rs_error *err)
{
    rs_ar_exchange *exchanges = rs_alloc(count, sizeof *exchanges);
    rs_value *ids = rs_arena_array(arena, count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        compose(&exchanges[i], &calls[i], keys_of(&calls[i]), arena);
    const rs_status status = rs_ar_send_all(exchanges, count, store, err);
    for (size_t i = 0; i < count; i++) {
        if (exchanges[i].answered)
            ids[i] = take_answer(&calls[i], &exchanges[i], keys_of(&calls[i]), arena);
        calls[i].rows = &ids[i];
        rs_ar_exchange_free(&exchanges[i]);
    }
    free(exchanges);
    return status;
}

/* Write the entry *row, and unless it is deleted replace that with what it has become. */
static rs_status write_entry(const rs_value **row, rs_ar_store *store, rs_call *call,
                             rs_arena *arena, rs_error *err)
{
    const rs_query *query = query_of(call);
    const rs_table *form = query->table;
    rs_value *known = rs_arena_array(arena, form->column_count, sizeof *known);
    rs_value *id = &known[*form->identity.at];
    rs_ar_exchange exchange = {0};
    if (*row)
        *id = (*row)[*form->identity.at];
    compose(&exchange, call, id, arena);
    rs_status status = call->refusal ? RS_OK : rs_ar_send(&exchange, store, store->client, err);
    if (status == RS_OK && !call->refusal)
        *id = take_answer(call, &exchange, id, arena);
    rs_ar_exchange_free(&exchange);
    if (status != RS_OK || call->refusal || query->verb == RS_DELETE)
        return status;

    const rs_query again = {.table = form, .keys = form->identity, .returns = query->returns};
    const rs_value **found = NULL;
    size_t count = 0;
    if (!returns_only_id(query))
        status = rs_ar_select(&found, &count, store, &again, id, arena, err);
    *row = count ? *found : known;
    return status;
}

static rs_status call_alone(rs_ar_store *store, rs_call *call, rs_arena *arena, rs_error *err)
{
    const rs_query *query = query_of(call);
    const rs_value *new_row = NULL, **rows = &new_row;
    size_t count = 1;
    rs_status status = query->verb == RS_INSERT
                           ? RS_OK
                           : rs_ar_select(&rows, &count, store, query, keys_of(call), arena, err);
    const size_t writes = query->verb == RS_SELECT ? 0 : count;
    call->row_count = count - writes;
    for (size_t i = 0; status == RS_OK && !call->refusal && i < writes; i++)
        status = write_entry(&rows[i], store, call, arena, err);
    if (status != RS_OK || call->refusal)
        return status;
    rs_value *values = rs_arena_array(arena, count * query->returns.count, sizeof *values);
    call->rows = values;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < query->returns.count; j++)
            *values++ = rows[i][query->returns.at[j]];
    return RS_OK;
}

rs_status rs_ar_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t done = 0, run; status == RS_OK && done < count; done += rs_max(run, 1)) {
        for (run = 0; done + run < count && is_one_request(&calls[done + run]);)
            run++;
        status = run ? write_together(rs_ar_store_of(store), calls + done, run, arena, err)
                     : call_alone(rs_ar_store_of(store), &calls[done], arena, err);
    }
    return status;
}

/* Send consecutive inserts of one shape as one COPY. */
#include "store/postgres/driver.h"

enum { CHUNK_BYTES = 32 << 10 };

static bool is_left_out(const rs_call *call, size_t i)
{
    return rs_query_omits(&call->statement->query, i, call->parameters[i].kind);
}

static bool is_alike(const rs_call *call, const rs_call *first)
{
    if (call->statement != first->statement)
        return false;
    for (size_t i = 0; i < first->statement->query.writes.count; i++)
        if (call->parameters[i].kind != first->parameters[i].kind &&
            is_left_out(call, i) != is_left_out(first, i))
            return false;
    return true;
}

size_t rs_pg_copyable(const rs_call *calls, size_t count)
{
    const rs_query *query = &calls->statement->query;
    if (query->verb != RS_INSERT || query->returns.count || query->skip_if_duplicate ||
        !rs_pg_table_of(query->table)->takes_copy ||
        rs_statement_variant_for(calls->statement, calls->parameters)->binding_count == 0)
        return 0;
    size_t alike = 1;
    while (alike < count && is_alike(&calls[alike], calls))
        alike++;
    return alike;
}

static void add_escaped(rs_buffer *out, rs_text text)
{
    static const char letters[256] = {
        ['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', [0] = '0'};
    char *to = rs_buffer_room(out, text.length * 2);
    for (size_t i = 0; i < text.length; i++) {
        const char letter = letters[(unsigned char)text.bytes[i]];
        if (letter) {
            *to++ = '\\';
            *to++ = letter;
        } else {
            *to++ = text.bytes[i];
        }
    }
    out->length = (size_t)(to - out->bytes);
}

static void add_row(rs_buffer *out, rs_pg *pg, const rs_statement_variant *variant,
                    const rs_value *parameters)
{
    for (size_t i = 0; i < variant->binding_count; i++) {
        const rs_column *column = variant->bindings[i].column;
        const rs_value *value = &parameters[variant->bindings[i].parameter];
        if (value->kind == RS_NULL) {
            rs_buffer_text(out, "\\N");
        } else if (value->kind == RS_TEXT && column->type != RS_TYPE_ATTACH &&
                   rs_pg_column_of(column)->oid != RS_PG_MONEY_OID) {
            add_escaped(out, rs_value_bytes(value));
        } else {
            pg->bytes.length = 0;
            rs_pg_encode(&pg->bytes, column, value, &pg->scratch);
            add_escaped(out, rs_buffer_view(&pg->bytes));
        }
        rs_buffer_byte(out, i + 1 < variant->binding_count ? '\t' : '\n');
    }
}

/* In chunks, so that the server works on one while we write the next. libpq keeps what it cannot
 * send yet, and whatever goes wrong shows in the result. */
static void send_rows(rs_pg *pg, const rs_statement_variant *variant, const rs_call *calls,
                      size_t count)
{
    rs_buffer chunk = {0};
    for (size_t i = 0; i < count; i++) {
        add_row(&chunk, pg, variant, calls[i].parameters);
        if (chunk.length >= CHUNK_BYTES || i + 1 == count) {
            PQputCopyData(pg->conn, chunk.bytes, (int)chunk.length);
            chunk.length = 0;
        }
    }
    rs_buffer_free(&chunk);
    PQputCopyEnd(pg->conn, NULL);
}

static const char *copy_sql(rs_pg *pg, const rs_statement_variant *variant)
{
    rs_buffer *sql = &pg->bytes;
    sql->length = 0;
    rs_buffer_format(sql, RS_PG_SAVE_CALLS "; COPY %s", variant->query->table->traits->sql);
    for (size_t i = 0; i < variant->binding_count; i++)
        rs_buffer_format(sql, "%s%s", i ? ", " : " (", variant->bindings[i].column->traits->target);
    rs_buffer_text(sql, ") FROM STDIN");
    return rs_buffer_string(sql);
}

PGresult *rs_pg_copy(rs_pg *pg, rs_call *calls, size_t count)
{
    const rs_statement_variant *variant =
        rs_statement_variant_for(calls->statement, calls->parameters);
    PGresult *result = rs_pg_send(pg, copy_sql(pg, variant), 0, NULL);
    if (PQresultStatus(result) == PGRES_COPY_IN) {
        PQclear(result);
        send_rows(pg, variant, calls, count);
        result = rs_pg_finish(pg);
    }
    /* A foreign table's own triggers may have dropped a row: a success that will not do. */
    if (rs_pg_succeeded(result) && strtoull(PQcmdTuples(result), NULL, 10) == count) {
        PQclear(result);
        result = rs_pg_send(pg, RS_PG_KEEP_CALLS, 0, NULL);
        if (rs_pg_succeeded(result)) {
            PQclear(result);
            for (size_t i = 0; i < count; i++)
                calls[i].row_count = 1;
            return NULL;
        }
    }
    return result ? result : PQmakeEmptyPGresult(NULL, PGRES_FATAL_ERROR);
}

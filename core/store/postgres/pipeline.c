/* Send a run of calls without waiting, then take their results: one round trip for them all. */
#include "store/postgres/driver.h"

#include <inttypes.h>

/* Something that was sent, and so will be answered. */
typedef struct {
    size_t call;                  /* The one to blame if it fails. */
    rs_statement_variant *parsed; /* The variant that it prepares, or NULL. */
    bool gives_result;            /* It is the call itself. */
} request;

typedef struct {
    rs_pg *pg;
    request *requests;
    size_t count;
    bool broken; /* Something could not be sent. */
} pipeline;

static void expect(pipeline *p, int sent, request what)
{
    p->requests[p->count++] = what;
    p->broken |= !sent;
}

static void send_command(pipeline *p, const char *sql, size_t call)
{
    expect(p, PQsendQueryParams(p->pg->conn, sql, 0, NULL, NULL, NULL, NULL, 0),
           (request){.call = call});
}

static void send_variant(pipeline *p, const rs_call *call, size_t place)
{
    rs_pg *pg = p->pg;
    rs_statement_variant *variant = rs_statement_variant_for(call->statement, call->parameters);
    if (variant->kept && !variant->prepared) {
        variant->prepared = rs_arena_format(&variant->arena, "s%" PRIu64, ++pg->names);
        expect(p, PQsendPrepare(pg->conn, variant->prepared, variant->sql, 0, NULL),
               (request){.call = place, .parsed = variant});
    }
    const char *const *values = rs_pg_bind(pg, variant, call->parameters);
    const int count = (int)variant->binding_count;
    expect(p,
           variant->kept
               ? PQsendQueryPrepared(pg->conn, variant->prepared, count, values, NULL, NULL, 0)
               : PQsendQueryParams(pg->conn, variant->sql, count, NULL, values, NULL, NULL, 0),
           (request){.call = place, .gives_result = true});
}

static void send_call(pipeline *p, const rs_call *call, size_t place)
{
    const rs_query *query = &call->statement->query;
    const bool defers = query->verb != RS_SELECT && p->pg->base.savepoint != RS_SAVEPOINT_DEFERS &&
                        rs_pg_table_of(query->table)->defers;
    if (defers)
        send_command(p, "SET CONSTRAINTS ALL DEFERRED", place);
    send_variant(p, call, place);
    if (defers)
        send_command(p, "SET CONSTRAINTS ALL IMMEDIATE", place);
}

static void take_result(rs_call *call, PGresult *result, rs_arena *arena)
{
    const rs_query *query = &call->statement->query;
    const size_t width = query->returns.count;
    call->row_count = strtoull(PQcmdTuples(result), NULL, 10);
    rs_value *rows = rs_arena_take(arena, call->row_count * width * sizeof *rows);
    for (size_t column = 0; column < width; column++) {
        const rs_pg_type type = rs_pg_reading(&query->table->columns[query->returns.at[column]]);
        for (size_t row = 0; row < call->row_count; row++)
            rows[row * width + column] = rs_pg_cell(result, row, column, type, arena);
    }
    call->rows = rows;
}

/* After a failure the server skips the rest, but still answers for each. */
static PGresult *take_results(size_t *culprit, const pipeline *p, rs_call *calls, rs_arena *arena)
{
    PGresult *failure = NULL;
    for (const request *r = p->requests; r < p->requests + p->count; r++) {
        PGresult *result = rs_pg_finish(p->pg);
        const bool succeeded = rs_pg_succeeded(result);
        if (succeeded && r->gives_result)
            take_result(&calls[r->call], result, arena);
        if (!succeeded && r->parsed)
            r->parsed->prepared = NULL;
        if (succeeded || failure) {
            PQclear(result);
        } else {
            failure = result ? result : PQmakeEmptyPGresult(NULL, PGRES_FATAL_ERROR);
            *culprit = r->call;
        }
    }
    return failure;
}

PGresult *rs_pg_pipeline(size_t *culprit, rs_pg *pg, const rs_pg_run *run, rs_arena *arena)
{
    enum { MOST_REQUESTS_A_CALL = 6, MOST_OTHERS = 4 };
    const bool guarded = rs_pg_in_transaction(pg);
    const size_t count = run->count;
    pipeline p = {.pg = pg, .broken = !PQenterPipelineMode(pg->conn)};
    p.requests =
        rs_arena_take(&pg->scratch, (count * MOST_REQUESTS_A_CALL + MOST_OTHERS) * sizeof(request));
    for (size_t i = 0; run->first && run->first[i]; i++)
        send_command(&p, run->first[i], count);
    if (guarded)
        send_command(&p, RS_PG_SAVE_CALLS, count);
    for (size_t i = 0; i < count && !p.broken; i++) {
        if (guarded && run->isolates)
            send_command(&p, RS_PG_SAVE_CALL, count);
        send_call(&p, &run->calls[i], i);
        if (guarded && run->isolates)
            send_command(&p, RS_PG_KEEP_CALL, count);
    }
    if (guarded && !run->holds)
        send_command(&p, RS_PG_KEEP_CALLS, count);
    *culprit = count;
    if (p.broken || !PQpipelineSync(pg->conn))
        return PQmakeEmptyPGresult(NULL, PGRES_FATAL_ERROR);

    PGresult *failure = take_results(culprit, &p, run->calls, arena);
    PQclear(rs_pg_next(pg)); /* The answer to the sync. */
    PQexitPipelineMode(pg->conn);
    return failure;
}

/* Send to the server and wait for its answers, showing lock waits and checking for cancellation. */
#include "base/monitor.h"
#include "store/postgres/driver.h"

#include <poll.h>
#include <sys/socket.h>

enum { POLL_MS = 100, ASIDE_MS = 1000 };

/* How long the server may be silent before we ask why, and how long after we have cancelled. */
static const double curious_seconds = 0.5, abandon_seconds = 5;

void rs_pg_interrupt(const rs_pg *pg)
{
    char unused[256];
    PGcancel *request = PQgetCancel(pg->conn);
    if (request)
        PQcancel(request, unused, sizeof unused);
    PQfreeCancel(request);
}

/* A pooler that has no session free keeps a client waiting for minutes. */
PGresult *rs_pg_ask_aside(const rs_pg *pg, const char *sql)
{
    PGconn *other = rs_pg_connect(pg);
    struct pollfd server = {.fd = PQsocket(other), .events = POLLIN};
    bool answers = PQsendQuery(other, sql);
    while (answers && PQisBusy(other))
        answers = poll(&server, 1, ASIDE_MS) > 0 && PQconsumeInput(other);
    PGresult *result = answers ? PQgetResult(other) : NULL;
    PQfinish(other);
    return result;
}

/* A session cannot say that it waits for a lock, so another one asks, for a moment. */
static bool is_blocked(rs_pg *pg)
{
    if (!pg->backend)
        return false;
    PGresult *result = rs_pg_ask_aside(
        pg, rs_arena_format(&pg->scratch, "SELECT unnest(pg_blocking_pids(%s))", pg->backend));
    const bool blocked = PQntuples(result) > 0;
    PQclear(result);
    return blocked;
}

static void heed_cancel(rs_pg *pg, double now)
{
    if (pg->cancelled_at == 0)
        pg->cancelled_at = now;
    if (now - pg->cancelled_at > abandon_seconds)
        shutdown(PQsocket(pg->conn), SHUT_RDWR);
    else if (!pg->ending)
        rs_pg_interrupt(pg);
}

static void note_silence(rs_pg *pg)
{
    const rs_store_options *options = &pg->base.options;
    const double now = rs_clock_seconds();
    if (pg->quiet_since == 0)
        pg->quiet_since = pg->asked_at = now;
    if (rs_monitor_cancelled(options->monitor)) {
        heed_cancel(pg, now);
    } else if (pg->base.wait.since != 0) {
        rs_wait_continue(&pg->base);
    } else if ((options->monitor || options->on_wait) &&
               now - pg->asked_at > curious_seconds + (pg->asked_at - pg->quiet_since)) {
        pg->asked_at = now;
        if (is_blocked(pg))
            pg->base.wait.since = pg->quiet_since;
    }
}

bool rs_pg_pump(rs_pg *pg)
{
    const int unsent = PQflush(pg->conn);
    struct pollfd server = {.fd = PQsocket(pg->conn), .events = unsent ? POLLIN | POLLOUT : POLLIN};
    if (server.fd < 0)
        return false;
    while (poll(&server, 1, POLL_MS) <= 0)
        note_silence(pg);
    if (pg->quiet_since != 0) {
        pg->quiet_since = pg->cancelled_at = 0;
        rs_wait_end(&pg->base);
    }
    return PQconsumeInput(pg->conn);
}

PGresult *rs_pg_next(rs_pg *pg)
{
    while (PQisBusy(pg->conn))
        if (!rs_pg_pump(pg))
            break;
    return PQgetResult(pg->conn);
}

PGresult *rs_pg_finish(rs_pg *pg)
{
    PGresult *kept = NULL;
    for (PGresult *result = NULL; (result = rs_pg_next(pg));) {
        const ExecStatusType status = PQresultStatus(result);
        const bool failed_already = kept && !rs_pg_succeeded(kept);
        PQclear(failed_already ? result : kept);
        kept = failed_already ? kept : result;
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT ||
            PQstatus(pg->conn) != CONNECTION_OK)
            break;
    }
    return kept;
}

PGresult *rs_pg_send(rs_pg *pg, const char *sql, size_t count, const char *const *values)
{
    const int sent = values
                         ? PQsendQueryParams(pg->conn, sql, (int)count, NULL, values, NULL, NULL, 0)
                         : PQsendQuery(pg->conn, sql);
    return sent ? rs_pg_finish(pg) : NULL;
}

rs_status rs_pg_exec(rs_pg *pg, const char *sql, rs_error *err)
{
    PGresult *result = rs_pg_send(pg, sql, 0, NULL);
    const rs_status status = rs_pg_check(pg, result, NULL, err);
    PQclear(result);
    return status;
}

rs_status rs_pg_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                    rs_arena *arena, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    PGresult *result = rs_pg_send(pg, sql, 1, argument ? &argument : NULL);
    const rs_status status = rs_pg_check(pg, result, NULL, err);
    *out = (rs_answer){.count = (size_t)PQntuples(result), .width = (size_t)PQnfields(result)};
    out->cells = rs_arena_array(arena, out->count * out->width, sizeof *out->cells);
    for (size_t i = 0; i < out->count * out->width; i++) {
        const rs_value cell = rs_pg_cell(result, i / out->width, i % out->width, RS_PG_TEXT, arena);
        out->cells[i] = cell.kind == RS_NULL ? NULL : cell.bytes;
    }
    PQclear(result);
    return status;
}

rs_status rs_pg_enclose(const char **undo, rs_pg *pg, rs_error *err)
{
    const bool nested = rs_pg_in_transaction(pg);
    const rs_status status = rs_pg_exec(pg, nested ? "SAVEPOINT aside" : "BEGIN", err);
    *undo = status != RS_OK ? NULL : nested ? "ROLLBACK TO aside; RELEASE aside" : "ROLLBACK";
    return status;
}

void rs_pg_undo(rs_pg *pg, const char *undo)
{
    /* If this fails, so will the next statement, which can say so. */
    pg->ending = true;
    if (undo)
        PQclear(rs_pg_send(pg, undo, 0, NULL));
    pg->ending = false;
}

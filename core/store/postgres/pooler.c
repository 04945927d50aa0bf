/* Refuse a pooler that lends one session to several clients, before anything is set in it.
 * Settings, prepared statements and advisory locks would all be left for the next client. */
#include "store/postgres/driver.h"

/* Other clients of a busy pool can hide its nature from one try. */
enum { TRIES = 3 };

static const char backend_sql[] = "SELECT pg_backend_pid()";

static rs_status ask_backend(const char **out, rs_pg *pg, rs_error *err)
{
    rs_answer answer;
    const rs_status status = rs_pg_ask(&answer, &pg->base, backend_sql, NULL, &pg->base.arena, err);
    *out = status == RS_OK ? answer.cells[0] : "";
    return status;
}

/* A pool hands out either the session that was used last or another. So either a second client is
 * given ours, or we are given a different one. */
static rs_status is_shared(bool *out, rs_pg *pg, rs_error *err)
{
    rs_status status = RS_OK;
    bool answered = true;
    for (int i = 0; status == RS_OK && answered && !*out && i < TRIES; i++) {
        const char *ours = NULL;
        status = ask_backend(&ours, pg, err);
        PGresult *theirs = rs_pg_ask_aside(pg, backend_sql);
        answered = PQntuples(theirs) > 0;
        *out = strcmp(ours, pg->backend) != 0 ||
               (answered && strcmp(PQgetvalue(theirs, 0, 0), pg->backend) == 0);
        PQclear(theirs);
    }
    return status;
}

rs_status rs_pg_need_own_session(rs_pg *pg, rs_error *err)
{
    bool shared = false;
    rs_status status = ask_backend(&pg->backend, pg, err);
    /* A pooler makes up the ID that it gives libpq. */
    if (status == RS_OK && strtol(pg->backend, NULL, 10) != PQbackendPID(pg->conn))
        status = is_shared(&shared, pg, err);
    if (status != RS_OK || !shared)
        return status;
    return rs_fail(err, RS_EJOB, pg->base.properties.name,
                   "connect to the server itself, or through a pool in session mode"
                   " (pool_mode = session in PgBouncer)",
                   "the connection goes through a pooler that shares sessions between clients,"
                   " and Rowsmith needs one of its own");
}

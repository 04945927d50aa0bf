/* Connect to PostgreSQL, and fix all that changes how the server reads and writes values. */
#include "base/connecting.h"
#include "base/monitor.h"
#include "store/postgres/driver.h"

/* DateStyle keeps the database's order of day and month, which the user's own SQL may count on.
 * Our dates start with a year of four digits, and so read the same in any order. */
const char rs_pg_session_sql[] =
    "SET client_encoding = 'UTF8';"
    " SET DateStyle = 'ISO'; SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres';"
    " SET extra_float_digits = 3; SET bytea_output = 'hex'; SET standard_conforming_strings = on;"
    " SET client_min_messages = error; SET jit = off; SET cursor_tuple_fraction = 1;"
    /* A table must be read from its start each time, or a source's positions would shift. */
    " SET synchronize_seqscans = off";

static const char properties_sql[] =
    "SELECT 'postgresql:' || current_database() || ':' || pg_postmaster_start_time(),"
    " current_setting('max_prepared_transactions')::integer > 0,"
    " coalesce(substring(1::money::text FROM '1([^0-9])0'), '.'), scale(1::money::numeric)";

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

typedef struct {
    char *url;
    bool writes;
    PGconn *conn;
} attempt;

static void make_attempt(void *argument)
{
    attempt *self = argument;
    const bool picks_host = self->writes && !getenv("PGTARGETSESSIONATTRS");
    /* The URL overrides what comes before it. */
    const char *const settings[][2] = {
        {"connect_timeout", getenv("PGCONNECT_TIMEOUT") ? NULL : "10"},
        {"target_session_attrs", picks_host ? "read-write" : NULL},
        {"keepalives_idle", "20"},
        {"keepalives_interval", "5"},
        {"fallback_application_name", "rowsmith"},
        {"dbname", self->url},
        {"client_encoding", "UTF8"},
    };
    const char *keywords[RS_COUNT(settings) + 1] = {0}, *values[RS_COUNT(settings) + 1] = {0};
    for (size_t i = 0; i < RS_COUNT(settings); i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    self->conn = PQconnectdbParams(keywords, values, 1);
}

static void discard_attempt(void *argument)
{
    attempt *self = argument;
    PQfinish(self->conn);
    free(self->url);
    free(self);
}

PGconn *rs_pg_connect(const rs_pg *pg)
{
    const rs_store_options *options = &pg->base.options;
    attempt *self = rs_alloc(1, sizeof *self);
    *self = (attempt){.url = rs_strdup(options->url), .writes = options->access != RS_ACCESS_READ};
    if (!rs_connect_watched(make_attempt, discard_attempt, self, options->monitor))
        return NULL;
    PGconn *conn = self->conn;
    self->conn = NULL;
    discard_attempt(self);
    if (conn)
        PQsetNoticeProcessor(conn, ignore_notice, NULL);
    return conn;
}

static const char *part_of(const PQconninfoOption *parts, const char *keyword)
{
    while (parts->keyword && strcmp(parts->keyword, keyword) != 0)
        parts++;
    return parts->val ? parts->val : "";
}

/* The URL without its password; or NULL if it is malformed. So it is where a password with a bare
 * `@` or `/` has spilled into the other parts, which messages show. */
static const char *public_name(const char *url, rs_arena *arena)
{
    PQconninfoOption *parts = PQconninfoParse(url, NULL);
    if (!parts)
        return NULL;
    const char *user = part_of(parts, "user"), *host = part_of(parts, "host");
    const char *port = part_of(parts, "port"), *database = part_of(parts, "dbname");
    const char *name = NULL;
    const bool spilled = (*host && *host != '/' && strchr(host + 1, '@')) ||
                         port[strspn(port, "0123456789,")] || (*port && strchr(database, '@'));
    if (!spilled && (*host == '/' || strchr(host, ',')))
        name = rs_arena_format(arena, "postgresql://%s%s/%s?host=%s", user, *user ? "@" : "",
                               database, host);
    else if (!spilled)
        name = rs_arena_format(arena, "postgresql://%s%s%s%s%s/%s", user, *user ? "@" : "", host,
                               *port ? ":" : "", port, database);
    PQconninfoFree(parts);
    return name;
}

static rs_status set_up_session(rs_pg *pg, rs_error *err)
{
    rs_store *store = &pg->base;
    const bool reads = store->options.access == RS_ACCESS_READ;
    const char *sql = rs_arena_format(&pg->scratch, "%s; SET lock_timeout = '%ds'%s",
                                      rs_pg_session_sql, RS_LOCK_PATIENCE_SECONDS,
                                      reads ? "; SET default_transaction_read_only = on" : "");
    rs_answer properties = {0};
    rs_status status = rs_pg_exec(pg, sql, err);
    if (status == RS_OK)
        status = rs_pg_ask(&properties, store, properties_sql, NULL, &store->arena, err);
    if (status != RS_OK)
        return status;
    store->properties.identity = properties.cells[0];
    store->properties.two_phase = rs_cell_is_true(properties.cells[1]);
    pg->money = (rs_pg_money){*properties.cells[2], (int)strtol(properties.cells[3], NULL, 10)};
    /* So that a dead run's advisory locks go even while its session waits. Not all servers can. */
    PQclear(rs_pg_send(pg, "SET client_connection_check_interval = '1s'", 0, NULL));
    return RS_OK;
}

rs_status rs_pg_open(rs_store *store, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    store->properties =
        (rs_store_properties){.name = public_name(store->options.url, &store->arena),

                              .round_trips = true,
                              .may_deadlock = true,
                              .commit_in_doubt = true,
                              .coerces_values = true};
    /* libpq's own message would quote the URL, password and all. */
    if (!store->properties.name)
        return rs_fail(err, RS_EJOB, store->options.where,
                       "write postgresql://USER@HOST:PORT/DATABASE?NAME=VALUE; in a password,"
                       " write @ as %40, / as %2F and % as %25",
                       "the PostgreSQL URL is malformed, or has an unknown parameter");
    pg->conn = rs_pg_connect(pg);
    if (!pg->conn && rs_monitor_cancelled(store->options.monitor))
        return rs_monitor_check(store->options.monitor, err);
    if (PQstatus(pg->conn) != CONNECTION_OK || PQsetnonblocking(pg->conn, 1) != 0)
        return rs_fail(err, RS_EIO, store->properties.name,
                       "check the URL and that the server runs; a password can come from"
                       " PGPASSWORD or ~/.pgpass",
                       "cannot connect: %s", rs_pg_complaint(pg));
    const rs_status status = rs_pg_need_own_session(pg, err);
    if (status == RS_OK)
        return set_up_session(pg, err);
    /* The locks that closing would release are not ours. */
    PQfinish(pg->conn);
    pg->conn = NULL;
    return status;
}

void rs_pg_close(rs_store *store)
{
    rs_pg *pg = rs_pg_of(store);
    /* The server would do this too, but perhaps after our caller has come to count on it. */
    if (PQstatus(pg->conn) == CONNECTION_OK)
        rs_pg_undo(pg, "ROLLBACK; SELECT pg_advisory_unlock_all()");
    PQfinish(pg->conn);
    rs_arena_free(&pg->scratch);
    rs_buffer_free(&pg->bytes);
}

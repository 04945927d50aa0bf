/* Connect to MariaDB or MySQL, and fix all that changes how the server reads and writes values. */
#include "base/connecting.h"
#include "base/monitor.h"
#include "store/mysql/driver.h"

enum { CONNECT_SECONDS = 10, PACKET_OVERHEAD = 64 };

typedef enum { TLS_OFF, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFIED } tls;

/* Zero dates are allowed so that an undo can put them back. A row's own never get this far.
 * Variables enter the user's SQL as standard literals, in which a backslash is no escape.
 * At its limits on GROUP_CONCAT and on recursion, the server would cut a query's answer short. */
static const char session_sql[] =
    "SET NAMES utf8mb4; SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,"
    "NO_BACKSLASH_ESCAPES,"
    "ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',"
    " lc_messages = 'en_US', autocommit = 1, completion_type = 0, sql_safe_updates = 0,"
    " sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, wait_timeout = 604800,"
    " group_concat_max_len = @@max_allowed_packet /*M! , max_recursive_iterations = 4294967295 */,"
    " net_write_timeout = 86400 /*!80003 , information_schema_stats_expiry = 0 */";

static const char properties_sql[] =
    "SELECT concat_ws(':', 'mysql', @@hostname, @@datadir, database()), database(),"
    " @@max_allowed_packet, version() LIKE '%MariaDB%'";

/* libmariadb cannot check a certificate without its host name, so verify-ca checks both. */
static bool read_tls(tls *out, const rs_my_url *url)
{
    static const struct {
        const char *name;
        tls mode;
    } modes[] = {{"disable", TLS_OFF},        {"allow", TLS_PREFERRED},
                 {"prefer", TLS_PREFERRED},   {"require", TLS_REQUIRED},
                 {"verify-ca", TLS_VERIFIED}, {"verify-full", TLS_VERIFIED}};
    *out = url->socket ? TLS_OFF : TLS_PREFERRED;
    for (size_t i = 0; url->sslmode && i < RS_COUNT(modes); i++) {
        if (strcmp(url->sslmode, modes[i].name) == 0) {
            *out = modes[i].mode == TLS_REQUIRED && url->sslrootcert ? TLS_VERIFIED : modes[i].mode;
            return true;
        }
    }
    return !url->sslmode;
}

static void set_tls(MYSQL *conn, const rs_my_url *url, tls mode)
{
    mysql_options(conn, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(bool){mode == TLS_VERIFIED});
    mysql_options(conn, MYSQL_OPT_SSL_ENFORCE, &(bool){mode != TLS_OFF});
    if (mode == TLS_OFF)
        return;
    if (url->sslrootcert && strcmp(url->sslrootcert, "system") != 0)
        mysql_options(conn, MYSQL_OPT_SSL_CA, url->sslrootcert);
    mysql_options(conn, MYSQL_OPT_SSL_CRL, url->sslcrl);
    mysql_options(conn, MYSQL_OPT_SSL_CERT, url->sslcert);
    mysql_options(conn, MYSQL_OPT_SSL_KEY, url->sslkey);
    mysql_options(conn, MARIADB_OPT_TLS_PASSPHRASE, url->sslpassword);
}

static unsigned number_or(const char *text, unsigned otherwise)
{
    return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

typedef struct {
    rs_arena arena;
    MYSQL *conn;
    const char *host, *user, *password, *database, *socket;
    unsigned port;
    bool connected;
} attempt;

static attempt *new_attempt(MYSQL *conn, const rs_my_url *url)
{
    attempt *self = rs_alloc(1, sizeof *self);
    self->conn = conn;
    self->host = rs_arena_strdup(&self->arena, url->socket ? "localhost" : url->host);
    self->user = rs_arena_strdup(&self->arena, url->user);
    self->password = rs_arena_strdup(&self->arena, url->password);
    self->database = rs_arena_strdup(&self->arena, url->database);
    self->socket = rs_arena_strdup(&self->arena, url->socket);
    self->port = number_or(url->port, 0);
    return self;
}

static void make_attempt(void *argument)
{
    attempt *self = argument;
    self->connected = mysql_real_connect(
        self->conn, self->host, self->user, self->password, self->database, self->port,
        self->socket, CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS | CLIENT_MULTI_RESULTS);
}

static void discard_attempt(void *argument)
{
    attempt *self = argument;
    mysql_close(self->conn);
    rs_arena_free(&self->arena);
    free(self);
}

static rs_status connect_to_server(rs_my *my, tls mode, rs_error *err)
{
    const rs_my_url *url = &my->url;
    const char *name = my->base.properties.name;
    my->conn = mysql_init(NULL);
    if (!my->conn)
        return rs_fail(err, RS_EIO, name, NULL, "cannot start libmariadb");
    mysql_options(my->conn, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(my->conn, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(my->conn, MYSQL_OPT_CONNECT_TIMEOUT,
                  &(unsigned){number_or(url->connect_timeout, CONNECT_SECONDS)});
    /* Otherwise localhost means the default socket, whatever the port. */
    if (url->socket || url->port)
        mysql_options(my->conn, MYSQL_OPT_PROTOCOL,
                      &(unsigned){url->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP});
    set_tls(my->conn, url, mode);
    attempt *made = new_attempt(my->conn, url);
    if (!rs_connect_watched(make_attempt, discard_attempt, made, my->base.options.monitor)) {
        my->conn = NULL;
        return rs_monitor_check(my->base.options.monitor, err);
    }
    const bool connected = made->connected;
    made->conn = NULL;
    discard_attempt(made);
    if (!connected)
        return rs_fail(err, RS_EIO, name,
                       "check the URL and that the server runs; a password can come from MYSQL_PWD",
                       "cannot connect: %s", mysql_error(my->conn));
    if (mode >= TLS_REQUIRED && !mysql_get_ssl_cipher(my->conn))
        return rs_fail(err, RS_EIO, name, "give the server a certificate, or change sslmode",
                       "cannot connect: the server does not offer TLS");
    rs_my_watch(my);
    return RS_OK;
}

/* At the default isolation a select would miss a key that an insert then meets. */
static const char *settings(rs_my *my)
{
    return rs_arena_format(&my->scratch,
                           "%s, innodb_lock_wait_timeout = %d, lock_wait_timeout = %d;"
                           " SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED%s",
                           session_sql, RS_LOCK_PATIENCE_SECONDS, RS_LOCK_PATIENCE_SECONDS,
                           my->base.options.access == RS_ACCESS_READ ? ", READ ONLY" : "");
}

static rs_status set_up_session(rs_my *my, rs_error *err)
{
    enum { IDENTITY, DATABASE, PACKET, IS_MARIADB };
    rs_store *store = &my->base;
    rs_answer answer;
    const char *sql = rs_arena_format(&my->scratch, "%s; %s", settings(my), properties_sql);
    const rs_status status = rs_my_ask(&answer, store, sql, NULL, &store->arena, err);
    if (status != RS_OK)
        return status;
    store->properties.identity = answer.cells[IDENTITY];
    my->database = answer.cells[DATABASE];
    my->packet_bytes = strtoul(answer.cells[PACKET], NULL, 10) - PACKET_OVERHEAD;
    my->is_mariadb = rs_cell_is_true(answer.cells[IS_MARIADB]);
    /* MySQL lists prepared transactions only to users who have XA_RECOVER_ADMIN. */
    store->properties.two_phase =
        my->is_mariadb || rs_my_run(my, "XA RECOVER; DO @@xa_detach_on_prepare");
    return RS_OK;
}

rs_status rs_my_open(rs_store *store, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    tls mode = TLS_OFF;
    if (!rs_my_url_parse(&my->url, store->options.url, &store->arena))
        return rs_fail(err, RS_EJOB, store->options.where,
                       "write mariadb://USER@HOST:PORT/DATABASE?NAME=VALUE; in a password,"
                       " write / as %2F, ? as %3F and % as %25",
                       "the URL is malformed, names no database, or has an unknown parameter");
    if (!read_tls(&mode, &my->url))
        return rs_fail(err, RS_EJOB, store->options.where,
                       "write disable, prefer, require, verify-ca or verify-full",
                       "the URL has an unknown sslmode");
    store->properties =
        (rs_store_properties){.name = rs_my_url_name(&my->url, store->options.url, &store->arena),
                              .round_trips = true,
                              .may_deadlock = true,
                              .commit_in_doubt = true,
                              .coerces_values = true,
                              .ddl_commits = true};
    const rs_status status = connect_to_server(my, mode, err);
    return status == RS_OK ? set_up_session(my, err) : status;
}

rs_status rs_my_open_another(rs_store **out, const rs_my *my, rs_access access, bool watched,
                             rs_error *err)
{
    rs_store_options options = my->base.options;
    options.access = access;
    if (!watched) {
        options.monitor = NULL;
        options.on_wait = NULL;
    }
    return rs_store_open(out, &options, err);
}

/* The transaction is an XA one, in which the server refuses whatever would commit. */
rs_status rs_my_execute(rs_store *store, const char *sql, const char *where, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    if (!my->in_transaction)
        return rs_store_fail_lost(store, NULL, err);
    assert(my->xid.length);
    my->executed = true;
    return rs_my_run(my, sql) ? rs_my_exec(my, session_sql, err) : rs_my_fail(my, where, err);
}

void rs_my_close(rs_store *store)
{
    rs_my *my = rs_my_of(store);
    /* The server would do this too, but perhaps after our caller has come to count on it. */
    rs_my_transaction_ops.rollback(store);
    /* mysql_reset_connection() never returns if the server died in the middle of an answer. */
    if (my->has_locks)
        rs_my_clean_up(my, "DO RELEASE_ALL_LOCKS()");
    rs_my_use(my);
    mysql_close(my->conn);
    rs_buffer_free(&my->xid);
    rs_buffer_free(&my->unlocks);
    rs_arena_free(&my->scratch);
}

/* Connect through an ODBC driver, and report what it says. */
#include "base/connecting.h"
#include "base/monitor.h"
#include "base/text.h"
#include "job/odbc_string.h"
#include "store/odbc/driver.h"

#include <rowsmith/job.h>

#define CONNECT_SECONDS 10 /* A literal, since ODBC takes it in a pointer. */

/* Added unless the string sets them. A driver passes over those that are not its own. */
static const char *const defaults[][2] = {
    {"NoCreat", "1"},         /* SQLite: a misspelt path makes no file. */
    {"StepAPI", "1"},         /* SQLite: stream. */
    {"UseDeclareFetch", "1"}, /* PostgreSQL: stream. */
    {"BoolsAsChar", "0"},     /* PostgreSQL: a boolean is no text. */
    {"NO_CACHE", "1"},        /* MariaDB and MySQL: stream, */
    {"FORWARDONLY", "1"},     /* which needs this too. */
};

static bool has_attribute(const char *string, const char *name)
{
    for (rs_odbc_attribute attribute; rs_odbc_attribute_next(&attribute, &string);)
        if (rs_text_alike(attribute.name, rs_text_of(name)))
            return true;
    return false;
}

static void add_defaults(rs_buffer *out, const char *string)
{
    rs_buffer_text(out, string);
    if (out->length && out->bytes[out->length - 1] == ';')
        out->length--;
    for (size_t i = 0; i < RS_COUNT(defaults); i++)
        if (!has_attribute(string, defaults[i][0]))
            rs_buffer_format(out, ";%s=%s", defaults[i][0], defaults[i][1]);
}

/* A driver may quote the connection string. */
static void hide_passwords(char *words, const char *string)
{
    for (rs_odbc_attribute attribute; rs_odbc_attribute_next(&attribute, &string);) {
        rs_text secret = attribute.value;
        if (!rs_odbc_attribute_is_secret(&attribute))
            continue;
        if (secret.length > 2 && *secret.bytes == '{')
            secret = (rs_text){secret.bytes + 1, secret.length - 2};
        for (char *at = words;
             secret.length && (at = memmem(at, strlen(at), secret.bytes, secret.length));
             at += secret.length)
            memset(at, '*', secret.length);
    }
}

rs_status rs_odbc_fail(const rs_odbc *odbc, SQLSMALLINT handle_type, SQLHANDLE handle,
                       const char *where, rs_error *err)
{
    char state[SQL_SQLSTATE_SIZE + 1] = "", words[1024] = "the driver gives no reason";
    SQLGetDiagRec(handle_type, handle, 1, (SQLCHAR *)state, &(SQLINTEGER){0}, (SQLCHAR *)words,
                  sizeof words, &(SQLSMALLINT){0});
    hide_passwords(words, rs_odbc_string(odbc->base.options.url));
    for (char *at = words; (at = strpbrk(at, "\r\n\t"));)
        *at = ' ';
    const char *name = odbc->base.properties.name;
    if (handle_type == SQL_HANDLE_STMT)
        return rs_fail(err, where && strncmp(state, "08", 2) != 0 ? RS_EJOB : RS_EIO,
                       where ? where : name, NULL, "the query failed: %s", words);
    /* These come from the driver manager, before any database is reached. */
    if (strncmp(state, "IM", 2) == 0 || strcmp(state, "01000") == 0)
        return rs_fail(err, RS_EJOB, odbc->base.options.where ? odbc->base.options.where : name,
                       "write Driver=NAME for a driver in odbcinst.ini, or DSN=NAME for a data "
                       "source in odbc.ini",
                       "cannot load the ODBC driver: %s", words);
    return rs_fail(err, RS_EIO, name, "check the connection string and that the server runs",
                   "cannot connect: %s", words);
}

typedef struct {
    rs_odbc_connection connection;
    rs_buffer string;
    SQLRETURN returned;
} attempt;

static void make_attempt(void *argument)
{
    attempt *self = argument;
    SQLHDBC handle = self->connection.handle;
    SQLSetConnectAttr(handle, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)CONNECT_SECONDS, 0);
    self->returned = SQLDriverConnect(handle, NULL, (SQLCHAR *)rs_buffer_string(&self->string),
                                      SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
}

static void discard_attempt(void *argument)
{
    attempt *self = argument;
    rs_odbc_disconnect(&self->connection);
    rs_buffer_free(&self->string);
    free(self);
}

static bool allocate(rs_odbc_connection *out)
{
    return SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &out->environment)) &&
           SQL_SUCCEEDED(SQLSetEnvAttr(out->environment, SQL_ATTR_ODBC_VERSION,
                                       (SQLPOINTER)SQL_OV_ODBC3, 0)) &&
           SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, out->environment, &out->handle));
}

rs_status rs_odbc_connect(rs_odbc_connection *out, rs_odbc *odbc, rs_error *err)
{
    const rs_store_options *options = &odbc->base.options;
    if (!allocate(out))
        return rs_fail(err, RS_EIO, odbc->base.properties.name, NULL, "cannot start unixODBC");
    attempt *made = rs_alloc(1, sizeof *made);
    made->connection = *out;
    *out = (rs_odbc_connection){0};
    add_defaults(&made->string, rs_odbc_string(options->url));
    if (!rs_connect_watched(make_attempt, discard_attempt, made, options->monitor))
        return rs_monitor_check(options->monitor, err);
    const bool connected = SQL_SUCCEEDED(made->returned);
    *out = made->connection;
    made->connection = (rs_odbc_connection){0};
    discard_attempt(made);
    return connected ? RS_OK : rs_odbc_fail(odbc, SQL_HANDLE_DBC, out->handle, NULL, err);
}

void rs_odbc_disconnect(rs_odbc_connection *connection)
{
    if (connection->handle) {
        SQLEndTran(SQL_HANDLE_DBC, connection->handle, SQL_ROLLBACK);
        SQLDisconnect(connection->handle);
        SQLFreeHandle(SQL_HANDLE_DBC, connection->handle);
    }
    if (connection->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, connection->environment);
    *connection = (rs_odbc_connection){0};
}

rs_status rs_odbc_open(rs_store *store, rs_error *err)
{
    rs_odbc *odbc = rs_odbc_of(store);
    char *name = rs_url_without_password(store->options.url);
    store->properties.name = store->properties.identity = rs_arena_strdup(&store->arena, name);
    free(name);
    if (store->options.access != RS_ACCESS_READ)
        return rs_fail(err, RS_EJOB, store->options.where,
                       "load into SQLite, PostgreSQL or MariaDB",
                       "an ODBC connection cannot be a target");
    const rs_status status = rs_odbc_connect(&odbc->connection, odbc, err);
    char quote[8] = "";
    if (status == RS_OK)
        SQLGetInfo(odbc->connection.handle, SQL_IDENTIFIER_QUOTE_CHAR, quote, sizeof quote, NULL);
    odbc->quote = (char)(*quote > ' ' ? *quote : '"');
    return status;
}

void rs_odbc_close(rs_store *store)
{
    rs_odbc_disconnect(&rs_odbc_of(store)->connection);
}

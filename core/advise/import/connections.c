/* Where a pipeline's data is: its connections, tables and files. */
#include "advise/import/ktr.h"

#include "job/odbc_string.h"
#include "job/paths.h"
#include "job/url.h"
#include "job/variables.h"

static const char *without_own_folder(const char *name)
{
    static const char *const folders[] = {
        "${Internal.Transformation.Filename.Directory}", "${Internal.Job.Filename.Directory}",
        "${Internal.Entry.Current.Directory}",           "${Internal.Pipeline.Filename.Directory}",
        "${Internal.Pipeline.Filename.Folder}",          "${Internal.Entry.Current.Folder}",
    };
    for (size_t i = 0; i < RS_COUNT(folders); i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(name, folders[i], length) == 0)
            return name[length] ? name + length + strspn(name + length, "/") : ".";
    }
    return name;
}

const char *rs_ktr_path(rs_ktr *ktr, const char *name)
{
    char *path = rs_arena_strdup(&ktr->arena, name);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (strncmp(path, "file://", strlen("file://")) == 0)
        path += strlen("file://");
    if (strstr(path, "://"))
        rs_ktr_refuse(ktr, "its file is not on this machine");
    else if (strstr(path, ":/"))
        rs_ktr_note(ktr, "%s is a Windows path, which you will have to change", path);
    return without_own_folder(path);
}

/* A part of a URL, with its variables left to be filled. */
static const char *url_part(rs_ktr *ktr, const xmlNode *connection, const char *path)
{
    rs_buffer part = {0};
    const char *text = rs_ktr_with_variables(ktr, connection, path);
    const char *special = rs_has_variable(text) ? "" : "%:/?@&# ";
    for (; *text; text++)
        rs_buffer_format(&part, strchr(special, *text) ? "%%%02X" : "%c", *text);
    return rs_ktr_take_buffer(ktr, &part);
}

static const xmlNode *connection_called(rs_ktr *ktr, const char *name)
{
    const xmlNode *node = rs_ktr_find(ktr->root, "connection");
    while (node && !rs_name_alike(rs_ktr_text(ktr, node, "name"), name))
        node = rs_ktr_next(node);
    return node;
}

static const char *attribute(rs_ktr *ktr, const xmlNode *connection, const char *code)
{
    const xmlNode *node = rs_ktr_find(connection, "attributes/attribute");
    while (node && !rs_ktr_is(ktr, node, "code", code))
        node = rs_ktr_next(node);
    return rs_ktr_with_variables(ktr, node, "attribute");
}

/* Only their names, since an option may be a password. */
static void note_options(rs_ktr *ktr, const xmlNode *connection)
{
    const char *name = rs_ktr_text(ktr, connection, "name");
    const char *prefix =
        rs_ktr_format(ktr, "EXTRA_OPTION_%s.", rs_ktr_text(ktr, connection, "type"));
    for (const xmlNode *node = rs_ktr_find(connection, "attributes/attribute"); node;
         node = rs_ktr_next(node)) {
        const char *code = rs_ktr_text(ktr, node, "code");
        if (rs_ktr_is(ktr, node, "attribute", "") || strstr(code, ".instance"))
            continue;
        if (strcmp(code, "SQL_CONNECT") == 0)
            rs_ktr_note(ktr, "the SQL that \"%s\" ran on connecting is not run", name);
        else if (strncmp(code, prefix, strlen(prefix)) == 0)
            rs_ktr_note(ktr, "the JDBC option %s of \"%s\" is not in the job's URL",
                        code + strlen(prefix), name);
    }
}

/* What the names of a connection's variables start with: "SHOP_" for "shop". */
static const char *variable_prefix(rs_ktr *ktr, const char *name)
{
    return rs_ktr_variable_name(ktr, rs_ktr_format(ktr, "%s_", name));
}

static const char *own_variable(rs_ktr *ktr, const xmlNode *connection, const char *suffix)
{
    return rs_ktr_format(ktr, "${%s%s}", variable_prefix(ktr, rs_ktr_text(ktr, connection, "name")),
                         suffix);
}

/* The variable that gives the password, or "" if the URL has none. A stored password belongs in
 * `place`; or, if that is NULL, in a new variable. */
static const char *password_variable(rs_ktr *ktr, const xmlNode *connection, const char *place)
{
    const char *password = rs_ktr_with_variables(ktr, connection, "password");
    if (rs_ktr_is_variable(password))
        return password;
    if (!*password || strcmp(password, "Encrypted ") == 0)
        return "";
    const char *variable = place ? "" : own_variable(ktr, connection, "PASSWORD");
    rs_ktr_note(ktr, "the password of \"%s\" was left out; put it in %s",
                rs_ktr_text(ktr, connection, "name"), place ? place : variable);
    return variable;
}

/* `mark` and the port; or "" for the usual port. */
static const char *port_after(rs_ktr *ktr, const xmlNode *connection, char mark)
{
    const char *port = url_part(ktr, connection, "port");
    return *port && *port != '-' ? rs_ktr_format(ktr, "%c%s", mark, port) : "";
}

static const char *server_url(rs_ktr *ktr, const xmlNode *connection, const char *scheme,
                              const char *password_place)
{
    const char *user = url_part(ktr, connection, "username");
    const char *password = password_variable(ktr, connection, password_place);
    const char *login = *password ? rs_ktr_format(ktr, "%s:%s", user, password) : user;
    return rs_ktr_format(ktr, "%s://%s%s%s%s/%s", scheme, login, *login ? "@" : "",
                         url_part(ktr, connection, "server"), port_after(ktr, connection, ':'),
                         url_part(ktr, connection, "database"));
}

/* ";KEY=VALUE" for a connection string, or "" if there is no value. */
static const char *odbc_pair(rs_ktr *ktr, const char *key, const char *value)
{
    if (!*value)
        return "";
    return rs_ktr_format(ktr, strchr(value, ';') ? ";%s={%s}" : ";%s=%s", key, value);
}

static const char *sql_server_address(rs_ktr *ktr, const xmlNode *connection)
{
    const char *instance = attribute(
        ktr, connection,
        rs_ktr_format(ktr, "EXTRA_OPTION_%s.instance", rs_ktr_text(ktr, connection, "type")));
    const char *server =
        rs_ktr_format(ktr, "%s%s%s%s", rs_ktr_with_variables(ktr, connection, "server"),
                      *instance ? "\\" : "", instance, port_after(ktr, connection, ','));
    return rs_ktr_format(
        ktr, "%s%s", odbc_pair(ktr, "Server", server),
        odbc_pair(ktr, "Database", rs_ktr_with_variables(ktr, connection, "database")));
}

static const char *oracle_address(rs_ktr *ktr, const xmlNode *connection)
{
    const char *server = rs_ktr_with_variables(ktr, connection, "server");
    const char *database = rs_ktr_with_variables(ktr, connection, "database");
    if (!*server)
        return odbc_pair(ktr, "DBQ", database);
    if (*database != '/')
        rs_ktr_note(ktr, "the SID of \"%s\" is taken for its service name",
                    rs_ktr_text(ktr, connection, "name"));
    return odbc_pair(ktr, "DBQ",
                     rs_ktr_format(ktr, "%s%s/%s", server, port_after(ktr, connection, ':'),
                                   database + strspn(database, "/:")));
}

static const char *odbc_url(rs_ktr *ktr, const xmlNode *connection, const char *address)
{
    const char *driver = own_variable(ktr, connection, "DRIVER");
    rs_ktr_note(ktr, "\"%s\" is read through ODBC, and %s names its driver",
                rs_ktr_text(ktr, connection, "name"), driver);
    return rs_ktr_format(ktr, "odbc:Driver=%s%s%s%s", driver, address,
                         odbc_pair(ktr, "UID", rs_ktr_with_variables(ktr, connection, "username")),
                         odbc_pair(ktr, "PWD", password_variable(ktr, connection, NULL)));
}

static const char *url_to_fill_in(rs_ktr *ktr, const char *name, const char *why)
{
    const char *stem = variable_prefix(ktr, name);
    const char *url = rs_ktr_format(ktr, "${%sURL}", stem);
    /* Names that differ only in their punctuation must not share a database. */
    int copy = 1;
    for (const rs_element *e = rs_element_child(rs_job_root(ktr->job), "connection"); e;
         e = rs_element_next(e, "connection"))
        if (rs_text_equal(rs_text_of(rs_element_get(e, "url")), rs_text_of(url)))
            url = rs_ktr_format(ktr, "${%sURL_%d}", stem, ++copy);
    rs_ktr_note(ktr, "the connection \"%s\" %s, so the variable %s gives its URL", name, why, url);
    return url;
}

static const char *url_for(rs_ktr *ktr, const char *name, bool is_target)
{
    const xmlNode *node = connection_called(ktr, name);
    note_options(ktr, node);
    if (!node)
        return url_to_fill_in(ktr, name, "is defined outside the pipeline");
    if (!rs_ktr_is(ktr, node, "access", "Native") && !rs_ktr_is(ktr, node, "access", ""))
        return url_to_fill_in(ktr, name,
                              rs_ktr_format(ktr, "reaches %s by %s", rs_ktr_text(ktr, node, "type"),
                                            rs_ktr_text(ktr, node, "access")));
    if (rs_ktr_is(ktr, node, "type", "POSTGRESQL"))
        return server_url(ktr, node, "postgresql", "~/.pgpass or PGPASSWORD");
    if (rs_ktr_is(ktr, node, "type", "MYSQL"))
        return server_url(ktr, node, "mysql", "MYSQL_PWD");
    if (rs_ktr_is(ktr, node, "type", "MARIADB"))
        return server_url(ktr, node, "mariadb", "MYSQL_PWD");
    /* ODBC is only read from. */
    if (!is_target &&
        (rs_ktr_is(ktr, node, "type", "MSSQL") || rs_ktr_is(ktr, node, "type", "MSSQLNATIVE")))
        return odbc_url(ktr, node, sql_server_address(ktr, node));
    if (!is_target && rs_ktr_is(ktr, node, "type", "ORACLE"))
        return odbc_url(ktr, node, oracle_address(ktr, node));
    if (rs_ktr_is(ktr, node, "type", "SQLITE"))
        return rs_ktr_format(ktr, "sqlite:%s",
                             rs_ktr_path(ktr, rs_ktr_with_variables(ktr, node, "database")));
    return url_to_fill_in(ktr, name,
                          rs_ktr_format(ktr, "is to %s", rs_ktr_text(ktr, node, "type")));
}

static const char *given_url(rs_ktr *ktr, const rs_element *connection)
{
    const char *given = ktr->import->options->database;
    char *safe = rs_url_without_password(given);
    if (strcmp(safe, given) != 0)
        rs_ktr_note(ktr,
                    "the password that you gave was left out; put it in ~/.pgpass or PGPASSWORD");
    const char *url = rs_ktr_format(
        ktr, "%s", rs_url_starts_with_variable(safe) ? safe : rs_url_of(&ktr->arena, safe));
    free(safe);
    return rs_path_rebase(connection, rs_setting_entry_find(connection->type, "url"), url, ".",
                          rs_job_folder(ktr->job));
}

static const rs_element *element_called(const rs_ktr *ktr, const char *name)
{
    const rs_element *e = rs_element_child(rs_job_root(ktr->job), "connection");
    while (e && !rs_text_equal(rs_text_of(rs_element_get(e, "name")), rs_text_of(name)))
        e = rs_element_next(e, "connection");
    return e;
}

const char *rs_ktr_connection(rs_ktr *ktr, const char *name)
{
    const bool is_target = rs_name_alike(name, ktr->target_connection);
    const char *ours = is_target ? "" : rs_variables_escape(&ktr->arena, name);
    if (element_called(ktr, ours))
        return ours;
    rs_element *element = rs_element_add(rs_job_root(ktr->job), "connection");
    rs_ktr_set(ktr, element, "name", ours);
    rs_ktr_set(ktr, element, "url",
               is_target && ktr->import->options->database ? given_url(ktr, element)
                                                           : url_for(ktr, name, is_target));
    return ours;
}

bool rs_ktr_takes_limit(const rs_ktr *ktr, const char *connection)
{
    const char *url = rs_element_get(element_called(ktr, connection), "url");
    return !*connection || (url && !rs_url_starts_with_variable(url) && !rs_odbc_string(url));
}

const char *rs_ktr_table(rs_ktr *ktr, const char *connection, const xmlNode *node)
{
    const char *url = rs_element_get(element_called(ktr, connection), "url");
    const char *schema = rs_ktr_with_variables(ktr, node, "schema");
    const char *table = rs_ktr_with_variables(ktr, node, "table");
    if (!*table)
        rs_ktr_refuse(ktr, "it names no table");
    if (!url || !rs_url_file(url)) {
        const char *name = *connection ? connection : ktr->target_connection;
        if (!*schema && !strchr(table, '.'))
            schema = attribute(ktr, connection_called(ktr, name), "PREFERRED_SCHEMA_NAME");
        return *schema ? rs_ktr_format(ktr, "%s.%s", schema, table) : table;
    }
    const char *dot = *schema || rs_has_variable(table) ? NULL : strchr(table, '.');
    return dot ? dot + 1 : table;
}

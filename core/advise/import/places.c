/* Where a pipeline's data is: its connections, tables and files. */
#include "advise/import/ktr.h"

#include "job/paths.h"
#include "job/url.h"
#include "job/variables.h"

static const char *without_own_folder(const char *name)
{
    static const char *const folders[] = {
        "${Internal.Transformation.Filename.Directory}",
        "${Internal.Entry.Current.Directory}",
        "${Internal.Pipeline.Filename.Directory}",
        "${Internal.Pipeline.Filename.Folder}",
        "${Internal.Entry.Current.Folder}",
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
    const char *text = rs_ktr_live(ktr, connection, path);
    const char *special = rs_has_variable(text) ? "" : "%:/?@&# ";
    for (; *text; text++)
        rs_buffer_format(&part, strchr(special, *text) ? "%%%02X" : "%c", *text);
    return rs_ktr_keep(ktr, &part);
}

static const xmlNode *connection_called(rs_ktr *ktr, const char *name)
{
    const xmlNode *node = rs_ktr_find(ktr->root, "connection");
    while (node && !rs_name_alike(rs_ktr_text(ktr, node, "name"), name))
        node = rs_ktr_next(node);
    return node;
}

/* Where a connection looks for the tables of steps that name no schema. */
static const char *preferred_schema(rs_ktr *ktr, const xmlNode *connection)
{
    const xmlNode *node = rs_ktr_find(connection, "attributes/attribute");
    while (node && !rs_ktr_is(ktr, node, "code", "PREFERRED_SCHEMA_NAME"))
        node = rs_ktr_next(node);
    return rs_ktr_live(ktr, node, "attribute");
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
        if (rs_ktr_is(ktr, node, "attribute", ""))
            continue;
        if (strcmp(code, "SQL_CONNECT") == 0)
            rs_ktr_note(ktr, "the SQL that \"%s\" ran on connecting is no longer run", name);
        else if (strncmp(code, prefix, strlen(prefix)) == 0)
            rs_ktr_note(ktr, "the JDBC option %s of \"%s\" is not in the job's URL",
                        code + strlen(prefix), name);
    }
}

static const char *server_url(rs_ktr *ktr, const xmlNode *connection, const char *scheme,
                              const char *password_place)
{
    const char *user = url_part(ktr, connection, "username");
    const char *port = url_part(ktr, connection, "port");
    const char *password = rs_ktr_live(ktr, connection, "password");
    const bool variable =
        rs_url_starts_with_variable(password) && strcspn(password, "}") + 1 == strlen(password);
    if (!variable && *password && strcmp(password, "Encrypted ") != 0)
        rs_ktr_note(ktr, "the password of \"%s\" was left out; put it in %s",
                    rs_ktr_text(ktr, connection, "name"), password_place);
    const char *login = variable ? rs_ktr_format(ktr, "%s:%s", user, password) : user;
    const bool has_port = *port && *port != '-';
    return rs_ktr_format(ktr, "%s://%s%s%s%s%s/%s", scheme, login, *login ? "@" : "",
                         url_part(ktr, connection, "server"), has_port ? ":" : "",
                         has_port ? port : "", url_part(ktr, connection, "database"));
}

static const char *url_to_fill_in(rs_ktr *ktr, const char *name, const char *why)
{
    rs_buffer variable = {0};
    for (const char *at = name; *at; at++) {
        const bool lower = *at >= 'a' && *at <= 'z';
        if (lower || (*at >= 'A' && *at <= 'Z') || (*at >= '0' && *at <= '9'))
            rs_buffer_byte(&variable, (char)(lower ? *at - ('a' - 'A') : *at));
        else if (variable.length && variable.bytes[variable.length - 1] != '_')
            rs_buffer_byte(&variable, '_');
    }
    if (variable.length && variable.bytes[variable.length - 1] != '_')
        rs_buffer_byte(&variable, '_');
    const char *stem = rs_ktr_keep(ktr, &variable);
    const char *url = rs_ktr_format(ktr, "${%sURL}", stem);
    /* Names that differ only in their punctuation must not share a database. */
    int copy = 1;
    for (const rs_element *e = rs_element_child(rs_job_root(ktr->job), "connection"); e;
         e = rs_element_next(e, "connection"))
        if (rs_text_equal(rs_text_of(rs_element_get(e, "url")), rs_text_of(url)))
            url = rs_ktr_format(ktr, "${%sURL_%d}", stem, ++copy);
    rs_ktr_note(ktr, "the connection \"%s\" %s, so it is now the variable %s, for a database's URL",
                name, why, url);
    return url;
}

static const char *url_for(rs_ktr *ktr, const char *name)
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
    if (rs_ktr_is(ktr, node, "type", "SQLITE"))
        return rs_ktr_format(ktr, "sqlite:%s",
                             rs_ktr_path(ktr, rs_ktr_live(ktr, node, "database")));
    return url_to_fill_in(ktr, name,
                          rs_ktr_format(ktr, "is to %s", rs_ktr_text(ktr, node, "type")));
}

static const char *given_url(rs_ktr *ktr, const rs_element *connection)
{
    const char *given = ktr->options->database;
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
               is_target && ktr->options->database ? given_url(ktr, element) : url_for(ktr, name));
    return ours;
}

const char *rs_ktr_table(rs_ktr *ktr, const char *connection, const xmlNode *node)
{
    const char *url = rs_element_get(element_called(ktr, connection), "url");
    const char *schema = rs_ktr_live(ktr, node, "schema");
    const char *table = rs_ktr_live(ktr, node, "table");
    if (!*table)
        rs_ktr_refuse(ktr, "it names no table");
    if (!url || !rs_url_file(url)) {
        const char *name = *connection ? connection : ktr->target_connection;
        if (!*schema && !strchr(table, '.'))
            schema = preferred_schema(ktr, connection_called(ktr, name));
        return *schema ? rs_ktr_format(ktr, "%s.%s", schema, table) : table;
    }
    const char *dot = *schema || rs_has_variable(table) ? NULL : strchr(table, '.');
    return dot ? dot + 1 : table;
}

/* Navigating a job's elements. */
#include "model/job_tree.h"

#include <strings.h>

rs_element *job_source(const rs_job *job)
{
    return rs_element_child(rs_job_root(job), "source");
}

rs_element *job_target(const rs_job *job)
{
    return rs_element_child(rs_job_root(job), "target");
}

rs_element *job_connection(const rs_job *job)
{
    rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    while (rs_element_get(connection, "name"))
        connection = rs_element_next(connection, "connection");
    return connection;
}

bool element_is(const rs_element *element, const char *name)
{
    return element && text_same(rs_element_name(element), name);
}

bool element_says(const rs_element *element, const char *setting, const char *value)
{
    return text_same(rs_element_value(element, setting), value);
}

bool element_is_blank(const rs_element *element)
{
    return !*element_summary(element).text && !rs_element_child(element, NULL);
}

struct phrase element_resolved(const rs_element *element, const char *setting)
{
    char *value = rs_element_resolve(element, setting);
    struct phrase result = phrase("%s", text_or(value, ""));
    free(value);
    return result;
}

struct phrase element_summary(const rs_element *element)
{
    struct phrase summary = {""};
    const rs_setting *setting;
    for (size_t i = 0; element && (setting = rs_setting_at(rs_element_name(element), i)); i++) {
        const char *value = rs_element_get(element, setting->name);
        bool is_named = *summary.text && !text_same(setting->name, RS_CONTENT);
        if (value)
            summary = phrase("%s%s%s%s%s", summary.text, *summary.text ? ", " : "",
                             is_named ? setting->name : "", is_named ? " " : "", value);
    }
    return summary;
}

/* The next element in document order, among those called `name` if that is not NULL. */
static rs_element *following(const rs_element *element, const char *name)
{
    rs_element *next = rs_element_child(element, name);
    for (; element && !next; element = rs_element_parent(element))
        next = rs_element_next(element, name);
    return next;
}

size_t element_ordinal(const rs_job *job, const rs_element *element)
{
    size_t ordinal = 0;
    for (const rs_element *at = rs_job_root(job); at && at != element; at = following(at, NULL))
        ordinal++;
    return ordinal;
}

rs_element *element_at(const rs_job *job, size_t ordinal)
{
    rs_element *element = rs_job_root(job);
    for (; element && ordinal > 0; ordinal--)
        element = following(element, NULL);
    return element;
}

rs_element *enclosing_table(rs_element *element)
{
    while (element && !element_is(element, "target") && !element_is(element, "child"))
        element = rs_element_parent(element);
    return element;
}

rs_element *next_table(const rs_element *table)
{
    rs_element *next = rs_element_child(table, "child");
    for (; element_is(table, "child") && !next; table = rs_element_parent(table))
        next = rs_element_next(table, "child");
    return next;
}

size_t table_place(const rs_job *job, const rs_element *table)
{
    size_t place = 0;
    for (const rs_element *at = job_target(job); at && at != table; at = next_table(at))
        place++;
    return place;
}

rs_element *table_map(const rs_element *table, const char *column)
{
    rs_element *map = rs_element_child(table, "map");
    while (map && strcasecmp(text_or(rs_element_get(map, "to"), ""), column) != 0)
        map = rs_element_next(map, "map");
    return map;
}

rs_element *job_derive(const rs_job *job, const char *name)
{
    rs_element *derive = rs_element_child(rs_job_root(job), "derive");
    while (derive && strcasecmp(text_or(rs_element_get(derive, "name"), ""), name) != 0)
        derive = rs_element_next(derive, "derive");
    return derive;
}

struct phrase table_part(const rs_element *table)
{
    struct phrase part = {""};
    for (; element_is(table, "child"); table = rs_element_parent(table)) {
        const char *each = rs_element_get(table, "each");
        if (each)
            part = phrase("%s%s%s", each, *part.text ? "/" : "", part.text);
    }
    return part;
}

bool part_has_table(const rs_job *job, const char *part)
{
    const rs_element *table = job_target(job);
    while (table && !text_same(table_part(table).text, part))
        table = next_table(table);
    return table != NULL;
}

struct phrase source_name(const rs_job *job)
{
    const rs_element *source = job_source(job);
    if (element_says(source, "type", "sql"))
        return phrase("%s", text_or(rs_element_get(source, "table"), "query"));
    struct phrase path = element_resolved(source, "path");
    return phrase("%s", *path.text ? path_name(path.text) : "rows");
}

struct phrase database_name(const rs_element *connection)
{
    struct phrase url = element_resolved(connection, "url");
    return phrase("%s", text_or(rs_url_file(url.text), url.text));
}

struct phrase source_stem(const rs_job *job)
{
    struct phrase name = source_name(job);
    name.text[strcspn(name.text, ".*?[")] = '\0';
    return *name.text ? name : phrase("job");
}

bool is_server(const rs_element *connection)
{
    return strstr(database_name(connection).text, "://") != NULL;
}

const rs_choice *setting_choice(const rs_setting *setting, const char *value)
{
    for (const rs_choice *choice = setting->choices; choice && choice->value; choice++)
        if (text_same(choice->value, value))
            return choice;
    return NULL;
}

bool map_uses_lookup(const rs_element *map)
{
    const char *at = text_or(rs_element_get(map, "formula"), "");
    for (; *at; at = expression_skip_token(at))
        if (strncasecmp(at, "DBLOOKUP", strlen("DBLOOKUP")) == 0)
            return true;
    return false;
}

const char *expression_skip_token(const char *at)
{
    if (!strchr("\"'$", *at))
        return at + 1;
    if (at[0] == '$' && at[1] == '{')
        return at + strcspn(at, "}");
    const char *end = strchr(at + 1, *at);
    while (end && end[1] == *at)
        end = strchr(end + 2, *at);
    return end ? end + 1 : at + strlen(at);
}

struct phrase quoted_name(const char *name, const char *mark)
{
    struct phrase inside = {""};
    for (const char *at = name; *at; at++)
        inside = phrase("%s%c%s", inside.text, *at, *at == *mark ? mark : "");
    return phrase("%s%s%s", mark, inside.text, mark);
}

bool source_is_document(const rs_job *job)
{
    const rs_element *source = job_source(job);
    return element_says(source, "type", "xml") || element_says(source, "type", "json");
}

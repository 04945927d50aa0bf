/* The <source> that `new` drafts from its first operand and its options. */
#include "commands/new_source.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool reads_database(const struct arguments *args)
{
    return option_given(args, OPT_FROM) || option_given(args, OPT_QUERY);
}

static bool is_server(const char *source)
{
    return fnmatch("@(odbc:|@(postgres|postgresql|mariadb|mysql|arsystem?(+http))://)*", source,
                   FNM_EXTMATCH) == 0;
}

static rs_status check_options(const struct arguments *args, const char *source, rs_error *err)
{
    if (option_given(args, OPT_FROM) && option_given(args, OPT_QUERY))
        return usage_error(err, "leave out one of them", "--query takes no --from");
    if (reads_database(args) && option_given(args, OPT_TYPE))
        return usage_error(err, "leave it out", "--type applies only to files");
    if (!reads_database(args) && (is_server(source) || rs_url_file(source)))
        return usage_error(err, "say what to read, with --from TABLE or --query SQL",
                           "the source is a database");
    return RS_OK;
}

static bool has_variable(const rs_job *job, const char *name)
{
    const rs_element *each = rs_element_child(rs_job_root(job), "variable");
    while (each && strcmp(rs_element_get(each, "name"), name) != 0)
        each = rs_element_next(each, "variable");
    return each != NULL;
}

/* Each ${NAME} in the text is taken from the environment, now and in every run. */
static rs_status declare_variables(rs_job *job, const char *text, rs_error *err)
{
    rs_status status = RS_OK;
    for (const char *at = text; status == RS_OK && (at = strstr(at, "${")); at += 2) {
        char *name = strndup(at + 2, strcspn(at + 2, "}"));
        if (!name)
            abort();
        const bool is_escaped = at > text && at[-1] == '$';
        if (!is_escaped && *name && !has_variable(job, name)) {
            rs_element *variable = rs_element_add(rs_job_root(job), "variable");
            status = rs_element_set(variable, "name", name, err);
            if (status == RS_OK)
                status = rs_element_set(variable, "env", name, err);
        }
        free(name);
    }
    return status;
}

static rs_status add_connection(rs_job *job, const char *name, const char *url, rs_error *err)
{
    rs_element *connection = rs_element_add(rs_job_root(job), "connection");
    rs_status status = rs_element_set(connection, "name", name, err);
    if (status != RS_OK)
        return status;
    if (!is_server(url))
        return rs_element_set_path(connection, "url", url, err);
    status = declare_variables(job, url, err);
    return status == RS_OK ? rs_element_set(connection, "url", url, err) : status;
}

static rs_status draft_sql_source(rs_job *job, const char *url, const struct arguments *args,
                                  rs_error *err)
{
    const char *query = option_value(args, OPT_QUERY);
    rs_element *source = rs_element_add(rs_job_root(job), "source");
    rs_status status = add_connection(job, "source", url, err);
    if (status == RS_OK && query)
        status = declare_variables(job, query, err);
    if (status == RS_OK)
        status = rs_element_set(source, "type", "sql", err);
    if (status == RS_OK)
        status = rs_element_set(source, "connection", "source", err);
    if (status == RS_OK)
        status = query ? rs_element_set(source, RS_CONTENT, query, err)
                       : rs_element_set(source, "table", option_value(args, OPT_FROM), err);
    return status;
}

static rs_status set_source_option(rs_job *job, const struct arguments *args, enum option_id id,
                                   rs_error *err)
{
    rs_element *source = rs_element_child(rs_job_root(job), "source");
    const char *name = option_specs[id].name;
    if (!option_given(args, id))
        return RS_OK;
    if (rs_element_why_not(source, name))
        return usage_error(err, NULL, "--%s %s", name, rs_element_why_not(source, name));
    return rs_element_set(source, name, option_value(args, id), err);
}

/* What was guessed before these options applied, or failed to be, is of another reading. The search
 * for the layout guesses the record again, and the profile meets any fault that remains. */
static bool changes_reading(const struct arguments *args)
{
    return option_given(args, OPT_TYPE) || option_given(args, OPT_MEMBER) ||
           option_given(args, OPT_ENCODING) || option_given(args, OPT_RECORD);
}

rs_status new_draft_source(rs_job *job, const char *path_or_url, struct call *call, rs_error *err)
{
    /* The type comes first, since it decides which of the others apply. */
    static const enum option_id settings[] = {OPT_TYPE,     OPT_MEMBER, OPT_HEADER, OPT_SEPARATOR,
                                              OPT_ENCODING, OPT_SHEET,  OPT_RECORD};
    const struct arguments *args = &call->args;
    rs_status status = check_options(args, path_or_url, err);
    if (status != RS_OK)
        return status;
    status = reads_database(args) ? draft_sql_source(job, path_or_url, args, err)
                                  : rs_draft_source(job, path_or_url, call->monitor, err);
    rs_element *source = rs_element_child(rs_job_root(job), "source");
    if (changes_reading(args) && rs_element_get(source, "path"))
        status = rs_element_set(source, "record", NULL, err);
    for (size_t i = 0; status == RS_OK && i < sizeof settings / sizeof *settings; i++)
        status = set_source_option(job, args, settings[i], err);
    return status;
}

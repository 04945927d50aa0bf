/* Give ${NAME} its value, so that it stays a value wherever it stands. */
#include "job/variables.h"

#include "base/bounds.h"
#include "base/text.h"
#include "job/odbc_string.h"
#include "job/parameters.h"
#include "job/url.h"

enum { MOST_NESTED = 16, MOST_STEPS = 1000, MOST_QUERIED = 64 };

/* Add the value of the variable that stands at `at` in `text`. */
typedef void to_text_fn(rs_buffer *out, const char *value, rs_kind kind, const char *text,
                        const char *at);

static rs_status expand(const char **out, rs_variables *variables, const char *text,
                        to_text_fn *to_text, rs_error *err);

static void as_it_is(rs_buffer *out, const char *value, rs_kind kind, const char *text,
                     const char *at)
{
    (void)kind, (void)text, (void)at;
    rs_buffer_text(out, value);
}

static void in_url(rs_buffer *out, const char *value, rs_kind kind, const char *text,
                   const char *at)
{
    (void)kind;
    const rs_url_scheme *scheme = rs_url_scheme_of(text);
    const bool in_login = scheme && scheme->database == RS_DATABASE_AR_SYSTEM && strchr(at, '@');
    const bool encode = in_login || rs_url_in_password(text, at);
    if (encode && rs_odbc_string(text)) {
        rs_odbc_add_value(out, value, at[-1] == '{');
        return;
    }
    for (; *value; value++) {
        const char c = rs_ascii_lower(*value);
        if (!encode || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
            rs_buffer_byte(out, *value);
        else
            rs_buffer_format(out, "%%%02X", (unsigned char)*value);
    }
}

const char *rs_sql_closer(const char *text, const char *at)
{
    static const char *const pairs[][2] = {{"'", "'"}, {"\"", "\""}, {"--", "\n"}, {"/*", "*/"}};
    const char *closer = NULL;
    while (text < at) {
        size_t step = 1;
        if (closer && strncmp(text, closer, strlen(closer)) == 0) {
            text += strlen(closer);
            closer = NULL;
            continue;
        }
        for (size_t i = 0; !closer && i < RS_COUNT(pairs); i++) {
            if (strncmp(text, pairs[i][0], strlen(pairs[i][0])) == 0) {
                closer = pairs[i][1];
                step = strlen(pairs[i][0]);
            }
        }
        text += step;
    }
    return closer;
}

static bool is_sql_number(const char *value)
{
    const char *whole = value + (*value == '-');
    const char *end = whole + strspn(whole, "0123456789");
    if (end > whole && *end == '.')
        end += 1 + strspn(end + 1, "0123456789");
    return end > whole && !*end;
}

static void in_query(rs_buffer *out, const char *value, rs_kind kind, const char *text,
                     const char *at)
{
    const char *closer = rs_sql_closer(text, at);
    if (!closer && kind == RS_NULL) {
        rs_buffer_text(out, "NULL");
    } else if (!closer && kind != RS_TEXT && is_sql_number(value)) {
        /* The space keeps "1-${N}" from opening a comment. */
        rs_buffer_format(out, *value == '-' ? " %s" : "%s", value);
    } else if (!closer) {
        rs_buffer_quoted(out, rs_text_of(value), '\'');
    } else if (*closer == '\'' || *closer == '"') {
        for (; *value; value++)
            rs_buffer_format(out, "%c%s", *value, *value == *closer ? closer : "");
    }
}

static void as_parameter(rs_buffer *out, const char *value, rs_kind kind, const char *text,
                         const char *at)
{
    const char *closer = rs_sql_closer(text, at);
    if (!closer || *closer == '\'' || *closer == '"')
        rs_parameter_add(out, kind == RS_NULL ? NULL : value,
                         kind != RS_TEXT && is_sql_number(value));
}

static const rs_variable_value *defined(const rs_job *job, const char *name)
{
    for (size_t i = job->definition_count; i > 0; i--)
        if (strcmp(job->definitions[i - 1].name, name) == 0)
            return &job->definitions[i - 1];
    return NULL;
}

static const rs_element *declared(const rs_job *job, const char *name)
{
    const rs_element *variable = rs_element_child(job->root, "variable");
    while (variable &&
           !rs_text_equal(rs_text_of(rs_element_raw(variable, "name")), rs_text_of(name)))
        variable = rs_element_next(variable, "variable");
    return variable;
}

static void explain_no_value(const rs_variables *variables, const char *name, const char *env,
                             rs_error *err)
{
    rs_nearest nearest = {.typed = name};
    for (const rs_element *variable = rs_element_child(variables->job->root, "variable"); variable;
         variable = rs_element_next(variable, "variable"))
        if (rs_element_raw(variable, "name"))
            rs_nearest_offer(&nearest, rs_element_raw(variable, "name"));
    rs_arena *arena = variables->arena;
    const char *hint =
        env ? rs_arena_format(arena, "set %s in the environment, or pass -D %s=VALUE", env, name)
            : rs_arena_format(arena, "pass -D %s=VALUE, or give its <variable> a default", name);
    if (nearest.best && !declared(variables->job, name))
        hint = rs_arena_format(arena, "did you mean ${%s}? If not, %s", nearest.best, hint);
    rs_error_set(err, RS_EJOB, variables->where, hint, "the variable ${%s} has no value", name);
}

/* Expand a setting of the variable called `name`, which may use other variables. */
static rs_status expand_nested(const char **out, rs_variables *variables, const char *name,
                               const char *text, rs_error *err)
{
    *out = NULL;
    if (!text)
        return RS_OK;
    if (!variables->depth)
        variables->steps = 0;
    if (variables->depth == MOST_NESTED || ++variables->steps > MOST_STEPS)
        return rs_fail(err, RS_EJOB, variables->where, NULL,
                       "the variable ${%s} leads back to itself, or through too many others", name);
    variables->depth++;
    const rs_status status = expand(out, variables, text, as_it_is, err);
    variables->depth--;
    return status;
}

/* *value is NULL unless -D, the environment or the variable's query has given one. */
static rs_status look_up_given(const char **value, const char **env, rs_variables *variables,
                               const char *name, rs_error *err)
{
    const rs_variable_value *definition = defined(variables->job, name);
    if ((*value = definition ? definition->value : NULL))
        return RS_OK;
    const rs_status status = expand_nested(
        env, variables, name, rs_element_raw(declared(variables->job, name), "env"), err);
    if (status == RS_OK && *env)
        *value = getenv(*env);
    return status;
}

bool rs_variable_is_given(rs_variables *variables, const rs_element *variable)
{
    const char *name = rs_element_raw(variable, "name"), *value = NULL, *env = NULL;
    const rs_variable_value *definition = defined(variables->job, name);
    if (definition)
        return !definition->from_query;
    return look_up_given(&value, &env, variables, name, &(rs_error){0}) == RS_OK && value;
}

/* RS_TEXT if a query gave text, RS_NULL if there is no value until its query has run, and else
 * RS_ABSENT: its spelling decides. */
static rs_kind kind_of(void *context, const char *name)
{
    rs_variables *variables = context;
    const rs_variable_value *definition = defined(variables->job, name);
    if (definition)
        return definition->is_text ? RS_TEXT : RS_ABSENT;
    const rs_element *variable = declared(variables->job, name);
    const bool is_unknown = rs_element_raw(variable, RS_CONTENT) &&
                            !rs_element_raw(variable, "default") &&
                            !rs_variable_is_given(variables, variable);
    return is_unknown ? RS_NULL : RS_ABSENT;
}

static rs_status admit_queried(rs_variables *variables, const rs_element *variable,
                               const char *name, rs_error *err)
{
    if (!variables->takes_queried)
        return rs_fail(err, RS_EJOB, variables->where, "use a variable without a query here",
                       "${%s} comes from a query, so it can stand only in queries, <after> and "
                       "expressions",
                       name);
    size_t number = 0;
    for (const rs_element *e = rs_element_child(variables->job->root, "variable");;
         e = rs_element_next(e, "variable")) {
        if (e == variables->asker)
            return rs_fail(err, RS_EJOB, variables->where, "declare it above this variable",
                           "${%s} is used before its own query has run", name);
        if (e == variable)
            break;
        number += rs_element_raw(e, RS_CONTENT) != NULL;
    }
    if (number >= MOST_QUERIED)
        return rs_fail(err, RS_EJOB, rs_element_where(variable), NULL,
                       "the job has more than the limit of %d variables with a query",
                       MOST_QUERIED);
    if (variables->used)
        *variables->used |= UINT64_C(1) << number;
    return RS_OK;
}

static rs_status look_up(const char **value, void *context, const char *name, rs_error *err)
{
    rs_variables *variables = context;
    const rs_element *variable = declared(variables->job, name);
    const bool has_query = rs_element_raw(variable, RS_CONTENT);
    const char *env = NULL;
    rs_status status = has_query ? admit_queried(variables, variable, name, err) : RS_OK;
    if (status == RS_OK)
        status = look_up_given(value, &env, variables, name, err);
    if (status != RS_OK || *value)
        return status;
    status = expand_nested(value, variables, name, rs_element_raw(variable, "default"), err);
    if (!*value && has_query)
        *value = "";
    if (status != RS_OK || *value)
        return status;
    explain_no_value(variables, name, env, err);
    return RS_EJOB;
}

static rs_status expand_into(rs_buffer *out, rs_variables *variables, const char *text,
                             to_text_fn *to_text, rs_error *err)
{
    const char *rest = text;
    for (const char *at; (at = strstr(rest, "${"));) {
        rs_buffer_add(out, rest, (size_t)(at - rest));
        if (at > rest && at[-1] == '$') {
            rest = at + 1;
            continue;
        }
        const char *end = strchr(at, '}');
        if (!end || end == at + 2)
            return rs_fail(err, RS_EJOB, variables->where,
                           "write $${ for the characters themselves",
                           "\"${\" needs a variable's name and a \"}\"");
        const char *name = rs_arena_copy(variables->arena, at + 2, (size_t)(end - at - 2));
        const char *value = NULL;
        const rs_status status = look_up(&value, variables, name, err);
        if (status != RS_OK)
            return status;
        to_text(out, value, kind_of(variables, name), text, at);
        if (out->length > RS_MAX_JOB_BYTES)
            return rs_fail(err, RS_EJOB, variables->where, NULL,
                           "${%s} makes this value longer than the limit of 4 MiB", name);
        rest = end + 1;
    }
    rs_buffer_text(out, rest);
    return RS_OK;
}

static rs_status expand(const char **out, rs_variables *variables, const char *text,
                        to_text_fn *to_text, rs_error *err)
{
    *out = text;
    if (!rs_has_variable(text))
        return RS_OK;
    rs_buffer expanded = {0};
    const rs_status status = expand_into(&expanded, variables, text, to_text, err);
    if (status == RS_OK)
        *out = rs_arena_strdup(variables->arena, rs_buffer_string(&expanded));
    rs_buffer_free(&expanded);
    return status;
}

bool rs_has_variable(const char *text)
{
    return strstr(text, "${");
}

char *rs_job_variable_like(const rs_job *job, const char *name)
{
    rs_nearest nearest = {.typed = name};
    char *text = rs_job_text(job);
    for (char *at = text, *end; (at = strstr(at, "${")) && (end = strchr(at, '}')); at = end + 1) {
        *end = '\0';
        rs_nearest_offer(&nearest, at + 2);
    }
    char *best = nearest.best ? rs_strdup(nearest.best) : NULL;
    free(text);
    return best;
}

static const char *keyword_in(const char *value)
{
    static const char *const keywords[] = {"$TIMESTAMP$", "$DATE$", "$USER$", "$NULL$"};
    for (size_t i = 0; value && i < RS_COUNT(keywords); i++)
        if (strstr(value, keywords[i]))
            return keywords[i];
    return NULL;
}

const char *rs_stray_keyword(const char **setting, const rs_element *element)
{
    if (rs_element_is(element, "description"))
        return NULL;
    for (size_t i = 0; i < element->type->setting_count; i++) {
        const rs_setting_entry *entry = &element->type->settings[i];
        const char *keyword = keyword_in(element->values[i]);
        if (keyword && !rs_setting_is_expression(entry)) {
            *setting = entry->about.name;
            return keyword;
        }
    }
    return NULL;
}

const char *rs_variables_escape(rs_arena *arena, const char *text)
{
    rs_buffer escaped = {0};
    for (; *text; text++) {
        if (text[0] == '$' && text[1] == '{')
            rs_buffer_byte(&escaped, '$');
        rs_buffer_byte(&escaped, *text);
    }
    const char *copy = rs_arena_strdup(arena, rs_buffer_string(&escaped));
    rs_buffer_free(&escaped);
    return copy;
}

/* The element's setting with its variables replaced; "" if it has none or that fails. */
static const char *plain_setting(const rs_variables *variables, const rs_element *element,
                                 const char *setting)
{
    rs_variables own = {.job = variables->job, .arena = variables->arena};
    const char *value = rs_element_raw(element, setting);
    if (value)
        (void)expand(&value, &own, value, as_it_is, &(rs_error){0});
    return value ? value : "";
}

/* Whether the query of `element` runs on a connection that has its variables bound. */
static bool binds_variables(const rs_variables *variables, const rs_element *element)
{
    if (!rs_element_is(element, "source") && !rs_element_is(element, "variable"))
        return false;
    const char *name = plain_setting(variables, element, "connection");
    for (const rs_element *e = rs_element_child(variables->job->root, "connection"); e && *name;
         e = rs_element_next(e, "connection"))
        if (strcmp(plain_setting(variables, e, "name"), name) == 0)
            return rs_odbc_string(plain_setting(variables, e, "url"));
    return false;
}

rs_status rs_variables_expand(const char **out, rs_variables *variables, const rs_element *element,
                              const rs_setting_entry *setting, const char *text, rs_error *err)
{
    to_text_fn *to_text = as_it_is;
    if (setting->about.kind == RS_SETTING_URL)
        to_text = in_url;
    else if (setting->is_sql)
        to_text = binds_variables(variables, element) ? as_parameter : in_query;
    variables->takes_queried = setting->is_sql ? !rs_element_is(element, "before")
                                               : rs_element_is(element, "variable") &&
                                                     strcmp(setting->about.name, "default") == 0;
    variables->asker = rs_element_is(element, "variable") ? element : NULL;
    return expand(out, variables, text, to_text, err);
}

/* Whether some variable has no value at all until its query has run. */
static bool awaits_query(rs_variables *variables)
{
    for (const rs_element *e = rs_element_child(variables->job->root, "variable"); e;
         e = rs_element_next(e, "variable"))
        if (rs_element_raw(e, "name") && kind_of(variables, rs_element_raw(e, "name")) == RS_NULL)
            return true;
    return false;
}

rs_status rs_variables_parse(rs_expr **out, size_t *error_offset, rs_variables *variables,
                             const char *text, bool columns, rs_error *err)
{
    const rs_syntax syntax = {.where = variables->where,
                              .columns = columns,
                              .variable = look_up,
                              .kind = kind_of,
                              .context = variables,
                              .stand_ins = rs_has_variable(text) && awaits_query(variables)};
    variables->takes_queried = true;
    return rs_expr_parse(out, error_offset, text, &syntax, variables->arena, err);
}

/* Declare the variables that an imported job uses, with the defaults of their parameters. */
#include "advise/import/ktr.h"

static bool is_secret(rs_ktr *ktr, const char *name)
{
    static const char *const words[] = {"passw", "pwd", "secret"};
    const char *use = rs_ktr_format(ktr, "${%s}", name);
    bool secret = false;
    for (size_t i = 0; i < RS_COUNT(words); i++)
        secret |= strcasestr(name, words[i]) != NULL;
    for (const xmlNode *node = rs_ktr_find(ktr->root, "connection"); node; node = rs_ktr_next(node))
        secret |= strstr(rs_ktr_with_variables(ktr, node, "password"), use) != NULL;
    return secret;
}

static bool is_declared(const rs_ktr *ktr, const char *name)
{
    const rs_element *variable = rs_element_child(rs_job_root(ktr->job), "variable");
    while (variable &&
           !rs_text_equal(rs_text_of(rs_element_get(variable, "name")), rs_text_of(name)))
        variable = rs_element_next(variable, "variable");
    return variable;
}

static const xmlNode *parameter_called(rs_ktr *ktr, const char *name)
{
    const xmlNode *parameter = rs_ktr_find(ktr->root, "info/parameters/parameter");
    while (parameter && strcmp(rs_ktr_text(ktr, parameter, "name"), name) != 0)
        parameter = rs_ktr_next(parameter);
    return parameter;
}

/* What the workflow gives the variable, or else its parameter's default, or else "". */
static const char *default_of(rs_ktr *ktr, const char *name)
{
    if (strcmp(name, "Internal.Transformation.Name") == 0 ||
        strcmp(name, "Internal.Pipeline.Name") == 0)
        return rs_ktr_literal(ktr, ktr->root, "info/name");
    const char *own = rs_ktr_with_variables(ktr, parameter_called(ktr, name), "default_value");
    const rs_ktr_caller *caller = ktr->caller;
    for (size_t i = caller ? caller->names.count : 0;
         i > (caller && *own ? caller->first_parameter : 0); i--)
        if (strcmp(caller->names.items[i - 1], name) == 0)
            return caller->values.items[i - 1];
    return own;
}

static void declare(rs_ktr *ktr, const char *name, const char *last_resort)
{
    const xmlNode *parameter = parameter_called(ktr, name);
    rs_element *variable = rs_element_add(rs_job_root(ktr->job), "variable");
    rs_ktr_set(ktr, variable, "name", name);
    const bool secret = is_secret(ktr, name);
    char *safe = rs_url_without_password(secret ? "" : default_of(ktr, name));
    const char *fallback = rs_ktr_format(ktr, "%s", *safe ? safe : last_resort);
    free(safe);
    if (strncmp(fallback, "${Internal.", strlen("${Internal.")) == 0)
        fallback = rs_ktr_path(ktr, fallback);
    rs_ktr_set(ktr, variable, "default", fallback);
    rs_ktr_set(ktr, variable, "env", secret ? name : NULL);
    if (*rs_ktr_text(ktr, parameter, "description"))
        rs_element_set_comment(variable, rs_ktr_text(ktr, parameter, "description"));
    rs_ktr_step *step = ktr->step;
    ktr->step = NULL;
    if (secret)
        rs_ktr_note(ktr, "${%s} is a password, so it has no default; set it in the environment",
                    name);
    else if (!*fallback)
        rs_ktr_note(ktr, "${%s} has no default; give it with -D %s=VALUE", name, name);
    ktr->step = step;
}

void rs_ktr_declare_optional(rs_ktr *ktr, const char *text, const char *fallback)
{
    if (!rs_ktr_is_variable(text))
        return;
    const char *name = rs_arena_copy(&ktr->arena, text + 2, strlen(text) - 3);
    if (!is_declared(ktr, name))
        declare(ktr, name, fallback);
}

/* Whether the pipeline has ${name} or %%name%% anywhere. */
static bool is_mentioned(rs_ktr *ktr, const char *name)
{
    xmlChar *all = xmlNodeGetContent(ktr->root);
    const bool found = all && (strstr((const char *)all, rs_ktr_format(ktr, "${%s}", name)) ||
                               strstr((const char *)all, rs_ktr_format(ktr, "%%%%%s%%%%", name)));
    xmlFree(all);
    return found;
}

const char *rs_ktr_query_variable(rs_ktr *ktr, const char *name, const char *connection,
                                  const char *sql)
{
    const char *stem = rs_ktr_variable_name(ktr, name);
    name = stem = *stem ? stem : "PARAMETER";
    for (int copy = 2; is_declared(ktr, name) || is_mentioned(ktr, name) || *default_of(ktr, name);
         copy++)
        name = rs_ktr_format(ktr, "%s_%d", stem, copy);
    rs_element *variable = rs_element_add(rs_job_root(ktr->job), "variable");
    rs_ktr_set(ktr, variable, "name", name);
    rs_ktr_set(ktr, variable, RS_CONTENT, sql);
    rs_ktr_set(ktr, variable, "connection", connection);
    ktr->has_query_variables = true;
    return rs_ktr_format(ktr, "${%s}", name);
}

/* True if there was a new one. */
static bool declare_those_in(rs_ktr *ktr, const char *text)
{
    bool found = false;
    for (const char *at = strstr(text, "${"); at; at = strstr(at + 2, "${")) {
        const char *name = rs_arena_copy(&ktr->arena, at + 2, strcspn(at + 2, "}"));
        if ((at == text || at[-1] != '$') && *name && !ktr->step->refusal &&
            !is_declared(ktr, name)) {
            declare(ktr, name, "");
            found = true;
        }
    }
    return found;
}

static bool declare_for(rs_ktr *ktr, const rs_element *element)
{
    bool found = false;
    for (size_t i = 0; !rs_element_is(element, "description") && i < element->type->setting_count;
         i++)
        found |= element->values[i] && declare_those_in(ktr, element->values[i]);
    return found;
}

/* A default may use further variables, so this goes on until it finds no more. */
void rs_ktr_declare_variables(rs_ktr *ktr)
{
    for (bool found = true; found;) {
        found = false;
        for (const rs_element *e = rs_job_root(ktr->job); e; e = rs_element_following(e))
            found |= declare_for(ktr, e);
    }
}

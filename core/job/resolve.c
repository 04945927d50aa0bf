/* Give each setting of a job its value for one run, and check it against the settings table. */
#include "job/resolve.h"

#include "base/text.h"
#include "job/paths.h"
#include "job/url.h"
#include "job/variables.h"

/* What --source or --database puts in place of a setting, or NULL. */
static const char * override(rs_arena *arena, const rs_element *element,
                             const rs_setting_entry *setting)
{
    const rs_job *job = element->job;
    if (job->source && strcmp(setting->about.name, "path") == 0 && rs_element_is(element, "source"))
        return job->source;
    if (job->database && setting->about.kind == RS_SETTING_URL &&
        element == rs_job_target_connection(job))
        return rs_url_of(arena, job->database);
    return NULL;
}

/* `text` is the setting's value as it is written, or NULL. */
static rs_status resolve_value(const char **out, rs_variables *variables, const rs_element *element,
                               const rs_setting_entry *setting, const char *text, rs_error *err)
{
    if ((*out = override(variables->arena, element, setting)))
        return rs_setting_check(setting, *out, NULL, err);
    if (!text)
        return RS_OK;
    rs_status status = rs_variables_expand(out, variables, element, setting, text, err);
    if (status == RS_OK)
        status = rs_setting_check(setting, *out, variables->where, err);
    if (status == RS_OK)
        *out = rs_path_from_here(variables->arena, element, setting, *out);
    return status;
}

static char *without_secrets(const rs_setting_entry *setting, const char *value)
{
    if (setting->is_secret)
        return NULL;
    const bool is_remote = setting->about.kind == RS_SETTING_PATH && rs_path_is_url(value);
    if (!is_remote && setting->about.kind != RS_SETTING_URL)
        return rs_strdup(value);
    char *shown = rs_url_without_password(value);
    if (is_remote)
        shown[rs_remote_path_length(shown)] = '\0';
    return shown;
}

char *rs_element_resolve(const rs_element *element, const char *setting)
{
    if (!element)
        return NULL;
    rs_arena arena = {0};
    rs_variables variables = {.job = element->job, .arena = &arena};
    const rs_setting_entry *entry = rs_setting_entry_find(element->type, setting);
    const char *value = NULL;
    char *result = NULL;
    rs_error ignored;
    const char *written = rs_element_value(element, setting);
    if (resolve_value(&value, &variables, element, entry, written, &ignored) == RS_OK && value)
        result = without_secrets(entry, value);
    rs_arena_free(&arena);
    return result;
}

static bool is_mark_formula(const rs_element *element, const rs_setting_entry *setting)
{
    return rs_element_is(element, "missing") && !rs_setting_is_content(setting);
}

static rs_status resolve_setting(rs_element *element, const rs_setting_entry *setting,
                                 rs_error *err)
{
    const char **slot = rs_element_slot(element, setting);
    rs_variables variables = {
        .job = element->job, .arena = &element->job->arena, .where = rs_element_where(element)};
    if (rs_setting_is_content(setting) || setting->about.kind == RS_SETTING_QUALIFICATION)
        variables.used = &element->queried;
    if (!rs_setting_is_expression(setting))
        return resolve_value(slot, &variables, element, setting, *slot, err);
    const bool columns = setting->about.kind == RS_SETTING_QUALIFICATION;
    rs_expr **parsed = is_mark_formula(element, setting) ? &element->mark : &element->expr;
    size_t offset = 0;
    if (!*slot || rs_variables_parse(parsed, &offset, &variables, *slot, columns, err) == RS_OK)
        return RS_OK;
    uint64_t line = element->content_line;
    while (offset > 0)
        line += (*slot)[--offset] == '\n';
    if (rs_setting_is_content(setting) && element->job->path && element->line)
        rs_error_locate(err, element->job->path, line);
    return RS_EJOB;
}

static const char *setting_called(const rs_element *element, const rs_setting_entry *setting)
{
    rs_arena *arena = &element->job->arena;
    if (!rs_setting_is_content(setting))
        return rs_arena_format(arena, "the attribute \"%s\"", setting->about.name);
    return rs_arena_format(arena, "a %c%s as its text", rs_ascii_lower(setting->about.label[0]),
                           setting->about.label + 1);
}

static rs_status check_presence(rs_element *element, const rs_setting_entry *setting, rs_error *err)
{
    const char *value = *rs_element_slot(element, setting);
    const rs_condition *failed = rs_condition_failed(setting->when, element);
    if (failed && !failed->harmless && rs_element_departs(element, setting))
        return rs_fail(err, RS_EJOB, rs_element_where(element), "remove it",
                       "<%s> has %s, which %s", rs_element_name(element),
                       setting_called(element, setting), failed->why);
    if (!failed && setting->about.required && (!value || (!*value && !setting->may_be_empty)))
        return rs_fail(err, RS_EJOB, rs_element_where(element), NULL, "<%s> needs %s",
                       rs_element_name(element), setting_called(element, setting));
    return RS_OK;
}

/* The one of two settings that must be there, and alone. */
static rs_status check_either(const rs_element *element, const char *a, const char *b,
                              const char *wanted, rs_error *err)
{
    const bool has_a = rs_element_raw(element, a), has_b = rs_element_raw(element, b);
    if (has_a != has_b)
        return RS_OK;
    return rs_fail(err, RS_EJOB, rs_element_where(element), NULL, "<%s> needs %s%s",
                   rs_element_name(element), wanted, has_a ? ", but not both" : "");
}

static rs_status check_element(const rs_element *element, rs_error *err)
{
    const rs_condition *failed =
        element->parent ? rs_condition_failed(element->type->when, element->parent) : NULL;
    if (failed)
        return rs_fail(err, RS_EJOB, rs_element_where(element), "remove it", "<%s> %s",
                       rs_element_name(element), failed->why);
    if (rs_element_is(element, "map"))
        return check_either(element, "from", "formula", "\"from\" or \"formula\"", err);
    if (rs_element_is(element, "source") && !rs_element_why_not(element, "table"))
        return check_either(element, "table", RS_CONTENT, "a \"table\", or a query as its text",
                            err);
    if (rs_element_is(element, "target") && !rs_element_value(element, "mode"))
        return rs_fail(
            err, RS_EJOB, rs_element_where(element),
            "use mode=\"delsert\" for complete documents, mode=\"update\" for partial ones",
            "a target with children must state its mode");
    return RS_OK;
}

typedef struct {
    rs_status (*element)(const rs_element *element, rs_error *err);
    rs_status (*setting)(rs_element *element, const rs_setting_entry *setting, rs_error *err);
} pass;

/* Whether an element has values to resolve. A variable's are resolved only where it is used. */
static bool is_inert(const rs_element *element)
{
    return rs_element_is(element, "description") || rs_element_is(element, "variable");
}

static rs_status resolve_unless_inert(rs_element *element, const rs_setting_entry *setting,
                                      rs_error *err)
{
    return is_inert(element) ? RS_OK : resolve_setting(element, setting, err);
}

/* The root and the target stay whatever is wrong with them, as so much else depends on them. */
static rs_status visit(const pass *checks, rs_element *element, bool partial, rs_error *err)
{
    partial = partial && !rs_element_is(element, "source") && !rs_element_is(element, "connection");
    const bool stays = partial && (!element->parent || rs_element_is(element, "target"));
    rs_status status = checks->element ? checks->element(element, err) : RS_OK;
    for (size_t i = 0; (status == RS_OK || stays) && i < element->type->setting_count; i++) {
        status = checks->setting(element, &element->type->settings[i], err);
        if (status != RS_OK)
            element->values[i] = NULL;
    }
    if (status != RS_OK && !stays) {
        rs_element_remove(element);
        return partial ? RS_OK : status;
    }
    status = RS_OK;
    for (rs_element *child = element->first; child && status == RS_OK; child = child->next)
        status = visit(checks, child, partial, err);
    return status;
}

/* A file given in place of a query or of kept rows is read as CSV, as their rejects are. */
static void make_room_for_overrides(rs_job *job)
{
    if (job->database && !rs_job_target_connection(job))
        rs_element_add(job->root, "connection");
    rs_element *source = rs_element_child(job->root, "source");
    if (!job->source || (source && !rs_element_why_not(source, "path")) ||
        (source && !rs_element_raw(source, "type")))
        return;
    const uint64_t line = rs_element_line(source);
    rs_element_remove(source);
    source = rs_element_add(job->root, "source");
    source->line = line;
    *rs_element_slot(source, rs_setting_entry_find(source->type, "type")) = "csv";
}

static rs_status check_variables(const rs_job *job, rs_error *err)
{
    for (const rs_element *one = rs_element_child(job->root, "variable"); one;
         one = rs_element_next(one, "variable")) {
        const char *name = rs_element_raw(one, "name");
        const rs_element *other = rs_element_next(one, "variable");
        while (other && strcmp(rs_element_raw(other, "name"), name) != 0)
            other = rs_element_next(other, "variable");
        if (other)
            return rs_fail(err, RS_EJOB, rs_element_where(other), NULL,
                           "the variable \"%s\" is declared twice", name);
    }
    return RS_OK;
}

rs_status rs_job_resolve(rs_job **out, const rs_job *job, bool partial, rs_error *err)
{
    static const pass values = {.setting = resolve_unless_inert};
    static const pass presence = {.element = check_element, .setting = check_presence};
    rs_job *copy = *out = rs_job_copy(job);
    make_room_for_overrides(copy);
    rs_status status = visit(&values, copy->root, partial, err);
    copy->resolved = true;
    copy->partial = partial;
    if (status == RS_OK)
        status = visit(&presence, copy->root, partial, err);
    return status == RS_OK && !partial ? check_variables(copy, err) : status;
}

/* The path is left out: it depends on the current folder, and resume records name the source.
 * So is how it is fetched, since a token may be renewed before a run is resumed. */
static void add_to_digest(rs_buffer *out, const rs_element *element)
{
    rs_buffer_format(out, "<%s", rs_element_name(element));
    for (size_t i = 0; i < element->type->setting_count; i++) {
        const rs_setting_entry *setting = &element->type->settings[i];
        if (setting->about.kind == RS_SETTING_PATH || !rs_element_departs(element, setting))
            continue;
        rs_buffer_format(out, " %s=", setting->about.name);
        if (rs_setting_is_expression(setting))
            rs_expr_to_text(out, is_mark_formula(element, setting) ? element->mark : element->expr,
                            NULL);
        else
            rs_buffer_quoted(out, rs_text_of(element->values[i]), '"');
    }
    for (const rs_element *child = element->first; child; child = child->next)
        if (!rs_element_is(child, "remote"))
            add_to_digest(out, child);
    rs_buffer_byte(out, '>');
}

rs_digest rs_job_digest(const rs_job *resolved)
{
    static const char *const counted[] = {"source",  "filter", "unique", "target",
                                          "journal", "derive", "require"};
    rs_buffer text = {0};
    for (size_t i = 0; i < RS_COUNT(counted); i++) {
        for (const rs_element *e = rs_element_child(resolved->root, counted[i]); e;
             e = rs_element_next(e, counted[i]))
            add_to_digest(&text, e);
    }
    /* A query may read what <before> has written, so with another <before> it is another source. */
    const char *type = rs_element_raw(rs_element_child(resolved->root, "source"), "type");
    for (const rs_element *e = rs_element_child(resolved->root, "before");
         e && type && strcmp(type, "sql") == 0; e = rs_element_next(e, "before"))
        add_to_digest(&text, e);
    const rs_digest digest = rs_digest_of(rs_buffer_view(&text));
    rs_buffer_free(&text);
    return digest;
}

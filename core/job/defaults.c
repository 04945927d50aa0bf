/* What a setting is when it is not stated, and whether it means anything where it is. */
#include "job/formats.h"
#include "job/tree.h"

#include "job/derives.h"
#include "job/variables.h"

static rs_status any_value(const char **value, void *context, const char *name, rs_error *err)
{
    (void)context, (void)err;
    *value = name;
    return RS_OK;
}

/* What a mapping reads, through any derived fields. The job may be unresolved, and have a cycle. */
typedef struct {
    rs_arena arena;
    const rs_element **derives; /* Each that has been met, once. */
    size_t derive_count;
    unsigned uses;
    bool has_field;
} inputs;

static void note_field(inputs *found, const rs_element *user, const char *name)
{
    const rs_element *derive = rs_derive_find(user, name);
    found->has_field |= !derive;
    for (size_t i = 0; derive && i < found->derive_count; i++)
        derive = found->derives[i] == derive ? NULL : derive;
    if (!derive)
        return;
    found->derives =
        rs_arena_append(&found->arena, found->derives, found->derive_count, sizeof derive);
    found->derives[found->derive_count++] = derive;
}

static void note_fields(inputs *found, const rs_element *user, const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED)
        note_field(found, user, expr->name);
    for (size_t i = 0; expr->op != RS_OP_DERIVED && i < expr->arg_count; i++)
        note_fields(found, user, expr->args[i]);
}

static void note_formula(inputs *found, const rs_element *user, const char *setting)
{
    const char *formula = rs_element_raw(user, setting);
    const rs_syntax syntax = {.variable = any_value, .stand_ins = true};
    rs_expr *expr = user->expr;
    rs_error ignored;
    if (!expr && (!formula ||
                  rs_expr_parse(&expr, NULL, formula, &syntax, &found->arena, &ignored) != RS_OK))
        return;
    found->uses |= rs_expr_uses(expr);
    note_fields(found, user, expr);
}

/* The RS_USES_ bits of a mapping that reads no source field, and so does not vary with the data. */
static unsigned uses_without_fields(const rs_element *map)
{
    inputs found = {0};
    if (rs_element_raw(map, "from"))
        note_field(&found, map, rs_element_raw(map, "from"));
    note_formula(&found, map, "formula");
    for (size_t i = 0; !found.has_field && i < found.derive_count; i++)
        note_formula(&found, found.derives[i], RS_CONTENT);
    rs_arena_free(&found.arena);
    return found.has_field ? 0 : found.uses;
}

const char *rs_implied_update(const rs_element *map)
{
    return uses_without_fields(map) & RS_USES_UUID ? "no" : "yes";
}

const char *rs_implied_checksum(const rs_element *map)
{
    const bool varies = uses_without_fields(map) & (RS_USES_CLOCK | RS_USES_UUID | RS_USES_PLACE);
    return varies || strcmp(rs_element_value(map, "update"), "no") == 0 ? "no" : "yes";
}

const char *rs_implied_type(const rs_element *map)
{
    return rs_element_child(map, "option") ? "enum" : NULL;
}

const char *rs_implied_mode(const rs_element *target)
{
    return rs_element_child(target, "child") ? NULL : "update";
}

static const char *default_of(const rs_element *element, const rs_setting_entry *setting)
{
    return setting->implied ? setting->implied(element) : setting->about.fallback;
}

const char *rs_element_value(const rs_element *element, const char *setting)
{
    const char *stated = rs_element_get(element, setting);
    if (stated || !element)
        return stated;
    return default_of(element, rs_setting_entry_find(element->type, setting));
}

bool rs_element_departs(const rs_element *element, const rs_setting_entry *setting)
{
    const char *stated = *rs_element_slot(element, setting);
    const char *fallback = stated ? default_of(element, setting) : NULL;
    return stated && (!fallback || strcmp(stated, fallback) != 0);
}

static bool among(const char *words, const char *word)
{
    const size_t length = strlen(word);
    while (*words) {
        const size_t span = strcspn(words, " ");
        if (span == length && memcmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

static const rs_element *decider(const rs_element *element, const char *name)
{
    for (const rs_element *around = element; around; around = around->parent)
        if (rs_element_is(around, name))
            return around;
    return rs_element_child(element->job->root, name);
}

static bool holds(const rs_condition *when, const rs_element *element)
{
    const rs_element *other = decider(element, when->element);
    if (!when->setting)
        return (other != NULL) != when->unless;
    const char *value = rs_element_value(other, when->setting);
    if (!when->values && !when->traits)
        return (value != NULL) != when->unless;
    if (value && !element->job->resolved && rs_has_variable(value))
        return true;
    if (when->traits)
        return rs_source_named_has(value, when->traits) != when->unless;
    return among(when->values, value ? value : "-") != when->unless;
}

const rs_condition *rs_condition_failed(const rs_condition *when, const rs_element *element)
{
    while (when && holds(when, element))
        when = when->also;
    return when;
}

const char *rs_element_why_not(const rs_element *element, const char *setting_or_child)
{
    if (!element)
        return NULL;
    const rs_setting_entry *setting = rs_setting_entry_find(element->type, setting_or_child);
    const rs_condition *failed = rs_condition_failed(
        setting ? setting->when : rs_element_entry_find(setting_or_child)->when, element);
    return failed ? failed->why : NULL;
}

static void prune(rs_element *element)
{
    for (size_t i = 0; i < element->type->setting_count; i++) {
        const rs_condition *failed = rs_condition_failed(element->type->settings[i].when, element);
        if (failed && !failed->harmless)
            element->values[i] = NULL;
    }
    for (rs_element *child = element->first; child; child = child->next) {
        if (rs_condition_failed(child->type->when, element))
            rs_element_remove(child);
        else
            prune(child);
    }
}

void rs_job_prune(rs_job *job)
{
    prune(job->root);
}

/* What a setting is when it is not stated, and whether it means anything where it is. */
#include "job/tree.h"

#include "job/variables.h"

static rs_status any_value(const char **value, void *context, const char *name, rs_error *err)
{
    (void)context, (void)err;
    *value = name;
    return RS_OK;
}

static void note_field(rs_expr *node, void *found)
{
    *(bool *)found |= node->op == RS_OP_FIELD;
}

/* The RS_USES_ bits of a formula that reads no field, and so does not vary with the data. */
static unsigned uses_without_fields(const rs_element *map)
{
    const char *formula = rs_element_raw(map, "formula");
    rs_expr *expr = map->expr;
    rs_arena arena = {0};
    rs_error ignored;
    const rs_syntax syntax = {.variable = any_value, .stand_ins = true};
    if (formula && !expr && rs_expr_parse(&expr, NULL, formula, &syntax, &arena, &ignored) != RS_OK)
        expr = NULL;
    const unsigned uses = rs_expr_uses(expr);
    bool has_field = false;
    rs_expr_walk(expr, note_field, &has_field);
    rs_arena_free(&arena);
    return has_field ? 0 : uses;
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
    if (!when->values)
        return (value != NULL) != when->unless;
    if (value && !element->job->resolved && rs_has_variable(value))
        return true;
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

/* Read and change an element's settings and its comment. */
#include "base/text.h"
#include "job/paths.h"
#include "job/url.h"
#include "job/variables.h"

static bool xml_can_hold(int32_t character)
{
    if (character < ' ')
        return character == '\t' || character == '\n' || character == '\r';
    return character != 0xfffe && character != 0xffff;
}

static bool is_savable(const char *value)
{
    for (rs_text rest = rs_text_of(value); rest.length;)
        if (!xml_can_hold(rs_text_next(&rest)))
            return false;
    return true;
}

const char *rs_element_get(const rs_element *element, const char *setting)
{
    if (!element)
        return NULL;
    return rs_element_public(element, rs_setting_entry_find(element->type, setting));
}

rs_status rs_element_store(rs_element *element, const rs_setting_entry *setting, const char *value,
                           rs_error *err)
{
    rs_text text = rs_text_of(value);
    if (value && rs_setting_is_content(setting)) {
        text = rs_text_trim(text);
        text.bytes = text.length ? text.bytes : NULL;
    }
    if (text.bytes && !rs_has_variable(value) &&
        rs_setting_check(setting, value, NULL, err) != RS_OK)
        return rs_fail(err, RS_EJOB, rs_element_where(element), err->hint, "%s", err->message);
    *rs_element_slot(element, setting) =
        text.bytes ? rs_arena_copy(&element->job->arena, text.bytes, text.length) : NULL;
    return RS_OK;
}

rs_status rs_element_set(rs_element *element, const char *setting, const char *value, rs_error *err)
{
    const rs_setting_entry *entry = rs_setting_entry_find(element->type, setting);
    const char **slot = rs_element_slot(element, entry);
    const char *before = *slot;
    if (value && !is_savable(value))
        return rs_fail(err, RS_EJOB, rs_element_where(element), NULL,
                       "%s: a job file cannot hold control characters, or text that is not UTF-8",
                       entry->about.label);
    rs_status status = rs_element_store(element, entry, value, err);
    if (status == RS_OK)
        status = rs_element_refuse_password(element, entry, err);
    if (status != RS_OK)
        *slot = before;
    return status;
}

rs_status rs_element_set_path(rs_element *element, const char *setting, const char *path,
                              rs_error *err)
{
    if (!path || !*path)
        return rs_element_set(element, setting, path, err);
    rs_job *job = element->job;
    const rs_setting_entry *entry = rs_setting_entry_find(element->type, setting);
    if (entry->about.kind == RS_SETTING_URL && !rs_url_starts_with_variable(path))
        path = rs_url_of(&job->arena, path);
    return rs_element_set(element, setting,
                          rs_path_rebase(element, entry, path, ".", rs_job_folder(job)), err);
}

const char *rs_element_comment(const rs_element *element)
{
    for (size_t i = element ? element->above.count : 0; i > 0; i--)
        if (element->above.items[i - 1].comment)
            return element->above.items[i - 1].comment;
    return NULL;
}

/* XML allows no "--" in a comment, and has no escapes there. */
static const char *fit_for_comment(rs_arena *arena, const char *comment)
{
    rs_buffer fit = {0};
    for (rs_text rest = rs_text_trim(rs_text_of(comment)); rest.length;) {
        const char *start = rest.bytes;
        const int32_t character = rs_text_next(&rest);
        if (character == '-' && fit.length && fit.bytes[fit.length - 1] == '-')
            rs_buffer_byte(&fit, ' ');
        if (!xml_can_hold(character))
            rs_buffer_byte(&fit, '?');
        else if (character != '\r')
            rs_buffer_add(&fit, start, (size_t)(rest.bytes - start));
    }
    const char *copy = rs_arena_strdup(arena, rs_buffer_string(&fit));
    rs_buffer_free(&fit);
    return copy;
}

void rs_element_set_comment(rs_element *element, const char *comment)
{
    const rs_notes before = element->above;
    element->above = (rs_notes){0};
    for (size_t i = 0; i < before.count; i++)
        if (!before.items[i].comment)
            rs_notes_add(element->job, &element->above, before.items[i]);
    if (!comment)
        return;
    rs_arena *arena = &element->job->arena;
    const char *words = fit_for_comment(arena, comment);
    rs_notes_add(element->job, &element->above,
                 (rs_comment){rs_arena_format(arena, "<!-- %s -->", words), words});
}

rs_status rs_expression_check(size_t *offset, const rs_job *job, const char *text, bool columns,
                              rs_error *err)
{
    rs_arena arena = {0};
    rs_variables variables = {.job = job, .arena = &arena};
    rs_expr *expr = NULL;
    *offset = 0;
    const rs_status status = rs_variables_parse(&expr, offset, &variables, text, columns, err);
    rs_arena_free(&arena);
    return status;
}

const char *rs_expression_function_at(size_t index)
{
    const rs_function *function = rs_function_at(index);
    return function ? function->name : NULL;
}

const char *rs_expression_signature(const char *name)
{
    const rs_function *function = rs_function_find(name);
    return function ? function->signature : NULL;
}

/* Java's regular expressions as a job's, and RegexEval. */
#include "advise/import/ktr.h"

#include "job/variables.h"

/* Add the escape at `at`, and give its length. Java's classes know only ASCII. */
static size_t add_escape(rs_ktr *ktr, rs_buffer *out, const char *at, bool in_class)
{
    static const char *const classes[][2] = {
        {"\\d", "0-9"},           {"\\w", "A-Za-z0-9_"}, {"\\s", "\\x20\\t-\\r"},
        {"\\p{Alpha}", "A-Za-z"}, {"\\p{Digit}", "0-9"}, {"\\p{Alnum}", "A-Za-z0-9"},
        {"\\p{Upper}", "A-Z"},    {"\\p{Lower}", "a-z"}, {"\\p{Punct}", "!-/:-@\\[-`{-~"},
    };
    for (size_t i = 0; i < RS_COUNT(classes); i++) {
        const bool opposite =
            !in_class && !classes[i][0][2] && at[1] == classes[i][0][1] - ('a' - 'A');
        if (!opposite && !rs_ktr_starts_with(at, classes[i][0]))
            continue;
        rs_buffer_format(out, "%s%s%s",
                         in_class   ? ""
                         : opposite ? "[^"
                                    : "[",
                         classes[i][1], in_class ? "" : "]");
        return strlen(classes[i][0]);
    }
    if (at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4) {
        rs_buffer_format(out, "\\x{%.4s}", at + 2);
        return strlen("\\u0000");
    }
    if (strchr("DWSbB", at[1]))
        rs_ktr_note(ktr, "\\%c in a pattern knows every script, not only ASCII", at[1]);
    const char *end = at[1] == 'Q' ? strstr(at, "\\E") : at;
    const size_t length = end ? (size_t)(end - at) + 2 : strlen(at);
    rs_buffer_add(out, at, length);
    return length;
}

static const char *translate(rs_ktr *ktr, const char *java)
{
    rs_buffer out = {0};
    bool in_class = false;
    for (const char *at = java; *at;) {
        if (*at == '\\' && at[1]) {
            at += add_escape(ktr, &out, at, in_class);
            continue;
        }
        if (in_class && (*at == '[' || rs_ktr_starts_with(at, "&&")))
            rs_ktr_refuse(ktr, "its pattern \"%s\" has a class inside a class", java);
        in_class = *at == '[' || (in_class && *at != ']');
        rs_buffer_byte(&out, *at++);
    }
    return rs_ktr_take_buffer(ktr, &out);
}

const char *rs_ktr_pattern(rs_ktr *ktr, const char *java, const char *flags, bool whole)
{
    const char *pattern = translate(ktr, java);
    if (whole) /* With the flag x, a comment may run to the end of the line. */
        pattern = rs_ktr_format(ktr, "\\A(?:%s%s)\\z", pattern, strchr(flags, 'x') ? "\n" : "");
    pattern =
        rs_ktr_quote(ktr, *flags ? rs_ktr_format(ktr, "(?%s)%s", flags, pattern) : pattern, '"');
    for (const char *at = java; strchr(flags, 'i') && *at; at++)
        if (*at & 0x80)
            rs_ktr_note(ktr, "a pattern that ignores letter case does so in every script");
    size_t offset = 0;
    rs_error err;
    if (rs_has_variable(java))
        rs_ktr_note(ktr, "a variable in a pattern is read as PCRE2, not as Java");
    else if (rs_expression_check(&offset, ktr->job, rs_ktr_format(ktr, "MATCHES($a$, %s)", pattern),
                                 false, &err) != RS_OK)
        rs_ktr_refuse(ktr, "its pattern \"%s\" is not one that PCRE2 reads", java);
    return pattern;
}

const char *rs_ktr_replacement(rs_ktr *ktr, const char *java)
{
    rs_buffer out = {0};
    for (const char *at = java; *at; at++) {
        if (*at == '\\' && at[1] && *++at == '$')
            rs_buffer_byte(&out, '$');
        rs_buffer_byte(&out, *at);
    }
    return rs_ktr_quote(ktr, rs_ktr_take_buffer(ktr, &out), '"');
}

static const char *listed_flags(rs_ktr *ktr, const xmlNode *step)
{
    static const char *const flags[][2] = {
        {"caseinsensitive", "i"}, {"comment", "x"}, {"dotall", "s"}, {"multiline", "m"}};
    rs_buffer letters = {0};
    for (size_t i = 0; i < RS_COUNT(flags); i++)
        rs_buffer_text(&letters, rs_ktr_yes(ktr, step, flags[i][0]) ? flags[i][1] : "");
    return rs_ktr_take_buffer(ktr, &letters);
}

static const rs_ktr_field *replaced_field(rs_ktr *ktr, const xmlNode *step, const char *name)
{
    for (size_t i = 0; rs_ktr_yes(ktr, step, "replacefields") && i < ktr->fields.count; i++)
        if (rs_name_alike(ktr->fields.items[i].name, name))
            return &ktr->fields.items[i];
    return NULL;
}

static void store(rs_ktr *ktr, const xmlNode *step, rs_ktr_field field)
{
    rs_ktr_derive(ktr, field.name, &field);
    rs_ktr_store(ktr, replaced_field(ktr, step, field.name) ? "" : field.name, field);
}

/* `field` holds the group's text. Where nothing matches, a replaced field keeps its value. */
static void add_group(rs_ktr *ktr, const xmlNode *step, const xmlNode *node, rs_ktr_field field)
{
    field.name = rs_ktr_text(ktr, node, "name");
    field.may_be_empty = true;
    if (replaced_field(ktr, step, field.name)) {
        rs_ktr_field old = rs_ktr_use(ktr, field.name);
        rs_ktr_as_text(ktr, &old, "");
        rs_ktr_merge_flags(&field, &old);
        rs_ktr_set_formula(ktr, &field, "COALESCE(%s, %s)", field.formula, old.formula);
        rs_ktr_note(ktr, "an optional group that is absent makes \"%s\" NULL", field.name);
    }
    rs_ktr_trim(ktr, &field, node);
    rs_ktr_read_nulls(ktr, &field, node);
    rs_ktr_type(ktr, &field, node);
    store(ktr, step, field);
}

void rs_ktr_regex_eval(rs_ktr *ktr, const xmlNode *step)
{
    rs_ktr_refuse_any(ktr, step,
                      (rs_ktr_unsupported[]){
                          {"canoneq", "takes composed and decomposed letters for the same"}, {0}});
    rs_ktr_field text = rs_ktr_use(ktr, rs_ktr_text(ktr, step, "matcher"));
    rs_ktr_as_text(ktr, &text, "");
    const char *value = rs_ktr_value(ktr, &text);
    const char *java = rs_ktr_yes(ktr, step, "usevar") ? rs_ktr_with_variables(ktr, step, "script")
                                                       : rs_ktr_literal(ktr, step, "script");
    const char *pattern = rs_ktr_pattern(ktr, java, listed_flags(ktr, step), true);
    rs_ktr_field result = text;
    result.name = rs_ktr_text(ktr, step, "resultfieldname");
    result.type = RS_TYPE_BOOLEAN;
    result.may_be_empty = false;
    rs_ktr_set_formula(ktr, &result, "COALESCE(MATCHES(%s, %s), 0)", value, pattern);
    if (*result.name)
        store(ktr, step, result);
    size_t number = 0;
    for (const xmlNode *node = rs_ktr_find(step, "fields/field");
         node && rs_ktr_yes(ktr, step, "allowcapturegroups"); node = rs_ktr_next(node)) {
        rs_ktr_field group = text;
        rs_ktr_set_formula(ktr, &group,
                           "IF(MATCHES(%s, %s), REGEXREPLACE(%s, %s, \"$%zu\"), $NULL$)", value,
                           pattern, value, pattern, ++number);
        add_group(ktr, step, node, group);
    }
}

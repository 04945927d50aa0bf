/* The steps that work on the characters of a text. */
#include "advise/import/ktr.h"

#include "value/unicode.h"

enum { WIDEST_PADDING = 1000 };

void rs_ktr_trim(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const char *text = field->formula;
    const char *tag = rs_ktr_find(node, "trimtype") ? "trimtype" : "trim_type";
    if (rs_ktr_is(ktr, node, tag, "both"))
        rs_ktr_set_formula(ktr, field, "TRIM(%s)", text);
    else if (rs_ktr_is(ktr, node, tag, "right"))
        rs_ktr_set_formula(ktr, field, "RTRIM(%s)", text);
    else if (rs_ktr_is(ktr, node, tag, "left"))
        rs_ktr_set_formula(ktr, field, "LTRIM(%s)", text);
    else
        return;
    field->may_be_empty = true;
}

/* Change each field that the step lists, in its place or as a new one. */
static void change_each(rs_ktr *ktr, const xmlNode *step,
                        void (*change)(rs_ktr *, rs_ktr_field *, const xmlNode *))
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        rs_ktr_field field = rs_ktr_field_called(ktr, rs_ktr_text(ktr, node, "in_stream_name"));
        rs_ktr_as_text(ktr, &field, "");
        change(ktr, &field, node);
        rs_ktr_store(ktr, rs_ktr_text(ktr, node, "out_stream_name"), field);
    }
}

static void pad(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const bool left = rs_ktr_is(ktr, node, "padding_type", "left");
    if (!left && !rs_ktr_is(ktr, node, "padding_type", "right"))
        return;
    const char *mark = rs_ktr_with_variables(ktr, node, "pad_char");
    const long width = rs_ktr_number(ktr, node, "pad_len");
    if (width < 1 || width > WIDEST_PADDING || rs_text_characters(rs_text_of(mark)) != 1) {
        rs_ktr_refuse(ktr, "it pads \"%s\" with other than one character to a fixed width",
                      field->name);
        return;
    }
    rs_buffer marks = {0};
    for (long i = 0; i < width; i++)
        rs_buffer_text(&marks, mark);
    const char *padding = rs_ktr_quote(ktr, rs_ktr_take_buffer(ktr, &marks), '"');
    const char *text = field->formula;
    rs_ktr_set_formula(ktr, field, "IF(LENGTH(%s) < %ld, SUBSTR(CONCAT(%s, %s), %ld, %ld), %s)",
                       rs_ktr_value(ktr, field), width, left ? padding : text,
                       left ? text : padding, left ? -width : 1, width, text);
}

static void remove_characters(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    static const char *const removals[][3] = {
        {"digits", "remove", "0123456789"},          {"remove_special_characters", "cr", "\r"},
        {"remove_special_characters", "lf", "\n"},   {"remove_special_characters", "crlf", "\r\n"},
        {"remove_special_characters", "tab", "\t"},  {"remove_special_characters", "espace", " "},
        {"remove_special_characters", "space", " "},
    };
    bool known = false;
    for (size_t i = 0; i < RS_COUNT(removals); i++) {
        if (!rs_ktr_is(ktr, node, removals[i][0], removals[i][1]))
            continue;
        for (const char *character = removals[i][2]; *character; character++)
            rs_ktr_set_formula(ktr, field, "REPLACE(%s, \"%c\", \"\")", field->formula, *character);
        field->may_be_empty = true;
        known |= i > 0;
    }
    if (!rs_ktr_is(ktr, node, "digits", "remove"))
        rs_ktr_refuse_any(ktr, node, (rs_ktr_unsupported[]){{"digits", "keeps only digits"}, {0}});
    if (!known)
        rs_ktr_refuse_any(
            ktr, node,
            (rs_ktr_unsupported[]){{"remove_special_characters", "removes characters"}, {0}});
}

static void operate(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"init_cap", "capitalises words"},
        {"mask_xml", "escapes or unescapes text"},
        {0},
    };
    rs_ktr_refuse_any(ktr, node, unsupported);
    rs_ktr_trim(ktr, field, node);
    if (rs_ktr_is(ktr, node, "lower_upper", "upper"))
        rs_ktr_set_formula(ktr, field, "UPPER(%s)", field->formula);
    else if (rs_ktr_is(ktr, node, "lower_upper", "lower"))
        rs_ktr_set_formula(ktr, field, "LOWER(%s)", field->formula);
    pad(ktr, field, node);
    remove_characters(ktr, field, node);
}

void rs_ktr_string_operations(rs_ktr *ktr, const xmlNode *step)
{
    change_each(ktr, step, operate);
}

/* Unless asked for more, Java ignores the case of ASCII letters only. */
static bool has_case(const char *text, bool unicode)
{
    for (; *text; text++)
        if ((rs_ascii_lower(*text) >= 'a' && rs_ascii_lower(*text) <= 'z') ||
            (unicode && (*text & 0x80)))
            return true;
    return false;
}

/* What a ReplaceString entry looks for, as a pattern; NULL if REPLACE can find it. */
static const char *search_pattern(rs_ktr *ktr, const xmlNode *node, const char *old)
{
    const bool is_regex = rs_ktr_yes(ktr, node, "use_regex");
    const bool whole_word = rs_ktr_yes(ktr, node, "whole_word");
    const bool any_case = rs_ktr_find(node, "case_sensitive") &&
                          !rs_ktr_yes(ktr, node, "case_sensitive") &&
                          has_case(old, rs_ktr_yes(ktr, node, "is_unicode"));
    /* Even after plain text, a backslash in the replacement only protects the next character. */
    const bool has_escapes = strchr(rs_ktr_text(ktr, node, "replace_by_string"), '\\');
    if (!is_regex && !whole_word && !any_case && !has_escapes)
        return NULL;
    const char *java = is_regex ? old : rs_ktr_format(ktr, "\\Q%s\\E", old);
    return rs_ktr_pattern(ktr, whole_word ? rs_ktr_format(ktr, "\\b%s\\b", java) : java,
                          any_case ? "i" : "", false);
}

static void replace(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const char *old = rs_ktr_with_variables(ktr, node, "replace_string");
    if (!*old)
        return;
    const char *pattern = search_pattern(ktr, node, old);
    const char *by = rs_ktr_yes(ktr, node, "set_empty_string")
                         ? ""
                         : rs_ktr_with_variables(ktr, node, "replace_by_string");
    field->may_be_empty |= !*by || (pattern && *by == '$');
    by = pattern ? rs_ktr_replacement(ktr, by) : rs_ktr_quote(ktr, by, '"');
    if (*rs_ktr_text(ktr, node, "replace_field_by_string")) {
        rs_ktr_field other = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "replace_field_by_string"));
        rs_ktr_as_text(ktr, &other, "");
        rs_ktr_merge_flags(field, &other);
        by = rs_ktr_format(ktr, "CONCAT(%s)", other.formula);
    }
    if (!pattern) {
        rs_ktr_set_formula(ktr, field, "REPLACE(%s, %s, %s)", field->formula,
                           rs_ktr_quote(ktr, old, '"'), by);
        return;
    }
    rs_ktr_set_formula(ktr, field, "REGEXREPLACE(%s, %s, %s)", field->formula, pattern, by);
    const char *new_name = rs_ktr_text(ktr, node, "out_stream_name");
    rs_ktr_derive(ktr, *new_name ? new_name : field->name, field);
}

void rs_ktr_replace(rs_ktr *ktr, const xmlNode *step)
{
    change_each(ktr, step, replace);
}

static void cut(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const long from = rs_ktr_number(ktr, node, "cut_from"), to = rs_ktr_number(ktr, node, "cut_to");
    const char *text = field->formula;
    if (strpbrk(rs_ktr_text(ktr, node, "cut_from"), "$%") || from < 0 ||
        (to <= from && (from > 0 || to == 0)))
        rs_ktr_refuse(
            ktr, "it cuts \"%s\" other than between two fixed places, or to its last characters",
            field->name);
    else if (to < 0)
        rs_ktr_set_formula(ktr, field, "IF(LENGTH(%s) > %ld, SUBSTR(%s, %ld), %s)", text, -to, text,
                           to, text);
    else
        rs_ktr_set_formula(ktr, field, "SUBSTR(%s, %ld, %ld)", text, from + 1, to - from);
    field->may_be_empty |= from > 0;
}

void rs_ktr_cut(rs_ktr *ktr, const xmlNode *step)
{
    change_each(ktr, step, cut);
}

static const char *concat_part(rs_ktr *ktr, rs_ktr_field *whole, const xmlNode *step,
                               const xmlNode *node)
{
    rs_ktr_field part = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "name"));
    const char *enclosure = rs_ktr_quote(ktr, rs_ktr_with_variables(ktr, step, "enclosure"), '"');
    const bool enclosed =
        (rs_ktr_yes(ktr, step, "enclosure_forced") || rs_ktr_yes(ktr, step, "force_enclosure")) &&
        rs_ktr_is(ktr, node, "type", "String");
    rs_ktr_as_text(ktr, &part, rs_ktr_text(ktr, node, "format"));
    rs_ktr_trim(ktr, &part, node);
    if (enclosed)
        rs_ktr_set_formula(ktr, &part, "IF(%s = $NULL$, $NULL$, CONCAT(%s, %s, %s))", part.formula,
                           enclosure, part.formula, enclosure);
    if (*rs_ktr_text(ktr, node, "nullif"))
        rs_ktr_if_null(ktr, &part, rs_ktr_literal(ktr, node, "nullif"), "");
    if (rs_ktr_number(ktr, node, "length") > 0)
        rs_ktr_note(ktr, "its fields are joined as they are, not cut or padded to their lengths");
    rs_ktr_merge_flags(whole, &part);
    return part.formula;
}

void rs_ktr_concat(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"header", "adds a row of names"},
        {"footer", "adds a row of names"},
        {"endedLine", "adds a last row"},
        {"skip_value_empty", "leaves out empty values"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    const char *separator = rs_ktr_with_variables(ktr, step, "separator");
    const char *joint =
        *separator ? rs_ktr_format(ktr, ", %s, ", rs_ktr_quote(ktr, separator, '"')) : ", ";
    const xmlNode *first = rs_ktr_find(step, "fields/field");
    if (!first)
        rs_ktr_refuse(ktr, "it names no fields");
    if (*rs_ktr_text(ktr, step, "enclosure") && rs_ktr_is(ktr, step, "enclosure_fix_disabled", "N"))
        rs_ktr_note(ktr, "a value that holds the separator or the enclosure is joined as it is");
    rs_ktr_field whole = {.type = RS_TYPE_TEXT, .constant = true};
    const char *parts = "";
    for (const xmlNode *node = first; node && !ktr->step->refusal; node = rs_ktr_next(node)) {
        rs_ktr_set_formula(ktr, &whole, "%s%s%s", parts, node == first ? "" : joint,
                           concat_part(ktr, &whole, step, node));
        parts = whole.formula;
    }
    rs_ktr_set_formula(ktr, &whole, "CONCAT(%s)", parts);
    whole.may_be_empty = !*separator || !first || !rs_ktr_next(first);
    for (const xmlNode *node = first;
         node && rs_ktr_yes(ktr, step, "ConcatFields/removeSelectedFields");
         node = rs_ktr_next(node))
        rs_ktr_drop(ktr, rs_ktr_text(ktr, node, "name"));
    rs_ktr_add(ktr, rs_ktr_text(ktr, step, "ConcatFields/targetFieldName"), whole);
}

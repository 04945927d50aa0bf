/* The steps that work on the characters of a text. */
#include "advise/import/ktr.h"

#include "value/unicode.h"

enum { WIDEST_PADDING = 1000 };

void rs_ktr_trim(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const char *text = field->formula;
    /* TRIM works on both ends, so a dot shields the other one. */
    if (rs_ktr_is(ktr, node, "trim_type", "both"))
        rs_ktr_become(ktr, field, "TRIM(%s)", text);
    else if (rs_ktr_is(ktr, node, "trim_type", "right"))
        rs_ktr_become(ktr, field, "SUBSTR(TRIM(CONCAT(\".\", %s)), 2)", text);
    else if (rs_ktr_is(ktr, node, "trim_type", "left"))
        rs_ktr_become(ktr, field,
                      "SUBSTR(TRIM(CONCAT(%s, \".\")), 1, LENGTH(TRIM(CONCAT(%s, \".\"))) - 1)",
                      text, text);
    else
        return;
    field->may_be_empty = true;
}

/* Change each field that the step lists, in its place or as a new one. */
static void change_each(rs_ktr *ktr, const xmlNode *step,
                        void (*change)(rs_ktr *, rs_ktr_field *, const xmlNode *))
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        rs_ktr_field field = rs_ktr_peek(ktr, rs_ktr_text(ktr, node, "in_stream_name"));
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
    const char *mark = rs_ktr_live(ktr, node, "pad_char");
    const long width = rs_ktr_number(ktr, node, "pad_len");
    if (width < 1 || width > WIDEST_PADDING || rs_text_characters(rs_text_of(mark)) != 1) {
        rs_ktr_refuse(ktr, "it pads \"%s\" with other than one character to a fixed width",
                      field->name);
        return;
    }
    rs_buffer marks = {0};
    for (long i = 0; i < width; i++)
        rs_buffer_text(&marks, mark);
    const char *padding = rs_ktr_quote(ktr, rs_ktr_keep(ktr, &marks), '"');
    const char *text = field->formula;
    rs_ktr_become(ktr, field, "IF(LENGTH(%s) < %ld, SUBSTR(CONCAT(%s, %s), %ld, %ld), %s)",
                  rs_ktr_value(ktr, field), width, left ? padding : text, left ? text : padding,
                  left ? -width : 1, width, text);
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
            rs_ktr_become(ktr, field, "REPLACE(%s, \"%c\", \"\")", field->formula, *character);
        field->may_be_empty = true;
        known |= i > 0;
    }
    if (!rs_ktr_is(ktr, node, "digits", "remove"))
        rs_ktr_refuse_any(ktr, node, (rs_ktr_obstacle[]){{"digits", "keeps only digits"}, {0}});
    if (!known)
        rs_ktr_refuse_any(
            ktr, node,
            (rs_ktr_obstacle[]){{"remove_special_characters", "removes characters"}, {0}});
}

static void operate(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    static const rs_ktr_obstacle obstacles[] = {
        {"init_cap", "capitalises words"},
        {"mask_xml", "escapes or unescapes text"},
        {0},
    };
    rs_ktr_refuse_any(ktr, node, obstacles);
    rs_ktr_trim(ktr, field, node);
    if (rs_ktr_is(ktr, node, "lower_upper", "upper"))
        rs_ktr_become(ktr, field, "UPPER(%s)", field->formula);
    else if (rs_ktr_is(ktr, node, "lower_upper", "lower"))
        rs_ktr_become(ktr, field, "LOWER(%s)", field->formula);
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

static void replace(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    static const rs_ktr_obstacle obstacles[] = {
        {"use_regex", "uses a regular expression"},
        {"whole_word", "replaces whole words only"},
        {0},
    };
    rs_ktr_refuse_any(ktr, node, obstacles);
    const char *old = rs_ktr_live(ktr, node, "replace_string");
    if (rs_ktr_find(node, "case_sensitive") && !rs_ktr_yes(ktr, node, "case_sensitive") &&
        has_case(old, rs_ktr_yes(ktr, node, "is_unicode")))
        rs_ktr_refuse(ktr, "it replaces \"%s\" in any letter case (case_sensitive)", old);
    const char *by = rs_ktr_yes(ktr, node, "set_empty_string")
                         ? ""
                         : rs_ktr_live(ktr, node, "replace_by_string");
    field->may_be_empty |= !*by;
    by = rs_ktr_quote(ktr, by, '"');
    if (*rs_ktr_text(ktr, node, "replace_field_by_string")) {
        rs_ktr_field other = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "replace_field_by_string"));
        rs_ktr_as_text(ktr, &other, "");
        rs_ktr_absorb(field, &other);
        by = rs_ktr_format(ktr, "CONCAT(%s)", other.formula);
    }
    if (*old)
        rs_ktr_become(ktr, field, "REPLACE(%s, %s, %s)", field->formula,
                      rs_ktr_quote(ktr, old, '"'), by);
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
        rs_ktr_become(ktr, field, "IF(LENGTH(%s) > %ld, SUBSTR(%s, %ld), %s)", text, -to, text, to,
                      text);
    else
        rs_ktr_become(ktr, field, "SUBSTR(%s, %ld, %ld)", text, from + 1, to - from);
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
    const char *enclosure = rs_ktr_quote(ktr, rs_ktr_live(ktr, step, "enclosure"), '"');
    const bool enclosed =
        (rs_ktr_yes(ktr, step, "enclosure_forced") || rs_ktr_yes(ktr, step, "force_enclosure")) &&
        rs_ktr_is(ktr, node, "type", "String");
    rs_ktr_as_text(ktr, &part, rs_ktr_text(ktr, node, "format"));
    rs_ktr_trim(ktr, &part, node);
    if (enclosed)
        rs_ktr_become(ktr, &part, "IF(%s = $NULL$, $NULL$, CONCAT(%s, %s, %s))", part.formula,
                      enclosure, part.formula, enclosure);
    if (*rs_ktr_text(ktr, node, "nullif"))
        rs_ktr_if_null(ktr, &part, rs_ktr_fixed(ktr, node, "nullif"), "");
    if (rs_ktr_number(ktr, node, "length") > 0)
        rs_ktr_note(ktr, "its fields are joined as they are, not cut or padded to their lengths");
    rs_ktr_absorb(whole, &part);
    return part.formula;
}

void rs_ktr_concat(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_obstacle obstacles[] = {
        {"header", "adds a row of names"},
        {"footer", "adds a row of names"},
        {"endedLine", "adds a last row"},
        {"skip_value_empty", "leaves out empty values"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, obstacles);
    const char *separator = rs_ktr_live(ktr, step, "separator");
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
        rs_ktr_become(ktr, &whole, "%s%s%s", parts, node == first ? "" : joint,
                      concat_part(ktr, &whole, step, node));
        parts = whole.formula;
    }
    rs_ktr_become(ktr, &whole, "CONCAT(%s)", parts);
    whole.may_be_empty = !*separator || !first || !rs_ktr_next(first);
    for (const xmlNode *node = first;
         node && rs_ktr_yes(ktr, step, "ConcatFields/removeSelectedFields");
         node = rs_ktr_next(node))
        rs_ktr_drop(ktr, rs_ktr_text(ktr, node, "name"));
    rs_ktr_add(ktr, rs_ktr_text(ktr, step, "ConcatFields/targetFieldName"), whole);
}

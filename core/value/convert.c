/* The table of types, the checks on their settings, and the types that are words. */
#include "value/convert.h"

#include "base/text.h"
#include "value/attempt.h"
#include "value/moment.h"
#include "value/unicode.h"

enum { SHOWN_LABELS = 12 };

static bool attempt_text(rs_value *out, const rs_attempt *attempt)
{
    const rs_value *in = &attempt->in;
    const rs_text text =
        rs_value_has_bytes(in) ? rs_value_bytes(in) : rs_value_show(attempt->arena, in);
    if (in->kind == RS_BLOB && !rs_text_is_utf8(text))
        return rs_attempt_fail(attempt, "not text", "it is binary; map it with type=\"attach\"");
    if (text.length && memchr(text.bytes, '\0', text.length))
        return rs_attempt_fail(attempt, "text holds a NUL character", NULL);
    *out = rs_value_text(text.length ? text.bytes : "", text.length);
    return true;
}

bool rs_attempt_text(rs_text *out, const rs_attempt *attempt)
{
    rs_value text;
    if (!attempt_text(&text, attempt))
        return false;
    *out = rs_text_trim(rs_value_bytes(&text));
    return true;
}

static bool attempt_boolean(rs_value *out, const rs_attempt *attempt)
{
    /* Each false one is followed by its opposite. */
    static const rs_text words[] = {{"0", 1}, {"1", 1},  {"false", 5}, {"true", 4}, {"n", 1},
                                    {"y", 1}, {"no", 2}, {"yes", 3},   {"f", 1},    {"t", 1}};
    rs_text text;
    if (!rs_attempt_text(&text, attempt))
        return false;
    for (size_t i = 0; i < RS_COUNT(words); i++) {
        if (text.length == words[i].length && rs_text_alike(text, words[i])) {
            *out = rs_value_integer((int64_t)(i % 2));
            return true;
        }
    }
    return rs_attempt_fail(attempt, "not a boolean",
                           "expected true/false, yes/no, y/n, t/f or 1/0; for other words use "
                           "type=\"enum\"");
}

static rs_text label_of(const rs_option *option)
{
    return rs_text_trim(rs_text_of(option->label));
}

/* A label that matches exactly wins over one that differs in case. */
static const rs_option *find_label(const rs_conversion *conversion, rs_text label)
{
    for (size_t i = 0; i < conversion->option_count; i++)
        if (rs_text_equal(label, label_of(&conversion->options[i])))
            return &conversion->options[i];
    for (size_t i = 0; i < conversion->option_count; i++)
        if (rs_text_same_letters(label, label_of(&conversion->options[i])))
            return &conversion->options[i];
    return NULL;
}

static const rs_option *find_option(const rs_conversion *conversion, rs_text text)
{
    const rs_option *labelled = find_label(conversion, text);
    if (labelled)
        return labelled;
    for (size_t i = 0; i < conversion->option_count; i++)
        if (rs_text_equal(text, rs_text_of(conversion->options[i].value)))
            return &conversion->options[i];
    if (rs_text_alike(text, rs_text_of("true")))
        return find_label(conversion, rs_text_of("Yes"));
    if (rs_text_alike(text, rs_text_of("false")))
        return find_label(conversion, rs_text_of("No"));
    return NULL;
}

static const char *list_labels(const rs_conversion *conversion, rs_arena *arena)
{
    rs_buffer list = {0};
    const size_t shown = rs_min(conversion->option_count, SHOWN_LABELS);
    for (size_t i = 0; i < shown; i++)
        rs_buffer_format(&list, "%s%s", i ? ", " : "the labels are ", conversion->options[i].label);
    if (shown < conversion->option_count)
        rs_buffer_format(&list, " and %zu more", conversion->option_count - shown);
    const char *text = rs_arena_copy(arena, list.bytes, list.length);
    rs_buffer_free(&list);
    return text;
}

static bool attempt_enum(rs_value *out, const rs_attempt *attempt)
{
    const rs_conversion *conversion = attempt->conversion;
    if (conversion->option_count == 0)
        return attempt_text(out, attempt);
    rs_text text;
    if (!rs_attempt_text(&text, attempt))
        return false;
    const rs_option *option = find_option(conversion, text);
    if (!option)
        return rs_attempt_fail(attempt, "unknown label", list_labels(conversion, attempt->arena));
    *out = rs_value_string(option->value);
    return true;
}

static const struct type {
    const char *name;
    bool (*convert)(rs_value *out, const rs_attempt *attempt);
    rs_status (*check_format)(const char *format, const char *where, rs_error *err);
    bool has_marks;
} types[] = {
    [RS_TYPE_AUTO] = {NULL, attempt_text, NULL, true},
    [RS_TYPE_TEXT] = {"text", attempt_text, NULL, false},
    [RS_TYPE_INTEGER] = {"integer", rs_attempt_integer, NULL, true},
    [RS_TYPE_ULONG] = {"ulong", rs_attempt_ulong, NULL, true},
    [RS_TYPE_REAL] = {"real", rs_attempt_real, NULL, true},
    [RS_TYPE_DECIMAL] = {"decimal", rs_attempt_decimal, NULL, true},
    [RS_TYPE_DATE] = {"date", rs_attempt_date, rs_moment_format_check, false},
    [RS_TYPE_DATETIME] = {"datetime", rs_attempt_datetime, rs_moment_format_check, false},
    [RS_TYPE_BOOLEAN] = {"boolean", attempt_boolean, NULL, false},
    [RS_TYPE_ENUM] = {"enum", attempt_enum, NULL, false},
    [RS_TYPE_ATTACH] = {"attach", rs_attempt_attach, rs_attach_format_check, false},
    [RS_TYPE_JSON] = {"json", rs_attempt_json, NULL, false},
};

const char *rs_type_name(rs_type type)
{
    return (size_t)type < RS_COUNT(types) ? types[type].name : NULL;
}

/* False if the guard holds nothing. */
static bool unguard(rs_value *value)
{
    if (value->kind != RS_TEXT)
        return true;
    rs_text text = rs_value_bytes(value);
    if (!rs_text_unguard(&text))
        return true;
    *value = rs_value_text(text.bytes, text.length);
    return text.length > 0;
}

bool rs_convert(rs_value *out, const rs_value *in, const rs_conversion *conversion, rs_arena *arena,
                rs_reject_reason *reason)
{
    if (in->kind == RS_NULL || in->kind == RS_ABSENT) {
        *out = *in;
        return true;
    }
    if (in->kind == RS_FAULT) {
        *reason = (rs_reject_reason){.cause = rs_value_copy(arena, in).bytes};
        return false;
    }
    rs_attempt attempt = {*in, conversion, arena, reason};
    if (conversion->guarded && !unguard(&attempt.in)) {
        *out = (rs_value){.kind = RS_NULL};
        return true;
    }
    return types[conversion->type].convert(out, &attempt);
}

static bool is_mark(const char *mark)
{
    return rs_text_characters(rs_text_of(mark)) == 1 && !strchr("0123456789+-eE", mark[0]);
}

static rs_status check_marks(const rs_conversion *conversion, const char *where, rs_error *err)
{
    const char *decimal = conversion->decimal ? conversion->decimal : ".";
    const char *grouping = conversion->grouping;
    if (!is_mark(decimal))
        return rs_fail(err, RS_EJOB, where, "give one character, such as decimal=\",\"",
                       "\"%s\" cannot be the decimal mark", decimal);
    if (grouping && !is_mark(grouping))
        return rs_fail(err, RS_EJOB, where, "give one character, such as grouping=\",\"",
                       "\"%s\" cannot be the grouping mark", grouping);
    if (grouping && strcmp(decimal, grouping) == 0)
        return rs_fail(err, RS_EJOB, where, "for 1.234,5 set decimal=\",\" and grouping=\".\"",
                       "\"%s\" cannot be both the decimal and the grouping mark", grouping);
    const char *currency = conversion->currency;
    if (currency &&
        (!*currency || strpbrk(currency, "0123456789+-()") || !strcmp(currency, decimal)))
        return rs_fail(err, RS_EJOB, where, "give a sign or a code, such as currency=\"$\"",
                       "\"%s\" cannot be the currency", currency);
    return RS_OK;
}

static rs_status check_zone(const rs_conversion *conversion, const char *where, rs_error *err)
{
    if (!conversion->zone_name || conversion->zone)
        return RS_OK;
    return rs_fail(err, RS_EJOB, where,
                   "give an IANA name with its capitals, such as Europe/Berlin; the names come "
                   "from the tzdata package",
                   "there is no time zone \"%s\"", conversion->zone_name);
}

/* The name of a setting for numbers that is stated, or NULL. */
static const char *number_setting(const rs_conversion *conversion)
{
    if (conversion->decimal || conversion->grouping)
        return conversion->decimal ? "decimal" : "grouping";
    if (conversion->currency)
        return "currency";
    return conversion->negative == RS_NEGATIVE_MINUS ? NULL : "negative";
}

static rs_status check_options(const rs_conversion *conversion, const char *where, rs_error *err)
{
    for (size_t i = 0; i < conversion->option_count; i++) {
        const rs_option *option = &conversion->options[i];
        const rs_option *first = find_label(conversion, label_of(option));
        if (first && strcmp(first->value, option->value) != 0)
            return rs_fail(err, RS_EJOB, where, "remove one of the two options",
                           "the label \"%s\" stands for both \"%s\" and \"%s\"", option->label,
                           first->value, option->value);
    }
    return RS_OK;
}

/* Refuse a setting that the type would ignore. */
static rs_status check_relevance(const rs_conversion *conversion, const char *where, rs_error *err)
{
    const struct type *type = &types[conversion->type];
    if (conversion->format && !type->check_format)
        return rs_fail(err, RS_EJOB, where, "set type to date, datetime or attach",
                       "format means nothing to type %s", type->name);
    if (number_setting(conversion) && !type->has_marks)
        return rs_fail(err, RS_EJOB, where, "set type to decimal, real, integer or ulong",
                       "%s means nothing to type %s", number_setting(conversion), type->name);
    if (conversion->zone_name && conversion->type != RS_TYPE_DATETIME)
        return rs_fail(err, RS_EJOB, where, "set type=\"datetime\"",
                       "zone means nothing to type %s", type->name);
    if (conversion->option_count && conversion->type != RS_TYPE_ENUM)
        return rs_fail(err, RS_EJOB, where, "set type=\"enum\"",
                       "<option> means nothing to type %s", type->name);
    return conversion->format ? type->check_format(conversion->format, where, err) : RS_OK;
}

rs_status rs_conversion_check(const rs_conversion *conversion, const char *where, rs_error *err)
{
    rs_status status = RS_OK;
    if (conversion->type != RS_TYPE_AUTO)
        status = check_relevance(conversion, where, err);
    if (status == RS_OK)
        status = check_marks(conversion, where, err);
    if (status == RS_OK)
        status = check_zone(conversion, where, err);
    return status == RS_OK ? check_options(conversion, where, err) : status;
}

/* What a field holds for a value, and how JSON writes that. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/json.h"
#include "value/moment.h"
#include "value/unicode.h"

#include <inttypes.h>

enum { MOST_WHOLE_DIGITS = 18, LISTED_LABELS = 12 };

static bool misfit(rs_reject_reason *reason, const rs_value *value, const char *detail)
{
    reason->cause = "does not fit its column";
    reason->detail = detail;
    reason->value = *value;
    return false;
}

static const char *labels_of(const rs_ar_field *field, rs_arena *arena)
{
    const char *text = "its labels are";
    for (size_t i = 0; i < rs_min(field->choice_count, LISTED_LABELS); i++)
        text = rs_arena_format(arena, "%s%s \"%s\"", text, i ? "," : "", field->choices[i].label);
    return field->choice_count > LISTED_LABELS ? rs_arena_format(arena, "%s and more", text) : text;
}

/* A label wins over another choice's number. */
static const char *label_for(const rs_ar_field *field, rs_text text, rs_arena *arena)
{
    for (size_t i = 0; i < field->choice_count; i++)
        if (rs_text_equal(text, rs_text_of(field->choices[i].label)))
            return field->choices[i].label;
    for (size_t i = 0; i < field->choice_count; i++)
        if (rs_text_equal(text,
                          rs_text_of(rs_arena_format(arena, "%" PRId64, field->choices[i].id))))
            return field->choices[i].label;
    return NULL;
}

static bool is_time_of_day(rs_text text)
{
    rs_moment moment;
    return text.length == strlen("13:15:59") && rs_moment_read(&moment, text, "%H:%M:%S") &&
           moment.parts[RS_PART_HOUR] < 24 && moment.parts[RS_PART_MINUTE] < 60 &&
           moment.parts[RS_PART_SECOND] < 60;
}

bool rs_ar_held(rs_value *out, const rs_column *column, const rs_value *value, rs_arena *arena,
                rs_reject_reason *reason)
{
    const rs_ar_field *field = rs_ar_field_of(column);
    *out = (rs_value){.kind = RS_NULL};
    if (value->kind == RS_NULL || (value->kind == RS_TEXT && !value->length))
        return true;
    if (value->kind == RS_BLOB || value->kind == RS_FAULT || value->kind == RS_ABSENT)
        return misfit(reason, value, "the field holds no binary data");
    if (column->type != RS_TYPE_TEXT)
        return rs_convert(out, value, &(rs_conversion){.type = column->type}, arena, reason);

    const rs_text text = rs_value_show(arena, value);
    *out = rs_value_text(text.bytes, text.length);
    if (field->kind == RS_AR_TIME_OF_DAY && !is_time_of_day(text))
        return misfit(reason, value, "write a time of day as 13:15:59");
    if (field->kind != RS_AR_ENUM || !field->choice_count)
        return true;
    *out = rs_value_string(label_for(field, text, arena));
    return out->kind == RS_TEXT || misfit(reason, value, labels_of(field, arena));
}

/* Why the server would refuse, cut or round what is of the field's type; or NULL. */
static const char *why_too_much(const rs_ar_field *field, rs_text held, rs_arena *arena)
{
    const char *point = memchr(held.bytes, '.', held.length);
    const size_t whole = point ? (size_t)(point - held.bytes) : held.length;
    if (field->max_length) {
        const size_t length = field->counts_bytes ? held.length : rs_text_characters(held);
        if (length > field->max_length)
            return rs_arena_format(arena, "it has %zu %s, and the field holds %zu", length,
                                   field->counts_bytes ? "bytes" : "characters", field->max_length);
    }
    if (field->kind == RS_AR_DATE_TIME && point)
        return "the field holds whole seconds";
    if (field->kind == RS_AR_DECIMAL && point && (int64_t)(held.length - whole - 1) > field->places)
        return rs_arena_format(arena, "the field holds %" PRId64 " decimal places", field->places);
    if (field->kind == RS_AR_DECIMAL && whole - (*held.bytes == '-') > MOST_WHOLE_DIGITS)
        return "the field holds 18 digits before the point";
    return NULL;
}

static bool takes_all(const rs_column *column, rs_type type)
{
    const rs_ar_field *field = rs_ar_field_of(column);
    const bool is_unlimited = field->kind == RS_AR_INTEGER || field->kind == RS_AR_REAL ||
                              field->kind == RS_AR_DATE ||
                              (field->kind == RS_AR_CHAR && !field->max_length);
    return is_unlimited && type == column->type;
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason)
{
    const rs_ar_field *field = rs_ar_field_of(column);
    rs_value held;
    if (!rs_ar_held(&held, column, value, arena, reason))
        return false;
    if (held.kind == RS_NULL || field->kind == RS_AR_ENUM)
        return true;
    const char *why =
        held.kind == RS_TEXT ? why_too_much(field, rs_value_bytes(&held), arena) : NULL;
    return why ? misfit(reason, value, why)
               : rs_column_gives_back(column, type, value, &held, arena, reason);
}

static void add_canonical(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    rs_arena arena = {0};
    rs_value held;
    const bool is_held = rs_ar_held(&held, column, value, &arena, &(rs_reject_reason){0});
    rs_value_pack(out, is_held ? &held : value);
    rs_arena_free(&arena);
}

static void add_key(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    const bool *ignores_case = rs_ar_field_of(column)->ignores_case;
    rs_arena arena = {0};
    rs_value key;
    if (!rs_ar_held(&key, column, value, &arena, &(rs_reject_reason){0}))
        key = *value;
    if (key.kind == RS_TEXT && ignores_case && *ignores_case) {
        const rs_text lower = rs_text_lower(&arena, rs_value_bytes(&key));
        key = rs_value_text(lower.bytes, lower.length);
    }
    rs_value_pack(out, &key);
    rs_arena_free(&arena);
}

const rs_column_rules rs_ar_column_rules = {
    .takes_all = takes_all, .fits = fits, .canonical = add_canonical, .key = add_key};

void rs_ar_encode(rs_buffer *out, const rs_column *column, const rs_value *held, rs_arena *arena)
{
    const rs_text text = rs_value_show(arena, held);
    if (held->kind == RS_NULL)
        rs_buffer_text(out, "null");
    else if (column->type == RS_TYPE_DATETIME)
        rs_buffer_format(out, "\"%.10sT%.8s.000+0000\"", text.bytes,
                         text.bytes + strlen("2024-01-31 "));
    else if (column->type == RS_TYPE_TEXT || column->type == RS_TYPE_DATE)
        rs_buffer_json(out, text);
    else
        rs_buffer_add(out, text.bytes, text.length);
}

rs_value rs_ar_decode(const rs_column *column, rs_text json, rs_arena *arena)
{
    if (*json.bytes == 'n')
        return (rs_value){.kind = RS_NULL};
    const rs_value given =
        *json.bytes == '"' ? rs_json_string(json, arena) : rs_value_text(json.bytes, json.length);
    rs_value held;
    if (!rs_ar_held(&held, column, &given, arena, &(rs_reject_reason){0}))
        return given;
    held.is_utc = column->type == RS_TYPE_DATETIME;
    return held;
}

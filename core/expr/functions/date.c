/* The functions of dates. They read what the date and datetime types read, and give those types'
 * canonical text. A time with an offset becomes UTC. */
#include "base/text.h"
#include "expr/functions/functions.h"
#include "value/convert.h"
#include "value/moment.h"

#include <inttypes.h>
#include <locale.h>
#include <time.h>

enum {
    DATE_LENGTH = sizeof "2024-01-31" - 1,
    DATETIME_LENGTH = sizeof "2024-01-31 09:30:00" - 1,
    DAY_SECONDS = 24 * 60 * 60,
    LAST_YEAR = 9999,
    LONGEST_PIECE = 64
};

typedef struct {
    rs_text text; /* As a canonical datetime. */
    bool has_time, is_utc;
} reading;

typedef struct {
    struct tm parts;
    rs_text fraction; /* Its digits, with no 0 at the end. */
    bool has_time, is_utc;
} instant;

typedef struct {
    const char *name;
    int64_t months, seconds; /* One of the two is 0. */
} time_unit;

static const char unit_hint[] = "the units are year, month, day, hour, minute and second";
static const char directive_hint[] = "31/01/2024 09:30:00 has the format \"%d/%m/%Y %H:%M:%S\"";

/* Read the text of argument `at` by `format`, which may be NULL. False, with the scope's reason. */
static bool read_date(reading *out, const rs_invocation *call, size_t at, const char *format)
{
    rs_scope *scope = call->scope;
    rs_conversion conversion = {.type = RS_TYPE_DATETIME, .format = format};
    rs_moment moment;
    rs_value value;
    const bool fits = rs_moment_read(&moment, rs_text_trim(rs_argument_text(call, at)), format);
    if (!fits)
        conversion.type = RS_TYPE_DATE; /* For the wording of the reason. */
    if (!rs_convert(&value, &call->args[at], &conversion, scope->arena, &scope->reason)) {
        rs_scope_blame(scope, call->expr->args[at]);
        return false;
    }
    if (!fits || value.kind != RS_TEXT) {
        rs_argument_reject(call, at, "not a date", NULL);
        return false;
    }
    const bool is_utc = call->args[at].is_utc || rs_moment_has(&moment, RS_PART_OFFSET) ||
                        rs_moment_has(&moment, RS_PART_EPOCH);
    *out =
        (reading){rs_value_bytes(&value), is_utc || rs_moment_has(&moment, RS_PART_HOUR), is_utc};
    return true;
}

rs_mistake rs_prepare_parsedate(rs_expr *call, rs_arena *arena)
{
    for (size_t i = 1; i < call->arg_count; i++) {
        const char *format = rs_constant_text(call, i, arena);
        rs_error err;
        if (format && rs_moment_format_check(format, NULL, &err) != RS_OK)
            return (rs_mistake){call->args[i], rs_arena_strdup(arena, err.message), directive_hint};
    }
    return (rs_mistake){0};
}

/* The format that is argument `at`, as a string. NULL, with the scope's reason, if it is not one.
 */
static const char *read_format(const rs_invocation *call, size_t at)
{
    rs_arena *arena = call->scope->arena;
    const rs_expr *argument = call->expr->args[at];
    if (argument->op == RS_OP_CONSTANT && argument->value.kind == RS_TEXT)
        return argument->value.bytes;
    const char *format = rs_value_copy(arena, &call->args[at]).bytes;
    rs_error err;
    if (rs_moment_format_check(format, NULL, &err) == RS_OK)
        return format;
    rs_argument_reject(call, at, "not a date format", rs_arena_strdup(arena, err.message));
    return NULL;
}

static rs_status reject_ambiguous(const rs_invocation *call, rs_text one, rs_text other)
{
    return rs_argument_reject(call, 0, "two formats read it differently",
                              rs_arena_format(call->scope->arena, "it could be %.*s or %.*s",
                                              (int)one.length, one.bytes, (int)other.length,
                                              other.bytes));
}

static rs_text shown(const reading *date)
{
    return (rs_text){date->text.bytes, date->has_time ? date->text.length : DATE_LENGTH};
}

static rs_status give_date(rs_value *out, const reading *date)
{
    rs_result_text(out, shown(date));
    out->is_utc = date->is_utc;
    return RS_OK;
}

rs_status rs_fn_parsedate(rs_value *out, const rs_invocation *call)
{
    reading first = {0};
    if (call->count == 1 && !read_date(&first, call, 0, NULL))
        return RS_EROW;
    for (size_t i = 1; i < call->count; i++) {
        const char *format = read_format(call, i);
        reading date;
        if (!format)
            return RS_EROW;
        if (!read_date(&date, call, 0, format))
            continue;
        if (!first.text.bytes)
            first = date;
        else if (!rs_text_equal(first.text, date.text))
            return reject_ambiguous(call, shown(&first), shown(&date));
    }
    if (first.text.bytes)
        return give_date(out, &first);
    return call->count == 2 ? RS_EROW
                            : rs_argument_reject(call, 0, "not a date", "it fits no format given");
}

static int pair_at(const char *digits)
{
    return (digits[0] - '0') * 10 + (digits[1] - '0');
}

static bool read_instant(instant *out, const rs_invocation *call, size_t at)
{
    reading date;
    if (!read_date(&date, call, at, NULL))
        return false;
    const char *text = date.text.bytes;
    const size_t fraction = rs_min(date.text.length, DATETIME_LENGTH + 1);
    *out = (instant){.parts = {.tm_year = pair_at(text) * 100 + pair_at(text + 2) - 1900,
                               .tm_mon = pair_at(text + 5) - 1,
                               .tm_mday = pair_at(text + 8),
                               .tm_hour = pair_at(text + 11),
                               .tm_min = pair_at(text + 14),
                               .tm_sec = pair_at(text + 17)},
                     .fraction = {text + fraction, date.text.length - fraction},
                     .has_time = date.has_time,
                     .is_utc = date.is_utc};
    return true;
}

static int64_t epoch_of(struct tm parts)
{
    return timegm(&parts);
}

static const time_unit *find_unit(rs_text name)
{
    static const time_unit units[] = {{"year", 12, 0},   {"month", 1, 0},   {"day", 0, DAY_SECONDS},
                                      {"hour", 0, 3600}, {"minute", 0, 60}, {"second", 0, 1}};
    for (size_t i = 0; i < RS_COUNT(units); i++)
        if (rs_text_alike(name, rs_text_of(units[i].name)))
            return &units[i];
    return NULL;
}

rs_mistake rs_prepare_unit(rs_expr *call, rs_arena *arena)
{
    const char *name = rs_constant_text(call, 2, arena);
    if (!name || find_unit(rs_text_of(name)))
        return (rs_mistake){0};
    return (rs_mistake){call->args[2], rs_arena_format(arena, "has no unit \"%s\"", name),
                        unit_hint};
}

/* Move by whole months, to the month's last day if it is too short. */
static void add_months(struct tm *parts, int64_t months)
{
    struct tm last = {
        .tm_year = parts->tm_year, .tm_mon = parts->tm_mon + (int)months + 1, .tm_mday = 0};
    timegm(&last);
    parts->tm_year = last.tm_year;
    parts->tm_mon = last.tm_mon;
    if (parts->tm_mday > last.tm_mday)
        parts->tm_mday = last.tm_mday;
}

/* False if that leaves the calendar. */
static bool advance(struct tm *parts, int64_t count, const time_unit *unit)
{
    const int64_t most = unit->months ? LAST_YEAR * 12 / unit->months
                                      : (int64_t)LAST_YEAR * 366 * DAY_SECONDS / unit->seconds;
    if (count > most || count < -most)
        return false;
    if (unit->months)
        add_months(parts, count * unit->months);
    else
        gmtime_r(&(time_t){epoch_of(*parts) + count * unit->seconds}, parts);
    return parts->tm_year + 1900 >= 1 && parts->tm_year + 1900 <= LAST_YEAR;
}

rs_status rs_fn_dateadd(rs_value *out, const rs_invocation *call)
{
    const time_unit *unit = find_unit(rs_argument_text(call, 2));
    instant date;
    if (!unit)
        return rs_argument_reject(call, 2, "not a unit of time", unit_hint);
    if (!read_instant(&date, call, 0))
        return RS_EROW;
    if (!advance(&date.parts, call->args[1].integer, unit))
        return rs_argument_reject(call, 0, "out of range", "years run from 1 to 9999");
    const struct tm *parts = &date.parts;
    const char *text = rs_arena_format(
        call->scope->arena, "%04d-%02d-%02d %02d:%02d:%02d%s%.*s", parts->tm_year + 1900,
        parts->tm_mon + 1, parts->tm_mday, parts->tm_hour, parts->tm_min, parts->tm_sec,
        date.fraction.length ? "." : "", (int)date.fraction.length, date.fraction.bytes);
    const reading sum = {rs_text_of(text), date.has_time || unit->seconds % DAY_SECONDS != 0,
                         date.is_utc};
    return give_date(out, &sum);
}

/* Towards zero, so that a last part of a second does not count. */
static int64_t whole_seconds(const instant *from, const instant *to, int *sign)
{
    const int64_t seconds = epoch_of(to->parts) - epoch_of(from->parts);
    const int rest = rs_order_bytes(to->fraction, from->fraction);
    *sign = seconds ? (seconds > 0) - (seconds < 0) : (rest > 0) - (rest < 0);
    return seconds - (seconds > 0 && rest < 0) + (seconds < 0 && rest > 0);
}

/* The most months that DATEADD can move `from` towards `to` without passing it. */
static int64_t whole_months(instant from, const instant *to)
{
    const int months =
        (to->parts.tm_year - from.parts.tm_year) * 12 + to->parts.tm_mon - from.parts.tm_mon;
    int left;
    add_months(&from.parts, months);
    whole_seconds(&from, to, &left);
    return months - (months > 0 && left < 0) + (months < 0 && left > 0);
}

rs_status rs_fn_datediff(rs_value *out, const rs_invocation *call)
{
    const time_unit *unit = find_unit(rs_argument_text(call, 2));
    instant from, to;
    int sign;
    if (!unit)
        return rs_argument_reject(call, 2, "not a unit of time", unit_hint);
    if (!read_instant(&from, call, 0) || !read_instant(&to, call, 1))
        return RS_EROW;
    *out = rs_value_integer(unit->months ? whole_months(from, &to) / unit->months
                                         : whole_seconds(&from, &to, &sign) / unit->seconds);
    return RS_OK;
}

/* The length of the directive at the start of `format`; 0 if it is not one that can be written. */
static size_t directive_length(const char *format)
{
    const size_t letter = format[1] && strchr("-_0^", format[1]) ? 2 : 1;
    const bool is_known =
        format[letter] && strchr("aAbBcCdDeFfGghHIjklmMnpPrRsStTuUVwWxXyYzZ%", format[letter]);
    return is_known ? letter + 1 : 0;
}

static const char *unknown_directive(const char *format)
{
    while ((format = strchr(format, '%')) && directive_length(format))
        format += directive_length(format);
    return format;
}

rs_mistake rs_prepare_formatdate(rs_expr *call, rs_arena *arena)
{
    const char *format = rs_constant_text(call, 1, arena);
    const char *unknown = format ? unknown_directive(format) : NULL;
    if (!unknown)
        return (rs_mistake){0};
    return (rs_mistake){call->args[1], "has an unknown directive in its format", directive_hint};
}

/* strftime() does not pad an early year, reads %s in the local zone, and has no %f. */
static void write_directive(rs_buffer *out, rs_text directive, const instant *date, locale_t c)
{
    static const char *const padded[] = {
        ['Y'] = "%04Y", ['G'] = "%04G", ['C'] = "%02C", ['F'] = "%04Y-%m-%d"};
    const unsigned char letter = (unsigned char)directive.bytes[directive.length - 1];
    if (letter == 's') {
        rs_buffer_format(out, "%" PRId64, epoch_of(date->parts));
    } else if (letter == 'f') {
        const int digits = (int)rs_min(date->fraction.length, 6);
        rs_buffer_format(out, "%.*s%.*s", digits, date->fraction.bytes, 6 - digits, "000000");
    } else {
        char own[sizeof "%-d"] = {0};
        memcpy(own, directive.bytes, directive.length);
        const bool is_padded = directive.length == 2 && letter < RS_COUNT(padded) && padded[letter];
        char *room = rs_buffer_room(out, LONGEST_PIECE);
        out->length +=
            strftime_l(room, LONGEST_PIECE, is_padded ? padded[letter] : own, &date->parts, c);
    }
}

rs_status rs_fn_formatdate(rs_value *out, const rs_invocation *call)
{
    rs_arena *arena = call->scope->arena;
    const char *format = rs_value_copy(arena, &call->args[1]).bytes;
    instant date;
    if (unknown_directive(format))
        return rs_argument_reject(call, 1, "not a date format", directive_hint);
    if (!read_instant(&date, call, 0))
        return RS_EROW;
    timegm(&date.parts); /* For the days of the week and of the year. */
    date.parts.tm_zone = "UTC";

    locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    rs_buffer text = {0};
    while (*format) {
        const rs_text piece = {format,
                               *format == '%' ? directive_length(format) : strcspn(format, "%")};
        if (*format == '%')
            write_directive(&text, piece, &date, c);
        else
            rs_buffer_add(&text, piece.bytes, piece.length);
        format += piece.length;
    }
    freelocale(c);
    *out = rs_value_text(rs_arena_copy(arena, text.bytes, text.length), text.length);
    rs_buffer_free(&text);
    return RS_OK;
}

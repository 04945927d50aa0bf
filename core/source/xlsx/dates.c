/* A workbook's dates and times, which are numbers that only their format tells apart. */
#include "source/xlsx/dates.h"

#include "base/text.h"
#include "source/cell_kind.h"
#include "source/cells.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    DAY_SECONDS = 86400,
    DAYS_FROM_1900_TO_1970 = 25569,
    DAYS_FROM_1900_TO_1904 = 1462,
    FALSE_LEAP_DAY = 60, /* Spreadsheets count a 29 February 1900. */
    FIRST_DAY_OF_1000 = -328716,
    FIRST_DAY_OF_10000 = 2958466
};

rs_shows rs_builtin_format_shows(uint64_t id)
{
    if (id == 46)
        return RS_SHOWS_DURATION;
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47)
        return RS_SHOWS_TIME;
    const bool western = id >= 14 && id <= 22;
    const bool asian = (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
    return western || asian ? RS_SHOWS_DATE : RS_SHOWS_NUMBER;
}

static size_t find(rs_text code, size_t from, char wanted)
{
    const char *found = memchr(code.bytes + from, wanted, code.length - from);
    return found ? (size_t)(found - code.bytes) : code.length;
}

/* [h], [mm] and [ss] count on past a day; other brackets hold colours, locales and conditions. */
static bool is_elapsed(rs_text inside)
{
    if (inside.length == 0 || inside.length > 2)
        return false;
    const char unit = rs_ascii_lower(inside.bytes[0]);
    return (unit == 'h' || unit == 'm' || unit == 's') &&
           rs_ascii_lower(inside.bytes[inside.length - 1]) == unit;
}

static bool starts_with(rs_text code, size_t at, const char *start)
{
    return code.length - at >= strlen(start) && memcmp(code.bytes + at, start, strlen(start)) == 0;
}

/* No date has these. Letters beside them are a unit that was written without quotes: 0.00 USD. */
static bool has_digits_at(rs_text code, size_t at)
{
    const bool starts_number = at == 0 || code.bytes[at - 1] == ' ';
    return code.bytes[at] == '#' || (starts_number && starts_with(code, at, "0.0")) ||
           (at == 0 && starts_with(code, at, "0 "));
}

rs_shows rs_format_code_shows(rs_text code)
{
    if (code.length > 1 && starts_with(code, 0, "00") &&
        rs_text_count(code, "0\\- ") == code.length)
        return RS_SHOWS_PADDED;
    rs_shows shows = RS_SHOWS_NUMBER;
    for (size_t at = 0; at < code.length && code.bytes[at] != ';'; at++) {
        const char c = rs_ascii_lower(code.bytes[at]);
        const size_t after = at + 1;
        if (has_digits_at(code, at))
            return RS_SHOWS_NUMBER;
        if (c == 'y' || c == 'd')
            shows = RS_SHOWS_DATE;
        if ((c == 'm' || c == 'h' || c == 's') && shows != RS_SHOWS_DATE)
            shows = RS_SHOWS_TIME;
        if (c == '"' || c == '[')
            at = find(code, after, c == '[' ? ']' : '"');
        if (c == '[' && shows != RS_SHOWS_DATE &&
            is_elapsed((rs_text){code.bytes + after, at - after}))
            return RS_SHOWS_DURATION;
        at += c == '\\' || c == '_' || c == '*';
    }
    return shows;
}

static int format_day(char *out, size_t size, int64_t day)
{
    /* Only programs that count no false leap day write days before 1900. */
    const bool is_early = day > 0 && day < FALSE_LEAP_DAY;
    const time_t seconds = (day + is_early - DAYS_FROM_1900_TO_1970) * DAY_SECONDS;
    struct tm date;
    gmtime_r(&seconds, &date);
    return snprintf(out, size, "%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1,
                    date.tm_mday);
}

static void format_time(char *out, size_t size, const char *before, int64_t ms)
{
    const long long seconds = ms / 1000;
    const int length = snprintf(out, size, "%s%02lld:%02lld:%02lld", before, seconds / 3600,
                                seconds / 60 % 60, seconds % 60);
    if (ms % 1000)
        snprintf(out + length, size - (size_t)length, ".%03d", (int)(ms % 1000));
}

bool rs_serial_read(rs_value *out, double serial, rs_shows shows, bool from_1904, rs_arena *arena)
{
    const int64_t epoch = from_1904 ? DAYS_FROM_1900_TO_1904 : 0;
    if (shows == RS_SHOWS_NUMBER || shows == RS_SHOWS_PADDED ||
        serial >= (double)(FIRST_DAY_OF_10000 - epoch))
        return false;
    if (serial < FIRST_DAY_OF_1000) {
        *out = rs_value_fault("the cell's date is before the year 1000");
        return true;
    }
    const int64_t day_ms = DAY_SECONDS * INT64_C(1000);
    const int64_t ms = llround(serial * (double)day_ms);
    const int64_t time = (ms % day_ms + day_ms) % day_ms, day = (ms - time) / day_ms + epoch;
    const bool has_no_day = shows == RS_SHOWS_TIME ? ms < day_ms : ms > 0 && ms < day_ms;
    char text[96];
    if (shows == RS_SHOWS_DURATION || has_no_day) {
        format_time(text, sizeof text, ms < 0 ? "-" : "", llabs(ms));
    } else if (ms == 0 || day == FALSE_LEAP_DAY) {
        *out = ms ? rs_value_fault("the cell's date is 29 February 1900, a day that never was")
                  : (rs_value){.kind = RS_NULL};
        return true;
    } else {
        const int length = format_day(text, sizeof text, day);
        if (time)
            format_time(text + length, sizeof text - (size_t)length, "T", time);
    }
    *out = rs_value_string(rs_arena_strdup(arena, text));
    return true;
}

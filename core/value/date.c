/* The date and datetime types, on the Gregorian calendar of the years 1 to 9999. */
#include "base/text.h"
#include "value/attempt.h"
#include "value/moment.h"

#include <inttypes.h>

enum {
    DATE_LENGTH = sizeof "2024-01-31" - 1,
    DATETIME_LENGTH = sizeof "2024-01-31 09:30:00" - 1,
    DAY_SECONDS = 24 * 60 * 60,
    LAST_YEAR = 9999
};

/* Where each part from the year to the second stands in the canonical text. */
static const struct {
    size_t at, width;
    char before;
} layout[] = {{0, 4, 0}, {5, 2, '-'}, {8, 2, '-'}, {11, 2, ' '}, {14, 2, ':'}, {17, 2, ':'}};

static int64_t days_in(int64_t year, int64_t month)
{
    static const int64_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* Days are counted from the first of the year 1, which was a Monday. */
static int64_t first_day_of(int64_t year)
{
    const int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

static int64_t day_of(const int64_t *parts)
{
    int64_t day = first_day_of(parts[RS_PART_YEAR]) + parts[RS_PART_DAY] - 1;
    for (int64_t month = 1; month < parts[RS_PART_MONTH]; month++)
        day += days_in(parts[RS_PART_YEAR], month);
    return day;
}

static int64_t second_of_day(const int64_t *parts)
{
    return (parts[RS_PART_HOUR] * 60 + parts[RS_PART_MINUTE]) * 60 + parts[RS_PART_SECOND];
}

static void set_day(int64_t *parts, int64_t day)
{
    int64_t year = day / 366 + 1, month = 1;
    while (first_day_of(year + 1) <= day)
        year++;
    for (day -= first_day_of(year); day >= days_in(year, month); month++)
        day -= days_in(year, month);
    parts[RS_PART_YEAR] = year;
    parts[RS_PART_MONTH] = month;
    parts[RS_PART_DAY] = day + 1;
}

/* False if that second lies outside the calendar. */
static bool set_second(int64_t *parts, int64_t second)
{
    if (second < 0 || second / DAY_SECONDS >= first_day_of(LAST_YEAR + 1))
        return false;
    set_day(parts, second / DAY_SECONDS);
    parts[RS_PART_HOUR] = second % DAY_SECONDS / 3600;
    parts[RS_PART_MINUTE] = second % 3600 / 60;
    parts[RS_PART_SECOND] = second % 60;
    return true;
}

static bool is_date(const int64_t *parts)
{
    const int64_t year = parts[RS_PART_YEAR], month = parts[RS_PART_MONTH];
    return year >= 1 && month >= 1 && month <= 12 && parts[RS_PART_DAY] >= 1 &&
           parts[RS_PART_DAY] <= days_in(year, month);
}

static bool is_time(const int64_t *parts)
{
    return parts[RS_PART_HOUR] < 24 && parts[RS_PART_MINUTE] < 60 && parts[RS_PART_SECOND] < 60;
}

/* The number that two digits give; past any part's range if they are not digits. */
static inline int64_t pair_at(const char *at)
{
    const unsigned tens = (unsigned char)at[0] - 48U, ones = (unsigned char)at[1] - 48U;
    return tens < 10 && ones < 10 ? tens * 10 + ones : LAST_YEAR + 1;
}

/* The usual case, made quick: text that is canonical already, with no fraction. */
static inline bool is_canonical(const rs_attempt *attempt, size_t length)
{
    if (attempt->conversion->format || attempt->in.kind != RS_TEXT || attempt->in.length != length)
        return false;
    const char *text = attempt->in.bytes;
    const int64_t date[] = {pair_at(text) * 100 + pair_at(text + 2), pair_at(text + 5),
                            pair_at(text + 8)};
    if (text[4] != '-' || text[7] != '-' || date[RS_PART_YEAR] > LAST_YEAR || !is_date(date))
        return false;
    return length == DATE_LENGTH ||
           (text[10] == ' ' && text[13] == ':' && text[16] == ':' && pair_at(text + 11) < 24 &&
            pair_at(text + 14) < 60 && pair_at(text + 17) < 60);
}

static const char *advise_format(const rs_attempt *attempt, rs_text text)
{
    static const char *const unsure[] = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"};
    const char *format = attempt->conversion->format;
    if (format)
        return rs_arena_format(attempt->arena, "it does not fit the format \"%s\"", format);
    rs_moment moment;
    for (size_t i = 0; i < RS_COUNT(unsure); i++) {
        const char mark = unsure[i][2];
        if (rs_moment_read(&moment, text, unsure[i]))
            return rs_arena_format(attempt->arena,
                                   "it needs a format: \"%s\" if the day comes first, or "
                                   "\"%%m%c%%d%c%%Y\"",
                                   unsure[i], mark, mark);
    }
    return "unless it is like 2024-01-31 or 31 Jan 2024, with any time like 09:30:00, it needs a "
           "format";
}

static const char *explain_date(const int64_t *parts, rs_arena *arena)
{
    const int64_t year = parts[RS_PART_YEAR], month = parts[RS_PART_MONTH];
    if (year < 1)
        return "there is no year 0";
    if (month < 1 || month > 12)
        return rs_arena_format(arena, "there is no month %" PRId64, month);
    if (parts[RS_PART_DAY] < 1)
        return "there is no day 0";
    return rs_arena_format(arena, "%s %" PRId64 " has %" PRId64 " days", rs_month_name(month), year,
                           days_in(year, month));
}

/* False if the year is too short, or the moment names another day as well. */
static bool apply_day_of_year(rs_moment *moment)
{
    int64_t *parts = moment->parts;
    const int64_t year = parts[RS_PART_YEAR];
    const int64_t day = first_day_of(year) + parts[RS_PART_DAY_OF_YEAR] - 1;
    if (day < first_day_of(year) || day >= first_day_of(year + 1) ||
        (rs_moment_has(moment, RS_PART_DAY) && day != day_of(parts)))
        return false;
    set_day(parts, day);
    moment->given |= 1U << RS_PART_DAY;
    return true;
}

static int64_t first_week_of(int64_t year, rs_date_part week)
{
    const int64_t latest = first_day_of(year) + (week == RS_PART_ISO_WEEK ? 3 : 6);
    return latest - (latest + (week == RS_PART_SUNDAY_WEEK)) % 7;
}

/* The days from *start up to the result are those of the week that lie in its year. */
static int64_t bound_week(int64_t *start, const int64_t *parts, rs_date_part week)
{
    const bool is_iso = week == RS_PART_ISO_WEEK;
    const int64_t year = parts[is_iso ? RS_PART_ISO_YEAR : RS_PART_YEAR];
    const int64_t first = first_week_of(year, week) + (parts[week] - 1) * 7;
    const int64_t floor = is_iso ? first_week_of(year, week) : first_day_of(year);
    const int64_t ceiling = is_iso ? first_week_of(year + 1, week) : first_day_of(year + 1);
    *start = first > floor ? first : floor;
    return first + 7 < ceiling ? first + 7 : ceiling;
}

/* False if the year has no such week, or the moment names a day outside it. */
static bool apply_week(rs_moment *moment, rs_date_part week)
{
    int64_t *parts = moment->parts, start;
    const int64_t end = bound_week(&start, parts, week), year = parts[RS_PART_YEAR],
                  month = parts[RS_PART_MONTH];
    int64_t day = rs_moment_has(moment, RS_PART_DAY) ? day_of(parts) : start;
    if (!rs_moment_has(moment, RS_PART_DAY) && rs_moment_has(moment, RS_PART_WEEKDAY))
        day += (parts[RS_PART_WEEKDAY] + 6 - start % 7) % 7;
    if (day < start || day >= end || day < 0 || day >= first_day_of(LAST_YEAR + 1))
        return false;
    set_day(parts, day);
    moment->given |= 1U << RS_PART_DAY;
    return (!rs_moment_has(moment, RS_PART_YEAR) || parts[RS_PART_YEAR] == year) &&
           (!rs_moment_has(moment, RS_PART_MONTH) || parts[RS_PART_MONTH] == month);
}

/* A format that stops at the year, the month or the week means its first day. */
static bool resolve_date(rs_moment *moment, const rs_attempt *attempt)
{
    static const char cause[] = "no such date";
    int64_t *parts = moment->parts;
    if (rs_moment_has(moment, RS_PART_CENTURY))
        parts[RS_PART_YEAR] = parts[RS_PART_CENTURY] * 100 + parts[RS_PART_YEAR] % 100;
    if (!rs_moment_has(moment, RS_PART_YEAR))
        parts[RS_PART_YEAR] = parts[RS_PART_ISO_YEAR];
    parts[RS_PART_MONTH] += !rs_moment_has(moment, RS_PART_MONTH);
    parts[RS_PART_DAY] += !rs_moment_has(moment, RS_PART_DAY);
    if (!is_date(parts))
        return rs_attempt_fail(attempt, cause, explain_date(parts, attempt->arena));
    if (rs_moment_has(moment, RS_PART_DAY_OF_YEAR) && !apply_day_of_year(moment))
        return rs_attempt_fail(attempt, cause, "its day of the year does not fit");
    for (rs_date_part week = RS_PART_SUNDAY_WEEK; week <= RS_PART_ISO_WEEK; week++)
        if (rs_moment_has(moment, week) && !apply_week(moment, week))
            return rs_attempt_fail(attempt, cause, "its week does not fit");
    if (!rs_moment_has(moment, RS_PART_WEEKDAY))
        return true;
    const int64_t weekday = (day_of(parts) + 1) % 7, given = parts[RS_PART_WEEKDAY];
    return weekday == (given == 7 ? 0 : given) ||
           rs_attempt_fail(
               attempt, cause,
               rs_arena_format(attempt->arena, "that day is a %s", rs_weekday_name(weekday)));
}

static bool resolve_time(rs_moment *moment, const rs_attempt *attempt)
{
    int64_t *parts = moment->parts;
    const bool halved = rs_moment_has(moment, RS_PART_HALF);
    if (!is_time(parts) || (halved && parts[RS_PART_HOUR] > 12 && !parts[RS_PART_HALF]))
        return rs_attempt_fail(attempt, "no such time", "a day runs from 00:00:00 to 23:59:59");
    if (halved)
        parts[RS_PART_HOUR] = parts[RS_PART_HOUR] % 12 + parts[RS_PART_HALF] * 12;
    return true;
}

static bool move_to(rs_moment *moment, int64_t second, const rs_attempt *attempt)
{
    return set_second(moment->parts, second) ||
           rs_attempt_fail(attempt, "out of range", "years run from 1 to 9999");
}

static bool is_infinity(rs_text text)
{
    return rs_text_alike(text, rs_text_of("infinity")) ||
           rs_text_alike(text, rs_text_of("-infinity"));
}

static bool read_moment(rs_moment *out, const rs_attempt *attempt, const char *cause)
{
    rs_text text;
    if (!rs_attempt_text(&text, attempt))
        return false;
    if (is_infinity(text))
        return rs_attempt_fail(attempt, "not a finite date",
                               "type=\"text\" passes infinity and -infinity on as they are");
    if (!rs_moment_read(out, text, attempt->conversion->format))
        return rs_attempt_fail(attempt, cause, advise_format(attempt, text));
    while (out->fraction.length && out->fraction.bytes[out->fraction.length - 1] == '0')
        out->fraction.length--;
    if (rs_moment_has(out, RS_PART_EPOCH))
        return move_to(out, first_day_of(1970) * DAY_SECONDS + out->parts[RS_PART_EPOCH], attempt);
    return resolve_date(out, attempt) && resolve_time(out, attempt);
}

/* The canonical text of the parts up to `last`, with any fraction. */
static rs_value to_text(const rs_moment *moment, rs_date_part last, rs_arena *arena)
{
    char *text = rs_arena_take(arena, DATETIME_LENGTH + 1 + moment->fraction.length);
    for (rs_date_part part = RS_PART_YEAR; part <= last; part++) {
        char *start = text + layout[part].at;
        if (layout[part].before)
            start[-1] = layout[part].before;
        int64_t rest = moment->parts[part];
        for (size_t i = layout[part].width; i-- > 0; rest /= 10)
            start[i] = (char)('0' + rest % 10);
    }
    char *end = text + layout[last].at + layout[last].width;
    if (moment->fraction.length) {
        *end++ = '.';
        end = mempcpy(end, moment->fraction.bytes, moment->fraction.length);
    }
    return rs_value_text(text, (size_t)(end - text));
}

bool rs_attempt_date(rs_value *out, const rs_attempt *attempt)
{
    if (is_canonical(attempt, DATE_LENGTH)) {
        *out = attempt->in;
        return true;
    }
    rs_moment moment;
    if (!read_moment(&moment, attempt, "not a date"))
        return false;
    if (second_of_day(moment.parts) != 0 || moment.fraction.length)
        return rs_attempt_fail(attempt, "a date cannot hold a time",
                               "use type=\"datetime\", or cut the time off with SUBSTR()");
    *out = to_text(&moment, RS_PART_DAY, attempt->arena);
    return true;
}

static bool has_zone(const rs_moment *moment, const rs_attempt *attempt)
{
    return attempt->in.is_utc || rs_moment_has(moment, RS_PART_OFFSET) ||
           rs_moment_has(moment, RS_PART_EPOCH);
}

/* The offset that the mapping's zone has at `second` by its own clocks. */
static bool find_offset(int64_t *out, int64_t second, const rs_attempt *attempt)
{
    const rs_conversion *conversion = attempt->conversion;
    int64_t offsets[2];
    const size_t count =
        rs_zone_offsets(offsets, conversion->zone, second - first_day_of(1970) * DAY_SECONDS);
    if (count == 0)
        return rs_attempt_fail(attempt, "no such local time",
                               rs_arena_format(attempt->arena,
                                               "the clocks of %s went forward past it",
                                               conversion->zone_name));
    if (count > 1 && conversion->repeated_hour == RS_REPEATED_REJECT)
        return rs_attempt_fail(attempt, "the local time occurs twice",
                               "the clocks went back; set repeated-hour to first or second");
    *out = offsets[conversion->repeated_hour == RS_REPEATED_SECOND ? count - 1 : 0];
    return true;
}

bool rs_attempt_datetime(rs_value *out, const rs_attempt *attempt)
{
    const bool in_zone = attempt->conversion->zone != NULL;
    if (!in_zone && is_canonical(attempt, DATETIME_LENGTH)) {
        *out = attempt->in;
        return true;
    }
    rs_moment moment;
    if (!read_moment(&moment, attempt, "not a date and time"))
        return false;
    const int64_t second = day_of(moment.parts) * DAY_SECONDS + second_of_day(moment.parts);
    int64_t offset = moment.parts[RS_PART_OFFSET];
    if (in_zone && !has_zone(&moment, attempt) && !find_offset(&offset, second, attempt))
        return false;
    if (offset && !move_to(&moment, second - offset, attempt))
        return false;
    *out = to_text(&moment, RS_PART_SECOND, attempt->arena);
    out->is_utc = in_zone || has_zone(&moment, attempt);
    return true;
}

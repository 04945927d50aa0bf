/* Reads TZif files (RFC 8536). libc will not do: it has one zone for the whole process, and does
 * not say when a local time is skipped or repeated. */
#include "value/zone.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    HOUR = 60 * 60,
    DAY = 24 * HOUR,
    WIDEST_OFFSET = 26 * HOUR,
    CYCLE_YEARS = 400, /* After which dates and weekdays repeat. */
    RULE_YEARS = CYCLE_YEARS + 4,
    HEADER_BYTES = 44,
    TYPE_BYTES = 6,
    MAX_FILE_BYTES = 64 << 10
};

static const int64_t cycle_seconds = INT64_C(146097) * DAY;

typedef struct {
    int64_t from; /* In seconds since 1970 in UTC. It lasts until the next one. */
    int64_t offset;
} period;

struct rs_zone {
    period *periods; /* In order. The first has no beginning. */
    size_t count;
    int64_t cycle_start; /* From here the changes repeat with the calendar; or INT64_MAX. */
};

/* When in each year the clocks change: on day `day` of week `week` of `month` for the form 'M',
 * else on day `day` of the year. */
typedef struct {
    char form;
    int64_t month, week, day, time;
} change;

static bool take_byte(const char **at, char byte)
{
    const bool found = **at == byte;
    *at += found;
    return found;
}

static int64_t take_number(const char **at)
{
    int64_t number = 0;
    for (; **at >= '0' && **at <= '9' && number < 1000; ++*at)
        number = number * 10 + (**at - '0');
    return number;
}

static int64_t take_duration(const char **at)
{
    const bool negative = !take_byte(at, '+') && take_byte(at, '-');
    int64_t seconds = take_number(at) * HOUR;
    for (int64_t unit = 60; unit > 0 && take_byte(at, ':'); unit /= 60)
        seconds += take_number(at) * unit;
    return negative ? -seconds : seconds;
}

static void skip_abbreviation(const char **at)
{
    *at += strcspn(*at, **at == '<' ? ">" : "0123456789+-,\n");
    take_byte(at, '>');
}

static bool take_change(change *out, const char **at)
{
    if (!take_byte(at, ','))
        return false;
    *out = (change){.form = **at};
    if (take_byte(at, 'M')) {
        out->month = take_number(at);
        out->week = take_byte(at, '.') ? take_number(at) : 0;
        take_byte(at, '.');
    }
    take_byte(at, 'J');
    out->day = take_number(at);
    out->time = take_byte(at, '/') ? take_duration(at) : (int64_t)2 * HOUR;
    return true;
}

/* In days since 1970. */
static int64_t first_of_month(int year, int64_t month)
{
    return timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = (int)month - 1, .tm_mday = 1}) /
           DAY;
}

static int64_t day_of_change(const change *rule, int year)
{
    /* The form 'J' counts from 1 and passes over 29 February. */
    if (rule->form == 'J' && rule->day >= 60)
        return first_of_month(year, 3) + rule->day - 60;
    if (rule->form != 'M')
        return first_of_month(year, 1) + rule->day - (rule->form == 'J');
    const int64_t first = first_of_month(year, rule->month), thursday = 4;
    const int64_t day = first + ((rule->day - thursday - first) % 7 + 7) % 7 + (rule->week - 1) * 7;
    return day < first_of_month(year, rule->month + 1) ? day : day - 7;
}

static void add_period(rs_zone *zone, period next)
{
    if (next.from >= zone->periods[zone->count - 1].from)
        zone->periods[zone->count++] = next;
}

/* The file ends with a rule for all later years, such as "CET-1CEST,M3.5.0,M10.5.0/3". */
static bool follow_rule(rs_zone *zone, const char *at)
{
    skip_abbreviation(&at);
    const int64_t standard = -take_duration(&at);
    if (*at == '\n')
        return true;
    skip_abbreviation(&at);
    const int64_t summer = *at == ',' ? standard + HOUR : -take_duration(&at);
    const time_t last = zone->count > 1 ? zone->periods[zone->count - 1].from : 0;
    change on, off;
    struct tm start;
    if (!take_change(&on, &at) || !take_change(&off, &at) || !gmtime_r(&last, &start) ||
        start.tm_year > 9999)
        return false;
    const int first_year = start.tm_year + 1900;
    for (int year = first_year; year < first_year + RULE_YEARS; year++) {
        const period begins = {day_of_change(&on, year) * DAY + on.time - standard, summer};
        const period ends = {day_of_change(&off, year) * DAY + off.time - summer, standard};
        add_period(zone, begins.from < ends.from ? begins : ends);
        add_period(zone, begins.from < ends.from ? ends : begins);
    }
    zone->cycle_start = first_of_month(first_year + 2, 1) * DAY;
    return true;
}

static uint64_t big_endian(const char *bytes, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

/* The changes of offset, with times of one width. */
typedef struct {
    uint64_t count, type_count, leap_seconds;
    const char *times, *type_of, *types, *end;
} table;

static bool find_table(table *out, const char *at, const char *end, size_t width)
{
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, TIMES, TYPES, LETTERS, COUNTS };
    if (end - at < HEADER_BYTES || memcmp(at, "TZif", 4) != 0)
        return false;
    uint64_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = big_endian(at + HEADER_BYTES - (COUNTS - i) * 4, 4);
    const uint64_t size = counts[TIMES] * (width + 1) + counts[TYPES] * TYPE_BYTES +
                          counts[LETTERS] + counts[LEAPS] * (width + 4) + counts[STANDARD_FLAGS] +
                          counts[UT_FLAGS];
    at += HEADER_BYTES;
    if (size > (uint64_t)(end - at) || counts[TYPES] == 0)
        return false;
    *out = (table){.count = counts[TIMES],
                   .type_count = counts[TYPES],
                   .leap_seconds = counts[LEAPS],
                   .times = at,
                   .type_of = at + counts[TIMES] * width,
                   .types = at + counts[TIMES] * (width + 1),
                   .end = at + size};
    return true;
}

static int64_t offset_of_type(const table *changes, size_t type)
{
    return (int32_t)big_endian(changes->types + type * TYPE_BYTES, 4);
}

/* There is a NUL at `end`. The table of 32-bit times comes first, and is passed over. */
static const rs_zone *parse(const char *bytes, const char *end, rs_arena *arena)
{
    table changes;
    if (!find_table(&changes, bytes, end, 4) || !find_table(&changes, changes.end, end, 8) ||
        changes.leap_seconds || *changes.end != '\n')
        return NULL;
    rs_zone *zone = rs_arena_take(arena, sizeof *zone);
    const size_t room = 1 + changes.count + (size_t)2 * RULE_YEARS;
    *zone = (rs_zone){rs_arena_array(arena, room, sizeof(period)), 1, INT64_MAX};
    zone->periods[0] = (period){INT64_MIN, offset_of_type(&changes, 0)};
    for (size_t i = 0; i < changes.count; i++) {
        const size_t type = (unsigned char)changes.type_of[i];
        if (type >= changes.type_count)
            return NULL;
        add_period(zone, (period){(int64_t)big_endian(changes.times + i * 8, 8),
                                  offset_of_type(&changes, type)});
    }
    return follow_rule(zone, changes.end + 1) ? zone : NULL;
}

const rs_zone *rs_zone_load(const char *name, rs_arena *arena)
{
    /* The capital keeps out paths, and "localtime", which differs from machine to machine. */
    if (name[0] < 'A' || name[0] > 'Z' || strchr(name, '.'))
        return NULL;
    const char *folder = getenv("TZDIR");
    folder = folder && *folder ? folder : "/usr/share/zoneinfo";
    FILE *file = fopen(rs_arena_format(arena, "%s/%s", folder, name), "rbe");
    if (!file)
        return NULL;
    char *bytes = rs_alloc(MAX_FILE_BYTES + 1, 1);
    const size_t length = fread(bytes, 1, MAX_FILE_BYTES, file);
    fclose(file);
    const rs_zone *zone = parse(bytes, bytes + length, arena);
    free(bytes);
    return zone;
}

static size_t period_at(const rs_zone *zone, int64_t instant)
{
    size_t low = 0, high = zone->count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(zone->periods[middle].from <= instant ? &low : &high) = middle;
    }
    return low;
}

size_t rs_zone_offsets(int64_t offsets[2], const rs_zone *zone, int64_t local)
{
    if (local > zone->cycle_start)
        local = zone->cycle_start + (local - zone->cycle_start) % cycle_seconds;
    size_t found = 0;
    const period *end = zone->periods + zone->count;
    for (const period *at = zone->periods + period_at(zone, local - WIDEST_OFFSET);
         at < end && at->from <= local + WIDEST_OFFSET && found < 2; at++) {
        const int64_t instant = local - at->offset;
        if (instant >= at->from && (at + 1 == end || instant < at[1].from))
            offsets[found++] = at->offset;
    }
    return found;
}

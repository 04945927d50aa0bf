/* Reads dates and times by strptime's formats. libc's own reader will not do: it takes 24 for the
 * year 24, drops zone names, reads %s in the local zone, and knows no fractions of a second. */
#include "value/moment.h"

#include "base/memory.h"
#include "base/text.h"

enum { SHORT_NAME = 3, SEPTEMBER = 9, FIRST_SHORT_YEAR = 1969, EPOCH_DIGITS = 12 };

static const char *const months[] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
static const char *const weekdays[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};

struct reader {
    rs_moment *moment;
    const char *start, *at, *end;
    const char *format; /* What is left of it. */
};

struct directive {
    bool (*read)(int64_t *out, struct reader *reader, int width);
    rs_date_part part;
    int width;
    const char *stands_for; /* A format, instead of the above. */
};

const char *rs_month_name(int64_t month)
{
    return months[month - 1];
}

const char *rs_weekday_name(int64_t weekday)
{
    return weekdays[weekday % 7];
}

static bool is_digit_at(const struct reader *reader, const char *at)
{
    return at < reader->end && *at >= '0' && *at <= '9';
}

static bool take_byte(struct reader *reader, char byte)
{
    const bool found = reader->at < reader->end && *reader->at == byte;
    reader->at += found;
    return found;
}

static bool take_word(struct reader *reader, const char *word, size_t length)
{
    const bool found = length <= (size_t)(reader->end - reader->at) &&
                       rs_text_alike((rs_text){reader->at, length}, (rs_text){word, length});
    reader->at += found ? length : 0;
    return found;
}

static bool take_spaces(struct reader *reader)
{
    const char *from = reader->at;
    while (take_byte(reader, ' ') || take_byte(reader, '\t') || take_byte(reader, '\n'))
        continue;
    return reader->at > from;
}

/* Take at most `width` digits, and say how many there were. */
static int take_digits(int64_t *out, struct reader *reader, int width)
{
    int count = 0;
    for (*out = 0; count < width && is_digit_at(reader, reader->at); count++)
        *out = *out * 10 + (*reader->at++ - '0');
    return count;
}

static bool read_padded(int64_t *out, struct reader *reader, int width)
{
    take_spaces(reader);
    return take_digits(out, reader, width) == width;
}

/* Leading zeros may be left out, except right after another number: 2024111 could be two days. */
static bool read_number(int64_t *out, struct reader *reader, int width)
{
    take_spaces(reader);
    const bool crowded = reader->at > reader->start && is_digit_at(reader, reader->at - 1);
    return take_digits(out, reader, width) >= (crowded ? width : 1);
}

static bool read_short_year(int64_t *out, struct reader *reader, int width)
{
    const bool found = read_padded(out, reader, width);
    *out += *out + 1900 < FIRST_SHORT_YEAR ? 2000 : 1900;
    return found;
}

static bool read_clock_hour(int64_t *out, struct reader *reader, int width)
{
    return read_number(out, reader, width) && *out >= 1 && *out <= 12;
}

static bool take_fraction(struct reader *reader)
{
    const char *from = reader->at;
    while (is_digit_at(reader, reader->at))
        reader->at++;
    reader->moment->fraction = (rs_text){from, (size_t)(reader->at - from)};
    return reader->at > from;
}

static bool read_fraction(int64_t *out, struct reader *reader, int width)
{
    (void)width;
    *out = reader->moment->parts[RS_PART_SECOND];
    return take_fraction(reader);
}

/* Seconds bring their fraction with them, unless the format goes on with its mark. */
static bool read_second(int64_t *out, struct reader *reader, int width)
{
    if (!read_number(out, reader, width))
        return false;
    const bool marked = reader->at < reader->end && (*reader->at == '.' || *reader->at == ',');
    if (!marked || *reader->at == *reader->format || !is_digit_at(reader, reader->at + 1))
        return true;
    reader->at++;
    return take_fraction(reader);
}

static bool read_epoch(int64_t *out, struct reader *reader, int width)
{
    if (!take_byte(reader, '-'))
        return read_second(out, reader, width);
    const bool found = read_number(out, reader, width);
    *out = -*out;
    return found;
}

static bool take_name(int64_t *out, struct reader *reader, const char *const *names, int count)
{
    for (*out = 0; *out < count; (*out)++) {
        const char *name = names[*out];
        if (take_word(reader, name, strlen(name)) || take_word(reader, name, SHORT_NAME))
            return true;
    }
    return false;
}

static bool read_month(int64_t *out, struct reader *reader, int width)
{
    (void)width;
    const bool found = take_name(out, reader, months, RS_COUNT(months));
    ++*out;
    /* "Sept" is common, but the T of "%bT%H" is no part of it. */
    if (found && *out == SEPTEMBER && rs_ascii_lower(*reader->format) != 't')
        take_word(reader, "t", 1);
    return found;
}

static bool read_weekday(int64_t *out, struct reader *reader, int width)
{
    (void)width;
    return take_name(out, reader, weekdays, RS_COUNT(weekdays));
}

static bool read_half(int64_t *out, struct reader *reader, int width)
{
    *out = take_word(reader, "PM", (size_t)width);
    return *out || take_word(reader, "AM", (size_t)width);
}

/* Of the names of zones, only those for UTC mean the same everywhere. */
static bool read_offset(int64_t *out, struct reader *reader, int width)
{
    take_spaces(reader);
    const bool named =
        take_word(reader, "Z", 1) || take_word(reader, "UTC", 3) || take_word(reader, "GMT", 3);
    const bool west = take_byte(reader, '-');
    int64_t hours, minutes = 0;
    *out = 0;
    if (!west && !take_byte(reader, '+'))
        return named;
    if (take_digits(&hours, reader, width) != width)
        return false;
    if ((take_byte(reader, ':') || is_digit_at(reader, reader->at)) &&
        take_digits(&minutes, reader, width) != width)
        return false;
    *out = (hours * 60 + minutes) * (west ? -60 : 60);
    return hours < 24 && minutes < 60;
}

static const struct directive directives['z' + 1] = {
    ['Y'] = {read_padded, RS_PART_YEAR, 4, NULL},
    ['y'] = {read_short_year, RS_PART_YEAR, 2, NULL},
    ['C'] = {read_padded, RS_PART_CENTURY, 2, NULL},
    ['G'] = {read_padded, RS_PART_ISO_YEAR, 4, NULL},
    ['g'] = {read_short_year, RS_PART_ISO_YEAR, 2, NULL},
    ['V'] = {read_number, RS_PART_ISO_WEEK, 2, NULL},
    ['U'] = {read_number, RS_PART_SUNDAY_WEEK, 2, NULL},
    ['W'] = {read_number, RS_PART_MONDAY_WEEK, 2, NULL},
    ['m'] = {read_number, RS_PART_MONTH, 2, NULL},
    ['b'] = {read_month, RS_PART_MONTH, 0, NULL},
    ['d'] = {read_number, RS_PART_DAY, 2, NULL},
    ['j'] = {read_number, RS_PART_DAY_OF_YEAR, 3, NULL},
    ['a'] = {read_weekday, RS_PART_WEEKDAY, 0, NULL},
    ['w'] = {read_number, RS_PART_WEEKDAY, 1, NULL},
    ['H'] = {read_number, RS_PART_HOUR, 2, NULL},
    ['I'] = {read_clock_hour, RS_PART_HOUR, 2, NULL},
    ['p'] = {read_half, RS_PART_HALF, 2, NULL},
    ['M'] = {read_number, RS_PART_MINUTE, 2, NULL},
    ['S'] = {read_second, RS_PART_SECOND, 2, NULL},
    ['f'] = {read_fraction, RS_PART_SECOND, 0, NULL},
    ['z'] = {read_offset, RS_PART_OFFSET, 2, NULL},
    ['s'] = {read_epoch, RS_PART_EPOCH, EPOCH_DIGITS, NULL},
    ['A'] = {.stands_for = "%a"},
    ['B'] = {.stands_for = "%b"},
    ['c'] = {.stands_for = "%a %b %d %H:%M:%S %Y"},
    ['D'] = {.stands_for = "%m/%d/%y"},
    ['e'] = {.stands_for = "%d"},
    ['F'] = {.stands_for = "%Y-%m-%d"},
    ['h'] = {.stands_for = "%b"},
    ['k'] = {.stands_for = "%H"},
    ['l'] = {.stands_for = "%I"},
    ['n'] = {.stands_for = " "},
    ['P'] = {.stands_for = "%p"},
    ['R'] = {.stands_for = "%H:%M"},
    ['r'] = {.stands_for = "%I:%M:%S %p"},
    ['T'] = {.stands_for = "%H:%M:%S"},
    ['t'] = {.stands_for = " "},
    ['u'] = {.stands_for = "%w"},
    ['X'] = {.stands_for = "%T"},
    ['x'] = {.stands_for = "%D"},
    ['Z'] = {.stands_for = "%z"},
};

/* Take the directive that follows a %, with any flags for padding. NULL if there is none such. */
static const struct directive *take_directive(const char **format)
{
    while (**format && strchr("-_0^:EO", **format))
        ++*format;
    const unsigned char letter = (unsigned char)**format;
    *format += letter != '\0';
    if (letter >= RS_COUNT(directives))
        return NULL;
    return directives[letter].read || directives[letter].stands_for ? &directives[letter] : NULL;
}

static bool follow(struct reader *reader, const char *format, const char *sequel);

static bool obey(struct reader *reader, const struct directive *directive, const char *rest)
{
    if (!directive)
        return false;
    if (directive->stands_for)
        return follow(reader, directive->stands_for, rest);
    int64_t value;
    reader->format = rest;
    if (!directive->read(&value, reader, directive->width))
        return false;
    reader->moment->parts[directive->part] = value;
    reader->moment->given |= 1U << directive->part;
    return true;
}

/* Read by `format`, which is part of a longer one that goes on with `sequel`. */
static bool follow(struct reader *reader, const char *format, const char *sequel)
{
    bool fits = true;
    while (fits && *format) {
        const char c = *format++;
        if (c == ' ' || c == '\t') {
            take_spaces(reader);
        } else if (c != '%' || *format == '%') {
            format += c == '%';
            fits = take_byte(reader, c);
        } else {
            const struct directive *directive = take_directive(&format);
            fits = obey(reader, directive, *format ? format : sequel);
        }
    }
    return fits;
}

/* A colon and two digits, since one digit may be what is left of a value that was cut short. */
static bool read_after_colon(struct reader *reader, const char *directive)
{
    return take_byte(reader, ':') && is_digit_at(reader, reader->at) &&
           is_digit_at(reader, reader->at + 1) && follow(reader, directive, "");
}

/* What may follow a date that has no format. */
static bool read_usual_time(struct reader *reader)
{
    if (reader->at == reader->end)
        return true;
    if (!take_word(reader, "T", 1) && !take_spaces(reader))
        return false;
    if (!follow(reader, "%H", "") || !read_after_colon(reader, "%M"))
        return false;
    if (reader->at < reader->end && *reader->at == ':' && !read_after_colon(reader, "%S"))
        return false;
    return reader->at == reader->end || follow(reader, "%z", "");
}

bool rs_moment_read(rs_moment *out, rs_text text, const char *format)
{
    static const char *const usual[] = {"%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y"};
    const char *const *formats = format ? &format : usual;
    for (size_t i = 0; i < (format ? 1 : RS_COUNT(usual)); i++) {
        struct reader reader = {out, text.bytes, text.bytes, text.bytes + text.length, ""};
        *out = (rs_moment){0};
        if (follow(&reader, formats[i], ""))
            return (format || read_usual_time(&reader)) && reader.at == reader.end;
    }
    return false;
}

struct survey {
    rs_moment parts; /* Only which are given. */
    bool twelve_hours, short_year;
    const char *repeated, *unknown; /* Directives at fault. */
};

static void survey_format(struct survey *survey, const char *format)
{
    while ((format = strchr(format, '%'))) {
        const char *start = format++;
        if (*format == '%') {
            format++;
            continue;
        }
        const struct directive *directive = take_directive(&format);
        if (!directive) {
            survey->unknown = start;
        } else if (directive->stands_for) {
            survey_format(survey, directive->stands_for);
        } else if (directive->read != read_fraction) {
            survey->repeated =
                rs_moment_has(&survey->parts, directive->part) ? start : survey->repeated;
            survey->parts.given |= 1U << directive->part;
            survey->twelve_hours |= directive->read == read_clock_hour;
            survey->short_year |= directive == &directives['y'];
        }
    }
}

/* What a format lacks that would have to be guessed; or NULL. */
static const char *find_gap(const struct survey *survey)
{
    static const unsigned in_year = 1U << RS_PART_MONTH | 1U << RS_PART_DAY_OF_YEAR |
                                    1U << RS_PART_SUNDAY_WEEK | 1U << RS_PART_MONDAY_WEEK;
    const rs_moment *parts = &survey->parts;
    if (rs_moment_has(parts, RS_PART_EPOCH))
        return parts->given == 1U << RS_PART_EPOCH ? NULL : "has more than %s, which says it all";
    if (rs_moment_has(parts, RS_PART_ISO_WEEK) != rs_moment_has(parts, RS_PART_ISO_YEAR))
        return "has half of an ISO week: %V goes with the year %G, as %U and %W go with %Y";
    const bool is_iso_alone = rs_moment_has(parts, RS_PART_ISO_YEAR) && !(parts->given & in_year);
    if (!rs_moment_has(parts, RS_PART_YEAR) && !is_iso_alone)
        return "has no year (%Y or %y)";
    if (rs_moment_has(parts, RS_PART_CENTURY) && !survey->short_year)
        return "has a century (%C) but no year within it (%y)";
    if (rs_moment_has(parts, RS_PART_DAY) && !rs_moment_has(parts, RS_PART_MONTH))
        return "has no month (%m or %b)";
    if (rs_moment_has(parts, RS_PART_MINUTE) && !rs_moment_has(parts, RS_PART_HOUR))
        return "has minutes (%M) but no hour (%H)";
    if (survey->twelve_hours && !rs_moment_has(parts, RS_PART_HALF))
        return "has a twelve-hour clock (%I) but no AM or PM (%p)";
    return NULL;
}

rs_status rs_moment_format_check(const char *format, const char *where, rs_error *err)
{
    static const char hint[] = "31/01/2024 09:30:00 has the format \"%d/%m/%Y %H:%M:%S\"";
    struct survey survey = {0};
    survey_format(&survey, format);
    if (survey.unknown)
        return rs_fail(err, RS_EJOB, where, hint, "format \"%s\" has the unknown directive %.2s",
                       format, survey.unknown);
    if (survey.repeated)
        return rs_fail(err, RS_EJOB, where, hint, "format \"%s\" gives one part twice, at %.2s",
                       format, survey.repeated);
    const char *gap = find_gap(&survey);
    return gap ? rs_fail(err, RS_EJOB, where, hint, "format \"%s\" %s", format, gap) : RS_OK;
}

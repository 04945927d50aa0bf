/* Weigh the ways in which a field's values could be read. A value counts for a reading only if
 * the conversion that a run would use takes it. */
#include "advise/reading.h"

#include "base/text.h"

#include <inttypes.h>

enum { MAX_OUTLINE = 24, MAX_NUMBER_BYTES = 100, SURE_DIGITS = 15 };

/* Each grouped notation follows the ungrouped one with the same decimal mark. */
enum { POINT, POINT_GROUPED, COMMA = 6, COMMA_GROUPED };
static const struct notation {
    const char *decimal, *grouping, *example;
} notations[] = {
    [POINT] = {NULL, NULL, ""},       [POINT_GROUPED] = {NULL, ",", " 1,234.5"},
    {NULL, "'", " 1'234.5"},          {NULL, " ", " 1 234.5"},
    {NULL, "\u00a0", " 1 234.5"},     {NULL, "\u202f", " 1 234.5"},
    [COMMA] = {",", NULL, " 1234,5"}, [COMMA_GROUPED] = {",", ".", " 1.234,5"},
    {",", " ", " 1 234,5"},           {",", "\u00a0", " 1 234,5"},
    {",", "\u202f", " 1 234,5"},
};

/* In an outline 9 stands for one or two digits, Y for four, 8 for eight and a for a word. */
typedef struct {
    const char *outline, *format, *label;
} layout;

static const layout days[] = {
    {"9/9/Y", "%d/%m/%Y", "DD/MM/YYYY"},     {"9/9/Y", "%m/%d/%Y", "MM/DD/YYYY"},
    {"9-9-Y", "%d-%m-%Y", "DD-MM-YYYY"},     {"9-9-Y", "%m-%d-%Y", "MM-DD-YYYY"},
    {"9.9.Y", "%d.%m.%Y", "DD.MM.YYYY"},     {"9.9.Y", "%m.%d.%Y", "MM.DD.YYYY"},
    {"Y.9.9", "%Y.%m.%d", "YYYY.MM.DD"},     {"8", "%Y%m%d", "YYYYMMDD"},
    {"9-a-Y", "%d-%b-%Y", "DD-Mon-YYYY"},    {"9 a Y", "%d %b %Y", "DD Month YYYY"},
    {"a 9, Y", "%b %d, %Y", "Mon DD, YYYY"}, {"a 9 Y", "%b %d %Y", "Mon DD YYYY"},
    {"9/9/9", "%d/%m/%y", "DD/MM/YY"},       {"9/9/9", "%m/%d/%y", "MM/DD/YY"},
    {"9.9.9", "%d.%m.%y", "DD.MM.YY"},       {"9-a-9", "%d-%b-%y", "DD-Mon-YY"},
};

static const layout times[] = {
    {"", "", ""},
    {" 9:9", " %H:%M", " hh:mm"},
    {" 9:9:9", " %H:%M:%S", " hh:mm:ss"},
    {" 9:9 a", " %I:%M %p", " hh:mm AM"},
    {" 9:9:9 a", " %I:%M:%S %p", " hh:mm:ss AM"},
};

typedef struct {
    uint64_t fits, whole;
    bool too_fine; /* Some value would not survive as a real. */
} number_count;

struct rs_evidence {
    uint64_t values, blobs;
    uint64_t truths[2], truth_words; /* False and true; and those spelt "true" or "false". */
    uint64_t codes;                  /* Numbers whose spelling would be lost, such as 007. */
    char code[24];                   /* The first of them. */
    number_count numbers[RS_COUNT(notations)];
    uint64_t iso_dates, iso_datetimes;
    bool past_microseconds; /* Some time is finer than databases keep them. */
    uint64_t dates[RS_COUNT(days)][RS_COUNT(times)];
};

rs_evidence *rs_evidence_new(rs_arena *arena)
{
    return rs_arena_array(arena, 1, sizeof(rs_evidence));
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return rs_ascii_lower(c) >= 'a' && rs_ascii_lower(c) <= 'z';
}

static bool has_byte(rs_text text, char byte)
{
    return memchr(text.bytes, byte, text.length) != NULL;
}

static bool converts(rs_value *out, rs_text text, rs_conversion conversion, rs_arena *scratch)
{
    rs_value in = rs_value_text(text.bytes, text.length);
    rs_flaw flaw = {0};
    return rs_convert(out, &in, &conversion, scratch, &flaw);
}

/* Write as much of the text's outline as there is room for. */
static void draw_outline(char outline[MAX_OUTLINE], rs_text text)
{
    static const char by_digits[] = "#99#Y###8#";
    size_t length = 0;
    for (size_t at = 0; at < text.length && length + 1 < MAX_OUTLINE;) {
        size_t start = at++;
        char mark = text.bytes[start];
        bool (*same)(char) = is_digit(mark) ? is_digit : is_letter(mark) ? is_letter : NULL;
        while (same && at < text.length && same(text.bytes[at]))
            at++;
        if (same == is_digit)
            mark = by_digits[rs_min(at - start, sizeof by_digits - 2)];
        else if (same == is_letter)
            mark = 'a';
        outline[length++] = mark;
    }
    outline[length] = '\0';
}

static void try_day(uint64_t *counts, const layout *day, rs_text text, const char *rest,
                    uint64_t rows, rs_arena *scratch)
{
    for (size_t t = 0; t < RS_COUNT(times); t++) {
        if (strcmp(rest, times[t].outline) != 0)
            continue;
        rs_value date;
        rs_conversion conversion = {.type = RS_TYPE_DATE, .format = day->format};
        if (*rest) {
            conversion.type = RS_TYPE_DATETIME;
            conversion.format = rs_arena_format(scratch, "%s%s", day->format, times[t].format);
        }
        counts[t] += converts(&date, text, conversion, scratch) ? rows : 0;
    }
}

static void try_without_format(rs_evidence *evidence, rs_text text, uint64_t rows,
                               rs_arena *scratch)
{
    rs_value date;
    bool timed = has_byte(text, ':');
    if (!converts(&date, text, (rs_conversion){.type = timed ? RS_TYPE_DATETIME : RS_TYPE_DATE},
                  scratch))
        return;
    *(timed ? &evidence->iso_datetimes : &evidence->iso_dates) += rows;
    evidence->past_microseconds |= date.length > strlen("YYYY-MM-DD hh:mm:ss.ffffff");
}

static bool starts_with(const char *text, const char *start)
{
    return text[0] == start[0] && strncmp(text, start, strlen(start)) == 0;
}

static void try_dates(rs_evidence *evidence, rs_text text, uint64_t rows, rs_arena *scratch)
{
    char outline[MAX_OUTLINE];
    draw_outline(outline, text);
    if (starts_with(outline, "Y-") || starts_with(outline, "Y/") || starts_with(outline, "9 a Y"))
        try_without_format(evidence, text, rows, scratch);
    for (size_t d = 0; d < RS_COUNT(days); d++)
        if (starts_with(outline, days[d].outline))
            try_day(evidence->dates[d], &days[d], text, outline + strlen(days[d].outline), rows,
                    scratch);
}

/* 007, +4420 and 12E4 are more likely an ID, a telephone and a part than seven and so on. */
static bool looks_like_code(rs_text text)
{
    size_t start = text.bytes[0] == '-';
    bool marked = has_byte(text, '.') || has_byte(text, ',');
    if (text.length > start + 1 && text.bytes[start] == '0' && is_digit(text.bytes[start + 1]))
        return true;
    if (text.bytes[0] == '+' || has_byte(text, ' '))
        return !marked;
    bool signed_power = memchr(text.bytes + 1, '-', text.length - 1) || has_byte(text, '+');
    return (has_byte(text, 'E') || has_byte(text, 'e')) && !marked && !signed_power;
}

static bool survives_as_real(rs_text decimal, rs_arena *scratch)
{
    rs_value real;
    return decimal.length <= SURE_DIGITS ||
           (converts(&real, decimal, (rs_conversion){.type = RS_TYPE_REAL}, scratch) &&
            rs_text_equal(rs_value_show(scratch, &real), decimal));
}

static number_count try_notation(const struct notation *notation, rs_text text, rs_arena *scratch)
{
    rs_value number;
    rs_conversion conversion = {
        .type = RS_TYPE_DECIMAL, .decimal = notation->decimal, .grouping = notation->grouping};
    if (!converts(&number, text, conversion, scratch))
        return (number_count){0};
    rs_text canonical = rs_value_bytes(&number);
    /* Whoever writes 12.0 today will write 12.5 tomorrow. */
    bool whole = !has_byte(text, notation->decimal ? *notation->decimal : '.') &&
                 converts(&number, canonical, (rs_conversion){.type = RS_TYPE_INTEGER}, scratch);
    return (number_count){1, whole, !survives_as_real(canonical, scratch)};
}

static void try_numbers(rs_evidence *evidence, rs_text text, uint64_t rows, rs_arena *scratch)
{
    bool any = false, marked = has_byte(text, '.') || has_byte(text, ',');
    number_count ungrouped = {0};
    for (size_t i = 0; i < RS_COUNT(notations); i++) {
        const struct notation *notation = &notations[i];
        if (i == POINT || (i == COMMA && marked))
            ungrouped = try_notation(notation, text, scratch);
        number_count found = ungrouped;
        if (!found.fits && notation->grouping && has_byte(text, *notation->grouping))
            found = try_notation(notation, text, scratch);
        evidence->numbers[i].fits += found.fits * rows;
        evidence->numbers[i].whole += found.whole * rows;
        evidence->numbers[i].too_fine |= found.too_fine;
        any |= found.fits > 0;
    }
    if (!any || !looks_like_code(text))
        return;
    if (evidence->codes == 0)
        memcpy(evidence->code, text.bytes, rs_min(text.length, sizeof evidence->code - 1));
    evidence->codes += rows;
}

static void try_truth(rs_evidence *evidence, rs_text text, uint64_t rows, rs_arena *scratch)
{
    rs_value truth;
    if (text.length > strlen("false") ||
        !converts(&truth, text, (rs_conversion){.type = RS_TYPE_BOOLEAN}, scratch))
        return;
    evidence->truths[truth.integer != 0] += rows;
    evidence->truth_words += text.length >= strlen("true") ? rows : 0;
}

void rs_evidence_add(rs_evidence *evidence, const rs_value *value, uint64_t rows, rs_arena *scratch)
{
    evidence->values += rows;
    if (value->kind == RS_BLOB) {
        evidence->blobs += rows;
        return;
    }
    rs_text text = rs_text_trim(rs_value_show(scratch, value));
    if (text.length == 0 || text.length > MAX_NUMBER_BYTES)
        return;
    try_truth(evidence, text, rows, scratch);
    if (!is_letter(text.bytes[0]))
        try_numbers(evidence, text, rows, scratch);
    if (text.length >= strlen("1/1/24"))
        try_dates(evidence, text, rows, scratch);
}

bool rs_evidence_shows_comma(const rs_evidence *evidence)
{
    uint64_t fits = evidence->numbers[COMMA_GROUPED].fits;
    return fits == evidence->values && fits > evidence->numbers[POINT_GROUPED].fits;
}

rs_type rs_type_called(const char *name)
{
    rs_type type = RS_TYPE_TEXT;
    while (type < RS_TYPE_ATTACH && strcmp(rs_type_name(type), name) != 0)
        type++;
    return type;
}

bool rs_type_is_number(rs_type type)
{
    return type == RS_TYPE_INTEGER || type == RS_TYPE_ULONG || type == RS_TYPE_REAL ||
           type == RS_TYPE_DECIMAL;
}

const rs_reading *rs_reading_for(const rs_field_info *field, rs_type type)
{
    const rs_reading *best = NULL;
    for (size_t i = 0; i < field->reading_count; i++) {
        const rs_reading *reading = &field->readings[i];
        rs_type gives = rs_type_called(reading->type);
        bool suits = gives == type || (rs_type_is_number(gives) && rs_type_is_number(type)) ||
                     (gives == RS_TYPE_DATE && type == RS_TYPE_DATETIME);
        if (suits && (!best || reading->fits > best->fits))
            best = reading;
    }
    return best;
}

/* Readings are listed by rank, then by how many values they fit, then as they were offered. */
typedef enum { UNLIKELY, FALLBACK, LIKELY } rank;

typedef struct {
    const rs_evidence *evidence;
    rs_arena *arena;
    rs_reading *readings;
    rank *ranks;
    size_t count;
} ranking;

static void offer(ranking *list, rs_type type, rs_reading reading, bool plausible)
{
    if (reading.fits == 0 && type != RS_TYPE_TEXT)
        return;
    bool fits_most = reading.fits * 4 >= list->evidence->values * 3;
    rank place = type == RS_TYPE_TEXT ? FALLBACK : plausible && fits_most ? LIKELY : UNLIKELY;
    reading.type = rs_type_name(type);
    reading.label = reading.label ? reading.label : reading.type;
    size_t at = list->count++;
    list->readings = rs_arena_append(list->arena, list->readings, at, sizeof *list->readings);
    list->ranks = rs_arena_append(list->arena, list->ranks, at, sizeof *list->ranks);
    for (; at > 0; at--) {
        rank above = list->ranks[at - 1];
        if (above > place || (above == place && list->readings[at - 1].fits >= reading.fits))
            break;
        list->readings[at] = list->readings[at - 1];
        list->ranks[at] = above;
    }
    list->readings[at] = reading;
    list->ranks[at] = place;
}

/* Whether the notation reads the field in a way that no simpler one does. */
static bool adds_something(const number_count *numbers, size_t at, bool comma_elsewhere)
{
    if (at == POINT)
        return true;
    if (at == COMMA)
        return numbers[COMMA].fits > numbers[COMMA].whole &&
               numbers[COMMA].fits > numbers[POINT].fits;
    if (at == COMMA_GROUPED && !comma_elsewhere && numbers[at].fits <= numbers[POINT].fits)
        return false;
    return numbers[at].fits > numbers[at < COMMA ? POINT : COMMA].fits;
}

static void offer_numbers(ranking *list, bool comma_elsewhere)
{
    for (size_t i = 0; i < RS_COUNT(notations); i++) {
        const number_count *count = &list->evidence->numbers[i];
        if (!adds_something(list->evidence->numbers, i, comma_elsewhere))
            continue;
        bool whole = count->whole == count->fits;
        rs_type type = whole ? RS_TYPE_INTEGER : count->too_fine ? RS_TYPE_DECIMAL : RS_TYPE_REAL;
        rs_reading reading = {
            .decimal = notations[i].decimal,
            .grouping = notations[i].grouping,
            .label = rs_arena_format(list->arena, "%s%s", whole ? "integer" : "number",
                                     notations[i].example),
            .fits = count->fits,
        };
        offer(list, type, reading, list->evidence->codes == 0);
    }
}

static void offer_dates(ranking *list)
{
    const rs_evidence *evidence = list->evidence;
    offer(list, RS_TYPE_DATE, (rs_reading){.fits = evidence->iso_dates}, true);
    if (evidence->iso_datetimes > 0)
        offer(list, RS_TYPE_DATETIME,
              (rs_reading){.fits = evidence->iso_datetimes + evidence->iso_dates},
              !evidence->past_microseconds);
    for (size_t i = 0; i < RS_COUNT(days) * RS_COUNT(times); i++) {
        size_t d = i / RS_COUNT(times), t = i % RS_COUNT(times);
        if (evidence->dates[d][t] == 0)
            continue;
        rs_type type = t == 0 ? RS_TYPE_DATE : RS_TYPE_DATETIME;
        rs_reading reading = {
            .format = rs_arena_format(list->arena, "%s%s", days[d].format, times[t].format),
            .label = rs_arena_format(list->arena, "%s %s%s", rs_type_name(type), days[d].label,
                                     times[t].label),
            .fits = evidence->dates[d][t],
        };
        /* Eight digits are a number or a code, unless a column says that they are a date. */
        offer(list, type, reading, strcmp(days[d].outline, "8") != 0);
    }
}

/* Whether the two take the same kind of value, and may read it differently. */
static bool are_rivals(const rs_reading *a, const rs_reading *b)
{
    if (a->format && b->format)
        return strcmp(a->type, b->type) == 0;
    return !a->decimal != !b->decimal && (a->grouping || b->grouping) &&
           rs_type_is_number(rs_type_called(a->type)) && rs_type_is_number(rs_type_called(b->type));
}

static const char *explain(const rs_field_info *field, const rs_evidence *evidence, rs_arena *arena)
{
    const rs_reading *best = &field->readings[0];
    if (evidence->values == 0)
        return "It has no values.";
    if (field->ambiguous)
        return rs_arena_format(arena, "It fits %s and %s equally well.", best[0].label,
                               best[1].label);
    for (size_t i = 1; best->format && i < field->reading_count; i++)
        if (are_rivals(best, &best[i]))
            return rs_arena_format(
                arena, "%" PRIu64 " of %" PRIu64 " values fit %s; %" PRIu64 " fit %s.", best->fits,
                evidence->values, best->label, best[i].fits, best[i].label);
    if (rs_type_called(best->type) == RS_TYPE_TEXT && evidence->codes > 0)
        return rs_arena_format(arena, "As a number, %s would lose its spelling.", evidence->code);
    if (rs_type_called(best->type) == RS_TYPE_TEXT)
        return "No narrower type fits its values.";
    if (best->fits == evidence->values)
        return rs_arena_format(arena, "Every value fits %s.", best->label);
    return rs_arena_format(arena, "%" PRIu64 " of %" PRIu64 " values fit %s.", best->fits,
                           evidence->values, best->label);
}

void rs_evidence_weigh(rs_field_info *field, const rs_evidence *evidence, bool comma_elsewhere,
                       rs_arena *arena)
{
    ranking list = {.evidence = evidence, .arena = arena};
    const uint64_t *truths = evidence->truths;
    /* A column of nothing but "NO" may be Norway, and one of "F" a sex. */
    bool both_ways = (truths[0] > 0 && truths[1] > 0) || evidence->truth_words > 0;
    offer(&list, RS_TYPE_ATTACH, (rs_reading){.fits = evidence->blobs}, true);
    offer_numbers(&list, comma_elsewhere);
    offer(&list, RS_TYPE_BOOLEAN, (rs_reading){.fits = truths[0] + truths[1]}, both_ways);
    offer_dates(&list);
    offer(&list, RS_TYPE_TEXT, (rs_reading){.fits = evidence->values}, true);

    const rs_reading *best = field->readings = list.readings;
    field->reading_count = list.count;
    field->ambiguous = list.count > 1 && list.ranks[1] == LIKELY && best[0].fits == best[1].fits &&
                       are_rivals(&best[0], &best[1]);
    field->evidence = explain(field, evidence, arena);
}

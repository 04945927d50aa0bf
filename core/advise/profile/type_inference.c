/* From a field's type counts, list the ways to read it with the likeliest first. */
#include "advise/profile/type_inference.h"

#include <inttypes.h>

bool rs_type_counts_shows_comma(const rs_type_counts *counts)
{
    uint64_t fits = counts->numbers[RS_COMMA_GROUPED].fits;
    return fits == counts->values && fits > counts->numbers[RS_POINT_GROUPED].fits;
}

bool rs_type_counts_shows_point(const rs_type_counts *counts)
{
    uint64_t fits = counts->numbers[RS_POINT_GROUPED].fits;
    return fits == counts->values && fits > counts->numbers[RS_COMMA_GROUPED].fits;
}

rs_type rs_type_called(const char *name)
{
    rs_type type = RS_TYPE_TEXT;
    while (type < RS_TYPE_JSON && strcmp(rs_type_name(type), name) != 0)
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
    const rs_type_counts *counts;
    rs_arena *arena;
    rs_reading *readings;
    rank *ranks;
    size_t count;
} ranking;

static void offer(ranking *list, rs_type type, rs_reading reading, bool plausible)
{
    if (reading.fits == 0 && type != RS_TYPE_TEXT)
        return;
    bool fits_most = reading.fits * 4 >= list->counts->values * 3;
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
static bool adds_something(const rs_number_count *numbers, size_t at, bool comma_elsewhere)
{
    if (at == RS_POINT)
        return true;
    if (at == RS_COMMA)
        return numbers[RS_COMMA].fits > numbers[RS_COMMA].whole &&
               numbers[RS_COMMA].fits > numbers[RS_POINT].fits;
    if (at == RS_COMMA_GROUPED && !comma_elsewhere && numbers[at].fits <= numbers[RS_POINT].fits)
        return false;
    return numbers[at].fits > numbers[at < RS_COMMA ? RS_POINT : RS_COMMA].fits;
}

static void offer_numbers(ranking *list, bool comma_elsewhere)
{
    for (size_t i = 0; i < RS_NOTATIONS; i++) {
        const rs_number_count *count = &list->counts->numbers[i];
        if (!adds_something(list->counts->numbers, i, comma_elsewhere))
            continue;
        bool whole = count->whole == count->fits;
        rs_type type = whole ? RS_TYPE_INTEGER : count->too_fine ? RS_TYPE_DECIMAL : RS_TYPE_REAL;
        rs_reading reading = {
            .decimal = rs_notations[i].decimal,
            .grouping = rs_notations[i].grouping,
            .label = rs_arena_format(list->arena, "%s%s", whole ? "integer" : "number",
                                     rs_notations[i].example),
            .fits = count->fits,
        };
        offer(list, type, reading, list->counts->codes == 0);
    }
}

/* Moving only some of a field's times to UTC would put them out of order with the others. */
static bool mixes_zones(const rs_type_counts *counts)
{
    return counts->moved && counts->zoned < counts->iso_datetimes + counts->iso_dates;
}

/* Y, T and 1 in one field are three codes, not three ways to say yes. */
static bool mixes_truths(const rs_type_counts *counts)
{
    return (counts->truth_kinds & (counts->truth_kinds - 1)) != 0;
}

static void offer_dates(ranking *list)
{
    const rs_type_counts *counts = list->counts;
    offer(list, RS_TYPE_DATE, (rs_reading){.fits = counts->iso_dates}, true);
    if (counts->iso_datetimes > 0)
        offer(list, RS_TYPE_DATETIME,
              (rs_reading){.fits = counts->iso_datetimes + counts->iso_dates},
              !counts->past_microseconds && !mixes_zones(counts));
    for (size_t i = 0; i < RS_DAY_LAYOUTS * RS_TIME_LAYOUTS; i++) {
        size_t d = i / RS_TIME_LAYOUTS, t = i % RS_TIME_LAYOUTS;
        if (counts->dates[d][t] == 0)
            continue;
        rs_type type = t == 0 ? RS_TYPE_DATE : RS_TYPE_DATETIME;
        rs_reading reading = {
            .format = rs_arena_format(list->arena, "%s%s", rs_day_layouts[d].format,
                                      rs_time_layouts[t].format),
            .label = rs_arena_format(list->arena, "%s %s%s", rs_type_name(type),
                                     rs_day_layouts[d].label, rs_time_layouts[t].label),
            .fits = counts->dates[d][t],
        };
        /* Eight digits are a number or a code, unless a column says that they are a date. */
        offer(list, type, reading, strcmp(rs_day_layouts[d].outline, "8") != 0);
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

static const char *explain(const rs_field_info *field, const rs_type_counts *counts,
                           rs_arena *arena)
{
    const rs_reading *best = &field->readings[0];
    if (counts->values == 0)
        return "It has no values.";
    if (field->ambiguous)
        return rs_arena_format(arena, "It fits %s and %s equally well.", best[0].label,
                               best[1].label);
    for (size_t i = 1; best->format && i < field->reading_count; i++)
        if (are_rivals(best, &best[i]))
            return rs_arena_format(
                arena, "%" PRIu64 " of %" PRIu64 " values fit %s; %" PRIu64 " fit %s.", best->fits,
                counts->values, best->label, best[i].fits, best[i].label);
    if (rs_type_called(best->type) == RS_TYPE_TEXT && counts->codes > 0)
        return rs_arena_format(arena, "As a number, %s would lose its spelling.", counts->code);
    if (rs_type_called(best->type) == RS_TYPE_TEXT && mixes_zones(counts))
        return "Only some of its times have a zone.";
    if (rs_type_called(best->type) == RS_TYPE_TEXT)
        return "No narrower type fits its values.";
    if (best->fits == counts->values)
        return rs_arena_format(arena, "Every value fits %s.", best->label);
    return rs_arena_format(arena, "%" PRIu64 " of %" PRIu64 " values fit %s.", best->fits,
                           counts->values, best->label);
}

void rs_type_counts_weigh(rs_field_info *field, const rs_type_counts *counts, bool comma_elsewhere,
                          rs_arena *arena)
{
    ranking list = {.counts = counts, .arena = arena};
    const uint64_t *truths = counts->truths;
    /* A column of nothing but "NO" may be Norway, and one of "F" a sex. */
    bool both_ways = (truths[0] > 0 && truths[1] > 0) || counts->truth_words > 0;
    offer(&list, RS_TYPE_ATTACH, (rs_reading){.fits = counts->blobs}, true);
    offer_numbers(&list, comma_elsewhere);
    offer(&list, RS_TYPE_BOOLEAN, (rs_reading){.fits = truths[0] + truths[1]},
          both_ways && !mixes_truths(counts));
    offer_dates(&list);
    offer(&list, RS_TYPE_TEXT, (rs_reading){.fits = counts->values}, true);

    const rs_reading *best = field->readings = list.readings;
    field->reading_count = list.count;
    field->ambiguous = list.count > 1 && list.ranks[1] == LIKELY && best[0].fits == best[1].fits &&
                       are_rivals(&best[0], &best[1]);
    field->evidence = explain(field, counts, arena);
}

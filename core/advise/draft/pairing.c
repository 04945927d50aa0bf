/* Give the fields that a job does not use to the places that lack one. */
#include "advise/draft/pairing.h"

#include "advise/draft/field_matching.h"
#include "advise/draft/names.h"
#include "base/memory.h"

#include <assert.h>

/* A score is an rs_likeness plus this. Stored values say more than a shared word does. */
enum { SHARED_VALUES = RS_NAMES_OVERLAP + 1, TOP_SCORE = RS_NAMES_SAME + SHARED_VALUES };

typedef struct {
    unsigned char points;
    bool shares_values;
} score;

static bool is_open(const rs_vacancy *place)
{
    return place->wanted && !place->field;
}

static bool can_take(const rs_vacancy *place, const rs_field_info *field)
{
    /* A renamed field may reach its column through labels or a formula. */
    return place->missing || !place->column || rs_field_could_convert(field, place->column);
}

static void give(rs_pairing *self, rs_vacancy *place, size_t field, const char *reason, bool likely)
{
    self->is_free[field] = false;
    place->field = &self->profile->fields[field];
    place->reason = reason;
    place->likely = likely;
}

static void score_place(score *scores, const rs_pairing *self, const rs_vacancy *place,
                        const rs_words *titles)
{
    const rs_column_info *column = place->column;
    assert(column || place->missing);
    const rs_words names[] = {
        rs_words_of(column ? column->name : place->missing, self->arena),
        rs_words_of(place->missing ? place->missing : column->name, self->arena)};
    for (size_t f = 0; f < self->profile->field_count; f++) {
        const rs_field_info *field = &self->profile->fields[f];
        if (!self->is_free[f])
            continue;
        const size_t likeness = rs_max(rs_words_compare(&titles[f], &names[0]),
                                       rs_words_compare(&titles[f], &names[1]));
        if (likeness < RS_NAMES_AKIN && !can_take(place, field))
            continue;
        const bool shares =
            column && rs_field_shares_values(self->profile, field, self->table,
                                             (size_t)(column - self->table->columns));
        scores[f] = (score){(unsigned char)(likeness + (shares ? SHARED_VALUES : 0)), shares};
    }
}

/* Whether another free field suits the place as well, or another open place the field. */
static bool is_tied(const rs_pairing *self, const score *scores, size_t place, size_t field)
{
    const size_t width = self->profile->field_count;
    const unsigned points = scores[place * width + field].points;
    for (size_t f = 0; f < width; f++)
        if (f != field && self->is_free[f] && scores[place * width + f].points >= points)
            return true;
    for (size_t p = 0; p < self->count; p++)
        if (p != place && is_open(&self->places[p]) && scores[p * width + field].points >= points)
            return true;
    return false;
}

static void pair_by_score(rs_pairing *self)
{
    const size_t width = self->profile->field_count;
    score *scores = rs_arena_array(self->arena, self->count * width, sizeof *scores);
    rs_words *titles = rs_arena_array(self->arena, width, sizeof *titles);
    for (size_t f = 0; f < width; f++)
        titles[f] = rs_words_of(self->profile->fields[f].name, self->arena);
    for (size_t p = 0; p < self->count; p++)
        if (is_open(&self->places[p]))
            score_place(scores + p * width, self, &self->places[p], titles);
    for (unsigned points = TOP_SCORE; points > 0; points--) {
        for (size_t at = 0; at < self->count * width; at++) {
            const size_t p = at / width, f = at % width;
            if (scores[at].points == points && is_open(&self->places[p]) && self->is_free[f] &&
                !is_tied(self, scores, p, f))
                give(self, &self->places[p], f,
                     scores[at].shares_values ? "The column already holds its values."
                                              : "The names are alike.",
                     true);
        }
    }
}

/* Pair the open places in [first, end) with the free fields from `field` on. Only when there are
 * as many of each, and each fits, is it likely that none is out of step. */
static void pair_run(rs_pairing *self, size_t first, size_t end, size_t field)
{
    size_t fields_end = field, open = 0;
    while (fields_end < self->profile->field_count && self->is_free[fields_end])
        fields_end++;
    bool in_step = true;
    for (const rs_vacancy *place = self->places + first; place < self->places + end; place++) {
        if (!is_open(place))
            continue;
        const size_t at = field + open++;
        in_step = in_step && at < fields_end && can_take(place, &self->profile->fields[at]);
    }
    in_step = in_step && field + open == fields_end;
    for (rs_vacancy *place = self->places + first; place < self->places + end; place++)
        if (is_open(place) && field < fields_end && can_take(place, &self->profile->fields[field]))
            give(self, place, field++,
                 in_step ? "It is in the same position." : "It is next, but may be out of step.",
                 in_step);
}

/* A run is the places between two that have fields. Its fields follow that of the first. */
static void pair_by_position(rs_pairing *self)
{
    size_t first = 0, field = 0;
    for (size_t p = 0; p <= self->count; p++) {
        if (p < self->count && !self->places[p].field)
            continue;
        pair_run(self, first, p, field);
        first = p + 1;
        if (p < self->count)
            field = (size_t)(self->places[p].field - self->profile->fields) + 1;
    }
}

static void pair_last(rs_pairing *self)
{
    size_t places = 0, fields = 0, place = 0, field = 0;
    for (size_t p = 0; p < self->count; p++)
        if (is_open(&self->places[p]) && places++ == 0)
            place = p;
    for (size_t f = 0; f < self->profile->field_count; f++)
        if (self->is_free[f] && fields++ == 0)
            field = f;
    if (places == 1 && fields == 1 && can_take(&self->places[place], &self->profile->fields[field]))
        give(self, &self->places[place], field, "It is the only field that is left.", false);
}

void rs_pairing_run(rs_pairing *pairing)
{
    pair_by_score(pairing);
    pair_by_position(pairing);
    pair_last(pairing);
}

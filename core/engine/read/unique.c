/* <unique>: let one row of each key through, and mark the others superseded. */
#include "engine/read/unique.h"

struct rs_unique {
    bool keep_last;
    size_t memory_bytes;
    rs_keymap *keys;      /* Those seen; to keep the last, each with its latest position. */
    rs_buffer superseded; /* To keep the last: a bit for each position. */
    rs_buffer position;
    bool names_rivals; /* The run's reports have details. */
    rs_keymap
        *winners; /* Then, to keep the last: by position, the place of the row that follows. */
};

static rs_text place_of(rs_row_place *place, const rs_row *row)
{
    *place = (rs_row_place){row->record->origin, row->record->line};
    return (rs_text){(const char *)place, sizeof *place};
}

static rs_key position_key(const uint64_t *position)
{
    return rs_key_of((rs_text){(const char *)position, sizeof *position});
}

static const rs_reject_reason by_later = {.cause = "a later row has the same key"};
static const rs_reject_reason by_earlier = {.cause = "an earlier row has the same key"};

static void supersede(rs_buffer *bits, uint64_t position)
{
    if (position / 8 >= bits->length) {
        const size_t more = position / 8 + 1 - bits->length;
        memset(rs_buffer_room(bits, more), 0, more);
        bits->length += more;
    }
    ((unsigned char *)bits->bytes)[position / 8] |= (unsigned char)(1U << position % 8);
}

static bool is_superseded(const rs_buffer *bits, uint64_t position)
{
    return position / 8 < bits->length &&
           (unsigned char)bits->bytes[position / 8] >> position % 8 & 1;
}

static rs_status note_last(void *user_data, rs_row *row, rs_error *err)
{
    rs_unique *unique = user_data;
    if (!row->unique_key.bytes.bytes)
        return RS_OK;
    unique->position.length = 0;
    rs_buffer_varint(&unique->position, row->position);
    const rs_text position = rs_buffer_view(&unique->position);
    rs_text earlier;
    uint64_t loser = 0;
    rs_status status = rs_keymap_add(&earlier, unique->keys, row->unique_key, position, err);
    if (status != RS_OK || !earlier.bytes || !rs_text_varint(&loser, &earlier))
        return status;
    supersede(&unique->superseded, loser);
    rs_row_place place;
    if (unique->winners)
        status = rs_keymap_put(unique->winners, position_key(&loser), place_of(&place, row), err);
    return status == RS_OK ? rs_keymap_put(unique->keys, row->unique_key, position, err) : status;
}

rs_status rs_unique_open(rs_unique **out, const rs_context *context, const rs_plan *plan,
                         rs_converter *converter, rs_error *err)
{
    *out = NULL;
    if (!context->spec->unique)
        return RS_OK;
    rs_unique *unique = rs_alloc(1, sizeof *unique);
    unique->keep_last = context->spec->unique->keep_last;
    unique->memory_bytes = plan->share_bytes;
    unique->keys = rs_keymap_new(unique->memory_bytes, 0);
    unique->names_rivals = context->options.details;
    if (unique->names_rivals && unique->keep_last)
        unique->winners = rs_keymap_new(unique->memory_bytes / 4, 0);
    rs_status status = RS_OK;
    if (unique->keep_last) {
        status = rs_read_ahead_survey(context, plan, converter, "looking for repeated keys",
                                      note_last, unique, err);
        rs_keymap_free(unique->keys);
        unique->keys = NULL;
    }
    if (status == RS_OK)
        *out = unique;
    else
        rs_unique_close(unique);
    return status;
}

void rs_unique_close(rs_unique *unique)
{
    if (!unique)
        return;
    rs_keymap_free(unique->keys);
    rs_keymap_free(unique->winners);
    rs_buffer_free(&unique->superseded);
    rs_buffer_free(&unique->position);
    free(unique);
}

rs_status rs_unique_check(rs_unique *unique, rs_row *row, rs_error *err)
{
    if (!unique || !row->unique_key.bytes.bytes)
        return RS_OK;
    rs_text winner = {0};
    rs_status status = RS_OK;
    if (!unique->keep_last) {
        rs_row_place place;
        const rs_text own = unique->names_rivals ? place_of(&place, row) : (rs_text){"", 0};
        status = rs_keymap_add(&winner, unique->keys, row->unique_key, own, err);
        if (status == RS_OK && winner.bytes)
            rs_row_decide(row, RS_SUPERSEDED, &by_earlier);
    } else if (is_superseded(&unique->superseded, row->position)) {
        rs_row_decide(row, RS_SUPERSEDED, &by_later);
        if (unique->winners)
            status = rs_keymap_get(&winner, unique->winners, position_key(&row->position), err);
    }
    if (status == RS_OK && winner.bytes && winner.length == sizeof row->winner)
        memcpy(&row->winner, winner.bytes, sizeof row->winner);
    return status;
}

void rs_unique_rewind(rs_unique *unique)
{
    if (!unique || unique->keep_last)
        return;
    rs_keymap_free(unique->keys);
    unique->keys = rs_keymap_new(unique->memory_bytes, 0);
}

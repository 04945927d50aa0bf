/* Selects that are collected and then sent together. */
#include "engine/access/select_batch.h"

enum { PLACES_IN_MEMORY = 8 << 20 };

rs_status rs_select_batch_get(bool *pending, rs_select_batch *batch, rs_call *call, rs_error *err)
{
    if (!batch->places)
        batch->places = rs_keymap_new(PLACES_IN_MEMORY, 0);
    batch->key.length = 0;
    rs_buffer_varint(&batch->key, (uintptr_t)call->statement);
    for (size_t i = 0; i < rs_statement_parameter_count(call->statement); i++)
        rs_value_pack(&batch->key, &call->parameters[i]);

    size_t place = batch->count;
    rs_text known;
    const rs_status status =
        rs_keymap_add(&known, batch->places, rs_key_of(rs_buffer_view(&batch->key)),
                      (rs_text){(const char *)&place, sizeof place}, err);
    if (status != RS_OK)
        return status;
    if (known.bytes) {
        memcpy(&place, known.bytes, sizeof place);
    } else {
        batch->calls = rs_arena_append(batch->arena, batch->calls, batch->count, sizeof *call);
        batch->calls[batch->count++] = *call;
    }
    *pending = place >= batch->answered;
    batch->misses += *pending;
    if (!*pending)
        *call = batch->calls[place];
    return RS_OK;
}

rs_status rs_select_batch_send(rs_select_batch *batch, rs_error *err)
{
    const size_t first = batch->answered;
    if (first == batch->count)
        return RS_DONE;
    batch->answered = batch->count;
    return rs_store_call(batch->store, batch->calls + first, batch->count - first, batch->arena,
                         err);
}

void rs_select_batch_free(rs_select_batch *batch)
{
    rs_keymap_free(batch->places);
    rs_buffer_free(&batch->key);
}

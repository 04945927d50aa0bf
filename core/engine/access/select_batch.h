/* Selects that are collected and then sent together. The code that needs them runs repeatedly,
 * until all that it asks for has been answered. Nothing may be written in the meantime. */
#ifndef RS_ENGINE_ACCESS_SELECT_BATCH_H
#define RS_ENGINE_ACCESS_SELECT_BATCH_H

#include "base/buffer.h"
#include "scratch/keymap.h"
#include "store/store.h"

/* Set `store` and `arena`, and zero the rest. */
typedef struct rs_select_batch {
    rs_store *store;
    rs_arena *arena;
    size_t misses; /* How often an answer was not there. */
    rs_call *calls;
    size_t count, answered;
    rs_keymap *places; /* In `calls`, by statement and parameters. */
    rs_buffer key;
} rs_select_batch;

/* Give `call` its result. If that is not known yet, queue it and set *pending. */
rs_status rs_select_batch_get(bool *pending, rs_select_batch *batch, rs_call *call, rs_error *err);

/* Send the queued selects. RS_DONE if there are none. */
rs_status rs_select_batch_send(rs_select_batch *batch, rs_error *err);

void rs_select_batch_free(rs_select_batch *batch);

#endif

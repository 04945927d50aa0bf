/* The part of a keymap that is on disk. A zeroed one is empty, and opens at its first put. */
#ifndef RS_SCRATCH_OVERFLOW_H
#define RS_SCRATCH_OVERFLOW_H

#include "base/buffer.h"
#include "scratch/database.h"

typedef struct {
    size_t cache_bytes;
    rs_scratch *scratch;
    sqlite3_stmt *get, *put;
    rs_buffer found;
} rs_overflow;

/* *value is the NULL text if the key is not there, else borrowed until the next get. */
rs_status rs_overflow_get(rs_text *value, rs_overflow *overflow, rs_text key, rs_error *err);

rs_status rs_overflow_put(rs_overflow *overflow, rs_text key, rs_text value, rs_error *err);

void rs_overflow_free(rs_overflow *overflow);

#endif

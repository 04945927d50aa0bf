/* Match By Request ID: number the rows that come without one. */
#ifndef RS_ENGINE_WRITE_REQUEST_ID_H
#define RS_ENGINE_WRITE_REQUEST_ID_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

struct rs_writer;

typedef struct {
    uint64_t highest; /* The highest request ID in the table, */
    bool known;       /* if the database has been asked for it. */
} rs_request_ids;

/* The table may have changed: ask again before numbering a row. */
static inline void rs_request_ids_forget(rs_request_ids *ids)
{
    ids->known = false;
}

/* Whether rows with no ID are given the next number here, and not by the database. */
bool rs_request_ids_are_ours(const rs_context *context);

/* For the rows that are about to be inserted: give an ID to each that has none. */
rs_status rs_request_ids_give(struct rs_writer *writer, rs_row *const *rows, size_t count,
                              rs_error *err);

/* Once they are written, go on from the highest of their IDs. A refused row uses up none. */
void rs_request_ids_keep(struct rs_writer *writer, rs_row *const *rows, size_t count);

#endif

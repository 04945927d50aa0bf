/* The writes of one source row that stand or fall together, made inside a savepoint. */
#ifndef RS_ENGINE_WRITE_ROW_SAVEPOINT_H
#define RS_ENGINE_WRITE_ROW_SAVEPOINT_H

#include "engine/write/writer.h"

/* A function that takes one gives RS_EROW, with `reason` set, when the row must be undone. */
typedef struct {
    rs_writer *writer;
    rs_write **list; /* The end of the row's writes. */
    const rs_reject_reason *reason;
    bool refused;                    /* The reason is the database's. */
    struct rs_select_batch *selects; /* While only comparing, where selects go; or NULL. */
    rs_error *err;
} rs_row_savepoint;

static inline rs_status rs_row_savepoint_reject(rs_row_savepoint *savepoint,
                                                rs_reject_reason reason)
{
    savepoint->reason = rs_reject_reason_keep(&savepoint->writer->arena, &reason);
    return RS_EROW;
}

static inline rs_status rs_row_savepoint_write(rs_row_savepoint *savepoint, rs_target *target,
                                               rs_write *write)
{
    const rs_status status =
        rs_target_write(target, &write, 1, &savepoint->writer->arena, savepoint->err);
    savepoint->reason = write->refusal;
    savepoint->refused = write->refusal != NULL;
    return status == RS_OK && write->refusal ? RS_EROW : status;
}

#endif

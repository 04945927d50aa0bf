/* The writes of one source row that stand or fall together, made inside a store's mark. */
#ifndef RS_ENGINE_WRITE_ROW_SAVEPOINT_H
#define RS_ENGINE_WRITE_ROW_SAVEPOINT_H

#include "engine/write/writer.h"

/* Whatever takes a scribe gives RS_EROW, with `flaw` set, when the row must be undone. */
typedef struct {
    rs_writer *writer;
    rs_write **list; /* The end of the row's writes. */
    const rs_flaw *flaw;
    bool refused; /* The flaw is the database's. */
    rs_error *err;
} rs_scribe;

static inline rs_status rs_scribe_reject(rs_scribe *scribe, rs_flaw flaw)
{
    scribe->flaw = rs_flaw_keep(&scribe->writer->arena, &flaw);
    return RS_EROW;
}

static inline rs_status rs_scribe_write(rs_scribe *scribe, rs_target *target, rs_write *write)
{
    const rs_status status =
        rs_target_write(target, &write, 1, &scribe->writer->arena, scribe->err);
    scribe->flaw = write->refusal;
    scribe->refused = write->refusal != NULL;
    return status == RS_OK && write->refusal ? RS_EROW : status;
}

#endif

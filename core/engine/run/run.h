/* What the engine itself may ask of a run, beyond the public API. */
#ifndef RS_ENGINE_RUN_RUN_H
#define RS_ENGINE_RUN_RUN_H

#include "engine/write/writer.h"

/* Takes a row, borrowed for the call. A failure stops the run. */
typedef rs_status rs_observe_fn(void *context, rs_writer *writer, const rs_row *row, rs_error *err);

typedef struct {
    uint64_t line;
    rs_observe_fn *before; /* Each row on that line, when just the rows before it are written. */
    rs_observe_fn *after;  /* Every row, once it is decided. */
    void *context;
} rs_observer;

/* Have a dry run observed. It then ends with the source, and treats no vanished rows. */
void rs_run_observe(rs_run *run, const rs_observer *observer);

/* Move the source's loaded files to its archive. The run must be done, and committed. */
rs_status rs_run_archive(const rs_run *run, rs_error *err);

#endif

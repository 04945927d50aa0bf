/* What the engine itself may ask of a run, beyond the public API. */
#ifndef RS_ENGINE_RUN_H
#define RS_ENGINE_RUN_H

#include "engine/writer.h"

/* Takes a decided row, borrowed for the call. A failure stops the run. */
typedef rs_status rs_observer(void *context, rs_writer *writer, const rs_row *row, rs_error *err);

/* Have `observe` called with each row from now on. */
void rs_run_observe(rs_run *run, rs_observer *observe, void *context);

#endif

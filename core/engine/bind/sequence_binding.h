/* A sequence's jobs, each bound to its tables through one connection. */
#ifndef RS_ENGINE_BIND_SEQUENCE_BINDING_H
#define RS_ENGINE_BIND_SEQUENCE_BINDING_H

#include "engine/bind/context.h"
#include "job/sequence.h"

/* It must not be moved once it is open. */
typedef struct {
    const rs_sequence *sequence;
    rs_run_options caller;
    rs_run_options options; /* The caller's, but that each notice names the job at `position`. */
    size_t position;        /* The job at work or at fault; the number of jobs if none is. */
    rs_outer_transaction outer;
    rs_context **contexts; /* By job, with no source open. The first owns the connection. */
} rs_sequence_binding;

/* Validate and bind every job. It begins no transaction. Close it after a failure too. */
rs_status rs_sequence_binding_open(rs_sequence_binding *binding, const rs_sequence *sequence,
                                   const rs_run_options *options, rs_access access, rs_error *err);

/* Wait for any other run or undo of the sequence to end, and keep others out. */
rs_status rs_sequence_binding_lock(const rs_sequence_binding *binding, rs_error *err);

/* Roll back and disconnect. */
void rs_sequence_binding_close(rs_sequence_binding *binding);

#endif

/* Two-phase commit: every writer prepares, the decision is committed, and then so are they. */
#ifndef RS_ENGINE_WRITE_TWO_PHASE_H
#define RS_ENGINE_WRITE_TWO_PHASE_H

#include "engine/write/writer_pool.h"

/* Name the transactions of the pool's first batch, none of which has begun. */
rs_status rs_two_phase_start(rs_writer_pool *pool, rs_error *err);

/* Commit the pool's open transactions, all or none. */
rs_status rs_two_phase_commit(rs_writer_pool *pool, rs_error *err);

/* Commit or roll back the prepared transactions that dead runs left in the target. No transaction
 * is open. */
rs_status rs_two_phase_recover(rs_context *context, rs_state *state, rs_error *err);

#endif

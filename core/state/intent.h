/* The rows that a run is about to send to a target that cannot roll back. The record is committed
 * before they are sent and removed with their checkpoint, so one that is left names rows in doubt.
 */
#ifndef RS_STATE_INTENT_H
#define RS_STATE_INTENT_H

#include "state/resume.h"

typedef struct {
    const char *file;    /* As messages name it. */
    uint64_t line, rows; /* At most `rows` rows, from that line on. */
} rs_intent;

/* `rows` is 0 if the owner has none. */
rs_status rs_intent_load(rs_intent *out, rs_state *state, const rs_resume_owner *owner,
                         rs_arena *arena, rs_error *err);

/* Replace the owner's in the open transaction, or with NULL remove it. Needs RS_STATE_INTENT. */
rs_status rs_intent_save(rs_state *state, const rs_resume_owner *owner, const rs_intent *intent,
                         rs_error *err);

#endif

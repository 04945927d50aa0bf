/* The decisions of two-phase commits. One that is on record means "commit". */
#ifndef RS_STATE_DECISION_H
#define RS_STATE_DECISION_H

#include "state/state.h"

/* In the open transaction, whose commit is the deciding moment. Needs RS_STATE_DECISIONS. */
rs_status rs_decision_record(rs_state *state, const char *name, rs_error *err);

rs_status rs_decision_find(bool *out, rs_state *state, const char *name, rs_error *err);

/* In the open transaction, once every prepared transaction that it covers is finished. */
rs_status rs_decision_forget(rs_state *state, const char *name, rs_error *err);

#endif

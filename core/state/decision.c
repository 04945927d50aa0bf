/* The decisions of two-phase commits. */
#include "state/decision.h"

#include "state/query.h"

static const rs_own_query record = {RS_OWN_DECISION, RS_INSERT, .writes = RS_BIT(DECISION_NAME)};
static const rs_own_query find = {RS_OWN_DECISION, RS_SELECT, .keys = RS_BIT(DECISION_NAME),
                                  .returns = RS_BIT(DECISION_NAME)};
static const rs_own_query forget = {RS_OWN_DECISION, RS_DELETE, .keys = RS_BIT(DECISION_NAME)};

rs_status rs_decision_record(rs_state *state, const char *name, rs_error *err)
{
    const rs_value key = rs_value_string(name);
    return rs_own_run(NULL, state, &record, &key, NULL, err);
}

rs_status rs_decision_find(bool *out, rs_state *state, const char *name, rs_error *err)
{
    /* To miss a table that another process has just made would roll back a decided commit. */
    rs_state_forget(state);
    const rs_value key = rs_value_string(name);
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &find, &key, NULL, err);
    *out = call.row_count > 0;
    return status;
}

rs_status rs_decision_forget(rs_state *state, const char *name, rs_error *err)
{
    const rs_value key = rs_value_string(name);
    return rs_own_run(NULL, state, &forget, &key, NULL, err);
}

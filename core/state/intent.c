/* The rows that a run is about to send to a target that cannot roll back. */
#include "state/intent.h"

#include "state/query.h"

static const rs_own_query load = {RS_OWN_INTENT, RS_SELECT, .keys = RS_BITS_BELOW(INTENT_FILE),
                                  .returns = RS_BITS_BELOW(INTENT_COLUMNS)};
static const rs_own_query add = {RS_OWN_INTENT, RS_INSERT, .writes = RS_BITS_BELOW(INTENT_COLUMNS)};
static const rs_own_query clear = {RS_OWN_INTENT, RS_DELETE, .keys = RS_BITS_BELOW(INTENT_FILE)};

rs_status rs_intent_load(rs_intent *out, rs_state *state, const rs_resume_owner *owner,
                         rs_arena *arena, rs_error *err)
{
    rs_value key[INTENT_FILE];
    rs_resume_name_owner(key, owner);
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &load, key, arena, err);
    *out = (rs_intent){0};
    if (status == RS_OK && call.row_count)
        *out = (rs_intent){rs_own_string(arena, &call.rows[INTENT_FILE]),
                           rs_own_number(&call.rows[INTENT_LINE]),
                           rs_own_number(&call.rows[INTENT_ROWS])};
    return status;
}

rs_status rs_intent_save(rs_state *state, const rs_resume_owner *owner, const rs_intent *intent,
                         rs_error *err)
{
    rs_value row[INTENT_COLUMNS];
    rs_resume_name_owner(row, owner);
    const rs_status status = rs_own_run(NULL, state, &clear, row, NULL, err);
    if (status != RS_OK || !intent)
        return status;
    row[INTENT_FILE] = rs_value_string(intent->file);
    row[INTENT_LINE] = rs_value_integer((int64_t)intent->line);
    row[INTENT_ROWS] = rs_value_integer((int64_t)intent->rows);
    return rs_own_run(NULL, state, &add, row, NULL, err);
}

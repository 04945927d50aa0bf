/* The values that a job's variables had from their queries, kept until a run finishes. */
#ifndef RS_STATE_VARIABLES_H
#define RS_STATE_VARIABLES_H

#include "state/state.h"

typedef struct {
    const char *job, *table, *name;
    const char *value;
    bool is_text; /* Else its spelling decides, as for a value from -D. */
} rs_kept_variable;

/* Fill in the value, in `arena`, of the variable that the first three name; NULL if none is kept.
 */
rs_status rs_kept_variable_find(rs_kept_variable *variable, rs_state *state, rs_arena *arena,
                                rs_error *err);

/* Those below work in the open transaction. */

rs_status rs_kept_variable_add(rs_state *state, const rs_kept_variable *variable,
                               int64_t journal_run, rs_error *err);

/* Describe the removal of the values that runs other than `journal_run` kept. */
rs_status rs_kept_variables_inherited(rs_edits *deletes, rs_state *state, const char *job,
                                      const char *table, int64_t journal_run, rs_arena *arena,
                                      rs_error *err);

rs_status rs_kept_variables_clear(rs_state *state, const char *job, const char *table,
                                  rs_error *err);

/* Remove those that a journalled run kept. */
rs_status rs_kept_variables_clear_run(rs_state *state, int64_t journal_run, rs_error *err);

#endif

/* The values that a job's variables had from their queries, kept until a run finishes. */
#include "state/variables.h"

#include "state/query.h"

static const rs_own_query find = {RS_OWN_VARIABLE, RS_SELECT, .keys = RS_BITS_BELOW(VARIABLE_VALUE),
                                  .returns = RS_BITS_BELOW(VARIABLE_COLUMNS)};
static const rs_own_query add = {RS_OWN_VARIABLE, RS_INSERT,
                                 .writes = RS_BITS_BELOW(VARIABLE_COLUMNS),
                                 .skip_if_duplicate = true};
static const rs_own_query list = {RS_OWN_VARIABLE, RS_SELECT, .keys = RS_BITS_BELOW(VARIABLE_NAME),
                                  .returns = RS_WHOLE_ROW};
static const rs_own_query clear = {RS_OWN_VARIABLE, RS_DELETE,
                                   .keys = RS_BITS_BELOW(VARIABLE_NAME)};
static const rs_own_query clear_run = {RS_OWN_VARIABLE, RS_DELETE,
                                       .keys = RS_BIT(VARIABLE_JOURNAL_RUN)};

rs_status rs_kept_variable_find(rs_kept_variable *variable, rs_state *state, rs_arena *arena,
                                rs_error *err)
{
    const rs_value key[] = {rs_value_string(variable->job), rs_value_string(variable->table),
                            rs_value_string(variable->name)};
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &find, key, arena, err);
    const bool found = status == RS_OK && call.row_count;
    variable->value = found ? rs_own_string(arena, &call.rows[VARIABLE_VALUE]) : NULL;
    variable->is_text = found && rs_own_number(&call.rows[VARIABLE_IS_TEXT]);
    return status;
}

rs_status rs_kept_variable_add(rs_state *state, const rs_kept_variable *variable,
                               int64_t journal_run, rs_error *err)
{
    const rs_value row[VARIABLE_COLUMNS] = {
        [VARIABLE_JOB] = rs_value_string(variable->job),
        [VARIABLE_TABLE] = rs_value_string(variable->table),
        [VARIABLE_NAME] = rs_value_string(variable->name),
        [VARIABLE_VALUE] = rs_value_string(variable->value),
        [VARIABLE_IS_TEXT] = rs_value_integer(variable->is_text),
        [VARIABLE_JOURNAL_RUN] = rs_value_integer(journal_run),
    };
    const rs_status status = rs_state_make(state, RS_STATE_VARIABLES, err);
    return status == RS_OK ? rs_own_run(NULL, state, &add, row, NULL, err) : status;
}

rs_status rs_kept_variables_inherited(rs_edits *deletes, rs_state *state, const char *job,
                                      const char *table, int64_t journal_run, rs_arena *arena,
                                      rs_error *err)
{
    const rs_value key[] = {rs_value_string(job), rs_value_string(table)};
    const rs_table *own = NULL;
    rs_call call = {0};
    rs_status status = rs_own_table(&own, state, RS_OWN_VARIABLE, err);
    if (status != RS_OK || !own)
        return status;
    status = rs_own_run(&call, state, &list, key, arena, err);
    *deletes = (rs_edits){.items = rs_arena_array(arena, call.row_count, sizeof(rs_edit))};
    for (size_t i = 0; status == RS_OK && i < call.row_count; i++) {
        const rs_value *row = call.rows + i * own->column_count;
        if ((int64_t)rs_own_number(&row[VARIABLE_JOURNAL_RUN]) != journal_run)
            deletes->items[deletes->count++] = (rs_edit){.table = own, .before = row};
    }
    return status;
}

rs_status rs_kept_variables_clear(rs_state *state, const char *job, const char *table,
                                  rs_error *err)
{
    const rs_value key[] = {rs_value_string(job), rs_value_string(table)};
    return rs_own_run(NULL, state, &clear, key, NULL, err);
}

rs_status rs_kept_variables_clear_run(rs_state *state, int64_t journal_run, rs_error *err)
{
    const rs_value key = rs_value_integer(journal_run);
    return rs_own_run(NULL, state, &clear_run, &key, NULL, err);
}

/* Whether the user may use Rowsmith's own tables. */
#include "state/grants.h"

#include "state/query.h"

/* Undo locks the rows of these tables, and a lock takes the UPDATE privilege. */
static bool is_journalled(rs_own own)
{
    return own == RS_OWN_FILE || own == RS_OWN_VARIABLE || own == RS_OWN_ONE_WAY ||
           own == RS_OWN_TWO_WAY;
}

static rs_status check_privileges(rs_state *state, rs_own own, bool is_undone, rs_error *err)
{
    const unsigned needed =
        RS_MAY_SELECT | RS_MAY_INSERT | RS_MAY_DELETE | (is_undone ? RS_MAY_UPDATE : 0U);
    const char *name = rs_own_schema_of(own)->table.table;
    const char *where = rs_store_about(rs_state_store(state))->name;
    const rs_table *table = NULL;
    bool may_create = true;
    rs_status status = rs_own_table(&table, state, own, err);
    if (status == RS_OK && !table)
        status = rs_store_may_create(&may_create, rs_state_store(state), err);
    if (status == RS_OK && !may_create)
        return rs_fail(err, RS_EJOB, where,
                       "grant CREATE on the first schema of the search path, or put a schema that "
                       "the user owns first; or have the owner run `rowsmith prepare --own-tables`",
                       "the job needs Rowsmith's own table \"%s\", and the user lacks the "
                       "privilege to create it",
                       name);
    if (status == RS_OK && table && (table->columns->denied & needed))
        return rs_fail(err, RS_EJOB, where, "grant SELECT, INSERT, UPDATE and DELETE on it",
                       "the user lacks a privilege on Rowsmith's own table \"%s\"", name);
    return status;
}

rs_status rs_state_check_privileges(rs_state *state, unsigned parts, rs_error *err)
{
    rs_status status = RS_OK;
    for (unsigned own = 0; own < RS_OWN_COUNT && status == RS_OK; own++)
        if (parts & rs_own_schema_of(own)->part)
            status =
                check_privileges(state, own, (parts & RS_STATE_JOURNAL) && is_journalled(own), err);
    return status;
}

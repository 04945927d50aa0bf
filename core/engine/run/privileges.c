/* Whether the connection's user may do all that a job does. Planning has tried its matches. */
#include "engine/run/privileges.h"

#include "engine/bind/versioning.h"
#include "state/grants.h"

static const char hint[] = "have the privilege granted, or connect as another user";

/* What the job does to the binding's table, as RS_MAY_ bits. */
static unsigned needs_of(const rs_context *context, const rs_plan *plan, const rs_binding *binding)
{
    const rs_spec *spec = context->spec;
    const bool updates = spec->mode != RS_MODE_APPEND && spec->mode != RS_MODE_INSERT_ONLY;
    const bool reads = plan->images.after || binding->child_count || binding->versions;
    unsigned needs = reads ? RS_MAY_SELECT : 0U;
    if (binding->parent || spec->alternate_table || spec->mode != RS_MODE_UPDATE_ONLY)
        needs |= RS_MAY_INSERT;
    if (binding->spec->history)
        return needs;
    if (binding->parent && spec->mode == RS_MODE_DELSERT)
        needs |= RS_MAY_DELETE;
    else if (updates && binding->match.condition && !spec->alternate_table)
        needs |= RS_MAY_UPDATE;
    return rs_context_deletes(context) ? needs | RS_MAY_DELETE : needs;
}

/* Those of `needs` that concern one column. */
static unsigned needs_at(const rs_context *context, const rs_binding *binding, size_t at,
                         unsigned needs)
{
    const rs_missing_spec *missing = context->spec->missing;
    /* A new version may set any column, and closing one sets those of its period. */
    if (binding->versions && !rs_columns_have(binding->written, at))
        return needs &
               (RS_MAY_SELECT |
                (rs_columns_have(binding->versions->inserting.written, at) ? RS_MAY_INSERT : 0U) |
                (rs_columns_have(binding->versions->closing.written, at) ? RS_MAY_UPDATE : 0U));
    bool inserted = false, updated = rs_columns_have(binding->resets, at);
    for (size_t i = 0; i < binding->written.count; i++) {
        if (binding->written.at[i] != at)
            continue;
        inserted = true;
        updated = i >= binding->mapping_count || binding->mappings[i].updated;
    }
    if (!inserted)
        needs &= ~(unsigned)RS_MAY_INSERT;
    if (!updated)
        needs &= ~(unsigned)RS_MAY_UPDATE;
    if (!binding->parent && missing && missing->mark &&
        rs_table_find(binding->table, missing->column) == at)
        needs |= RS_MAY_UPDATE;
    return needs;
}

/* The first privilege that the binding needs and lacks, in words; or NULL. */
static const char *first_lacking(rs_context *context, const rs_binding *binding, unsigned needs)
{
    const rs_table *table = binding->table;
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        const unsigned lacking = column->denied & needs_at(context, binding, i, needs);
        if (lacking & RS_MAY_DELETE)
            return rs_arena_format(&context->arena, "DELETE on \"%s\"", table->name);
        if (lacking)
            return rs_arena_format(&context->arena, "%s on column \"%s\" of \"%s\"",
                                   lacking & RS_MAY_SELECT   ? "SELECT"
                                   : lacking & RS_MAY_INSERT ? "INSERT"
                                                             : "UPDATE",
                                   column->name, table->name);
        const bool numbered =
            !rs_columns_have(binding->written, i) ||
            (binding->id != RS_NO_MAPPING && binding->written.at[binding->id] == i);
        if (column->denied_sequence && numbered && (needs & RS_MAY_INSERT))
            return rs_arena_format(&context->arena, "USAGE on sequence %s",
                                   column->denied_sequence);
    }
    return NULL;
}

static rs_status check_own_tables(const rs_context *context, const rs_plan *plan, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const unsigned resume = RS_STATE_RESUME | (spec->missing ? RS_STATE_RESUME_MISSING : 0U) |
                            (spec->source.once ? RS_STATE_RESUME_FILES : 0U) |
                            (spec->guard.max_updated.given ? RS_STATE_RESUME_UPDATED : 0U) |
                            (spec->variable_count ? RS_STATE_VARIABLES : 0U);
    const unsigned parts = plan->state_parts | (plan->resumable ? resume : 0U) |
                           (spec->source.once ? RS_STATE_FILES : 0U) |
                           (spec->journal_keep ? RS_STATE_JOURNAL : 0U);
    rs_state *state = rs_state_new(context->store);
    const rs_status status = rs_state_check_privileges(state, parts, err);
    rs_state_free(state);
    return status;
}

rs_status rs_privileges_check(rs_context *context, const rs_plan *plan, rs_error *err)
{
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding)) {
        const char *lacking = first_lacking(context, binding, needs_of(context, plan, binding));
        if (lacking && !context->spec->flow)
            return rs_fail(err, RS_EJOB, binding->spec->where, hint,
                           "the user lacks the privilege %s", lacking);
        if (lacking)
            rs_context_notice(
                context, RS_NOTICE_WARNING,
                "the user lacks the privilege %s, so a row that needs it stops the run", lacking);
    }
    return check_own_tables(context, plan, err);
}

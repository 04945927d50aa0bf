/* What a job's target can do, and the settings that it therefore cannot obey. */
#include "engine/bind/capabilities.h"

static rs_status narrow(unsigned *can, rs_store *store, const rs_table_spec *spec, rs_error *err)
{
    const rs_table *table = NULL;
    rs_status status = rs_store_describe(&table, store, spec->table, err);
    *can &= rs_store_capabilities(store, table);
    for (size_t i = 0; status == RS_OK && i < spec->child_count; i++)
        status = narrow(can, store, &spec->children[i], err);
    return status;
}

rs_status rs_capabilities_find(unsigned *out, rs_store *store, const rs_spec *spec, rs_error *err)
{
    *out = ~0U;
    return narrow(out, store, &spec->target, err);
}

rs_status rs_capabilities_check(unsigned can, const rs_spec *spec, rs_error *err)
{
    const rs_table_spec *target = &spec->target;
    const struct {
        bool is_set;
        const char *name, *where;
        unsigned needs;
    } settings[] = {
        {target->child_count, "<child>", target->where, RS_CAN_ROLL_BACK},
        {spec->replaces, "mode=\"replace\"", target->where, RS_CAN_ROLL_BACK},
        {spec->mode == RS_MODE_DELSERT, "mode=\"delsert\"", target->where, RS_CAN_RUN_SQL},
        {spec->versions, "<versions>", target->where, RS_CAN_ROLL_BACK},
        {spec->journal_keep, "<journal>", spec->path, RS_CAN_ROLL_BACK},
        {spec->commit.two_phase, "two-phase", spec->commit.where, RS_CAN_ROLL_BACK},
        {spec->before, "<before>", spec->before ? spec->before->where : NULL,
         RS_CAN_ROLL_BACK | RS_CAN_RUN_SQL},
        {spec->after, "<after>", spec->after ? spec->after->where : NULL,
         RS_CAN_ROLL_BACK | RS_CAN_RUN_SQL},
    };
    for (size_t i = 0; i < RS_COUNT(settings); i++) {
        const unsigned lacking = settings[i].is_set ? settings[i].needs & ~can : 0;
        if (lacking)
            return rs_fail(err, RS_EJOB, settings[i].where, "remove it from the job",
                           "%s needs %s, which the target \"%s\" does not have", settings[i].name,
                           lacking & RS_CAN_ROLL_BACK ? "transactions" : "SQL", target->table);
    }
    if (spec->state_where && (can & RS_CAN_HOLD_STATE))
        return rs_fail(
            err, RS_EJOB, spec->state_where, "remove it from the job",
            "<state> would have no effect: this database holds Rowsmith's tables itself");
    return RS_OK;
}

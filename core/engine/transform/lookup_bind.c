/* Bind each lookup of the job to the table or the cross references that it searches. */
#include "engine/transform/lookup_sites.h"

#include "state/xref.h"

static const char *argument(const rs_expr *call, size_t index)
{
    return call->args[index]->value.bytes;
}

size_t rs_lookups_site_of(const rs_lookups *lookups, const rs_expr *call)
{
    for (size_t i = 0; i < lookups->count; i++) {
        const rs_expr *known = lookups->sites[i]->call;
        bool same = known->function == call->function && known->arg_count == call->arg_count;
        for (size_t j = 0; same && known != call && j < call->arg_count; j++)
            same = rs_lookup_is_value(call, j) || rs_expr_same(known->args[j], call->args[j]);
        if (same)
            return i;
    }
    return lookups->count;
}

static bool may_show_writes(const rs_context *context, const rs_table *table)
{
    for (const rs_binding *b = context->root; b; b = rs_binding_next(b))
        if (strcmp(b->table->name, table->name) == 0 ||
            (b->table->shares_rows && table->shares_rows))
            return true;
    return table->is_view || rs_state_owns(table->name);
}

static rs_status bind_columns(rs_lookup_site *s, const rs_table *table, const char *where,
                              rs_arena *arena, rs_error *err)
{
    for (size_t i = 0; i < s->width; i++) {
        size_t column = 0;
        const rs_status status =
            rs_table_need(&column, table, rs_lookup_column(s->call, i), where, err);
        if (status != RS_OK)
            return status;
        if (rs_columns_have(s->source.columns, column))
            return rs_fail(err, RS_EJOB, where, "give each value a column of its own",
                           "%s searches the column \"%s\" of \"%s\" twice", s->call->function->name,
                           table->columns[column].name, argument(s->call, RS_LOOKUP_ARG_TABLE));
        rs_columns_add(&s->source.columns, column, arena);
    }
    return RS_OK;
}

static rs_status bind_table(rs_lookup_site *s, rs_context *context, rs_arena *arena, rs_error *err)
{
    const char *where = context->spec->target.where;
    const rs_connection_spec *connection =
        rs_spec_connection(context->spec, argument(s->call, RS_LOOKUP_ARG_CONNECTION));
    const rs_table *table = NULL;
    rs_status status = rs_context_store(&s->store, context, connection, err);
    if (status == RS_OK)
        status =
            rs_store_need(&table, s->store, argument(s->call, RS_LOOKUP_ARG_TABLE), where, err);
    if (status == RS_OK)
        status = bind_columns(s, table, where, arena, err);
    if (status == RS_OK)
        status =
            rs_table_need(&s->result, table, argument(s->call, RS_LOOKUP_ARG_RESULT), where, err);
    if (status != RS_OK)
        return status;
    s->source.table = table;
    s->source.may_show_writes = may_show_writes(context, table);
    s->query = (rs_query){.verb = RS_SELECT,
                          .table = table,
                          .keys = s->source.columns,
                          .returns = {&s->result, 1},
                          .order = s->wants_one ? (rs_columns){0} : rs_table_order(table),
                          .sorts = true,
                          .limit = s->wants_one ? 2 : 1};
    return rs_store_prepare(&s->source.statement, s->store, &s->query, err);
}

static void bind_call(rs_expr *call, void *user_data)
{
    rs_lookups *lookups = user_data;
    if (lookups->status != RS_OK || !rs_expr_is_lookup(call) ||
        rs_lookups_site_of(lookups, call) < lookups->count)
        return;
    const rs_lookup_kind kind = call->function->lookup.kind;
    rs_lookup_site *s = rs_arena_take(&lookups->arena, sizeof *s);
    *s = (rs_lookup_site){.call = call,
                          .age = 1,
                          .width = rs_lookup_width(call),
                          .store = lookups->context->store,
                          .locks = rs_lookup_locks(call),
                          .wants_one = !call->function->lookup.takes_first};
    lookups->sites = rs_arena_append(&lookups->arena, lookups->sites, lookups->count, sizeof s);
    lookups->sites[lookups->count++] = s;
    s->source.label = kind == RS_LOOKUP_TABLE ? NULL : argument(call, 0);
    if (kind == RS_LOOKUP_TABLE)
        lookups->status = bind_table(s, lookups->context, &lookups->arena, lookups->err);
    else if (kind == RS_LOOKUP_B_KEY)
        s->source.side = RS_SIDE_A;
    else if (kind == RS_LOOKUP_A_KEY)
        s->source.side = RS_SIDE_B;
}

bool rs_lookup_locks(const rs_expr *node)
{
    return node->op == RS_OP_CALL && node->function->lookup.locks;
}

rs_status rs_lookups_open(rs_lookups **out, rs_context *context, rs_state *state, rs_error *err)
{
    *out = NULL;
    if (!(context->uses & RS_USES_LOOKUP))
        return RS_OK;
    rs_lookups *lookups = rs_alloc(1, sizeof *lookups);
    *lookups = (rs_lookups){.context = context, .state = state, .err = err};
    rs_lookups_forget_all(lookups);
    rs_context_walk(context, bind_call, lookups);
    const rs_status status = lookups->status;
    if (status == RS_OK)
        *out = lookups;
    else
        rs_lookups_close(lookups);
    return status;
}

void rs_lookups_close(rs_lookups *lookups)
{
    if (!lookups)
        return;
    rs_keymap_free(lookups->answers);
    rs_buffer_free(&lookups->key);
    rs_buffer_free(&lookups->answer);
    rs_arena_free(&lookups->queue);
    rs_arena_free(&lookups->arena);
    free(lookups);
}

rs_status rs_lookups_warn(rs_lookups *lookups, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < lookups->count; i++) {
        const rs_lookup_site *s = lookups->sites[i];
        const char *index = "";
        if (s->source.table && rs_store_capabilities(s->store, NULL) & RS_CAN_RUN_SQL)
            status = rs_store_index_for(&index, s->store, &s->query, err);
        if (!index)
            rs_context_notice(lookups->context, RS_NOTICE_WARNING,
                              "no index serves the lookup of %s in \"%s\", so each new value "
                              "reads that whole table",
                              rs_lookup_show_columns(s->call, &lookups->arena),
                              argument(s->call, RS_LOOKUP_ARG_TABLE));
    }
    return status;
}

/* <xref>: keep the cross references in step with the rows that a run writes. */
#include "engine/write/xref_write.h"

#include "engine/bind/qualification.h"
#include "engine/transform/derive.h"

rs_status rs_pairs_check(const rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    if (spec->xref_count && spec->alternate_table)
        return rs_fail(err, RS_EJOB, spec->xrefs->where, "store the pairs when rows are promoted",
                       "<xref> cannot be used with a staging table, whose rows do not last");
    if (spec->xref_count && context->root->table->primary_key.count != 1)
        return rs_fail(err, RS_EJOB, spec->xrefs->where, "give the table one",
                       "<xref> needs table \"%s\" to have a primary key of one column",
                       context->root->table->name);
    return RS_OK;
}

/* Whether the database has just numbered the row, perhaps as it once did another. */
static bool may_have_reused_key(const rs_context *context, const rs_row *row)
{
    const rs_binding *root = context->root;
    return context->spec->xref_count && row->outcome == RS_INSERTED && root->table->reuses_keys &&
           !rs_columns_have(root->written, root->table->primary_key.at[0]);
}

static rs_scope scope_of(rs_writer *writer, const rs_row *row, rs_error *err)
{
    rs_scope scope = rs_context_scope(writer->context, &writer->arena, err);
    rs_scope_enter_record(&scope, row->record);
    scope.derived = row->derived;
    return scope;
}

rs_pair rs_pair_for(const rs_context *context, const rs_xref_spec *xref, const rs_row *row,
                    const rs_value *stored)
{
    const rs_table *table = context->root->table;
    return (rs_pair){.label = xref->label,
                     .side = xref->side,
                     .table = table,
                     .target_key = stored[table->primary_key.at[0]],
                     .inserted = row->outcome == RS_INSERTED};
}

bool rs_pair_source_key(rs_value *out, rs_writer *writer, const rs_row *row,
                        const rs_xref_spec *xref)
{
    rs_error unused;
    rs_scope scope = scope_of(writer, row, &unused);
    return rs_expr_eval(out, xref->from, &scope) == RS_OK;
}

rs_status rs_pairs_store(rs_row_savepoint *savepoint, rs_row *row, const rs_value *stored)
{
    rs_writer *writer = savepoint->writer;
    const rs_spec *spec = writer->context->spec;
    const rs_table *table = writer->context->root->table;
    rs_scope scope = scope_of(writer, row, savepoint->err);
    rs_status status = RS_OK;
    if (stored && may_have_reused_key(writer->context, row))
        status = rs_xref_remove(&row->pairs, writer->connection.state, table,
                                &stored[table->primary_key.at[0]], &writer->arena, savepoint->err);
    for (size_t i = 0; status == RS_OK && stored && i < spec->xref_count; i++) {
        const rs_xref_spec *xref = &spec->xrefs[i];
        rs_pair pair = rs_pair_for(writer->context, xref, row, stored);
        status = rs_expr_eval(&pair.source_key, xref->from, &scope);
        if (status == RS_OK && pair.source_key.kind != RS_NULL && pair.target_key.kind != RS_NULL)
            status = rs_xref_store(&row->pairs, &scope.reason, writer->connection.state, &pair,
                                   &writer->arena, savepoint->err);
        if (status == RS_EROW)
            scope.reason.field = rs_expr_sole_field(xref->from);
    }
    return status == RS_EROW ? rs_row_savepoint_reject(savepoint, scope.reason) : status;
}

rs_status rs_pairs_check_reused_key(rs_row_savepoint *savepoint, const rs_row *row,
                                    const rs_value *stored)
{
    rs_writer *writer = savepoint->writer;
    const rs_spec *spec = writer->context->spec;
    const rs_binding *root = writer->context->root;
    if (!spec->xref_count || !root->table->reuses_keys || root->compare != RS_COMPARE_CHECKSUM ||
        stored[root->checksum].kind != RS_NULL ||
        !(rs_expr_uses(root->spec->match) & RS_USES_LOOKUP))
        return RS_OK;
    rs_scope scope = scope_of(writer, row, savepoint->err);
    rs_pair pair = rs_pair_for(writer->context, spec->xrefs, row, stored);
    bool paired = false;
    rs_status status = rs_expr_eval(&pair.source_key, spec->xrefs->from, &scope);
    if (status == RS_OK && pair.source_key.kind != RS_NULL)
        status = rs_xref_is_stored(&paired, writer->connection.state, &pair, &writer->arena,
                                   savepoint->err);
    if (paired)
        scope.reason = (rs_reject_reason){
            .cause = "its cross reference may name another's row",
            .detail = "the row has no checksum, and SQLite may have reused a deleted row's key; "
                      "delete the pair, or if the row is the right one set its checksum to ''",
            .value = pair.source_key};
    return paired || status == RS_EROW ? rs_row_savepoint_reject(savepoint, scope.reason) : status;
}

rs_status rs_pairs_remove(rs_row_savepoint *savepoint, rs_row *row, const rs_value *stored)
{
    rs_writer *writer = savepoint->writer;
    const rs_table *table = writer->context->root->table;
    if (!writer->batch.has_pairs || stored[table->primary_key.at[0]].kind == RS_NULL)
        return RS_OK;
    return rs_xref_remove(&row->pairs, writer->connection.state, table,
                          &stored[table->primary_key.at[0]], &writer->arena, savepoint->err);
}

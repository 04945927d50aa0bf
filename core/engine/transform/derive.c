/* A row's derived fields. */
#include "engine/transform/derive.h"

void rs_scope_enter_record(rs_scope *scope, const rs_record *record)
{
    scope->fields = scope->record_fields = record->item.cells;
    scope->derived = NULL;
    const rs_record_place place = rs_record_first_place(record, scope->arena);
    scope->file = place.file;
    scope->line = place.line;
}

void rs_scope_enter_row(rs_scope *scope, rs_row *row, const rs_spec *spec)
{
    rs_scope_enter_record(scope, row->record);
    if (spec->derive_count && !row->derived)
        row->derived = rs_arena_array(scope->arena, spec->derive_count, sizeof *row->derived);
    scope->derived = row->derived;
}

rs_status rs_derived_eval(rs_value *out, const rs_spec *spec, size_t slot, rs_scope *scope)
{
    assert(slot < spec->derive_count);
    const rs_expr field = {.op = RS_OP_DERIVED,
                           .name = spec->derives[slot].name,
                           .slot = slot,
                           .args = &spec->derives[slot].value,
                           .arg_count = 1};
    return rs_expr_eval(out, &field, scope);
}

void rs_row_forget_lookups(rs_row *row, const rs_spec *spec)
{
    for (size_t i = 0; row->derived && i < spec->derive_count; i++)
        if (rs_expr_uses(spec->derives[i].value) & RS_USES_LOOKUP)
            row->derived[i].known = false;
}

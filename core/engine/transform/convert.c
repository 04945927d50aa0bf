/* The stages that need only the row: filter, key, flow and values. */
#include "engine/transform/convert.h"

#include "base/text.h"
#include "engine/bind/qualification.h"
#include "engine/transform/derive.h"
#include "engine/transform/validate.h"

static const rs_reject_reason filtered_out = {.cause = "left out by the filter"};
static const rs_reject_reason flow_skipped = {.cause = "the flow says to skip it"};

void rs_converter_init(rs_converter *converter, const rs_context *context)
{
    *converter = (rs_converter){
        .context = context,
        .scope = rs_context_scope(context, NULL, NULL),
        .hasher = rs_hasher_new(context->root->checksum_names),
    };
}

void rs_converter_free(rs_converter *converter)
{
    rs_hasher_free(converter->hasher);
    rs_buffer_free(&converter->scratch);
}

static rs_status reject(rs_scope *scope, rs_reject_reason reason)
{
    scope->reason = reason;
    return RS_EROW;
}

/* Most values are a field's text, which needs nothing done to it. False for any other. */
static inline bool copy_verbatim(rs_value *out, const rs_mapping *mapping, const rs_value *fields)
{
    if (!mapping->is_verbatim || fields[mapping->slot].kind != RS_TEXT)
        return false;
    *out = fields[mapping->slot];
    return true;
}

static rs_status evaluate(rs_value *out, const rs_map_spec *map, rs_scope *scope)
{
    /* rs_convert() rejects a cell that cannot be read, so a plain field needs no evaluator. */
    if (map->value->op == RS_OP_FIELD) {
        *out = scope->fields[map->value->slot];
        return RS_OK;
    }
    scope->must_find = map->must_find;
    return rs_expr_eval(out, map->value, scope);
}

static rs_status fill_empty(rs_value *value, const rs_map_spec *map, rs_scope *scope)
{
    if (map->fallback)
        *value = rs_value_string(map->fallback);
    else if (map->empty == RS_EMPTY_KEEP)
        value->kind = RS_ABSENT;
    else if (map->empty == RS_EMPTY_REJECT)
        return reject(scope, (rs_reject_reason){.cause = "must not be empty"});
    return RS_OK;
}

static bool attach(rs_value *value, rs_conversion conversion, rs_scope *scope)
{
    conversion.folder = scope->folder;
    return rs_convert(value, value, &conversion, scope->arena, &scope->reason);
}

static bool fit(rs_value *value, const rs_mapping *mapping, rs_scope *scope)
{
    const rs_conversion *conversion = &mapping->conversion;
    return (conversion->type == RS_TYPE_ATTACH && scope->folder
                ? attach(value, *conversion, scope)
                : rs_mapping_convert(value, mapping, scope->arena, &scope->reason)) &&
           (!mapping->may_alter || value->kind == RS_NULL ||
            rs_column_fits(mapping->column, conversion->type, value, scope->arena, &scope->reason));
}

rs_status rs_mapping_eval(rs_value *out, const rs_mapping *mapping, rs_scope *scope)
{
    rs_status status = evaluate(out, mapping->spec, scope);
    if (status == RS_OK && out->kind == RS_NULL)
        status = fill_empty(out, mapping->spec, scope);
    if (status == RS_OK && out->kind != RS_NULL && out->kind != RS_ABSENT &&
        !fit(out, mapping, scope)) {
        scope->reason.field = NULL;
        status = RS_EROW;
    }
    if (status == RS_EROW) {
        scope->reason.column = mapping->column->name;
        if (!scope->reason.field)
            scope->reason.field = rs_expr_sole_field(mapping->spec->value);
    }
    return status;
}

/* Work out the operands that use lookups, or those that do not. */
static rs_status eval_operands(rs_value *operands, const rs_qualification *match, bool lookups,
                               rs_scope *scope)
{
    for (size_t i = 0; i < match->operand_count; i++) {
        const rs_operand *operand = &match->operands[i];
        if (((operand->uses & RS_USES_LOOKUP) != 0) != lookups)
            continue;
        if (operand->is_mapped && copy_verbatim(&operands[i], operand->mapping, scope->fields))
            continue;
        const rs_status status = rs_operand_eval(&operands[i], operand, scope);
        if (status != RS_OK)
            return status;
    }
    return RS_OK;
}

static rs_status reject_keyless(const rs_qualification *match, rs_scope *scope)
{
    const rs_operand *first = match->operands;
    while (!(first->uses & RS_USES_FIELD))
        first++;
    return reject(scope, (rs_reject_reason){.cause = "no key: the fields of the match are empty",
                                            .field = rs_expr_sole_field(first->expr)});
}

/* A child's own match is used only where it can be found again: not where it is replaced. */
static rs_status read_child_key(rs_entry *entry, const rs_binding *child, rs_converter *converter)
{
    const rs_qualification *match = &child->match;
    rs_scope *scope = &converter->scope;
    if (!match->condition ||
        (converter->context->spec->mode == RS_MODE_DELSERT && !child->spec->history))
        return RS_OK;
    if (rs_qualification_is_empty(match, scope))
        return reject_keyless(match, scope);
    entry->operands = rs_arena_array(scope->arena, match->operand_count, sizeof(rs_value));
    rs_status status = eval_operands(entry->operands, match, false, scope);
    if (status == RS_OK)
        status = eval_operands(entry->operands, match, true, scope);
    rs_qualification_guard(match, entry->operands, scope);
    return status;
}

/* No digits are missing from a round 4E+12, as far as anyone can tell. */
static void note_shortened(const rs_expr *expr, const rs_value *fields,
                           const rs_converter *converter)
{
    const rs_value *cell = expr->op == RS_OP_FIELD ? &fields[expr->slot] : NULL;
    if (cell && cell->kind == RS_TEXT && cell->length > strlen("4E+12") &&
        rs_text_looks_shortened(rs_value_bytes(cell)))
        rs_source_note_shortened(converter->context->source, converter->record, expr->name,
                                 rs_value_bytes(cell));
    for (size_t i = 0; i < expr->arg_count; i++)
        note_shortened(expr->args[i],
                       expr->op == RS_OP_DERIVED ? converter->record->item.cells : fields,
                       converter);
}

static inline rs_status convert_value(rs_value *out, const rs_mapping *mapping,
                                      rs_converter *converter)
{
    const int64_t least_shortened = 100000000000;
    const rs_status status = rs_mapping_eval(out, mapping, &converter->scope);
    if (status == RS_OK && out->kind == RS_INTEGER && out->integer >= least_shortened &&
        converter->context->source)
        note_shortened(mapping->spec->value, converter->scope.fields, converter);
    return status;
}

static rs_status convert_entry(rs_entry *entry, const rs_binding *binding, const rs_item *item,
                               rs_converter *converter)
{
    rs_scope *scope = &converter->scope;
    scope->fields = item->cells;
    entry->values = rs_arena_take(scope->arena, binding->written.count * sizeof(rs_value));
    rs_status status = binding->parent ? read_child_key(entry, binding, converter) : RS_OK;
    for (size_t i = 0; status == RS_OK && i < binding->mapping_count; i++)
        if (!copy_verbatim(&entry->values[i], &binding->mappings[i], item->cells))
            status = convert_value(&entry->values[i], &binding->mappings[i], converter);
    for (size_t i = binding->mapping_count; i < binding->written.count; i++)
        entry->values[i] = (rs_value){.kind = RS_ABSENT};

    if (binding->child_count)
        entry->parts = rs_arena_array(scope->arena, binding->child_count, sizeof(rs_entries));
    for (size_t i = 0; status == RS_OK && i < binding->child_count; i++) {
        const rs_part *part = &item->parts[i];
        rs_entry *entries = rs_arena_array(scope->arena, part->count, sizeof *entries);
        entry->parts[i] = (rs_entries){entries, part->count};
        for (size_t j = 0; status == RS_OK && j < part->count; j++)
            status = convert_entry(&entries[j], &binding->children[i], &part->items[j], converter);
    }
    return status;
}

/* Add all that `expr` reads of the row, which stands for its value until a lookup can be made. */
static void pack_inputs(rs_buffer *out, const rs_expr *expr, rs_scope *scope)
{
    rs_value place;
    if (expr->op == RS_OP_FIELD)
        rs_value_pack(out, &scope->fields[expr->slot]);
    else if (expr->op == RS_OP_CALL && (expr->function->uses & RS_USES_PLACE) &&
             rs_expr_eval(&place, expr, scope) == RS_OK)
        rs_value_pack(out, &place);
    for (size_t i = 0; i < expr->arg_count; i++)
        pack_inputs(out, expr->args[i], scope);
}

static rs_key keep_key(const rs_buffer *key, rs_arena *arena)
{
    return rs_key_of((rs_text){rs_arena_copy(arena, key->bytes, key->length), key->length});
}

static void format_key(rs_buffer *out, const rs_binding *root, const rs_value *operands,
                       rs_scope *scope)
{
    const rs_qualification *match = &root->match;
    for (size_t i = 0; i < match->operand_count; i++) {
        const rs_operand *operand = &match->operands[i];
        if (operand->uses & RS_USES_LOOKUP)
            pack_inputs(out, operand->expr, scope);
        else if (operand->column != RS_NO_COLUMN)
            rs_column_key(out, &root->search.table->columns[operand->column], &operands[i]);
        else
            rs_value_pack(out, &operands[i]);
    }
}

static void read_key(rs_row *row, rs_converter *converter)
{
    const rs_binding *root = converter->context->root;
    rs_scope *scope = &converter->scope;
    if (rs_qualification_is_empty(&root->match, scope)) {
        row->key_state = RS_KEY_EMPTY;
        return;
    }
    row->entry.operands = rs_arena_array(scope->arena, root->match.operand_count, sizeof(rs_value));
    if (eval_operands(row->entry.operands, &root->match, false, scope) != RS_OK) {
        row->key_reason = rs_reject_reason_keep(scope->arena, &scope->reason);
        return;
    }
    converter->scratch.length = 0;
    format_key(&converter->scratch, root, row->entry.operands, scope);
    row->key = keep_key(&converter->scratch, scope->arena);
    row->key_state = RS_KEY_READ;
}

/* A field of the source, even if its cell cannot be read, or a derived one. */
static rs_status read_field(rs_value *out, const rs_expr *field, rs_scope *scope)
{
    if (field->op != RS_OP_FIELD)
        return rs_expr_eval(out, field, scope);
    *out = scope->fields[field->slot];
    return RS_OK;
}

static rs_status read_unique_key(rs_row *row, const rs_unique_spec *unique, rs_converter *converter)
{
    bool has_key = !unique->key_count && row->key_state == RS_KEY_READ;
    if (has_key && !unique->per) {
        row->unique_key = row->key;
        return RS_OK;
    }
    rs_buffer *key = &converter->scratch;
    key->length = 0;
    if (has_key)
        rs_buffer_add(key, row->key.bytes.bytes, row->key.bytes.length);
    rs_value part;
    for (size_t i = 0; i < unique->key_count; i++) {
        const rs_status status = read_field(&part, unique->keys[i], &converter->scope);
        if (status != RS_OK || part.kind == RS_FAULT)
            return status;
        has_key |= part.kind != RS_NULL;
        rs_value_pack(key, &part);
    }
    if (unique->per) {
        const rs_status status = read_field(&part, unique->per, &converter->scope);
        if (status != RS_OK)
            return status;
        rs_value_pack(key, &part);
    }
    if (has_key)
        row->unique_key = keep_key(key, converter->scope.arena);
    return RS_OK;
}

/* Make a rejection the row's outcome; pass any other status on. */
static rs_status conclude(rs_row *row, rs_status status, rs_scope *scope)
{
    if (status != RS_EROW)
        return status;
    rs_row_decide(row, RS_REJECTED, rs_reject_reason_keep(scope->arena, &scope->reason));
    return RS_OK;
}

static rs_scope *enter(rs_row *row, rs_converter *converter, rs_error *err)
{
    rs_scope *scope = &converter->scope;
    rs_scope_enter_row(scope, row, converter->context->spec);
    converter->record = row->record;
    scope->folder = row->record->origin->folder;
    scope->date = converter->context->date; /* Resuming sets the clock back. */
    scope->timestamp = converter->context->timestamp;
    scope->must_find = false;
    scope->err = err;
    return scope;
}

rs_status rs_row_eval_mapping(rs_value *out, rs_row *row, const rs_mapping *mapping,
                              rs_converter *converter, rs_error *err)
{
    return rs_mapping_eval(out, mapping, enter(row, converter, err));
}

rs_status rs_row_apply_filter(rs_row *row, rs_converter *converter, rs_error *err)
{
    if (row->filter_applied)
        return RS_OK;
    row->filter_applied = true;
    if (row->record->malformed) {
        rs_row_decide(row, RS_REJECTED, row->record->malformed);
        return RS_OK;
    }
    const rs_spec *spec = converter->context->spec;
    rs_scope *scope = enter(row, converter, err);
    read_key(row, converter);

    bool wanted = true;
    const rs_status status = spec->filter ? rs_expr_test(&wanted, spec->filter, scope) : RS_OK;
    if (status != RS_OK)
        return conclude(row, status, scope);
    if (!wanted)
        rs_row_decide(row, RS_SKIPPED, &filtered_out);
    else if (spec->unique)
        return conclude(row, read_unique_key(row, spec->unique, converter), scope);
    return RS_OK;
}

rs_status rs_row_look_up_key(rs_row *row, rs_converter *converter, rs_error *err)
{
    if (row->key_state != RS_KEY_READ || row->looked_up)
        return RS_OK;
    row->looked_up = true;
    const rs_qualification *match = &converter->context->root->match;
    rs_scope *scope = enter(row, converter, err);
    const rs_status status = converter->context->uses & RS_USES_LOOKUP
                                 ? eval_operands(row->entry.operands, match, true, scope)
                                 : RS_OK;
    if (match->guarded)
        rs_qualification_guard(match, row->entry.operands, scope);
    if (status != RS_EROW)
        return status;
    row->key_reason = rs_reject_reason_keep(scope->arena, &scope->reason);
    return RS_OK;
}

static rs_status read_flow(rs_row *row, const rs_spec *spec, rs_scope *scope)
{
    static const char *const words[] = {[RS_FLOW_UPSERT] = "upsert",
                                        [RS_FLOW_INSERT] = "insert",
                                        [RS_FLOW_UPDATE] = "update",
                                        [RS_FLOW_DELETE] = "delete",
                                        "skip"};
    rs_value word;
    const rs_status status = rs_expr_eval(&word, spec->flow, scope);
    if (status != RS_OK)
        return status;
    size_t found = word.kind == RS_TEXT ? 0 : RS_COUNT(words);
    while (found < RS_COUNT(words) &&
           !rs_text_equal(rs_value_bytes(&word), rs_text_of(words[found])))
        found++;
    const char *trouble = NULL;
    if (found == RS_COUNT(words))
        trouble = "the flow is not upsert, insert, update, delete or skip";
    else if (found > RS_FLOW_DELETE)
        rs_row_decide(row, RS_SKIPPED, &flow_skipped);
    else if (found >= RS_FLOW_UPDATE && spec->mode == RS_MODE_APPEND)
        trouble = "the flow needs a match, and mode append has none";
    else if (found == RS_FLOW_DELETE && spec->alternate_table)
        trouble = "a staging job cannot delete";
    else if (found == RS_FLOW_INSERT && spec->versions && spec->mode == RS_MODE_UPDATE_ONLY)
        trouble = "with <versions>, mode update-only cannot insert";
    else if (found == RS_FLOW_INSERT && spec->versions)
        row->flow = RS_FLOW_UPSERT; /* Unmatched, it could open a second version of its key. */
    else
        row->flow = (rs_flow)found;
    return trouble ? reject(scope, (rs_reject_reason){.cause = trouble, .value = word}) : RS_OK;
}

/* See that a row that is to be matched has a key to be matched by. */
static rs_status need_key(rs_row *row, rs_converter *converter, rs_error *err)
{
    const rs_binding *root = converter->context->root;
    const rs_status status = rs_row_look_up_key(row, converter, err);
    if (status != RS_OK)
        return status;
    if (row->key_reason)
        return reject(&converter->scope, *row->key_reason);
    const bool gets_an_id = root->id != RS_NO_MAPPING && row->flow != RS_FLOW_DELETE;
    if (row->key_state == RS_KEY_EMPTY && !gets_an_id)
        return reject_keyless(&root->match, &converter->scope);
    return RS_OK;
}

rs_status rs_row_convert(rs_row *row, rs_converter *converter, rs_error *err)
{
    if (row->decided || row->converted)
        return RS_OK;
    row->converted = true;
    const rs_context *context = converter->context;
    rs_scope *scope = enter(row, converter, err);
    rs_status status =
        context->spec->rule_count ? rs_row_validate(row, context->spec, scope) : RS_OK;
    if (status == RS_OK && context->spec->flow)
        status = read_flow(row, context->spec, scope);
    if (context->spec->mode == RS_MODE_APPEND)
        row->flow = RS_FLOW_INSERT;
    if (status == RS_OK && !row->decided && row->flow != RS_FLOW_INSERT)
        status = need_key(row, converter, err);
    if (status == RS_OK && !row->decided && row->flow != RS_FLOW_DELETE)
        status = convert_entry(&row->entry, context->root, &row->record->item, converter);
    return conclude(row, status, scope);
}

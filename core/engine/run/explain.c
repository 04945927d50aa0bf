/* Explain a row: preview the job up to it, look at it and its matches just before it is handled,
 * and then take the outcome that the run itself gives it. */
#include "engine/access/matcher.h"
#include "engine/bind/row_label.h"
#include "engine/bind/versioning.h"
#include "engine/run/run.h"
#include "engine/transform/compare.h"
#include "engine/transform/derive.h"
#include "engine/transform/validate.h"
#include "job/terms.h"

#include <inttypes.h>
#include <rowsmith/trust.h>

enum { MOST_MATCHES = 100, ROWS_PER_STEP = 65536 };

typedef struct {
    uint64_t line;
    void (*on_explanation)(void *user_data, const rs_explanation *explanation);
    void *context;
    uint64_t nearest; /* The last line before it on which a row starts, else the first after. */
    bool explained, passed;

    /* Of the row in hand. */
    rs_arena arena;
    rs_buffer scratch;
    rs_explanation explanation;
    rs_explained_column *columns;
    const rs_search *search;
    const rs_value *stored; /* The first match. */
} explainer;

static const char *to_text(explainer *e, const rs_expr *expr, const rs_value *fields)
{
    e->scratch.length = 0;
    rs_expr_to_text(&e->scratch, expr, fields);
    return rs_arena_strdup(&e->arena, rs_buffer_string(&e->scratch));
}

/* A copy of a store's condition with its operands as constants. */
static rs_expr *fill_in(const rs_expr *node, const rs_value *operands, rs_arena *arena)
{
    rs_expr *copy = rs_arena_array(arena, 1, sizeof *copy);
    if (node->op == RS_OP_OPERAND) {
        copy->op = RS_OP_CONSTANT;
        if (operands[node->slot].kind != RS_ABSENT)
            copy->value = rs_value_copy(arena, &operands[node->slot]);
        return copy;
    }
    *copy = *node;
    copy->args = rs_arena_array(arena, node->arg_count, sizeof *copy->args);
    for (size_t i = 0; i < node->arg_count; i++)
        copy->args[i] = fill_in(node->args[i], operands, arena);
    return copy;
}

static void report_fields(explainer *e, const rs_shape *shape, const rs_value *cells)
{
    rs_explained_field *fields = rs_arena_array(&e->arena, shape->field_count, sizeof *fields);
    for (size_t i = 0; i < shape->field_count; i++)
        fields[i] = (rs_explained_field){shape->fields[i], rs_value_show(&e->arena, &cells[i])};
    e->explanation.fields = fields;
    e->explanation.field_count = shape->field_count;
}

static rs_status report_derives(explainer *e, const rs_spec *spec, rs_scope *scope)
{
    rs_explained_derive *explained =
        rs_arena_array(&e->arena, spec->derive_count, sizeof *explained);
    e->explanation.derives = explained;
    e->explanation.derive_count = spec->derive_count;
    for (size_t i = 0; i < spec->derive_count; i++) {
        rs_value value;
        const rs_status status = rs_derived_eval(&value, spec, i, scope);
        if (status != RS_OK && status != RS_EROW)
            return status;
        explained[i] = (rs_explained_derive){
            .name = spec->derives[i].name,
            .formula = to_text(e, spec->derives[i].value, NULL),
            .value = rs_value_show(&e->arena, &value),
            .problem = status == RS_OK ? NULL : rs_reject_reason_to_text(&e->arena, &scope->reason),
        };
    }
    return RS_OK;
}

static rs_status report_rules(explainer *e, const rs_spec *spec, rs_scope *scope)
{
    rs_explained_rule *explained = rs_arena_array(&e->arena, spec->rule_count, sizeof *explained);
    e->explanation.rules = explained;
    e->explanation.rule_count = spec->rule_count;
    for (size_t i = 0; i < spec->rule_count; i++) {
        const rs_rule_spec *rule = &spec->rules[i];
        rs_verdict verdict;
        const rs_status status = rs_rule_judge(&verdict, rule, scope);
        if (status != RS_OK)
            return status;
        explained[i] = (rs_explained_rule){
            .name = rule->name,
            .condition = to_text(e, rule->test, NULL),
            .otherwise = rs_else_choices[rule->otherwise].value,
            .holds = verdict == RS_RULE_HOLDS,
            .problem = verdict == RS_RULE_UNKNOWN
                           ? rs_reject_reason_to_text(&e->arena, &scope->reason)
                           : NULL,
        };
    }
    return RS_OK;
}

static rs_status find_matches(explainer *e, rs_writer *writer, const rs_search *search,
                              const rs_value *operands, rs_error *err)
{
    const rs_table *table = search->table;
    rs_query query = rs_match_query(writer->context, search, &e->arena);
    query.returns = rs_columns_all(table, &e->arena);
    if (search == &writer->context->root->search) {
        query.order = rs_table_order(table);
        query.limit = MOST_MATCHES;
    }
    const rs_binding *root = writer->context->root;
    rs_call call = {.parameters = rs_versioning_operands(operands, root->match.operand_count,
                                                         root->versions, &e->arena)};
    rs_status status = rs_store_prepare(&call.statement, writer->connection.store, &query, err);
    if (status == RS_OK)
        status = rs_store_call(writer->connection.store, &call, 1, &e->arena, err);
    if (status != RS_OK || !call.row_count)
        return status;

    const rs_columns names = rs_table_order(table);
    rs_explained_match *matches = rs_arena_array(&e->arena, call.row_count, sizeof *matches);
    for (size_t i = 0; i < call.row_count; i++) {
        const rs_value *row = call.rows + i * table->column_count;
        matches[i].key = rs_row_label(table, names, row, &e->arena);
        if (search->checksum != RS_NO_COLUMN)
            matches[i].checksum = rs_value_show(&e->arena, &row[search->checksum]);
    }
    e->explanation.matches = matches;
    e->explanation.match_count = call.row_count;
    e->search = search;
    e->stored = call.rows;
    return RS_OK;
}

static rs_status report_matches(explainer *e, rs_writer *writer, const rs_row *row, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    if (row->key_state != RS_KEY_READ || row->key_reason) {
        if (root->spec->match)
            e->explanation.qualification = to_text(e, root->spec->match, row->record->item.cells);
        return RS_OK;
    }
    const rs_value *operands = row->entry.operands;
    e->explanation.qualification =
        to_text(e, fill_in(root->match.condition, operands, &e->arena), NULL);
    const rs_status status =
        root->pending.table ? find_matches(e, writer, &root->pending, operands, err) : RS_OK;
    return status != RS_OK || e->stored ? status
                                        : find_matches(e, writer, &root->search, operands, err);
}

static void compare_stored(rs_explained_column *explained, explainer *e, size_t mapping,
                           const rs_value *value)
{
    const size_t at = e->stored ? e->search->columns[mapping] : RS_NO_COLUMN;
    if (at == RS_NO_COLUMN)
        return;
    explained->stored = rs_value_show(&e->arena, &e->stored[at]);
    explained->differs =
        !explained->problem &&
        !rs_column_holds(&e->search->table->columns[at], &e->stored[at], value, &e->scratch);
}

/* Each mapping is worked out by itself, so that one bad value hides none of the others.
 * A child's columns are named like "line[2].sku". */
static rs_status report_columns(explainer *e, const rs_binding *binding, const rs_item *item,
                                const char *prefix, rs_scope *scope)
{
    scope->fields = item->cells;
    for (size_t i = 0; i < binding->mapping_count; i++) {
        const rs_mapping *mapping = &binding->mappings[i];
        rs_value value = {0};
        const rs_status status = rs_mapping_eval(&value, mapping, scope);
        if (status != RS_OK && status != RS_EROW)
            return status;
        e->columns =
            rs_arena_append(&e->arena, e->columns, e->explanation.column_count, sizeof *e->columns);
        rs_explained_column *explained = &e->columns[e->explanation.column_count++];
        *explained = (rs_explained_column){
            .column = rs_arena_format(&e->arena, "%s%s", prefix, mapping->column->name),
            .formula = to_text(e, mapping->spec->value, NULL),
            .type = rs_type_name(mapping->conversion.type),
            .converted = status == RS_OK ? rs_value_show(&e->arena, &value) : (rs_text){0},
            .problem = status == RS_OK ? NULL : rs_reject_reason_to_text(&e->arena, &scope->reason),
            .compared = mapping->in_checksum,
        };
        if (!binding->parent)
            compare_stored(explained, e, i, &value);
    }
    rs_status status = RS_OK;
    for (size_t i = 0; i < binding->child_count; i++) {
        const rs_binding *child = &binding->children[i];
        for (size_t j = 0; status == RS_OK && j < item->parts[i].count; j++)
            status = report_columns(
                e, child, &item->parts[i].items[j],
                rs_arena_format(&e->arena, "%s%s[%zu].", prefix, child->spec->table, j + 1), scope);
    }
    return status;
}

/* Take a copy of the row through the stages, since the row itself may stop short of them. */
static rs_status study(explainer *e, rs_writer *writer, rs_converter *converter,
                       const rs_record *record, rs_error *err)
{
    rs_row conflict = {.record = record};
    report_fields(e, &writer->context->spec->shape, record->item.cells);
    rs_status status = rs_row_apply_filter(&conflict, converter, err);
    if (status == RS_OK)
        status = report_derives(e, writer->context->spec, &converter->scope);
    if (status == RS_OK)
        status = report_rules(e, writer->context->spec, &converter->scope);
    if (status == RS_OK)
        status = rs_row_look_up_key(&conflict, converter, err);
    if (status == RS_OK)
        status = report_matches(e, writer, &conflict, err);
    if (status == RS_OK)
        status = report_columns(e, writer->context->root, &record->item, "", &converter->scope);
    e->explanation.columns = e->columns;
    conflict.decided = false;
    if (status == RS_OK)
        status = rs_row_convert(&conflict, converter, err);
    if (status != RS_OK || conflict.decided || conflict.flow == RS_FLOW_DELETE)
        return status;
    const rs_digest digest = rs_entry_checksum(&conflict.entry, converter);
    char *hex = rs_arena_array(&e->arena, RS_DIGEST_HEX + 1, 1);
    rs_digest_to_text(hex, &digest);
    e->explanation.checksum = hex;
    return RS_OK;
}

static rs_status foresee(void *user_data, rs_writer *writer, const rs_row *row, rs_error *err)
{
    explainer *e = user_data;
    const rs_record *record = row->record;
    rs_arena_reset(&e->arena);
    e->columns = NULL;
    e->stored = NULL;
    e->explanation = (rs_explanation){.file = record->origin->name,
                                      .line = record->line,
                                      .record = rs_record_show(&e->arena, record)};
    rs_status status = rs_writer_begin(writer, err);
    if (status != RS_OK || record->malformed)
        return status;
    rs_converter converter;
    rs_converter_init(&converter, writer->context);
    converter.scope = writer->converter.scope;
    converter.scope.arena = &e->arena;
    status = study(e, writer, &converter, record, err);
    rs_converter_free(&converter);
    return status;
}

static const char *why_updated(const explainer *e, rs_compare compare)
{
    if (compare == RS_COMPARE_NONE)
        return "the job updates every match";
    if (compare == RS_COMPARE_FIELDS)
        return "a compared value differs";
    const bool lacks_checksum =
        e->explanation.match_count == 1 && !e->explanation.matches->checksum.bytes;
    return lacks_checksum ? "the stored row has no checksum" : "the checksums differ";
}

static const char *why_unchanged(const explainer *e, rs_compare compare)
{
    if (compare == RS_COMPARE_FIELDS)
        return "no compared value differs";
    for (size_t i = 0; i < e->explanation.column_count; i++)
        if (e->columns[i].differs && e->columns[i].compared)
            return "the checksums are equal, though the stored row has been edited: see `rowsmith "
                   "verify`";
    return "the checksums are equal";
}

static const char *reason_for(explainer *e, const rs_row *row, rs_compare compare)
{
    if (row->reason)
        return rs_reject_reason_to_text(&e->arena, row->reason);
    switch (row->outcome) {
    case RS_INSERTED:
        if (row->writes && row->writes->binding->versions)
            return "no open version matches";
        return row->flow == RS_FLOW_INSERT ? "it is inserted without matching" : "no row matches";
    case RS_UPDATED:
        if (row->writes && row->writes->binding->versions)
            return row->writes->next ? "a compared value differs, so a new version begins"
                                     : "a compared value differs, and the open version starts at "
                                       "the same time, so it is rewritten";
        return why_updated(e, compare);
    case RS_UNCHANGED:
        return why_unchanged(e, compare);
    case RS_DELETED:
        return "the flow says to delete it";
    case RS_RESUMED:
        return "an interrupted run has committed it";
    case RS_SKIPPED:
    case RS_SUPERSEDED:
    case RS_REJECTED:
    case RS_VANISHED:
        break;
    }
    return rs_outcome_name(row->outcome);
}

static rs_status conclude(void *user_data, rs_writer *writer, const rs_row *row, rs_error *err)
{
    explainer *e = user_data;
    const uint64_t line = row->record->line;
    if (line == e->line) {
        e->explanation.outcome = row->outcome;
        e->explanation.reason = reason_for(e, row, writer->context->root->compare);
        e->on_explanation(e->context, &e->explanation);
        e->explained = true;
    } else if (line < e->line || !e->nearest) {
        e->nearest = line;
    }
    /* In a glob or a zip file, each further file has such a line too. */
    e->passed = line > e->line && !rs_source_name_at(writer->context->source, 1);
    return e->passed ? rs_fail(err, RS_ECANCELLED, NULL, NULL, "the line is behind") : RS_OK;
}

static rs_status fail_to_find(const explainer *e, rs_error *err)
{
    if (!e->nearest)
        return rs_fail(err, RS_EJOB, NULL, NULL, "the source has no rows");
    return rs_fail(err, RS_EJOB, NULL, NULL,
                   "no row starts on line %" PRIu64 "; the nearest starts on line %" PRIu64,
                   e->line, e->nearest);
}

rs_status rs_job_explain(const rs_job *job, const rs_run_options *options, uint64_t line,
                         void (*on_explanation)(void *user_data, const rs_explanation *explanation),
                         rs_error *err)
{
    rs_run_options preview = options ? *options : (rs_run_options){0};
    preview.dry_run = true;
    preview.reported = 0;
    preview.rejects_path = preview.changes_path = NULL;
    explainer e = {.line = line, .on_explanation = on_explanation, .context = preview.context};
    rs_run *run = NULL;
    rs_status status = rs_run_open(&run, job, &preview, err);
    if (status == RS_OK)
        rs_run_observe(run, &(rs_observer){line, foresee, conclude, &e});
    while (status == RS_OK)
        status = rs_run_step(run, ROWS_PER_STEP, err);
    rs_run_close(run);
    rs_arena_free(&e.arena);
    rs_buffer_free(&e.scratch);
    /* What stops the run after the row is no part of its explanation. */
    if (e.explained && (status != RS_ECANCELLED || e.passed))
        return RS_OK;
    return status == RS_DONE || e.passed ? fail_to_find(&e, err) : status;
}

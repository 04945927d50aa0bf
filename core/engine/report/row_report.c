/* Report a row's outcome: to the caller, and as a line of the changes file. */
#include "engine/report/row_report.h"

#include "base/text.h"
#include "engine/bind/row_label.h"
#include "engine/transform/compare.h"

#include <inttypes.h>

static void add_key(rs_row_report *row_report, const char *name, const rs_value *value,
                    rs_arena *arena)
{
    for (size_t i = 0; i < row_report->key_count; i++)
        if (strcmp(row_report->key[i].name, name) == 0)
            return;
    row_report->key =
        rs_arena_append(arena, row_report->key, row_report->key_count, sizeof(rs_named_value));
    row_report->key[row_report->key_count++] = (rs_named_value){.name = name, .after = *value};
}

/* The key as the source gives it: `op` is RS_OP_FIELD. As a stored row has it: RS_OP_COLUMN. */
static void add_leaves(rs_row_report *row_report, const rs_expr *expr, rs_op op,
                       const rs_value *values, rs_arena *arena)
{
    if (expr->op == op && values[expr->slot].kind != RS_FAULT)
        add_key(row_report, expr->name, &values[expr->slot], arena);
    for (size_t i = 0; i < expr->arg_count; i++)
        add_leaves(row_report, expr->args[i], op, values, arena);
}

static void report_key(rs_row_report *row_report, const rs_binding *root, rs_arena *arena)
{
    const rs_row *row = row_report->row;
    for (size_t i = 0; !row->record->malformed && i < root->match.operand_count; i++) {
        const rs_operand *operand = &root->match.operands[i];
        if (operand->column == RS_NO_COLUMN || row->key_state != RS_KEY_READ ||
            (operand->uses & RS_USES_LOOKUP))
            add_leaves(row_report, operand->expr, RS_OP_FIELD, row->record->item.cells, arena);
        else if (operand->uses & RS_USES_FIELD)
            add_key(row_report, root->search.table->columns[operand->column].name,
                    &row->entry.operands[i], arena);
    }
}

/* Either `matched` or `values` may be NULL: the row was inserted, or is gone. */
static void report_columns(rs_row_report *row_report, const rs_binding *root,
                           const rs_matched_row *matched, const rs_value *values, rs_arena *arena)
{
    rs_buffer scratch = {0};
    row_report->column_count = root->mapping_count;
    row_report->columns = rs_arena_array(arena, root->mapping_count, sizeof(rs_named_value));
    for (size_t i = 0; i < root->mapping_count; i++) {
        const rs_mapping *mapping = &root->mappings[i];
        const size_t at = matched && matched->stored ? matched->search->columns[i] : RS_NO_COLUMN;
        const rs_column *column =
            at == RS_NO_COLUMN ? mapping->column : &matched->search->table->columns[at];
        rs_named_value *named = &row_report->columns[i];
        *named = (rs_named_value){.name = mapping->column->name,
                                  .numeric = rs_column_holds_numbers(column),
                                  .compared = mapping->in_checksum};
        if (at != RS_NO_COLUMN)
            named->before = matched->stored[at];
        if (values) {
            const bool kept = values[i].kind == RS_ABSENT || (matched && !mapping->updated);
            named->after = kept ? named->before : values[i];
        }
        named->differs = !rs_column_holds(column, &named->before, &named->after, &scratch);
    }
    rs_buffer_free(&scratch);
}

/* The matched row whose change stands for the source row's. */
static const rs_matched_row *changed_match(const rs_row *row)
{
    for (size_t i = 0; i < row->used_matches; i++)
        if (!row->matches[i].same)
            return &row->matches[i];
    return NULL;
}

rs_row_report rs_row_report_of_row(const rs_row *row, const rs_context *context, bool details,
                                   rs_arena *arena)
{
    rs_row_report row_report = {.outcome = row->outcome, .row = row, .writes = row->writes};
    if (row->reason)
        row_report.reason = rs_reject_reason_to_text(arena, row->reason);
    report_key(&row_report, context->root, arena);
    if (details &&
        (row->outcome == RS_INSERTED || row->outcome == RS_UPDATED || row->outcome == RS_DELETED))
        report_columns(&row_report, context->root, changed_match(row), row->entry.values, arena);
    return row_report;
}

static const char *why_vanished(const rs_context *context, rs_arena *arena)
{
    const rs_missing_spec *missing = context->spec->missing;
    if (!missing)
        return "the table is replaced: it is deleted";
    if (missing->mark)
        return rs_arena_format(arena, "not in the source: %s is set to \"%s\"", missing->column,
                               context->mark);
    return missing->close ? "not in the source: its version is closed"
                          : "not in the source: it is deleted";
}

rs_row_report rs_row_report_of_vanished(const rs_value *stored, const rs_write *writes,
                                        const rs_context *context, rs_arena *arena)
{
    const rs_binding *root = context->root;
    const rs_missing_spec *missing = context->spec->missing;
    rs_row_report row_report = {.outcome = RS_VANISHED, .writes = writes};
    row_report.reason = why_vanished(context, arena);
    if (root->match.condition)
        add_leaves(&row_report, root->match.condition, RS_OP_COLUMN, stored, arena);
    const rs_columns names = missing ? (rs_columns){0} : rs_row_label_columns(root, arena);
    for (size_t i = 0; i < names.count; i++)
        add_key(&row_report, root->table->columns[names.at[i]].name, &stored[names.at[i]], arena);
    report_columns(&row_report, root, &(rs_matched_row){.search = &root->search, .stored = stored},
                   NULL, arena);
    if (!missing || !missing->mark)
        return row_report;

    const size_t at = rs_table_find(root->table, missing->column);
    row_report.columns = rs_arena_take(arena, sizeof(rs_named_value));
    row_report.columns[0] = (rs_named_value){root->table->columns[at].name,
                                             stored[at],
                                             rs_value_string(context->mark),
                                             false,
                                             true,
                                             true};
    row_report.column_count = 1;
    return row_report;
}

static const char *key_for_display(const rs_row_report *row_report, rs_arena *arena)
{
    rs_buffer text = {0};
    for (size_t i = 0; i < row_report->key_count; i++) {
        const rs_text part = rs_value_show(arena, &row_report->key[i].after);
        rs_buffer_text(&text, i ? ", " : "");
        rs_buffer_add(&text, part.bytes, part.length);
    }
    const char *key = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return key;
}

static void count_tables(rs_report *report, const rs_row *row, const rs_context *context,
                         rs_arena *arena)
{
    rs_table_count *tables = rs_arena_array(arena, context->binding_count, sizeof *tables);
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding))
        tables[binding->number].table = binding->spec->table;
    for (const rs_write *write = row->writes; write; write = write->next)
        rs_table_count_add(&tables[write->binding->number], write->verb);
    report->tables = tables;
    report->table_count = context->binding_count;
}

static const char *name_rival(const char *reason, const rs_row *row, rs_arena *arena)
{
    const bool is_near = row->winner.origin == row->record->origin;
    return rs_arena_format(arena, "%s: line %" PRIu64 "%s%s", reason, row->winner.line,
                           is_near ? "" : " of ", is_near ? "" : row->winner.origin->name);
}

rs_report rs_row_report_to_public(const rs_row_report *row_report, const rs_context *context,
                                  rs_arena *arena)
{
    const rs_row *row = row_report->row;
    rs_change *changes = rs_arena_take(arena, row_report->column_count * sizeof *changes);
    for (size_t i = 0; i < row_report->column_count; i++) {
        const rs_named_value *named = &row_report->columns[i];
        changes[i] =
            (rs_change){named->name, rs_value_show(arena, &named->before),
                        rs_value_show(arena, &named->after), named->differs, named->compared};
    }
    rs_report report = {
        .outcome = row_report->outcome,
        .file = (row ? row->record->origin : rs_source_describe(context->source)->origin)->name,
        .line = row ? row->record->line : 0,
        .key = key_for_display(row_report, arena),
        .reason = row_report->reason,
        .cause = row ? NULL : row_report->reason,
        .changes = changes,
        .change_count = row_report->column_count,
    };
    if (row && row->reason) {
        report.cause = row->reason->cause;
        report.field = row->reason->field;
        report.column = row->reason->column;
    }
    if (row && row->outcome == RS_SUPERSEDED && row->winner.origin)
        report.reason = name_rival(report.reason, row, arena);
    if (row && row->outcome == RS_REJECTED)
        report.record = rs_record_show(arena, row->record);
    if (row && row->writes && context->options.details && context->root->child_count)
        count_tables(&report, row, context, arena);
    return report;
}

/* Whether JSON can take the text as a number: digits, with at most a sign and a point. */
static bool is_plain_number(rs_text text)
{
    size_t at = text.length && text.bytes[0] == '-';
    const size_t first = at;
    size_t point = 0;
    for (; at < text.length; at++) {
        if (text.bytes[at] == '.' && !point && at > first)
            point = at;
        else if (text.bytes[at] < '0' || text.bytes[at] > '9')
            return false;
    }
    const size_t whole = (point ? point : at) - first;
    return whole && (!point || point + 1 < at) && (whole == 1 || text.bytes[first] != '0');
}

static void add_json_value(rs_buffer *out, const rs_value *value, bool numeric, rs_arena *arena)
{
    const rs_text text = rs_value_show(arena, value);
    if (!text.bytes)
        rs_buffer_text(out, "null");
    else if ((numeric || value->kind != RS_TEXT) && is_plain_number(text))
        rs_buffer_add(out, text.bytes, text.length);
    else
        rs_buffer_json(out, text);
}

static void add_json_values(rs_buffer *out, const rs_named_value *values, size_t count,
                            bool as_changes, rs_arena *arena)
{
    const char *separator = "";
    rs_buffer_byte(out, '{');
    for (const rs_named_value *named = values; count-- > 0; named++) {
        if (as_changes && !named->differs)
            continue;
        rs_buffer_text(out, separator);
        rs_buffer_json(out, rs_text_of(named->name));
        rs_buffer_text(out, as_changes ? ": [" : ": ");
        if (as_changes) {
            add_json_value(out, &named->before, named->numeric, arena);
            rs_buffer_text(out, ", ");
        }
        add_json_value(out, &named->after, named->numeric, arena);
        rs_buffer_text(out, as_changes ? "]" : "");
        separator = ", ";
    }
    rs_buffer_byte(out, '}');
}

static void add_digest(rs_buffer *out, const rs_value *value)
{
    char hex[RS_DIGEST_HEX];
    if (value->kind != RS_BLOB) {
        rs_buffer_text(out, "null");
        return;
    }
    const rs_digest digest = rs_digest_of(rs_value_bytes(value));
    rs_digest_to_text(hex, &digest);
    rs_buffer_json(out, (rs_text){hex, sizeof hex});
}

/* Bytes are shown only in part, so their digests tell one change from another. */
static void add_digests(rs_buffer *out, const rs_row_report *row_report)
{
    bool any = false;
    for (size_t i = 0; i < row_report->column_count; i++) {
        const rs_named_value *named = &row_report->columns[i];
        if (!named->differs || (named->before.kind != RS_BLOB && named->after.kind != RS_BLOB))
            continue;
        rs_buffer_text(out, any ? ", " : ", \"sha256\": {");
        rs_buffer_json(out, rs_text_of(named->name));
        rs_buffer_text(out, ": [");
        add_digest(out, &named->before);
        rs_buffer_text(out, ", ");
        add_digest(out, &named->after);
        rs_buffer_byte(out, ']');
        any = true;
    }
    rs_buffer_text(out, any ? "}" : "");
}

void rs_row_report_json_members(rs_buffer *out, const rs_row_report *row_report, rs_arena *arena)
{
    rs_buffer_format(out, "\"outcome\": \"%s\", \"key\": ", rs_outcome_name(row_report->outcome));
    add_json_values(out, row_report->key, row_report->key_count, false, arena);
    if (row_report->columns) {
        rs_buffer_text(out, ", \"changes\": ");
        add_json_values(out, row_report->columns, row_report->column_count, true, arena);
        add_digests(out, row_report);
    }
    if (row_report->reason) {
        rs_buffer_text(out, ", \"reason\": ");
        rs_buffer_json(out, rs_text_of(row_report->reason));
    }
}

/* A child's links are left out, since they may hold its parent's generated key. */
static rs_row_report report_of_child(const rs_write *write, rs_arena *arena)
{
    const rs_binding *child = write->binding;
    size_t *places = rs_arena_array(arena, child->mapping_count, sizeof *places);
    for (size_t i = 0; i < child->mapping_count; i++)
        places[i] = child->written.at[i];
    const rs_search search = {.table = child->table, .columns = places};
    const rs_matched_row stored = {.search = &search, .stored = write->before};
    rs_row_report row_report = {.outcome = write->verb == RS_INSERT   ? RS_INSERTED
                                           : write->verb == RS_UPDATE ? RS_UPDATED
                                                                      : RS_DELETED};
    report_columns(&row_report, child, write->before ? &stored : NULL, write->values, arena);
    const rs_columns names = rs_row_label_columns(child, arena);
    for (size_t i = 0; i < child->mapping_count; i++) {
        const rs_named_value *named = &row_report.columns[i];
        if (rs_columns_have(names, places[i]) && named->compared)
            add_key(&row_report, named->name, write->before ? &named->before : &named->after,
                    arena);
    }
    return row_report;
}

static void add_children(rs_buffer *out, const rs_write *writes, rs_arena *arena)
{
    bool any = false;
    for (const rs_write *write = writes; write; write = write->next) {
        if (!write->binding->parent)
            continue;
        const rs_row_report child = report_of_child(write, arena);
        rs_buffer_text(out, any ? ", {\"table\": " : ", \"children\": [{\"table\": ");
        rs_buffer_json(out, rs_text_of(write->binding->spec->table));
        rs_buffer_text(out, ", ");
        rs_row_report_json_members(out, &child, arena);
        rs_buffer_byte(out, '}');
        any = true;
    }
    rs_buffer_text(out, any ? "]" : "");
}

/* Under multi-match="all" the line itself shows only the first row that changes. */
static void add_other_matches(rs_buffer *out, const rs_row_report *row_report,
                              const rs_context *context, rs_arena *arena)
{
    const rs_row *row = row_report->row;
    const rs_matched_row *first = changed_match(row);
    bool any = false;
    for (size_t i = 0; i < row->used_matches; i++) {
        if (row->matches[i].same || &row->matches[i] == first)
            continue;
        rs_row_report other = *row_report;
        report_columns(&other, context->root, &row->matches[i], row->entry.values, arena);
        rs_buffer_text(out, any ? ", {" : ", \"other_matches\": [{");
        rs_row_report_json_members(out, &other, arena);
        rs_buffer_byte(out, '}');
        any = true;
    }
    rs_buffer_text(out, any ? "]" : "");
}

void rs_row_report_json(rs_buffer *out, const rs_row_report *row_report, const rs_context *context,
                        rs_arena *arena)
{
    const rs_record *record = row_report->row ? row_report->row->record : NULL;
    if (record)
        rs_buffer_format(out, "{\"line\": %" PRIu64, record->line);
    else
        rs_buffer_text(out, "{\"line\": null");
    /* Only a glob's lines need to say which file they are in. */
    const char *path = context->spec->source.path;
    if (record && path && strcmp(path, "-") != 0 && strcmp(path, record->origin->name) != 0) {
        rs_buffer_text(out, ", \"file\": ");
        rs_buffer_json(out, rs_text_of(record->origin->name));
    }
    rs_buffer_text(out, ", ");
    rs_row_report_json_members(out, row_report, arena);
    if (row_report->row && row_report->columns)
        add_other_matches(out, row_report, context, arena);
    if (row_report->columns)
        add_children(out, row_report->writes, arena);
    rs_buffer_text(out, "}\n");
}

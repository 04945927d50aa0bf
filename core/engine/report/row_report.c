/* Tell what became of a row: as a report for the caller, and as a line of the changes file. */
#include "engine/report/row_report.h"

#include "base/text.h"
#include "engine/transform/compare.h"

#include <inttypes.h>

static bool holds_numbers(const rs_column *column)
{
    return column->type == RS_TYPE_INTEGER || column->type == RS_TYPE_REAL ||
           column->type == RS_TYPE_DECIMAL;
}

static void add_key(rs_story *story, const char *name, const rs_value *value, rs_arena *arena)
{
    for (size_t i = 0; i < story->key_count; i++)
        if (strcmp(story->key[i].name, name) == 0)
            return;
    story->key = rs_arena_append(arena, story->key, story->key_count, sizeof(rs_fact));
    story->key[story->key_count++] = (rs_fact){.name = name, .after = *value};
}

/* The key as the source gives it: `op` is RS_OP_FIELD. As a stored row has it: RS_OP_COLUMN. */
static void add_leaves(rs_story *story, const rs_expr *expr, rs_op op, const rs_value *values,
                       rs_arena *arena)
{
    if (expr->op == op && values[expr->slot].kind != RS_FAULT)
        add_key(story, expr->name, &values[expr->slot], arena);
    for (size_t i = 0; i < expr->arg_count; i++)
        add_leaves(story, expr->args[i], op, values, arena);
}

static void tell_key(rs_story *story, const rs_binding *root, rs_arena *arena)
{
    const rs_row *row = story->row;
    for (size_t i = 0; !row->record->malformed && i < root->match.operand_count; i++) {
        const rs_operand *operand = &root->match.operands[i];
        if (operand->column == RS_NO_COLUMN || row->key_state != RS_KEY_READ ||
            (operand->uses & RS_USES_LOOKUP))
            add_leaves(story, operand->expr, RS_OP_FIELD, row->record->item.cells, arena);
        else if (operand->uses & RS_USES_FIELD)
            add_key(story, root->search.table->columns[operand->column].name,
                    &row->entry.operands[i], arena);
    }
}

/* Either `hit` or `values` may be NULL: the row was inserted, or is gone. */
static void tell_columns(rs_story *story, const rs_binding *root, const rs_hit *hit,
                         const rs_value *values, rs_arena *arena)
{
    rs_buffer scratch = {0};
    story->column_count = root->mapping_count;
    story->columns = rs_arena_array(arena, root->mapping_count, sizeof(rs_fact));
    for (size_t i = 0; i < root->mapping_count; i++) {
        const rs_mapping *mapping = &root->mappings[i];
        const size_t at = hit && hit->stored ? hit->search->columns[i] : RS_NO_COLUMN;
        const rs_column *column =
            at == RS_NO_COLUMN ? mapping->column : &hit->search->table->columns[at];
        rs_fact *fact = &story->columns[i];
        *fact = (rs_fact){.name = mapping->column->name,
                          .numeric = holds_numbers(column),
                          .compared = mapping->summed};
        if (at != RS_NO_COLUMN)
            fact->before = hit->stored[at];
        if (values) {
            const bool kept = values[i].kind == RS_ABSENT || (hit && !mapping->updated);
            fact->after = kept ? fact->before : values[i];
        }
        fact->differs = !rs_column_holds(column, &fact->before, &fact->after, &scratch);
    }
    rs_buffer_free(&scratch);
}

/* The matched row whose change stands for the source row's. */
static const rs_hit *changed_hit(const rs_row *row)
{
    for (size_t i = 0; i < row->used_hits; i++)
        if (!row->hits[i].same)
            return &row->hits[i];
    return NULL;
}

rs_story rs_story_of_row(const rs_row *row, const rs_setup *setup, bool details, rs_arena *arena)
{
    rs_story story = {.outcome = row->outcome, .row = row};
    if (row->flaw)
        story.reason = rs_flaw_spell(arena, row->flaw);
    tell_key(&story, setup->root, arena);
    if (details &&
        (row->outcome == RS_INSERTED || row->outcome == RS_UPDATED || row->outcome == RS_DELETED))
        tell_columns(&story, setup->root, changed_hit(row), row->entry.values, arena);
    return story;
}

rs_story rs_story_of_vanished(const rs_value *stored, const rs_setup *setup, rs_arena *arena)
{
    const rs_binding *root = setup->root;
    const rs_missing_spec *missing = setup->spec->missing;
    rs_story story = {.outcome = RS_VANISHED};
    story.reason = missing->mark ? rs_arena_format(arena, "not in the source: %s is set to \"%s\"",
                                                   missing->column, missing->value)
                                 : "not in the source: it is deleted";
    add_leaves(&story, root->match.condition, RS_OP_COLUMN, stored, arena);
    tell_columns(&story, root, &(rs_hit){.search = &root->search, .stored = stored}, NULL, arena);
    if (!missing->mark)
        return story;

    const size_t at = rs_table_find(root->table, missing->column);
    story.columns = rs_arena_take(arena, sizeof(rs_fact));
    story.columns[0] = (rs_fact){root->table->columns[at].name,
                                 stored[at],
                                 rs_value_string(missing->value),
                                 false,
                                 true,
                                 true};
    story.column_count = 1;
    return story;
}

static const char *key_for_display(const rs_story *story, rs_arena *arena)
{
    rs_buffer text = {0};
    for (size_t i = 0; i < story->key_count; i++) {
        const rs_text part = rs_value_show(arena, &story->key[i].after);
        rs_buffer_text(&text, i ? ", " : "");
        rs_buffer_add(&text, part.bytes, part.length);
    }
    const char *key = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return key;
}

static void count_tables(rs_report *report, const rs_row *row, const rs_setup *setup,
                         rs_arena *arena)
{
    rs_table_count *tables = rs_arena_array(arena, setup->binding_count, sizeof *tables);
    for (const rs_binding *binding = setup->root; binding; binding = rs_binding_next(binding))
        tables[binding->number].table = binding->spec->table;
    for (const rs_write *write = row->writes; write; write = write->next)
        rs_table_count_add(&tables[write->binding->number], write->verb);
    report->tables = tables;
    report->table_count = setup->binding_count;
}

rs_report rs_story_report(const rs_story *story, const rs_setup *setup, rs_arena *arena)
{
    const rs_row *row = story->row;
    rs_change *changes = rs_arena_take(arena, story->column_count * sizeof *changes);
    for (size_t i = 0; i < story->column_count; i++) {
        const rs_fact *fact = &story->columns[i];
        changes[i] = (rs_change){fact->name, rs_value_show(arena, &fact->before),
                                 rs_value_show(arena, &fact->after), fact->differs, fact->compared};
    }
    rs_report report = {
        .outcome = story->outcome,
        .file = (row ? row->record->origin : rs_source_describe(setup->source)->origin)->name,
        .line = row ? row->record->line : 0,
        .key = key_for_display(story, arena),
        .reason = story->reason,
        .cause = row ? NULL : story->reason,
        .changes = changes,
        .change_count = story->column_count,
    };
    if (row && row->flaw) {
        report.cause = row->flaw->cause;
        report.field = row->flaw->field;
        report.column = row->flaw->column;
    }
    if (row && row->outcome == RS_REJECTED)
        report.record = rs_record_show(arena, row->record);
    if (row && row->writes && setup->options.details && setup->root->child_count)
        count_tables(&report, row, setup, arena);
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

static void add_json_facts(rs_buffer *out, const rs_fact *facts, size_t count, bool as_changes,
                           rs_arena *arena)
{
    const char *separator = "";
    rs_buffer_byte(out, '{');
    for (const rs_fact *fact = facts; count-- > 0; fact++) {
        if (as_changes && !fact->differs)
            continue;
        rs_buffer_text(out, separator);
        rs_buffer_json(out, rs_text_of(fact->name));
        rs_buffer_text(out, as_changes ? ": [" : ": ");
        if (as_changes) {
            add_json_value(out, &fact->before, fact->numeric, arena);
            rs_buffer_text(out, ", ");
        }
        add_json_value(out, &fact->after, fact->numeric, arena);
        rs_buffer_text(out, as_changes ? "]" : "");
        separator = ", ";
    }
    rs_buffer_byte(out, '}');
}

void rs_story_json(rs_buffer *out, const rs_story *story, const rs_setup *setup, rs_arena *arena)
{
    const rs_record *record = story->row ? story->row->record : NULL;
    if (record)
        rs_buffer_format(out, "{\"line\": %" PRIu64, record->line);
    else
        rs_buffer_text(out, "{\"line\": null");
    /* Only a glob's lines need to say which file they are in. */
    const char *path = setup->spec->source.path;
    if (record && path && strcmp(path, "-") != 0 && strcmp(path, record->origin->name) != 0) {
        rs_buffer_text(out, ", \"file\": ");
        rs_buffer_json(out, rs_text_of(record->origin->name));
    }
    rs_buffer_format(out, ", \"outcome\": \"%s\", \"key\": ", rs_outcome_name(story->outcome));
    add_json_facts(out, story->key, story->key_count, false, arena);
    if (story->columns) {
        rs_buffer_text(out, ", \"changes\": ");
        add_json_facts(out, story->columns, story->column_count, true, arena);
    }
    if (story->reason) {
        rs_buffer_text(out, ", \"reason\": ");
        rs_buffer_json(out, rs_text_of(story->reason));
    }
    rs_buffer_text(out, "}\n");
}

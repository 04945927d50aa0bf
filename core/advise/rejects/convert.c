/* Convert rejects without the database, and find the cell at fault in each. */
#include "advise/rejects/list.h"

#include "base/text.h"
#include "engine/bind/qualification.h"

#include <unistd.h>

typedef struct {
    rs_reject_list *list;
    rs_reject_rows rows;
    size_t next;
    const char *field;
    rs_text converted;
    rs_arena arena; /* For one row. */
} conversion;

/* A child table's field is named from its repeated part, so it is the end of a path. */
static bool names_field(const char *path, const char *field)
{
    const size_t whole = strlen(path), length = strlen(field);
    return whole >= length && rs_name_alike(path + whole - length, field) &&
           (whole == length || path[whole - length - 1] == '/');
}

/* Of several cells with the field's name, it is the one that the reason quotes. */
static const rs_span *find_fault(const rs_reject *reject, rs_spans spans, rs_arena *arena)
{
    const char *field = reject->field ? reject->field : reject->column;
    const rs_span *found = NULL;
    for (const rs_span *span = spans.at; field && span < spans.at + spans.count; span++) {
        if (!names_field(span->name, field))
            continue;
        const rs_text value = span->value;
        if (value.bytes && strstr(reject->reason, rs_arena_format(arena, "\"%.*s\"",
                                                                  (int)value.length, value.bytes)))
            return span;
        if (!found || (found->value.bytes && !value.bytes))
            found = span;
    }
    return found;
}

static const char *keep(rs_reject_list *list, const char *kept, const char *text)
{
    return kept && text && strcmp(kept, text) == 0 ? kept : rs_arena_strdup(&list->arena, text);
}

void rs_reject_list_blame(rs_reject_list *list, rs_reject_row *row, const rs_report *report)
{
    rs_reject *reject = &row->public;
    reject->reason =
        keep(list, reject->reason ? reject->reason : reject->first_reason, report->reason);
    reject->cause = keep(list, reject->cause, report->cause);
    reject->field = keep(list, reject->field, report->field);
    reject->column = keep(list, reject->column, report->column);
    row->fault = 0;
    if (!reject->reason)
        return;
    rs_arena_reset(&list->scratch);
    const rs_spans spans = rs_entry_spans(row->entry, &row->group->layout, &list->scratch);
    const rs_span *span = find_fault(reject, spans, &list->scratch);
    if (!span)
        return;
    row->fault_cell = (size_t)(span - spans.at);
    row->fault = rs_hash(span->value.bytes ? span->value : rs_text_of(""),
                         rs_hash(rs_text_of(span->name), 0)) |
                 1;
}

static rs_status refuse_lookup(rs_value *out, rs_scope *scope, const rs_expr *call,
                               const rs_value *key)
{
    (void)out, (void)scope, (void)call, (void)key;
    return RS_DONE;
}

/* Try each mapping by itself, since the row as a whole stops at a fault or a lookup. */
static void try_mappings(conversion *self, rs_row *row, rs_error *err)
{
    rs_converter *converter = &self->list->converter;
    const rs_binding *root = converter->context->root;
    for (const rs_mapping *map = root->mappings; map < root->mappings + root->mapping_count;
         map++) {
        rs_value value;
        const rs_status status = rs_row_eval_mapping(&value, row, map, converter, err);
        const char *field = rs_expr_sole_field(map->spec->value);
        if (status == RS_EROW && !row->decided)
            rs_row_decide(row, RS_REJECTED,
                          rs_reject_reason_keep(&self->arena, &converter->scope.reason));
        if (status != RS_OK || !self->field || !field || !rs_name_alike(field, self->field))
            continue;
        value = rs_value_copy(&self->list->passing, &value);
        self->converted = rs_value_show(&self->list->passing, &value);
    }
}

static rs_status convert_record(void *context, const rs_source *source, const rs_record *record,
                                rs_error *err)
{
    (void)source;
    conversion *self = context;
    rs_converter *converter = &self->list->converter;
    if (self->next == self->rows.count)
        return RS_DONE;
    rs_arena_reset(&self->arena);
    rs_row row = {.record = record};
    rs_status status = rs_row_apply_filter(&row, converter, err);
    if (status == RS_OK)
        status = rs_row_convert(&row, converter, err);
    const bool shows_value = self->field && (row.decided || row.flow != RS_FLOW_DELETE);
    if (!record->malformed && (status != RS_OK || shows_value))
        try_mappings(self, &row, err);
    rs_report report = {0};
    if (row.decided && row.outcome == RS_REJECTED)
        report = (rs_report){.reason = rs_reject_reason_to_text(&self->arena, row.reason),
                             .cause = row.reason->cause,
                             .field = row.reason->field,
                             .column = row.reason->column};
    rs_reject_list_blame(self->list, self->rows.at[self->next++], &report);
    return RS_OK;
}

rs_status rs_reject_list_convert(rs_text *converted, rs_reject_list *list, rs_reject_rows rows,
                                 const char *field, rs_monitor *monitor, rs_error *err)
{
    conversion self = {.list = list, .field = field};
    list->converter.scope.arena = &self.arena;
    list->converter.scope.lookup = refuse_lookup;
    rs_status status = RS_OK;
    for (const rs_reject_group *group = list->groups; status == RS_OK && group;
         group = group->next) {
        const char *path = NULL;
        self.rows = rs_reject_list_pick(list, rows, group);
        self.next = 0;
        if (!self.rows.count ||
            (status = rs_reject_list_write(&path, list, self.rows, err)) != RS_OK)
            continue;
        status = rs_reject_list_read(list, path, monitor, convert_record, &self, err);
        unlink(path);
    }
    list->converter.scope.arena = NULL;
    rs_arena_free(&self.arena);
    if (field)
        *converted = self.converted;
    return status;
}

/* Find the columns whose values a preview cannot foresee. */
#include "engine/report/review_columns.h"

typedef struct {
    rs_context *const *jobs;
    size_t index;
    rs_arena *arena;
    rs_error *err;
} search;

static rs_status note_key(rs_review_column *out, const search *s, const rs_table *table,
                          size_t column)
{
    if (column == RS_NO_COLUMN || !table->columns[column].automatic)
        return RS_OK;
    const size_t *at = memcpy(rs_arena_take(s->arena, sizeof column), &column, sizeof column);
    const rs_query query = {.verb = RS_SELECT,
                            .table = table,
                            .returns = {at, 1},
                            .order = {at, 1},
                            .descending = true,
                            .limit = 1};
    rs_statement *statement = NULL;
    rs_call call;
    rs_status status = rs_store_prepare(&statement, s->jobs[0]->store, &query, s->err);
    if (status == RS_OK)
        status = rs_statement_run(&call, statement, NULL, s->arena, s->err);
    if (status != RS_OK || (call.row_count && call.rows->kind != RS_INTEGER))
        return status;
    const int64_t highest = call.row_count ? call.rows->integer : 0;
    if (!out->looks_up_key || highest > out->highest)
        out->highest = highest;
    out->looks_up_key = true;
    return RS_OK;
}

/* Only the tables that this job or an earlier one writes gain keys in time to be looked up. */
static rs_status follow_table(rs_review_column *out, const search *s, const rs_expr *call)
{
    rs_context *context = s->jobs[s->index];
    const rs_connection_spec *connection =
        rs_spec_connection(context->spec, call->args[1]->value.bytes);
    rs_store *store = NULL;
    const rs_table *table = NULL;
    rs_status status = rs_context_store(&store, context, connection, s->err);
    if (status == RS_OK && store == context->store)
        status = rs_store_describe(&table, store, call->args[2]->value.bytes, s->err);
    for (size_t i = 0; status == RS_OK && table && i <= s->index; i++)
        for (const rs_binding *b = s->jobs[i]->root; b; b = rs_binding_next(b))
            if (strcmp(b->table->name, table->name) == 0)
                return note_key(out, s, table, rs_table_find(table, call->args[4]->value.bytes));
    return status;
}

static rs_status follow_pairs(rs_review_column *out, const search *s, const rs_expr *call)
{
    rs_status status = RS_OK;
    for (size_t i = 0; i <= s->index; i++) {
        const rs_spec *spec = s->jobs[i]->spec;
        const rs_table *table = s->jobs[i]->root->table;
        for (size_t j = 0; status == RS_OK && j < spec->xref_count; j++)
            if (table->primary_key.count == 1 &&
                strcmp(spec->xrefs[j].label, call->args[0]->value.bytes) == 0)
                status = note_key(out, s, table, table->primary_key.at[0]);
    }
    return status;
}

/* Follow each lookup whose answer may become the value. */
static rs_status follow(rs_review_column *out, const search *s, const rs_expr *expr)
{
    if (rs_expr_is_lookup(expr))
        return expr->function->lookup.kind == RS_LOOKUP_TABLE ? follow_table(out, s, expr)
                                                              : follow_pairs(out, s, expr);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && rs_expr_is_choice(expr) && i < expr->arg_count; i++)
        if (rs_choice_returns(expr, i))
            status = follow(out, s, expr->args[i]);
    return status;
}

static void add(const rs_review_column **list, rs_review_column column, rs_arena *arena)
{
    column.next = *list;
    *list = memcpy(rs_arena_take(arena, sizeof column), &column, sizeof column);
}

static void ignore(const rs_review_column **list, const rs_table *table, const char *name,
                   rs_arena *arena)
{
    const size_t at = name ? rs_table_find(table, name) : RS_NO_COLUMN;
    if (at != RS_NO_COLUMN)
        add(list, (rs_review_column){.name = table->columns[at].name, .ignored = true}, arena);
}

rs_status rs_review_columns_list(const rs_review_column **out, rs_context *const *jobs,
                                 size_t index, rs_arena *arena, rs_error *err)
{
    const search s = {jobs, index, arena, err};
    const rs_binding *root = jobs[index]->root;
    const rs_spec *spec = jobs[index]->spec;
    *out = NULL;
    if (spec->missing && spec->missing->formula)
        ignore(out, root->table, spec->missing->column, arena);
    if (spec->versions) {
        ignore(out, root->table, spec->versions->start_column, arena);
        ignore(out, root->table, spec->versions->end_column, arena);
    }
    rs_status status = RS_OK;
    for (const rs_binding *binding = root; binding; binding = rs_binding_next(binding)) {
        for (size_t i = 0; status == RS_OK && i < binding->mapping_count; i++) {
            const rs_mapping *mapping = &binding->mappings[i];
            rs_review_column column = {.table = binding->parent ? binding->spec->table : NULL,
                                       .name = mapping->column->name,
                                       .ignored = !mapping->in_checksum};
            status = follow(&column, &s, mapping->spec->value);
            if (column.ignored || column.looks_up_key)
                add(out, column, arena);
        }
    }
    return status;
}

const rs_review_column *rs_review_columns_find(const rs_review_column *list, const char *table,
                                               const char *name)
{
    for (; list; list = list->next)
        if (strcmp(list->name, name) == 0 &&
            (table && list->table ? strcmp(table, list->table) == 0 : table == list->table))
            return list;
    return NULL;
}

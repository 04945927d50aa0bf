/* Take back one journalled write, unless that would reach beyond its row. */
#include "engine/journal/revert.h"

#include "engine/bind/columns.h"
#include "engine/bind/row.h"

/* A foreign key by which a write to the table would change rows of some table. */
typedef struct {
    const rs_foreign_key *key;
    rs_columns columns;   /* Of the journal table's view. */
    rs_statement *select; /* Gives the identities of up to two such rows. */
} cascade;

struct rs_journal_table_writes {
    rs_statement *by_verb[RS_DELETE + 1];
    cascade *cascades;
    size_t cascade_count;
};

static rs_status add_cascade(rs_locator *locator, rs_journal_table *journal_table,
                             const rs_foreign_key *key, rs_error *err)
{
    rs_arena *arena = &locator->arena;
    rs_query query = {.verb = RS_SELECT, .limit = 2};
    rs_status status = rs_store_need(&query.table, locator->store, key->child, NULL, err);
    cascade found = {.key = key};
    for (size_t i = 0; status == RS_OK && i < key->count; i++) {
        size_t parent = 0, child = 0;
        status = rs_table_need(&parent, &journal_table->view, key->parent_columns[i], NULL, err);
        if (status == RS_OK)
            status = rs_table_need(&child, query.table, key->child_columns[i], NULL, err);
        rs_columns_add(&found.columns, parent, arena);
        rs_columns_add(&query.keys, child, arena);
    }
    if (status != RS_OK)
        return status;
    query.returns = query.table->identity;
    struct rs_journal_table_writes *writes = journal_table->writes;
    writes->cascades =
        rs_arena_append(arena, writes->cascades, writes->cascade_count, sizeof found);
    status = rs_store_prepare(&found.select, locator->store, &query, err);
    writes->cascades[writes->cascade_count++] = found;
    return status;
}

static rs_status prepare(rs_locator *locator, rs_journal_table *journal_table, rs_error *err)
{
    const rs_table *table = journal_table->table;
    const rs_query queries[] = {
        {.verb = RS_INSERT,
         .table = table,
         .writes = journal_table->columns,
         .returns = table->identity},
        {.verb = RS_UPDATE,
         .table = table,
         .writes = journal_table->columns,
         .keys = table->identity,
         .returns = table->identity},
        {.verb = RS_DELETE, .table = table, .keys = table->identity},
    };
    journal_table->writes = rs_arena_array(&locator->arena, 1, sizeof *journal_table->writes);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(queries); i++)
        status = rs_store_prepare(&journal_table->writes->by_verb[queries[i].verb], locator->store,
                                  &queries[i], err);
    for (size_t i = 0; status == RS_OK && i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (strcmp(key->parent, table->name) == 0 && (key->cascades_delete || key->cascades_update))
            status = add_cascade(locator, journal_table, key, err);
    }
    return status;
}

/* Whether making `row` into `wanted`, or with that NULL deleting it, sets the foreign key off. */
static bool sets_off(const cascade *along, const rs_value *row, const rs_value *wanted)
{
    bool changes = false;
    for (size_t i = 0; i < along->columns.count; i++) {
        const size_t at = along->columns.at[i];
        if (row[at].kind == RS_NULL)
            return false;
        changes |= wanted && !rs_value_identical(&row[at], &wanted[at]);
    }
    return wanted ? changes && along->key->cascades_update : along->key->cascades_delete;
}

static bool is_only_itself(const rs_call *call, const cascade *along,
                           const rs_journal_table *journal_table, const rs_value *row)
{
    bool same = call->row_count == 1 && strcmp(along->key->child, along->key->parent) == 0;
    for (size_t i = 0; same && i < journal_table->view.identity.count; i++)
        same = rs_value_identical(&call->rows[i], &row[journal_table->view.identity.at[i]]);
    return same;
}

static const char *describe_cascade(const cascade *along, rs_arena *arena)
{
    return rs_arena_format(arena, "has rows in \"%s\", to which undoing it would cascade",
                           along->key->child);
}

static rs_status find_cascade(const char **trouble, rs_locator *locator,
                              const rs_journal_table *journal_table, const rs_value *row,
                              const rs_value *wanted, rs_error *err)
{
    rs_arena *arena = locator->passing;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && !*trouble && i < journal_table->writes->cascade_count;
         i++) {
        const cascade *along = &journal_table->writes->cascades[i];
        rs_call call = {0};
        if (sets_off(along, row, wanted))
            status = rs_statement_run(&call, along->select,
                                      rs_values_at(row, along->columns, arena), arena, err);
        if (status == RS_OK && call.row_count && !is_only_itself(&call, along, journal_table, row))
            *trouble = describe_cascade(along, arena);
    }
    return status;
}

/* Why a call that was to put back `before` did not; or NULL. */
static const char *trouble_with(const rs_call *call, const rs_journal_table *journal_table,
                                const rs_value *before, rs_arena *arena)
{
    if (call->refusal)
        return rs_arena_format(arena, "cannot be %s: %s", before ? "put back" : "removed",
                               rs_reject_reason_to_text(arena, call->refusal));
    if (!call->row_count)
        return journal_table->table->row_security
                   ? "is kept as it is by a row security policy or a trigger"
                   : "is kept as it is by a trigger or rule";
    const bool inserts = call->statement == journal_table->writes->by_verb[RS_INSERT];
    return call->row_count > 1 && !inserts ? "shares its key with another row" : NULL;
}

static rs_status make(const char **trouble, rs_locator *locator, rs_journal_table *journal_table,
                      rs_call call, const rs_value *before, rs_error *err)
{
    rs_arena *arena = locator->passing;
    const rs_status status = rs_store_call(locator->store, &call, 1, arena, err);
    *trouble =
        status == RS_OK || call.refusal ? trouble_with(&call, journal_table, before, arena) : NULL;
    if (status != RS_OK || *trouble || !before)
        return status;
    return rs_locator_follow(locator, journal_table, call.rows, before, err);
}

/* What to write to make `row`, or with that NULL no row, into `before`; *count is how many
 * columns that sets. */
static rs_value *difference(size_t *count, const rs_journal_table *journal_table,
                            const rs_value *row, const rs_value *before, rs_arena *arena)
{
    rs_value *values = rs_arena_array(arena, journal_table->view.column_count, sizeof *values);
    *count = 0;
    for (size_t i = 0; i < journal_table->view.column_count; i++) {
        const rs_column *column = &journal_table->view.columns[i];
        const bool kept =
            column->hidden || column->computed || (row && rs_value_identical(&row[i], &before[i]));
        values[i] = kept ? (rs_value){.kind = RS_ABSENT} : before[i];
        *count += !kept;
    }
    return values;
}

/* The call that makes `row`, or with that NULL no row, into `before`. It has no statement if they
 * are the same. */
static rs_call reverting_call(const rs_journal_table *journal_table, const rs_value *row,
                              const rs_value *before, rs_arena *arena)
{
    rs_statement *const *by_verb = journal_table->writes->by_verb;
    const rs_table *view = &journal_table->view;
    const rs_value *identity = row ? rs_values_at(row, view->identity, arena) : NULL;
    if (!before)
        return (rs_call){.statement = by_verb[RS_DELETE], .parameters = identity};
    size_t count = 0;
    const rs_value *values = difference(&count, journal_table, row, before, arena);
    if (!row)
        return (rs_call){.statement = by_verb[RS_INSERT], .parameters = values};
    return (rs_call){.statement = count ? by_verb[RS_UPDATE] : NULL,
                     .parameters = rs_values_join(values, view->column_count, identity,
                                                  view->identity.count, arena)};
}

static bool has_rowid(const rs_table *view)
{
    const rs_column *place = &view->columns[view->identity.at[0]];
    return place->hidden && !place->computed;
}

/* The row gets its old rowid too, unless another has taken that since. */
static rs_status reinsert(const char **trouble, rs_locator *locator,
                          rs_journal_table *journal_table, const rs_value *before, rs_error *err)
{
    size_t count = 0;
    rs_value *values = difference(&count, journal_table, NULL, before, locator->passing);
    const size_t place = journal_table->view.identity.at[0];
    if (has_rowid(&journal_table->view)) {
        rs_call holder = {0};
        const rs_status status =
            rs_statement_run(&holder, journal_table->fetch, &before[place], locator->passing, err);
        if (status != RS_OK)
            return status;
        if (!holder.row_count)
            values[place] = before[place];
    }
    const rs_call call = {.statement = journal_table->writes->by_verb[RS_INSERT],
                          .parameters = values};
    return make(trouble, locator, journal_table, call, before, err);
}

static rs_status change_back(const char **trouble, rs_locator *locator,
                             rs_journal_table *journal_table, const rs_value *row,
                             const rs_value *before, rs_error *err)
{
    rs_arena *arena = locator->passing;
    const rs_call call = reverting_call(journal_table, row, before, arena);
    if (call.statement)
        return make(trouble, locator, journal_table, call, before, err);
    return rs_locator_follow(locator, journal_table,
                             rs_values_at(row, journal_table->view.identity, arena), before, err);
}

rs_status rs_revert(const char **trouble, rs_locator *locator, rs_journal_table *journal_table,
                    const rs_past_write *write, rs_error *err)
{
    *trouble = NULL;
    rs_status status = journal_table->writes ? RS_OK : prepare(locator, journal_table, err);
    if (status != RS_OK)
        return status;
    if (!write->after)
        return reinsert(trouble, locator, journal_table, write->before, err);
    const rs_value *row = NULL;
    status = rs_locator_find(&row, trouble, locator, journal_table, write, err);
    if (status != RS_OK || !row)
        return status;
    *trouble = NULL;
    status = find_cascade(trouble, locator, journal_table, row, write->before, err);
    if (status != RS_OK || *trouble)
        return status;
    return change_back(trouble, locator, journal_table, row, write->before, err);
}

bool rs_revert_can_group(const rs_journal_table *journal_table)
{
    const rs_table *table = journal_table->table;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (strcmp(key->child, key->parent) == 0 && (key->cascades_delete || key->cascades_update))
            return false;
    }
    return !table->has_triggers && !journal_table->places && !has_rowid(&journal_table->view);
}

/* A call on behalf of a step: its write, or a select of the rows that the write would cascade to.
 */
typedef struct {
    rs_undo_step *step;
    const cascade *along; /* NULL for the write. */
} purpose;

typedef struct {
    rs_call *calls;
    purpose *purposes;
    size_t count;
} call_list;

static void add_call(call_list *list, rs_call call, purpose why, rs_arena *arena)
{
    list->calls = rs_arena_append(arena, list->calls, list->count, sizeof call);
    list->purposes = rs_arena_append(arena, list->purposes, list->count, sizeof why);
    list->calls[list->count] = call;
    list->purposes[list->count++] = why;
}

static void add_step(call_list *list, rs_undo_step *step, rs_arena *arena)
{
    const struct rs_journal_table_writes *writes = step->table->writes;
    const rs_value *before = step->write->before;
    for (size_t i = 0; step->row && i < writes->cascade_count; i++) {
        const cascade *along = &writes->cascades[i];
        if (sets_off(along, step->row, before))
            add_call(list,
                     (rs_call){.statement = along->select,
                               .parameters = rs_values_at(step->row, along->columns, arena)},
                     (purpose){step, along}, arena);
    }
    const rs_call call = reverting_call(step->table, step->row, before, arena);
    if (call.statement)
        add_call(list, call, (purpose){step, NULL}, arena);
}

rs_status rs_revert_all(rs_locator *locator, rs_undo_step *steps, size_t count, rs_error *err)
{
    rs_arena *arena = locator->passing;
    call_list list = {0};
    for (size_t i = 0; i < count; i++) {
        const rs_status status =
            steps[i].table->writes ? RS_OK : prepare(locator, steps[i].table, err);
        if (status != RS_OK)
            return status;
        add_step(&list, &steps[i], arena);
    }
    const rs_status status = rs_store_call(locator->store, list.calls, list.count, arena, err);
    for (size_t i = 0; status == RS_OK && i < list.count; i++) {
        const rs_call *call = &list.calls[i];
        rs_undo_step *step = list.purposes[i].step;
        const cascade *along = list.purposes[i].along;
        if (step->trouble)
            continue;
        if (!along)
            step->trouble = trouble_with(call, step->table, step->write->before, arena);
        else if (call->row_count || call->refusal)
            step->trouble = describe_cascade(along, arena);
    }
    return status;
}

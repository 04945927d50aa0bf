/* Take back one journalled write, unless that would reach beyond its row. */
#include "engine/journal/revert.h"

#include "engine/bind/columns.h"
#include "engine/bind/row.h"

/* A foreign key by which a write to the site would change rows of some table. */
typedef struct {
    const rs_foreign_key *key;
    rs_columns columns;   /* Of the site's view. */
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
            *trouble = rs_arena_format(
                arena, "has rows in \"%s\", to which undoing it would cascade", along->key->child);
    }
    return status;
}

static rs_status make(const char **trouble, rs_locator *locator, rs_journal_table *journal_table,
                      rs_verb verb, const rs_value *parameters, const rs_value *before,
                      rs_error *err)
{
    rs_arena *arena = locator->passing;
    rs_call call = {.statement = journal_table->writes->by_verb[verb], .parameters = parameters};
    const rs_status status = rs_store_call(locator->store, &call, 1, arena, err);
    *trouble = NULL;
    if (call.refusal)
        *trouble = rs_arena_format(arena, "cannot be %s: %s", before ? "put back" : "removed",
                                   rs_reject_reason_to_text(arena, call.refusal));
    else if (status == RS_OK && !call.row_count)
        *trouble = journal_table->table->row_security
                       ? "is kept as it is by a row security policy or a trigger"
                       : "is kept as it is by a trigger or rule";
    else if (status == RS_OK && call.row_count > 1 && verb != RS_INSERT)
        *trouble = "shares its key with another row";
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

/* The row gets its old rowid too, unless another has taken that since. */
static rs_status reinsert(const char **trouble, rs_locator *locator,
                          rs_journal_table *journal_table, const rs_value *before, rs_error *err)
{
    size_t count = 0;
    rs_value *values = difference(&count, journal_table, NULL, before, locator->passing);
    const size_t place = journal_table->view.identity.at[0];
    if (journal_table->view.columns[place].hidden && !journal_table->view.columns[place].computed) {
        rs_call holder = {0};
        const rs_status status =
            rs_statement_run(&holder, journal_table->fetch, &before[place], locator->passing, err);
        if (status != RS_OK)
            return status;
        if (!holder.row_count)
            values[place] = before[place];
    }
    return make(trouble, locator, journal_table, RS_INSERT, values, before, err);
}

static rs_status change_back(const char **trouble, rs_locator *locator,
                             rs_journal_table *journal_table, const rs_value *row,
                             const rs_value *before, rs_error *err)
{
    rs_arena *arena = locator->passing;
    const rs_value *identity = rs_values_at(row, journal_table->view.identity, arena);
    if (!before)
        return make(trouble, locator, journal_table, RS_DELETE, identity, NULL, err);
    size_t count = 0;
    const rs_value *values = difference(&count, journal_table, row, before, arena);
    if (!count)
        return rs_locator_follow(locator, journal_table, identity, before, err);
    const rs_value *parameters = rs_values_join(values, journal_table->view.column_count, identity,
                                                journal_table->view.identity.count, arena);
    return make(trouble, locator, journal_table, RS_UPDATE, parameters, before, err);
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

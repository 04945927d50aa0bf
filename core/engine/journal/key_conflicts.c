/* A run that deletes by key leaves no row with that key, so one that is there when the undo gets
 * to the delete has come since. Where no unique index would say so, the rows of each key are
 * counted in one reading of the table, and the counts follow the undo's writes. */
#include "engine/journal/key_conflicts.h"

#include "engine/bind/columns.h"

typedef struct {
    int64_t rows;
    bool restored; /* The undo has put one of them back, and any others were deleted with it. */
} holders;

void rs_key_conflicts_free(rs_key_conflicts *key_conflicts)
{
    rs_keymap_free(key_conflicts->holders);
    rs_buffer_free(&key_conflicts->key);
}

bool rs_key_conflicts_apply(const rs_context *context, const rs_journal_table *journal_table)
{
    const rs_spec *spec = context->spec;
    const rs_binding *root = context->root;
    const bool spares_some =
        spec->multi_match == RS_MULTI_FIRST ||
        (spec->multi_match != RS_MULTI_ERROR && spec->missing && spec->missing->scope);
    bool by_key = strcmp(journal_table->table->name, root->table->name) == 0 &&
                  journal_table->names.count &&
                  journal_table->names.count == root->match.keys.count;
    for (size_t i = 0; by_key && i < journal_table->names.count; i++)
        by_key = rs_columns_have(root->match.keys,
                                 journal_table->columns.at[journal_table->names.at[i]]);
    return by_key && !spares_some && !rs_columns_unique(root->table, root->match.keys);
}

/* Count a row of the table in or out; *was is how its key stood before. An empty key is no key. */
static rs_status count(holders *was, rs_key_conflicts *key_conflicts,
                       const rs_journal_table *journal_table, const rs_value *row, holders change,
                       rs_error *err)
{
    bool is_empty = true;
    key_conflicts->key.length = 0;
    for (size_t i = 0; i < journal_table->names.count; i++) {
        const size_t at = journal_table->names.at[i];
        is_empty &= row[at].kind == RS_NULL;
        rs_column_key(&key_conflicts->key, &journal_table->view.columns[at], &row[at]);
    }
    const rs_key key = rs_key_of(rs_buffer_view(&key_conflicts->key));
    rs_text found = {0};
    const rs_status status = rs_keymap_get(&found, key_conflicts->holders, key, err);
    *was = (holders){0};
    if (status != RS_OK || is_empty)
        return status;
    if (found.bytes)
        memcpy(was, found.bytes, sizeof *was);
    const holders now = {was->rows + change.rows, was->restored || change.restored};
    return rs_keymap_put(key_conflicts->holders, key, (rs_text){(const char *)&now, sizeof now},
                         err);
}

typedef struct {
    rs_key_conflicts *key_conflicts;
    const rs_journal_table *journal_table;
} survey;

static rs_status survey_row(void *user_data, const rs_value *row, rs_error *err)
{
    const survey *of = user_data;
    return count(&(holders){0}, of->key_conflicts, of->journal_table, row, (holders){.rows = 1},
                 err);
}

static rs_status survey_table(rs_key_conflicts *key_conflicts,
                              const rs_journal_table *journal_table, rs_error *err)
{
    const rs_query query = {
        .verb = RS_SELECT, .table = journal_table->table, .returns = journal_table->columns};
    key_conflicts->holders = rs_keymap_new(key_conflicts->context->options.memory_bytes / 8, 0);
    return rs_store_scan(key_conflicts->context->store, &query, NULL, survey_row,
                         &(survey){key_conflicts, journal_table}, err);
}

rs_status rs_key_conflicts_follow(const char **trouble, rs_key_conflicts *key_conflicts,
                                  const rs_journal_table *journal_table, const rs_past_write *write,
                                  rs_error *err)
{
    const bool restores = !write->after;
    *trouble = NULL;
    if ((!key_conflicts->holders && !restores) ||
        !rs_key_conflicts_apply(key_conflicts->context, journal_table))
        return RS_OK;
    holders was = {0};
    rs_status status =
        key_conflicts->holders ? RS_OK : survey_table(key_conflicts, journal_table, err);
    if (status == RS_OK && write->after)
        status =
            count(&was, key_conflicts, journal_table, write->after, (holders){.rows = -1}, err);
    if (status == RS_OK && write->before)
        status =
            count(&was, key_conflicts, journal_table, write->before, (holders){1, restores}, err);
    if (restores && was.rows > 0 && !was.restored)
        *trouble = "cannot be put back: another row has been given its key since";
    return status;
}

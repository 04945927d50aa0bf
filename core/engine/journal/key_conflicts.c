/* A run that deletes by key leaves no row with that key, so one that is there when the undo gets
 * to the delete has come since. Where no unique index would say so, the rows of each key are
 * counted in one reading of the table, and the counts follow the undo's writes. */
#include "engine/journal/key_conflicts.h"

#include "engine/bind/columns.h"

typedef struct {
    int64_t rows;
    bool restored; /* The undo has put one of them back, and any others were deleted with it. */
} holders;

void rs_twins_free(rs_twins *twins)
{
    rs_keymap_free(twins->holders);
    rs_buffer_free(&twins->key);
}

static bool is_guarded(const rs_setup *setup, const rs_site *site)
{
    const rs_spec *spec = setup->spec;
    const rs_binding *root = setup->root;
    const bool spares_some =
        spec->multi_match == RS_MULTI_FIRST ||
        (spec->multi_match != RS_MULTI_ERROR && spec->missing && spec->missing->scope);
    bool by_key = strcmp(site->table->name, root->table->name) == 0 && site->names.count &&
                  site->names.count == root->match.keys.count;
    for (size_t i = 0; by_key && i < site->names.count; i++)
        by_key = rs_columns_have(root->match.keys, site->columns.at[site->names.at[i]]);
    return by_key && !spares_some && !rs_columns_unique(root->table, root->match.keys);
}

/* Count a row of the site in or out; *was is how its key stood before. An empty key is no key. */
static rs_status count(holders *was, rs_twins *twins, const rs_site *site, const rs_value *row,
                       holders change, rs_error *err)
{
    bool is_empty = true;
    twins->key.length = 0;
    for (size_t i = 0; i < site->names.count; i++) {
        const size_t at = site->names.at[i];
        is_empty &= row[at].kind == RS_NULL;
        rs_column_key(&twins->key, &site->view.columns[at], &row[at]);
    }
    const rs_key key = rs_key_of(rs_buffer_view(&twins->key));
    rs_text found = {0};
    const rs_status status = rs_keymap_get(&found, twins->holders, key, err);
    *was = (holders){0};
    if (status != RS_OK || is_empty)
        return status;
    if (found.bytes)
        memcpy(was, found.bytes, sizeof *was);
    const holders now = {was->rows + change.rows, was->restored || change.restored};
    return rs_keymap_put(twins->holders, key, (rs_text){(const char *)&now, sizeof now}, err);
}

typedef struct {
    rs_twins *twins;
    const rs_site *site;
} survey;

static rs_status survey_row(void *context, const rs_value *row, rs_error *err)
{
    const survey *of = context;
    return count(&(holders){0}, of->twins, of->site, row, (holders){.rows = 1}, err);
}

static rs_status survey_table(rs_twins *twins, const rs_site *site, rs_error *err)
{
    const rs_query query = {.verb = RS_SELECT, .table = site->table, .returns = site->columns};
    twins->holders = rs_keymap_new(twins->setup->options.memory_bytes / 8, 0);
    return rs_store_scan(twins->setup->store, &query, NULL, survey_row, &(survey){twins, site},
                         err);
}

rs_status rs_twins_follow(const char **trouble, rs_twins *twins, const rs_site *site,
                          const rs_past_write *write, rs_error *err)
{
    const bool restores = !write->after;
    *trouble = NULL;
    if ((!twins->holders && !restores) || !is_guarded(twins->setup, site))
        return RS_OK;
    holders was = {0};
    rs_status status = twins->holders ? RS_OK : survey_table(twins, site, err);
    if (status == RS_OK && write->after)
        status = count(&was, twins, site, write->after, (holders){.rows = -1}, err);
    if (status == RS_OK && write->before)
        status = count(&was, twins, site, write->before, (holders){1, restores}, err);
    if (restores && was.rows > 0 && !was.restored)
        *trouble = "cannot be put back: another row has been given its key since";
    return status;
}

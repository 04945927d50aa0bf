/* Count what a job's qualification finds, with the engine's own keys and query. */
#include "advise/trial/match_counts.h"

#include "base/text.h"
#include "engine/access/matcher.h"
#include "engine/bind/qualification.h"
#include "engine/transform/convert.h"

enum { KEY_MEMORY_MIB = 64, REPEATS_NAMED = 3 };

/* Up to this many rows, reading a table's keys is quick whatever the source's size. Without an
 * index, no more than so many are read in answering keys one by one. */
enum { ROWS_WORTH_SCANNING = 2000000, UNINDEXED_ROW_READS = 20000000 };

struct rs_account {
    rs_match_trial *out;
    rs_arena *out_arena;
    rs_spec spec; /* The job's, less all that does not bear on the match. */
    rs_setup setup;
    rs_converter converter;
    rs_arena scratch;
    rs_buffer key;
    rs_keymap *seen;   /* The source's keys, each marked `once` or `often`. */
    rs_keymap *stored; /* The table's, likewise; or NULL, and then it is asked: */
    rs_statement *select;
    uint64_t asks_left;
};

static const rs_text once = {"1", 1}, often = {"n", 1};

/* Set *before to how often, up to 2, the key had been counted. */
static rs_status count_key(size_t *before, rs_keymap *map, rs_key key, rs_error *err)
{
    rs_text earlier = {0};
    rs_status status = rs_keymap_add(&earlier, map, key, once, err);
    *before = !earlier.bytes ? 0 : rs_text_equal(earlier, once) ? 1 : 2;
    return status == RS_OK && *before == 1 ? rs_keymap_put(map, key, often, err) : status;
}

static rs_status count_stored(void *context, const rs_value *row, rs_error *err)
{
    rs_account *account = context;
    const rs_binding *root = account->setup.root;
    size_t before = 0;
    account->key.length = 0;
    for (size_t i = 0; i < root->match.keys.count; i++)
        rs_column_key(&account->key, &root->search.table->columns[root->match.keys.at[i]], &row[i]);
    return count_key(&before, account->stored, rs_key_of(rs_buffer_view(&account->key)), err);
}

static bool keys_are_exact(const rs_binding *root)
{
    for (size_t i = 0; i < root->match.keys.count; i++)
        if (!rs_column_key_is_exact(&root->search.table->columns[root->match.keys.at[i]]))
            return false;
    return root->match.keys.count > 0;
}

static rs_status choose_means(rs_account *account, uint64_t max_rows, rs_error *err)
{
    rs_setup *setup = &account->setup;
    const rs_search *search = &setup->root->search;
    rs_query query = rs_match_query(setup, search, &setup->arena);
    const char *index = NULL;
    uint64_t rows = 0;
    rs_status status = rs_store_index_for(&index, setup->store, &query, err);
    if (status == RS_OK)
        status = rs_store_estimate(&rows, setup->store, search->table, err);
    if (status != RS_OK)
        return status;
    account->out->index = rs_arena_strdup(account->out_arena, index);
    if (keys_are_exact(setup->root) && (!index || rows <= rs_min(max_rows, ROWS_WORTH_SCANNING))) {
        rs_query keys = {
            .verb = RS_SELECT, .table = search->table, .returns = setup->root->match.keys};
        account->stored = rs_keymap_new(KEY_MEMORY_MIB * RS_MIB, rows);
        return rs_store_scan(setup->store, &keys, NULL, count_stored, account, err);
    }
    account->asks_left = index ? UINT64_MAX : UNINDEXED_ROW_READS / (rows + 1) + 1;
    return rs_store_prepare(&account->select, setup->store, &query, err);
}

/* Keep the maps that the table has columns for: one that is wrong is reported by itself. */
static rs_status narrow_spec(rs_account *account, rs_error *err)
{
    rs_spec *spec = &account->spec;
    const rs_table *table = NULL;
    rs_status status =
        rs_store_need(&table, account->setup.store, spec->target.table, spec->target.where, err);
    rs_map_spec *maps = rs_arena_array(&account->setup.arena, spec->target.map_count, sizeof *maps);
    size_t count = 0;
    for (size_t i = 0; status == RS_OK && i < spec->target.map_count; i++)
        if (rs_table_find(table, spec->target.maps[i].to) != RS_NO_COLUMN)
            maps[count++] = spec->target.maps[i];
    spec->target.maps = maps;
    spec->target.map_count = count;
    spec->target.child_count = 0;
    spec->unique = NULL;
    spec->compare = RS_COMPARE_NONE;
    spec->multi_match = RS_MULTI_ERROR;
    spec->no_checksum_column = true;
    if (rs_expr_uses(spec->filter) & RS_USES_LOOKUP)
        spec->filter = NULL;
    return status;
}

rs_status rs_account_open(rs_account **account, rs_match_trial *out, const rs_setup *keywords,
                          rs_store *store, uint64_t max_rows, rs_arena *arena, rs_error *err)
{
    rs_account *self = *account = rs_alloc(1, sizeof *self);
    self->out = out;
    self->out_arena = arena;
    self->spec = *keywords->spec;
    self->setup = (rs_setup){.spec = &self->spec,
                             .store = store,
                             .user = keywords->user,
                             .date = keywords->date,
                             .timestamp = keywords->timestamp};
    self->seen = rs_keymap_new(KEY_MEMORY_MIB * RS_MIB, 0);
    rs_status status = narrow_spec(self, err);
    if (status == RS_OK)
        status = rs_binding_new(&self->setup.root, &self->spec, store, &self->setup.arena, err);
    if (status != RS_OK)
        return status;
    rs_converter_init(&self->converter, &self->setup);
    self->converter.scope.arena = &self->scratch;
    return choose_means(self, max_rows, err);
}

static void name_repeat(rs_account *account, const rs_row *row)
{
    rs_match_trial *out = account->out;
    if (out->repeated++ >= REPEATS_NAMED)
        return;
    const rs_qualification *match = &account->setup.root->match;
    rs_buffer *text = &account->key;
    const char *separator = out->repeats ? ", " : "";
    text->length = 0;
    rs_buffer_text(text, out->repeats ? out->repeats : "");
    for (size_t i = 0; i < match->operand_count; i++) {
        if (!(match->operands[i].uses & RS_USES_FIELD))
            continue;
        rs_text part = rs_value_show(&account->scratch, &row->entry.operands[i]);
        rs_buffer_text(text, separator);
        rs_buffer_add(text, part.bytes, part.length);
        separator = "/";
    }
    out->repeats = rs_arena_strdup(account->out_arena, rs_buffer_string(text));
}

static rs_status find_matches(rs_account *account, rs_row *row, rs_error *err)
{
    uint64_t *tallies[] = {&account->out->none, &account->out->one, &account->out->several};
    rs_status status = rs_row_look_up_key(row, &account->converter, err);
    if (account->stored) {
        rs_text found = {0};
        if (status == RS_OK &&
            !rs_qualification_is_void(&account->setup.root->match, row->entry.operands))
            status = rs_keymap_get(&found, account->stored, row->key, err);
        ++*tallies[!found.bytes ? 0 : rs_text_equal(found, once) ? 1 : 2];
        return status;
    }
    if (account->asks_left == 0)
        return status;
    account->asks_left--;
    rs_call call = {.statement = account->select, .parameters = row->entry.operands};
    if (status == RS_OK)
        status = rs_store_call(account->setup.store, &call, 1, &account->scratch, err);
    ++*(call.refusal ? &account->out->keyless : tallies[rs_min(call.row_count, 2)]);
    return status;
}

rs_status rs_account_add(rs_account *account, const rs_record *record, rs_error *err)
{
    rs_row row = {.record = record};
    rs_arena_reset(&account->scratch);
    rs_status status = rs_row_screen(&row, &account->converter, err);
    if (status != RS_OK || row.decided)
        return status;
    if (row.key_state != RS_KEY_READ) {
        account->out->keyless++;
        return RS_OK;
    }
    size_t before = 0;
    status = count_key(&before, account->seen, row.key, err);
    if (status == RS_OK && before == 1)
        name_repeat(account, &row);
    return status == RS_OK && before == 0 ? find_matches(account, &row, err) : status;
}

void rs_account_close(rs_account *account)
{
    if (!account)
        return;
    rs_converter_free(&account->converter);
    rs_keymap_free(account->seen);
    rs_keymap_free(account->stored);
    rs_buffer_free(&account->key);
    rs_arena_free(&account->scratch);
    rs_arena_free(&account->setup.arena);
    free(account);
}

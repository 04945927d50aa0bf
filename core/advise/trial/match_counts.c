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

struct rs_match_counts {
    rs_match_trial *out;
    rs_arena *out_arena;
    rs_spec spec; /* The job's, less all that does not affect the match. */
    rs_context context;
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

static rs_status count_stored(void *user_data, const rs_value *row, rs_error *err)
{
    rs_match_counts *match_counts = user_data;
    const rs_binding *root = match_counts->context.root;
    size_t before = 0;
    match_counts->key.length = 0;
    for (size_t i = 0; i < root->match.keys.count; i++)
        rs_column_key(&match_counts->key, &root->search.table->columns[root->match.keys.at[i]],
                      &row[i]);
    return count_key(&before, match_counts->stored, rs_key_of(rs_buffer_view(&match_counts->key)),
                     err);
}

static bool keys_are_exact(const rs_binding *root)
{
    for (size_t i = 0; i < root->match.keys.count; i++)
        if (!rs_column_key_is_exact(&root->search.table->columns[root->match.keys.at[i]]))
            return false;
    return root->match.keys.count > 0;
}

static rs_status choose_means(rs_match_counts *match_counts, uint64_t max_rows, rs_error *err)
{
    rs_context *context = &match_counts->context;
    const rs_search *search = &context->root->search;
    rs_query query = rs_match_query(context, search, &context->arena);
    const char *index = NULL;
    uint64_t rows = 0;
    rs_status status = rs_store_index_for(&index, context->store, &query, err);
    if (status == RS_OK)
        status = rs_store_estimate(&rows, context->store, search->table, err);
    if (status != RS_OK)
        return status;
    match_counts->out->index = rs_arena_strdup(match_counts->out_arena, index);
    if (keys_are_exact(context->root) &&
        (!index || rows <= rs_min(max_rows, ROWS_WORTH_SCANNING))) {
        rs_query keys = {
            .verb = RS_SELECT, .table = search->table, .returns = context->root->match.keys};
        match_counts->stored = rs_keymap_new(KEY_MEMORY_MIB * RS_MIB, rows);
        return rs_store_scan(context->store, &keys, NULL, count_stored, match_counts, err);
    }
    match_counts->asks_left = index ? UINT64_MAX : UNINDEXED_ROW_READS / (rows + 1) + 1;
    return rs_store_prepare(&match_counts->select, context->store, &query, err);
}

/* Keep the maps that the table has columns for: one that is wrong is reported by itself. */
static rs_status narrow_spec(rs_match_counts *match_counts, rs_error *err)
{
    rs_spec *spec = &match_counts->spec;
    const rs_table *table = NULL;
    rs_status status = rs_store_need(&table, match_counts->context.store, spec->target.table,
                                     spec->target.where, err);
    rs_map_spec *maps =
        rs_arena_array(&match_counts->context.arena, spec->target.map_count, sizeof *maps);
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

rs_status rs_match_counts_open(rs_match_counts **match_counts, rs_match_trial *out,
                               const rs_context *keywords, rs_store *store, uint64_t max_rows,
                               rs_arena *arena, rs_error *err)
{
    rs_match_counts *self = *match_counts = rs_alloc(1, sizeof *self);
    self->out = out;
    self->out_arena = arena;
    self->spec = *keywords->spec;
    self->context = (rs_context){.spec = &self->spec,
                                 .store = store,
                                 .user = keywords->user,
                                 .date = keywords->date,
                                 .timestamp = keywords->timestamp};
    self->seen = rs_keymap_new(KEY_MEMORY_MIB * RS_MIB, 0);
    rs_status status = narrow_spec(self, err);
    if (status == RS_OK)
        status = rs_binding_new(&self->context.root, &self->spec, store, &self->context.arena, err);
    if (status != RS_OK)
        return status;
    rs_converter_init(&self->converter, &self->context);
    self->converter.scope.arena = &self->scratch;
    return choose_means(self, max_rows, err);
}

static void name_repeat(rs_match_counts *match_counts, const rs_row *row)
{
    rs_match_trial *out = match_counts->out;
    if (out->repeated++ >= REPEATS_NAMED)
        return;
    const rs_qualification *match = &match_counts->context.root->match;
    rs_buffer *text = &match_counts->key;
    const char *separator = out->repeats ? ", " : "";
    text->length = 0;
    rs_buffer_text(text, out->repeats ? out->repeats : "");
    for (size_t i = 0; i < match->operand_count; i++) {
        if (!(match->operands[i].uses & RS_USES_FIELD))
            continue;
        rs_text part = rs_value_show(&match_counts->scratch, &row->entry.operands[i]);
        rs_buffer_text(text, separator);
        rs_buffer_add(text, part.bytes, part.length);
        separator = "/";
    }
    out->repeats = rs_arena_strdup(match_counts->out_arena, rs_buffer_string(text));
}

static rs_status find_matches(rs_match_counts *match_counts, rs_row *row, rs_error *err)
{
    uint64_t *counts[] = {&match_counts->out->none, &match_counts->out->one,
                          &match_counts->out->several};
    rs_status status = rs_row_look_up_key(row, &match_counts->converter, err);
    if (match_counts->stored) {
        rs_text found = {0};
        if (status == RS_OK &&
            !rs_qualification_is_void(&match_counts->context.root->match, row->entry.operands))
            status = rs_keymap_get(&found, match_counts->stored, row->key, err);
        ++*counts[!found.bytes ? 0 : rs_text_equal(found, once) ? 1 : 2];
        return status;
    }
    if (match_counts->asks_left == 0)
        return status;
    match_counts->asks_left--;
    rs_call call = {.statement = match_counts->select, .parameters = row->entry.operands};
    if (status == RS_OK)
        status = rs_store_call(match_counts->context.store, &call, 1, &match_counts->scratch, err);
    ++*(call.refusal ? &match_counts->out->keyless : counts[rs_min(call.row_count, 2)]);
    return status;
}

rs_status rs_match_counts_add(rs_match_counts *match_counts, const rs_record *record, rs_error *err)
{
    rs_row row = {.record = record};
    rs_arena_reset(&match_counts->scratch);
    rs_status status = rs_row_apply_filter(&row, &match_counts->converter, err);
    if (status != RS_OK || row.decided)
        return status;
    if (row.key_state != RS_KEY_READ) {
        match_counts->out->keyless++;
        return RS_OK;
    }
    size_t before = 0;
    status = count_key(&before, match_counts->seen, row.key, err);
    if (status == RS_OK && before == 1)
        name_repeat(match_counts, &row);
    return status == RS_OK && before == 0 ? find_matches(match_counts, &row, err) : status;
}

void rs_match_counts_close(rs_match_counts *match_counts)
{
    if (!match_counts)
        return;
    rs_converter_free(&match_counts->converter);
    rs_keymap_free(match_counts->seen);
    rs_keymap_free(match_counts->stored);
    rs_buffer_free(&match_counts->key);
    rs_arena_free(&match_counts->scratch);
    rs_arena_free(&match_counts->context.arena);
    free(match_counts);
}

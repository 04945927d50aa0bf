/* The match index: each stored key with its row's identity and row hash. */
#include "engine/access/match_index.h"

#include "base/consumer.h"
#include "base/monitor.h"
#include "engine/bind/qualification.h"
#include "engine/bind/versioning.h"
#include "engine/transform/compare.h"

/* An entry is one of these; then, for one row, its row hash if it has one and its packed identity
 * if that is known. */
enum { NO_ROW, ONE_ROW, ONE_ROW_WITH_HASH, SEVERAL_ROWS, UNSURE };

/* Adding a key misses the cache, so its slot is asked for this many keys ahead. */
enum { AHEAD = 16 };
enum { SENT_BYTES = 128 << 10 };

struct rs_match_index {
    const rs_context *context;
    const rs_plan *plan;
    rs_keymap *map;
    rs_buffer entry;
    /* Scanned rows wait here while their slots are fetched. */
    struct waiting {
        rs_buffer key, entry;
        uint64_t hash;
    } waiting[AHEAD];
    uint64_t scanned;
};

typedef struct {
    rs_match_index **indexes;
    const rs_context *context;
    const rs_plan *plan;
    size_t width; /* Of a scanned row. */
    rs_consumer *consumer;
    rs_buffer scanned; /* Rows on their way to the consumer. */
    /* These are the consumer thread's, as are the indexes while it runs. */
    rs_value *row;
    rs_buffer key, scratch;
} loader;

static void format_entry(rs_buffer *out, const rs_row_hash *row_hash, const rs_value *identity,
                         size_t places)
{
    out->length = 0;
    rs_buffer_byte(out, row_hash ? ONE_ROW_WITH_HASH : ONE_ROW);
    if (row_hash)
        rs_buffer_add(out, row_hash, sizeof *row_hash);
    for (size_t i = 0; identity && i < places; i++)
        rs_value_pack(out, &identity[i]);
}

/* Past its memory the database's own index is faster than a disk of ours. From then on this one
 * takes no more keys, and says nothing of those that it lacks. */
static bool is_full(const rs_match_index *index)
{
    return index->plan->index_name && rs_keymap_spilled(index->map);
}

static rs_status put(rs_match_index *index, rs_key key, rs_text entry, rs_error *err)
{
    rs_text earlier = entry;
    const rs_status status = is_full(index) ? rs_keymap_get(&earlier, index->map, key, err) : RS_OK;
    return status == RS_OK && earlier.bytes ? rs_keymap_put(index->map, key, entry, err) : status;
}

static rs_status put_state(rs_match_index *index, rs_key key, char state, rs_error *err)
{
    return put(index, key, (rs_text){&state, 1}, err);
}

static rs_status admit(rs_match_index *index, const struct waiting *row, rs_error *err)
{
    const rs_key key = {rs_buffer_view(&row->key), row->hash};
    rs_text earlier;
    const rs_status status =
        is_full(index) ? rs_keymap_get(&earlier, index->map, key, err)
                       : rs_keymap_add(&earlier, index->map, key, rs_buffer_view(&row->entry), err);
    return status == RS_OK && earlier.bytes ? put_state(index, key, SEVERAL_ROWS, err) : status;
}

/* A scanned row is its key, its identity and its compared columns. */
static rs_status take_row(loader *l, const rs_value *row, rs_error *err)
{
    const rs_binding *root = l->context->root;
    const rs_table *table = root->search.table;
    const rs_columns keys = root->match.keys;
    l->key.length = 0;
    for (size_t i = 0; i < keys.count; i++)
        rs_column_key(&l->key, &table->columns[keys.at[i]], &row[i]);

    const rs_run_options *options = &l->context->options;
    const rs_key key = rs_key_of(rs_buffer_view(&l->key));
    if (options->shards > 1 && rs_shard_of(key.hash, options->shards) + 1 != options->shard)
        return RS_OK;
    rs_match_index *index = l->indexes[rs_writer_of(key.hash, options->shards, l->plan->writers)];
    struct waiting *slot = &index->waiting[index->scanned++ % AHEAD];
    const rs_status status = index->scanned > AHEAD ? admit(index, slot, err) : RS_OK;

    rs_keymap_prefetch_slot(index->map, key.hash);
    const rs_buffer spare = slot->key;
    slot->key = l->key;
    slot->hash = key.hash;
    l->key = spare;
    const rs_value *identity = row + keys.count;
    rs_row_hash row_hash;
    const bool has_row_hash =
        rs_stored_row_hash(&row_hash, identity + table->identity.count, root, &l->scratch);
    format_entry(&slot->entry, has_row_hash ? &row_hash : NULL, identity, table->identity.count);
    return status;
}

static rs_status take_rows(void *user_data, rs_text bytes, rs_error *err)
{
    loader *l = user_data;
    rs_status status = RS_OK;
    while (status == RS_OK && bytes.length) {
        memcpy(l->row, bytes.bytes, l->width * sizeof *l->row);
        const char *at = bytes.bytes + l->width * sizeof *l->row;
        for (rs_value *value = l->row; value < l->row + l->width; value++) {
            if (rs_value_has_bytes(value)) {
                value->bytes = at;
                at += value->length;
            }
        }
        bytes = (rs_text){at, bytes.length - (size_t)(at - bytes.bytes)};
        status = take_row(l, l->row, err);
    }
    return status;
}

/* The scan cannot be shared, so its thread only copies each row out: the values, then their bytes.
 */
static rs_status send_row(void *user_data, const rs_value *row, rs_error *err)
{
    loader *l = user_data;
    rs_buffer_add(&l->scanned, row, l->width * sizeof *row);
    for (size_t i = 0; i < l->width; i++)
        if (rs_value_has_bytes(&row[i]))
            rs_buffer_add(&l->scanned, row[i].bytes, row[i].length);
    return l->scanned.length < SENT_BYTES ? RS_OK : rs_consumer_send(l->consumer, &l->scanned, err);
}

static rs_status scan(loader *l, rs_error *err)
{
    const rs_binding *root = l->context->root;
    const rs_table *table = root->search.table;
    rs_arena arena = {0};
    const rs_columns place = rs_columns_join(root->match.keys, table->identity, &arena);
    const rs_columns compared = rs_compared_columns(root, &root->search, &arena);
    rs_query query = {
        .verb = RS_SELECT, .table = table, .returns = rs_columns_join(place, compared, &arena)};
    rs_versioning_narrow(&query, root->versions, true, &arena);
    const rs_value *operands = rs_versioning_operands(NULL, 0, root->versions, &arena);
    l->width = query.returns.count;
    l->row = rs_arena_take(&arena, l->width * sizeof *l->row);
    l->consumer = rs_consumer_start(take_rows, l);
    rs_status status = rs_store_scan(l->context->store, &query, operands, send_row, l, err);
    if (status == RS_OK)
        status = rs_consumer_send(l->consumer, &l->scanned, err);
    const rs_status consumed =
        rs_consumer_finish(l->consumer, status == RS_OK ? err : &(rs_error){0});
    status = status == RS_OK ? consumed : status;
    rs_arena_free(&arena);

    for (unsigned i = 0; i < l->plan->writers; i++) {
        rs_match_index *index = l->indexes[i];
        for (size_t j = 0; status == RS_OK && j < rs_min(index->scanned, AHEAD); j++)
            status = admit(index, &index->waiting[j], err);
    }
    return status;
}

rs_status rs_match_index_load(rs_match_index **indexes, const rs_context *context,
                              const rs_plan *plan, uint64_t source_rows, rs_error *err)
{
    const uint64_t expected =
        rs_max(plan->table_rows, source_rows) / context->options.shards / plan->writers;
    for (unsigned i = 0; i < plan->writers; i++) {
        indexes[i] = rs_alloc(1, sizeof **indexes);
        indexes[i]->context = context;
        indexes[i]->plan = plan;
        indexes[i]->map = rs_keymap_new(plan->share_bytes / plan->writers, expected);
    }
    loader l = {.indexes = indexes, .context = context, .plan = plan};
    const char *was = rs_monitor_announce(context->options.monitor, "reading the table's keys");
    const rs_status status = scan(&l, err);
    rs_monitor_announce(context->options.monitor, was);
    rs_buffer_free(&l.scanned);
    rs_buffer_free(&l.key);
    rs_buffer_free(&l.scratch);

    for (unsigned i = 0; status != RS_OK && i < plan->writers; i++) {
        rs_match_index_free(indexes[i]);
        indexes[i] = NULL;
    }
    return status;
}

void rs_match_index_free(rs_match_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < AHEAD; i++) {
        rs_buffer_free(&index->waiting[i].key);
        rs_buffer_free(&index->waiting[i].entry);
    }
    rs_buffer_free(&index->entry);
    rs_keymap_free(index->map);
    free(index);
}

/* A row that is NULL but for its identity. */
static const rs_value *bare_row(const rs_table *table, const rs_value *identity, rs_arena *arena)
{
    rs_value *row = rs_arena_array(arena, table->column_count, sizeof *row);
    for (size_t i = 0; i < table->identity.count; i++)
        row[table->identity.at[i]] = identity[i];
    return row;
}

/* False if the entry does not say enough. */
static bool take_one(rs_row *row, rs_text entry, const rs_match_index *index, rs_arena *arena)
{
    const rs_binding *root = index->context->root;
    const bool has_row_hash = *entry.bytes == ONE_ROW_WITH_HASH;
    const bool comparable = has_row_hash && row->has_row_hash;
    if (!comparable && row->entry.values && root->compare == RS_COMPARE_FIELDS)
        return false;
    const bool same =
        comparable && memcmp(entry.bytes + 1, &row->row_hash, sizeof row->row_hash) == 0;

    rs_value *identity = NULL;
    if (!same || index->plan->images.of_unchanged || index->context->spec->missing) {
        const size_t head = 1 + (has_row_hash ? sizeof(rs_row_hash) : 0);
        if (entry.length == head)
            return false;
        rs_text packed = {rs_arena_copy(arena, entry.bytes + head, entry.length - head),
                          entry.length - head};
        identity = rs_arena_take(arena, root->search.table->identity.count * sizeof *identity);
        for (size_t i = 0; i < root->search.table->identity.count; i++)
            rs_value_unpack(&identity[i], &packed);
    }
    row->matches = rs_arena_take(arena, sizeof(rs_matched_row));
    row->matches[0] = (rs_matched_row){.search = &root->search, .identity = identity, .same = same};
    row->match_count = 1;
    /* An unchanged entry's cross references need only its request ID, which saves a request. */
    if (same && identity && index->plan->images.of_unchanged && row->flow != RS_FLOW_DELETE &&
        rs_store_about(index->context->store)->request_per_call)
        row->matches->stored = bare_row(root->search.table, identity, arena);
    return true;
}

static bool answer(rs_row *row, rs_text entry, const rs_match_index *index, rs_arena *arena)
{
    const rs_multi_match multi = index->context->spec->multi_match;
    const rs_qualification *match = &index->context->root->match;
    row->match_count = 0;
    if (match->guarded && rs_qualification_is_void(match, row->entry.operands))
        return true;
    switch (entry.bytes ? *entry.bytes : is_full(index) ? UNSURE : NO_ROW) {
    case NO_ROW:
        return true;
    case ONE_ROW:
    case ONE_ROW_WITH_HASH:
        return take_one(row, entry, index, arena);
    case SEVERAL_ROWS:
        row->match_count = 2;
        return multi == RS_MULTI_ERROR || multi == RS_MULTI_SKIP;
    default:
        return false;
    }
}

void rs_match_index_expect(const rs_match_index *index, rs_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rs_keymap_prefetch_slot(index->map, rows[i]->key.hash);
}

rs_status rs_match_index_find(size_t *left, rs_match_index *index, rs_row **rows, size_t count,
                              rs_arena *arena, rs_error *err)
{
    *left = 0;
    rs_match_index_expect(index, rows, count);
    for (size_t i = 0; i < count; i++)
        rs_keymap_prefetch_entry(index->map, rows[i]->key.hash);
    for (size_t i = 0; i < count; i++) {
        rs_text entry;
        const rs_status status = rs_keymap_get(&entry, index->map, rows[i]->key, err);
        if (status != RS_OK)
            return status;
        rows[i]->from_index = answer(rows[i], entry, index, arena);
        if (!rows[i]->from_index)
            rows[(*left)++] = rows[i];
    }
    return RS_OK;
}

rs_status rs_match_index_follow(rs_match_index *index, const rs_row *row, rs_error *err)
{
    const rs_write *write = row->writes;
    while (write && write->binding->parent)
        write = write->next;
    while (write && write->next && write->binding->versions)
        write = write->next;
    if (!write || index->context->spec->alternate_table)
        return RS_OK;
    if (row->flow == RS_FLOW_INSERT || row->match_count > 1)
        return put_state(index, row->key, UNSURE, err);
    if (row->outcome == RS_DELETED)
        return put_state(index, row->key, NO_ROW, err);
    format_entry(&index->entry, row->has_row_hash ? &row->row_hash : NULL, write->identity,
                 write->binding->table->identity.count);
    return put(index, row->key, rs_buffer_view(&index->entry), err);
}

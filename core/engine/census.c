/* The stored rows go to a spool, and whatever source rows name to a set; at the end the spool is
 * read against the set. Where the match is ANDed equalities that can be judged in memory, the set
 * holds keys. For any other it holds identities, and the database says which rows a key names. */
#include "engine/census.h"

#include "engine/columns.h"
#include "engine/naming.h"
#include "scratch/spool.h"

#include <pthread.h>

/* How many rows ahead the set's memory is fetched. */
enum { LOOK_AHEAD = 16 };

struct rs_census {
    rs_arena arena;
    const rs_binding *root;
    size_t memory_bytes;
    bool by_key;
    bool rows_have_tags; /* A source row's own key is its tag. */
    rs_columns columns;
    rs_spool *stored;
    uint64_t size;
    rs_keymap *named;
    pthread_mutex_t lock;
    rs_buffer tag, entry;
    rs_value *unnamed;
};

rs_census *rs_census_new(const rs_binding *root, size_t memory_bytes)
{
    rs_census *census = rs_alloc(1, sizeof *census);
    const rs_qualification *match = &root->match;
    census->root = root;
    census->memory_bytes = memory_bytes;
    census->by_key = match->keys.count > 0;
    for (size_t i = 0; i < match->keys.count; i++)
        census->by_key &= rs_column_key_is_exact(&root->table->columns[match->keys.at[i]]);
    census->rows_have_tags = census->by_key;
    for (size_t i = 0; i < match->operand_count; i++)
        census->rows_have_tags &= !(match->operands[i].uses & RS_USES_LOOKUP);
    const rs_columns names = census->by_key ? match->keys : rs_naming_columns(root, &census->arena);
    census->columns = rs_columns_join(root->table->identity, names, &census->arena);
    census->unnamed = rs_arena_array(&census->arena, census->columns.count, sizeof(rs_value));
    census->stored = rs_spool_new(memory_bytes / 4);
    pthread_mutex_init(&census->lock, NULL);
    return census;
}

void rs_census_free(rs_census *census)
{
    if (!census)
        return;
    pthread_mutex_destroy(&census->lock);
    rs_spool_free(census->stored);
    rs_keymap_free(census->named);
    rs_buffer_free(&census->tag);
    rs_buffer_free(&census->entry);
    rs_arena_free(&census->arena);
    free(census);
}

rs_columns rs_census_columns(const rs_census *census)
{
    return census->columns;
}

uint64_t rs_census_size(const rs_census *census)
{
    return census->size;
}

/* What stands in the set for a key's values, or for an identity's. */
static rs_key tag_of(rs_census *census, const rs_value *values)
{
    const rs_table *table = census->root->table;
    const rs_columns columns = census->by_key ? census->root->match.keys : table->identity;
    census->tag.length = 0;
    for (size_t i = 0; i < columns.count; i++)
        rs_column_key(&census->tag, &table->columns[columns.at[i]], &values[i]);
    return rs_key_of(rs_buffer_view(&census->tag));
}

rs_status rs_census_count(rs_census *census, const rs_value *stored, rs_error *err)
{
    census->entry.length = 0;
    for (size_t i = 0; i < census->columns.count; i++)
        rs_value_pack(&census->entry, &stored[i]);
    census->size++;
    return rs_spool_add(census->stored, rs_buffer_view(&census->entry), err);
}

static rs_status name_tag(rs_census *census, rs_key tag, rs_error *err)
{
    rs_text earlier;
    return rs_keymap_add(&earlier, census->named, tag, (rs_text){"", 0}, err);
}

static rs_status name_values(void *census, const rs_value *values, rs_error *err)
{
    return name_tag(census, tag_of(census, values), err);
}

static rs_status name_by_key(rs_census *census, const rs_row *row, rs_error *err)
{
    if (census->rows_have_tags)
        return name_tag(census, row->key, err);
    for (size_t i = 0; i < census->root->match.keys.count; i++)
        if (row->entry.operands[i].kind == RS_ABSENT)
            return RS_OK;
    return name_values(census, row->entry.operands, err);
}

static rs_status name_by_asking(rs_census *census, rs_store *store, const rs_row *row,
                                rs_error *err)
{
    /* A row that was written may match no longer, and only a sole hit is sure to be all of them. */
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && row->hits && i < row->hit_count; i++)
        if (row->hits[i].identity)
            status = name_values(census, row->hits[i].identity, err);
    const bool sole = row->hit_count == 1 && row->hits && row->hits->identity;
    if (status != RS_OK || sole || (row->outcome == RS_INSERTED && row->flow == RS_FLOW_UPSERT))
        return status;
    const rs_binding *root = census->root;
    const rs_query query = {.verb = RS_SELECT,
                            .table = root->table,
                            .condition = root->match.condition,
                            .operand_count = root->match.operand_count,
                            .returns = root->table->identity};
    return rs_store_scan(store, &query, row->entry.operands, name_values, census, err);
}

static void make_set(rs_census *census)
{
    if (!census->named)
        census->named =
            rs_keymap_new(census->memory_bytes - census->memory_bytes / 4, census->size);
}

rs_status rs_census_name(rs_census *census, rs_store *store, const rs_row *rows, size_t count,
                         rs_error *err)
{
    if (!census->size)
        return RS_OK;
    rs_status status = RS_OK;
    pthread_mutex_lock(&census->lock);
    make_set(census);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (i + LOOK_AHEAD < count)
            rs_keymap_prefetch_slot(census->named, rows[i + LOOK_AHEAD].key.hash);
        if (rows[i].key_state != RS_KEY_READ || rows[i].key_flaw)
            continue;
        status = census->by_key ? name_by_key(census, &rows[i], err)
                                : name_by_asking(census, store, &rows[i], err);
    }
    pthread_mutex_unlock(&census->lock);
    return status;
}

rs_status rs_census_next_unnamed(const rs_value **out, rs_census *census, rs_error *err)
{
    const size_t skip = census->by_key ? census->root->table->identity.count : 0;
    rs_text named = {"", 0};
    make_set(census);
    *out = census->unnamed;
    while (named.bytes) {
        rs_text entry;
        rs_status status = rs_spool_next(&entry, census->stored, err);
        for (size_t i = 0; status == RS_OK && i < census->columns.count; i++)
            rs_value_unpack(&census->unnamed[i], &entry);
        if (status == RS_OK)
            status =
                rs_keymap_get(&named, census->named, tag_of(census, census->unnamed + skip), err);
        if (status != RS_OK)
            return status;
    }
    return RS_OK;
}

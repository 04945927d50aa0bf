/* The stored rows go to a spool, and whatever source rows name to a set; at the end the spool is
 * read against the set. Where the match is ANDed equalities that can be judged in memory, the set
 * holds keys. For any other it holds identities, and the database says which rows a key names.
 * A row that is known by a small number, as most are, is spared the set: it gets one bit. */
#include "engine/run/seen_rows.h"

#include "engine/bind/columns.h"
#include "engine/bind/qualification.h"
#include "engine/bind/row_label.h"
#include "scratch/spool.h"

enum {
    LOOK_AHEAD = 16,  /* Rows between fetching the set's memory and using it. */
    BITS_PER_ROW = 16 /* How sparse the numbers may be, and still have bits. */
};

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
    uint8_t *bits; /* By a row's number: it is named. */
    uint64_t bit_count;
    rs_buffer tag, entry;
    rs_value *unnamed;
    rs_checkpoint *checkpoint; /* Where names are saved, or NULL. */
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
    return census;
}

void rs_census_free(rs_census *census)
{
    if (!census)
        return;
    rs_spool_free(census->stored);
    rs_keymap_free(census->named);
    free(census->bits);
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

void rs_census_save_names(rs_census *census, rs_checkpoint *checkpoint)
{
    census->checkpoint = checkpoint;
    census->rows_have_tags = false;
}

rs_text rs_census_last(const rs_census *census)
{
    return rs_buffer_view(&census->entry);
}

void rs_census_layout(rs_buffer *out, const rs_census *census)
{
    rs_buffer_text(out, census->by_key ? "by key" : "by identity");
    for (size_t i = 0; i < census->columns.count; i++)
        rs_buffer_format(out, "\n%s", census->root->table->columns[census->columns.at[i]].name);
}

/* The columns by which a row is named. */
static rs_columns tag_columns(const rs_census *census)
{
    return census->by_key ? census->root->match.keys : census->root->table->identity;
}

/* What stands in the set for a key's values, or for an identity's. */
static rs_key tag_of(rs_census *census, const rs_value *values)
{
    const rs_table *table = census->root->table;
    const rs_columns columns = tag_columns(census);
    census->tag.length = 0;
    for (size_t i = 0; i < columns.count; i++)
        rs_column_key(&census->tag, &table->columns[columns.at[i]], &values[i]);
    return rs_key_of(rs_buffer_view(&census->tag));
}

static rs_text pack(rs_census *census, const rs_value *values, size_t count)
{
    census->entry.length = 0;
    for (size_t i = 0; i < count; i++)
        rs_value_pack(&census->entry, &values[i]);
    return rs_buffer_view(&census->entry);
}

rs_status rs_census_count(rs_census *census, const rs_value *stored, rs_error *err)
{
    census->size++;
    return rs_spool_add(census->stored, pack(census, stored, census->columns.count), err);
}

static rs_status name_tag(rs_census *census, rs_key tag, rs_error *err)
{
    rs_text earlier;
    return rs_keymap_add(&earlier, census->named, tag, (rs_text){"", 0}, err);
}

static rs_status name_values(void *context, const rs_value *values, rs_error *err)
{
    rs_census *census = context;
    const rs_status status = name_tag(census, tag_of(census, values), err);
    if (status != RS_OK || !census->checkpoint)
        return status;
    return rs_checkpoint_add(census->checkpoint, RS_CHECKPOINT_NAME,
                             pack(census, values, tag_columns(census).count), err);
}

static bool has_bit(const rs_census *census, const rs_value *identity)
{
    return identity && identity->kind == RS_INTEGER &&
           (uint64_t)identity->integer < census->bit_count;
}

/* Whether the row has one hit, which has a bit. That is then set. */
static bool name_by_bit(rs_census *census, const rs_row *row)
{
    if (row->hit_count != 1 || !row->hits || !has_bit(census, row->hits->identity))
        return false;
    const uint64_t number = (uint64_t)row->hits->identity->integer;
    census->bits[number / 8] |= (uint8_t)(1U << number % 8);
    return true;
}

static rs_status name_by_key(rs_census *census, const rs_row *row, rs_error *err)
{
    if (rs_qualification_is_void(&census->root->match, row->entry.operands))
        return RS_OK;
    if (census->rows_have_tags)
        return name_tag(census, row->key, err);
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
    if (census->named)
        return;
    census->named = rs_keymap_new(census->memory_bytes / 2, 0);
    if (census->root->table->identity.count > 1 || census->checkpoint)
        return;
    census->bit_count = rs_min(census->size * BITS_PER_ROW, census->memory_bytes / 4 * 8);
    census->bits = rs_alloc(census->bit_count / 8 + 1, 1);
}

static bool unpack(rs_census *census, rs_text entry, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!rs_value_unpack(&census->unnamed[i], &entry))
            return false;
    return entry.length == 0;
}

rs_status rs_census_restore_row(bool *sound, rs_census *census, rs_text entry, rs_error *err)
{
    *sound = unpack(census, entry, census->columns.count);
    return *sound ? rs_census_count(census, census->unnamed, err) : RS_OK;
}

rs_status rs_census_restore_name(bool *sound, rs_census *census, rs_text entry, rs_error *err)
{
    make_set(census);
    *sound = unpack(census, entry, tag_columns(census).count);
    return *sound ? name_tag(census, tag_of(census, census->unnamed), err) : RS_OK;
}

rs_status rs_census_name(rs_census *census, rs_store *store, const rs_row *rows, size_t count,
                         rs_error *err)
{
    if (!census->size)
        return RS_OK;
    rs_status status = RS_OK;
    make_set(census);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (i + LOOK_AHEAD < count)
            rs_keymap_prefetch_slot(census->named, rows[i + LOOK_AHEAD].key.hash);
        if (census->checkpoint && rows[i].outcome == RS_RESUMED)
            continue;
        if (rows[i].key_state != RS_KEY_READ || rows[i].key_flaw || name_by_bit(census, &rows[i]))
            continue;
        status = census->by_key ? name_by_key(census, &rows[i], err)
                                : name_by_asking(census, store, &rows[i], err);
    }
    return status;
}

static rs_status is_named(bool *out, rs_census *census, rs_text entry, rs_error *err)
{
    rs_value *row = census->unnamed;
    rs_value_unpack(row, &entry);
    *out = has_bit(census, row) && census->bits[row->integer / 8] >> row->integer % 8 & 1;
    if (*out)
        return RS_OK;
    for (size_t i = 1; i < census->columns.count; i++)
        rs_value_unpack(&row[i], &entry);
    const size_t skip = census->by_key ? census->root->table->identity.count : 0;
    rs_text found = {0};
    const rs_status status = rs_keymap_get(&found, census->named, tag_of(census, row + skip), err);
    *out = found.bytes != NULL;
    return status;
}

rs_status rs_census_next_unnamed(const rs_value **out, rs_census *census, rs_error *err)
{
    make_set(census);
    *out = census->unnamed;
    rs_status status = RS_OK;
    for (bool named = true; status == RS_OK && named;) {
        rs_text entry;
        status = rs_spool_next(&entry, census->stored, err);
        if (status == RS_OK)
            status = is_named(&named, census, entry, err);
    }
    return status;
}

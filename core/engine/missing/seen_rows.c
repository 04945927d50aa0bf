/* The stored rows go to a spool, and whatever source rows name to a set; at the end the spool is
 * read against the set. Where the match is ANDed equalities that can be judged in memory, the set
 * holds keys. For any other it holds identities, and the database says which rows a key names.
 * A row that is known by a small number, as most are, is spared the set: it gets one bit. */
#include "engine/missing/seen_rows.h"

#include "engine/bind/columns.h"
#include "engine/bind/qualification.h"
#include "engine/bind/row_label.h"
#include "scratch/spool.h"

enum {
    LOOK_AHEAD = 16,  /* Rows between fetching the set's memory and using it. */
    BITS_PER_ROW = 16 /* How sparse the numbers may be, and still have bits. */
};

struct rs_seen_rows {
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
    rs_missing_log *missing_log; /* Where names are saved, or NULL. */
};

rs_seen_rows *rs_seen_rows_new(const rs_binding *root, size_t memory_bytes)
{
    rs_seen_rows *seen_rows = rs_alloc(1, sizeof *seen_rows);
    const rs_qualification *match = &root->match;
    seen_rows->root = root;
    seen_rows->memory_bytes = memory_bytes;
    seen_rows->by_key = match->keys.count > 0;
    for (size_t i = 0; i < match->keys.count; i++)
        seen_rows->by_key &= rs_column_key_is_exact(&root->table->columns[match->keys.at[i]]);
    seen_rows->rows_have_tags = seen_rows->by_key;
    for (size_t i = 0; i < match->operand_count; i++)
        seen_rows->rows_have_tags &= !(match->operands[i].uses & RS_USES_LOOKUP);
    const rs_columns names =
        seen_rows->by_key ? match->keys : rs_row_label_columns(root, &seen_rows->arena);
    seen_rows->columns = rs_columns_join(root->table->identity, names, &seen_rows->arena);
    seen_rows->unnamed =
        rs_arena_array(&seen_rows->arena, seen_rows->columns.count, sizeof(rs_value));
    seen_rows->stored = rs_spool_new(memory_bytes / 4);
    return seen_rows;
}

void rs_seen_rows_free(rs_seen_rows *seen_rows)
{
    if (!seen_rows)
        return;
    rs_spool_free(seen_rows->stored);
    rs_keymap_free(seen_rows->named);
    free(seen_rows->bits);
    rs_buffer_free(&seen_rows->tag);
    rs_buffer_free(&seen_rows->entry);
    rs_arena_free(&seen_rows->arena);
    free(seen_rows);
}

rs_columns rs_seen_rows_columns(const rs_seen_rows *seen_rows)
{
    return seen_rows->columns;
}

uint64_t rs_seen_rows_size(const rs_seen_rows *seen_rows)
{
    return seen_rows->size;
}

void rs_seen_rows_save_names(rs_seen_rows *seen_rows, rs_missing_log *missing_log)
{
    seen_rows->missing_log = missing_log;
    seen_rows->rows_have_tags = false;
}

rs_text rs_seen_rows_last(const rs_seen_rows *seen_rows)
{
    return rs_buffer_view(&seen_rows->entry);
}

void rs_seen_rows_layout(rs_buffer *out, const rs_seen_rows *seen_rows)
{
    rs_buffer_text(out, seen_rows->by_key ? "by key" : "by identity");
    for (size_t i = 0; i < seen_rows->columns.count; i++)
        rs_buffer_format(out, "\n%s",
                         seen_rows->root->table->columns[seen_rows->columns.at[i]].name);
}

/* The columns by which a row is named. */
static rs_columns tag_columns(const rs_seen_rows *seen_rows)
{
    return seen_rows->by_key ? seen_rows->root->match.keys : seen_rows->root->table->identity;
}

/* What stands in the set for a key's values, or for an identity's. */
static rs_key tag_of(rs_seen_rows *seen_rows, const rs_value *values)
{
    const rs_table *table = seen_rows->root->table;
    const rs_columns columns = tag_columns(seen_rows);
    seen_rows->tag.length = 0;
    for (size_t i = 0; i < columns.count; i++)
        rs_column_key(&seen_rows->tag, &table->columns[columns.at[i]], &values[i]);
    return rs_key_of(rs_buffer_view(&seen_rows->tag));
}

static rs_text pack(rs_seen_rows *seen_rows, const rs_value *values, size_t count)
{
    seen_rows->entry.length = 0;
    for (size_t i = 0; i < count; i++)
        rs_value_pack(&seen_rows->entry, &values[i]);
    return rs_buffer_view(&seen_rows->entry);
}

rs_status rs_seen_rows_add(rs_seen_rows *seen_rows, const rs_value *stored, rs_error *err)
{
    seen_rows->size++;
    return rs_spool_add(seen_rows->stored, pack(seen_rows, stored, seen_rows->columns.count), err);
}

static rs_status name_tag(rs_seen_rows *seen_rows, rs_key tag, rs_error *err)
{
    rs_text earlier;
    return rs_keymap_add(&earlier, seen_rows->named, tag, (rs_text){"", 0}, err);
}

static rs_status name_values(void *context, const rs_value *values, rs_error *err)
{
    rs_seen_rows *seen_rows = context;
    const rs_status status = name_tag(seen_rows, tag_of(seen_rows, values), err);
    if (status != RS_OK || !seen_rows->missing_log)
        return status;
    return rs_missing_log_add(seen_rows->missing_log, RS_MISSING_LOG_NAME,
                              pack(seen_rows, values, tag_columns(seen_rows).count), err);
}

static bool has_bit(const rs_seen_rows *seen_rows, const rs_value *identity)
{
    return identity && identity->kind == RS_INTEGER &&
           (uint64_t)identity->integer < seen_rows->bit_count;
}

/* Whether the row has one match, which has a bit. That is then set. */
static bool name_by_bit(rs_seen_rows *seen_rows, const rs_row *row)
{
    if (row->match_count != 1 || !row->matches || !has_bit(seen_rows, row->matches->identity))
        return false;
    const uint64_t number = (uint64_t)row->matches->identity->integer;
    seen_rows->bits[number / 8] |= (uint8_t)(1U << number % 8);
    return true;
}

static rs_status name_by_key(rs_seen_rows *seen_rows, const rs_row *row, rs_error *err)
{
    if (rs_qualification_is_void(&seen_rows->root->match, row->entry.operands))
        return RS_OK;
    if (seen_rows->rows_have_tags)
        return name_tag(seen_rows, row->key, err);
    return name_values(seen_rows, row->entry.operands, err);
}

static rs_status name_by_asking(rs_seen_rows *seen_rows, rs_store *store, const rs_row *row,
                                rs_error *err)
{
    /* A row that was written may match no longer, and only a sole match is sure to be all of them.
     */
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && row->matches && i < row->match_count; i++)
        if (row->matches[i].identity)
            status = name_values(seen_rows, row->matches[i].identity, err);
    const bool sole = row->match_count == 1 && row->matches && row->matches->identity;
    if (status != RS_OK || sole || (row->outcome == RS_INSERTED && row->flow == RS_FLOW_UPSERT))
        return status;
    const rs_binding *root = seen_rows->root;
    const rs_query query = {.verb = RS_SELECT,
                            .table = root->table,
                            .condition = root->match.condition,
                            .operand_count = root->match.operand_count,
                            .returns = root->table->identity};
    return rs_store_scan(store, &query, row->entry.operands, name_values, seen_rows, err);
}

static void make_set(rs_seen_rows *seen_rows)
{
    if (seen_rows->named)
        return;
    seen_rows->named = rs_keymap_new(seen_rows->memory_bytes / 2, 0);
    if (seen_rows->root->table->identity.count > 1 || seen_rows->missing_log)
        return;
    seen_rows->bit_count = rs_min(seen_rows->size * BITS_PER_ROW, seen_rows->memory_bytes / 4 * 8);
    seen_rows->bits = rs_alloc(seen_rows->bit_count / 8 + 1, 1);
}

static bool unpack(rs_seen_rows *seen_rows, rs_text entry, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!rs_value_unpack(&seen_rows->unnamed[i], &entry))
            return false;
    return entry.length == 0;
}

rs_status rs_seen_rows_restore_row(bool *sound, rs_seen_rows *seen_rows, rs_text entry,
                                   rs_error *err)
{
    *sound = unpack(seen_rows, entry, seen_rows->columns.count);
    return *sound ? rs_seen_rows_add(seen_rows, seen_rows->unnamed, err) : RS_OK;
}

rs_status rs_seen_rows_restore_name(bool *sound, rs_seen_rows *seen_rows, rs_text entry,
                                    rs_error *err)
{
    make_set(seen_rows);
    *sound = unpack(seen_rows, entry, tag_columns(seen_rows).count);
    return *sound ? name_tag(seen_rows, tag_of(seen_rows, seen_rows->unnamed), err) : RS_OK;
}

rs_status rs_seen_rows_mark(rs_seen_rows *seen_rows, rs_store *store, const rs_row *rows,
                            size_t count, rs_error *err)
{
    if (!seen_rows->size)
        return RS_OK;
    rs_status status = RS_OK;
    make_set(seen_rows);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (i + LOOK_AHEAD < count)
            rs_keymap_prefetch_slot(seen_rows->named, rows[i + LOOK_AHEAD].key.hash);
        if (seen_rows->missing_log && rows[i].outcome == RS_RESUMED)
            continue;
        if (rows[i].key_state != RS_KEY_READ || rows[i].key_reason ||
            name_by_bit(seen_rows, &rows[i]))
            continue;
        status = seen_rows->by_key ? name_by_key(seen_rows, &rows[i], err)
                                   : name_by_asking(seen_rows, store, &rows[i], err);
    }
    return status;
}

static rs_status is_named(bool *out, rs_seen_rows *seen_rows, rs_text entry, rs_error *err)
{
    rs_value *row = seen_rows->unnamed;
    rs_value_unpack(row, &entry);
    *out = has_bit(seen_rows, row) && seen_rows->bits[row->integer / 8] >> row->integer % 8 & 1;
    if (*out)
        return RS_OK;
    for (size_t i = 1; i < seen_rows->columns.count; i++)
        rs_value_unpack(&row[i], &entry);
    const size_t skip = seen_rows->by_key ? seen_rows->root->table->identity.count : 0;
    rs_text found = {0};
    const rs_status status =
        rs_keymap_get(&found, seen_rows->named, tag_of(seen_rows, row + skip), err);
    *out = found.bytes != NULL;
    return status;
}

rs_status rs_seen_rows_next_unseen(const rs_value **out, rs_seen_rows *seen_rows, rs_error *err)
{
    make_set(seen_rows);
    *out = seen_rows->unnamed;
    rs_status status = RS_OK;
    for (bool named = true; status == RS_OK && named;) {
        rs_text entry;
        status = rs_spool_next(&entry, seen_rows->stored, err);
        if (status == RS_OK)
            status = is_named(&named, seen_rows, entry, err);
    }
    return status;
}

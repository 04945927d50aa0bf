/* Remember the lookups' answers, and forget those that a write may have changed. */
#include "engine/transform/lookup_sites.h"

#include "state/xref.h"

void rs_lookups_forget_all(rs_lookups *lookups)
{
    rs_keymap_free(lookups->answers);
    lookups->answers = rs_keymap_new(lookups->context->options.memory_bytes / 16, 0);
}

/* `values` is a key of the site; or with `is_row`, a whole row of its table. */
static rs_key key_of(rs_lookups *lookups, size_t number, const rs_value *values, bool is_row)
{
    const rs_lookup_source *source = &lookups->sites[number]->source;
    lookups->key.length = 0;
    rs_buffer_varint(&lookups->key, number);
    if (!source->table)
        rs_value_pack(&lookups->key, values);
    for (size_t i = 0; source->table && i < source->columns.count; i++) {
        const size_t column = source->columns.at[i];
        rs_column_key(&lookups->key, &source->table->columns[column], &values[is_row ? column : i]);
    }
    return rs_key_of(rs_buffer_view(&lookups->key));
}

rs_key rs_lookups_key(rs_lookups *lookups, size_t number, const rs_value *values)
{
    return key_of(lookups, number, values, false);
}

rs_status rs_lookups_recall(rs_value *answer, size_t *found, rs_lookups *lookups,
                            const rs_lookup_site *s, rs_key key, rs_arena *arena, rs_error *err)
{
    rs_text known;
    uint64_t age = 0;
    const rs_status status = rs_keymap_get(&known, lookups->answers, key, err);
    if (status != RS_OK)
        return status;
    if (!known.bytes || !rs_text_varint(&age, &known) || age != s->age)
        return RS_DONE;
    *found = (size_t)*known.bytes;
    rs_value_unpack(answer, &(rs_text){known.bytes + 1, known.length - 1});
    *answer = rs_value_copy(arena, answer);
    return RS_OK;
}

rs_status rs_lookups_remember(rs_lookups *lookups, const rs_lookup_site *s, rs_key key,
                              const rs_value *answer, size_t found, rs_error *err)
{
    lookups->answer.length = 0;
    rs_buffer_varint(&lookups->answer, s->age);
    rs_buffer_byte(&lookups->answer, (char)found);
    rs_value_pack(&lookups->answer, answer);
    const rs_status status =
        rs_keymap_put(lookups->answers, key, rs_buffer_view(&lookups->answer), err);
    if (rs_keymap_spilled(lookups->answers))
        rs_lookups_forget_all(lookups);
    return status;
}

static bool reads(const rs_lookups *lookups, const rs_lookup_site *s, const rs_table *table)
{
    return s->source.table && s->store == lookups->context->store &&
           strcmp(s->source.table->name, table->name) == 0;
}

/* Whether it may read the table's rows under another name, as a partition's or its parent's. */
static bool reads_related(const rs_lookups *lookups, const rs_lookup_site *s, const rs_table *table)
{
    return s->source.table && s->store == lookups->context->store && table->shares_rows &&
           s->source.table->shares_rows && !reads(lookups, s, table);
}

bool rs_lookups_read_back(const rs_lookups *lookups)
{
    for (const rs_binding *b = lookups->context->root; b; b = rs_binding_next(b))
        for (size_t i = 0; i < lookups->count; i++)
            if (reads(lookups, lookups->sites[i], b->table) ||
                reads_related(lookups, lookups->sites[i], b->table))
                return true;
    return false;
}

rs_status rs_lookups_begin(rs_lookups *lookups, bool changed_by_others, rs_error *err)
{
    lookups->in_transaction = true;
    for (size_t i = 0; i < lookups->count; i++) {
        rs_lookup_site *s = lookups->sites[i];
        bool changed = changed_by_others || s->locks;
        if (s->store != lookups->context->store) {
            const rs_status status = rs_store_changed_by_others(&changed, s->store, err);
            if (status != RS_OK)
                return status;
        }
        for (size_t j = 0; changed && j < lookups->count; j++)
            lookups->sites[j]->age += j == i || (!s->locks && lookups->sites[j]->store == s->store);
    }
    return RS_OK;
}

/* Whether a write can change rows that it does not name. */
static bool spreads(const rs_write *write)
{
    const rs_table *table = write->binding->table;
    for (size_t i = 0; write->verb != RS_INSERT && i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if ((write->verb == RS_DELETE ? key->cascades_delete : key->cascades_update) &&
            strcmp(key->parent, table->name) == 0)
            return true;
    }
    return table->has_triggers;
}

/* An answer of age 0 is void at any age. */
static rs_status forget(rs_lookups *lookups, rs_key key, rs_error *err)
{
    const rs_status status = rs_keymap_put(lookups->answers, key, (rs_text){"", 1}, err);
    if (rs_keymap_spilled(lookups->answers))
        rs_lookups_forget_all(lookups);
    return status;
}

static bool has_exact_keys(const rs_lookup_source *source)
{
    for (size_t i = 0; i < source->columns.count; i++)
        if (!rs_column_key_is_exact(&source->table->columns[source->columns.at[i]]))
            return false;
    return true;
}

static rs_status follow(rs_lookups *lookups, size_t number, const rs_write *write, rs_error *err)
{
    rs_lookup_site *s = lookups->sites[number];
    if (!s->source.table || s->store != lookups->context->store)
        return RS_OK;
    const bool direct = reads(lookups, s, write->binding->table);
    if (spreads(write) || s->source.table->is_view ||
        reads_related(lookups, s, write->binding->table) ||
        (direct && !has_exact_keys(&s->source))) {
        s->age++;
        return RS_OK;
    }
    const rs_value *const images[] = {write->before, write->after};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && direct && i < RS_COUNT(images); i++)
        if (images[i])
            status = forget(lookups, key_of(lookups, number, images[i], true), err);
    return status;
}

rs_status rs_lookups_follow(rs_lookups *lookups, const rs_write *writes, rs_error *err)
{
    rs_status status = RS_OK;
    for (; writes; writes = writes->next)
        for (size_t i = 0; status == RS_OK && i < lookups->count; i++)
            status = follow(lookups, i, writes, err);
    return status;
}

rs_status rs_lookups_follow_pairs(rs_lookups *lookups, const rs_edits *pairs, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; i < lookups->count; i++) {
        const rs_lookup_site *s = lookups->sites[i];
        for (size_t j = 0; status == RS_OK && !s->source.table && j < pairs->count; j++) {
            const rs_value *key = rs_xref_edited_key(&pairs->items[j], s->source.side);
            status = forget(lookups, rs_lookups_key(lookups, i, key), err);
        }
    }
    return status;
}

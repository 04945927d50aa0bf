/* Decide whether a row has changed: by its checksum, or by its fields. */
#include "engine/transform/compare.h"

#include "base/text.h"

static void add_entry(rs_buffer *message, const rs_entry *entry, const rs_binding *binding)
{
    rs_checksum_values(message, entry->values, binding->checksum_order, binding->checksum_count);
    for (size_t i = 0; i < binding->child_count; i++) {
        const rs_binding *child = &binding->children[binding->child_order[i]];
        const rs_entries *rows = &entry->parts[binding->child_order[i]];
        const rs_value count = rs_value_integer((int64_t)rows->count);
        rs_checksum_name(message, child->spec->table);
        rs_checksum_value(message, &count);
        for (size_t j = 0; j < rows->count; j++) {
            rs_buffer_add(message, child->checksum_names.bytes, child->checksum_names.length);
            add_entry(message, &rows->at[j], child);
        }
    }
}

rs_digest rs_entry_checksum(const rs_entry *entry, rs_converter *converter)
{
    converter->scratch.length = 0;
    add_entry(&converter->scratch, entry, converter->context->root);
    rs_hasher_add(converter->hasher, rs_buffer_view(&converter->scratch));
    return rs_hasher_finish(converter->hasher);
}

static rs_digest give_checksum(rs_row *row, rs_converter *converter)
{
    const rs_digest digest = rs_entry_checksum(&row->entry, converter);
    char *hex = rs_arena_take(converter->scope.arena, RS_DIGEST_HEX);
    rs_digest_to_text(hex, &digest);
    row->entry.values[converter->context->root->mapping_count] = rs_value_text(hex, RS_DIGEST_HEX);
    return digest;
}

void rs_row_set_checksum(rs_row *row, rs_converter *converter)
{
    const rs_binding *root = converter->context->root;
    if (root->checksum != RS_NO_COLUMN && row->entry.values[root->mapping_count].kind != RS_TEXT)
        give_checksum(row, converter);
}

/* 96 bits of two hashes: a change goes unseen about once in 10^29. */
static rs_row_hash row_hash_of_hashes(uint64_t first, uint64_t second)
{
    return (rs_row_hash){{(uint32_t)first, (uint32_t)(first >> 32), (uint32_t)second}};
}

static rs_row_hash row_hash_of(rs_text bytes)
{
    return row_hash_of_hashes(rs_hash(bytes, 1), rs_hash(bytes, 2));
}

/* A digest is mixed already, and need only be folded, so that each of its digits counts. */
static rs_row_hash row_hash_of_digest(rs_digest digest)
{
    uint64_t words[4];
    memcpy(words, digest.bytes, sizeof words);
    return row_hash_of_hashes(words[0] + words[1] + words[2], words[3] ^ words[3] >> 32);
}

static void give_row_hash(rs_row *row, rs_converter *converter)
{
    const rs_binding *root = converter->context->root;
    const rs_value *values = row->entry.values;
    rs_buffer *canonical = &converter->scratch;
    switch (root->compare) {
    case RS_COMPARE_CHECKSUM:
        row->row_hash = row_hash_of_digest(give_checksum(row, converter));
        break;
    case RS_COMPARE_FIELDS:
        canonical->length = 0;
        for (size_t i = 0; i < root->checksum_count; i++) {
            const size_t at = root->checksum_order[i];
            if (values[at].kind == RS_ABSENT)
                return;
            rs_column_canonical(canonical, &root->search.table->columns[root->search.columns[at]],
                                &values[at]);
        }
        row->row_hash = row_hash_of(rs_buffer_view(canonical));
        break;
    case RS_COMPARE_NONE:
        return;
    }
    row->has_row_hash = true;
}

rs_status rs_row_prepare(rs_row *row, rs_converter *converter, bool with_checksum, rs_error *err)
{
    rs_status status = rs_row_apply_filter(row, converter, err);
    if (status == RS_OK)
        status = rs_row_convert(row, converter, err);
    if (status != RS_OK || row->decided || row->flow == RS_FLOW_DELETE)
        return status;
    give_row_hash(row, converter);
    if (with_checksum)
        rs_row_set_checksum(row, converter);
    return RS_OK;
}

rs_columns rs_compared_columns(const rs_binding *binding, const rs_search *search, rs_arena *arena)
{
    rs_columns columns = {0};
    if (binding->compare == RS_COMPARE_CHECKSUM)
        rs_columns_add(&columns, search->checksum, arena);
    for (size_t i = 0; binding->compare == RS_COMPARE_FIELDS && i < binding->checksum_count; i++)
        rs_columns_add(&columns, search->columns[binding->checksum_order[i]], arena);
    return columns;
}

bool rs_stored_row_hash(rs_row_hash *out, const rs_value *compared, const rs_binding *binding,
                        rs_buffer *scratch)
{
    rs_digest digest;
    if (binding->compare == RS_COMPARE_CHECKSUM && compared->kind == RS_TEXT &&
        rs_digest_parse(&digest, rs_value_bytes(compared))) {
        *out = row_hash_of_digest(digest);
        return true;
    }
    if (binding->compare != RS_COMPARE_FIELDS)
        return false;
    const rs_search *search = &binding->search;
    scratch->length = 0;
    for (size_t i = 0; i < binding->checksum_count; i++)
        rs_column_canonical(scratch,
                            &search->table->columns[search->columns[binding->checksum_order[i]]],
                            &compared[i]);
    *out = row_hash_of(rs_buffer_view(scratch));
    return true;
}

bool rs_column_holds(const rs_column *column, const rs_value *stored, const rs_value *value,
                     rs_buffer *scratch)
{
    if (value->kind == RS_ABSENT)
        return true;
    scratch->length = 0;
    rs_column_canonical(scratch, column, stored);
    const size_t half = scratch->length;
    rs_column_canonical(scratch, column, value);
    return rs_text_equal((rs_text){scratch->bytes, half},
                         (rs_text){scratch->bytes + half, scratch->length - half});
}

bool rs_stored_is_same(const rs_value *compared, const rs_value *values, const rs_binding *binding,
                       const rs_search *search, rs_buffer *scratch)
{
    if (binding->compare == RS_COMPARE_CHECKSUM)
        return rs_value_identical(compared, &values[binding->mapping_count]);
    for (size_t i = 0; binding->compare == RS_COMPARE_FIELDS && i < binding->checksum_count; i++) {
        const size_t at = binding->checksum_order[i];
        const rs_column *column = &search->table->columns[search->columns[at]];
        if (!rs_column_holds(column, &compared[i], &values[at], scratch))
            return false;
    }
    return binding->compare == RS_COMPARE_FIELDS;
}

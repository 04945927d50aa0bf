/* Match By Request ID: number the rows that come without one. */
#include "engine/request_id.h"

#include <inttypes.h>

enum { ID_WIDTH = 15 };

/* The number in an ID that is the prefix and then only digits; 0 for any other. */
static uint64_t number_in(const rs_value *id, const char *prefix)
{
    if (id->kind == RS_INTEGER)
        return id->integer > 0 ? (uint64_t)id->integer : 0;
    size_t at = strlen(prefix);
    if (id->kind != RS_TEXT || id->length < at || memcmp(id->bytes, prefix, at) != 0)
        return 0;
    uint64_t number = 0;
    for (; at < id->length; at++) {
        if (id->bytes[at] < '0' || id->bytes[at] > '9' || number > INT64_MAX / 10)
            return 0;
        number = number * 10 + (uint64_t)(id->bytes[at] - '0');
    }
    return number;
}

static rs_status next_id(rs_value *out, rs_writer *writer, rs_error *err)
{
    const rs_binding *root = writer->setup->root;
    const char *prefix = writer->setup->spec->id_prefix;
    if (!writer->knows_id) {
        uint64_t highest = 0;
        const rs_status status = rs_store_highest(&highest, writer->store, root->table,
                                                  root->written.at[root->id], prefix, err);
        if (status != RS_OK)
            return status;
        writer->last_id = highest;
        writer->knows_id = true;
    }
    const int digits = ID_WIDTH - (int)rs_min(strlen(prefix), ID_WIDTH);
    if (root->mappings[root->id].conversion.type == RS_TYPE_TEXT)
        *out = rs_value_string(
            rs_arena_format(&writer->arena, "%s%0*" PRIu64, prefix, digits, ++writer->last_id));
    else
        *out = rs_value_integer((int64_t)++writer->last_id);
    return RS_OK;
}

rs_status rs_request_ids_give(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    const rs_binding *root = writer->setup->root;
    if (root->id == RS_NO_MAPPING || writer->setup->spec->alternate_table)
        return RS_OK;
    const rs_column *column = root->mappings[root->id].column;
    const bool database_numbers = column->automatic && column->type != RS_TYPE_TEXT;
    uint64_t highest = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (rows[i]->outcome != RS_INSERTED)
            continue;
        rs_value *id = &rows[i]->entry.values[root->id];
        if (rows[i]->key_state == RS_KEY_READ) {
            const uint64_t number = number_in(id, writer->setup->spec->id_prefix);
            highest = number > highest ? number : highest;
            continue;
        }
        rs_writer_drop_index(writer); /* It would not know the new row by its ID. */
        id->kind = RS_ABSENT;
        if (!database_numbers)
            status = next_id(id, writer, err);
    }
    if (highest > writer->last_id)
        writer->last_id = highest;
    if (status != RS_OK || !highest || !database_numbers)
        return status;
    return rs_store_number_past(writer->store, root->table, root->written.at[root->id],
                                (int64_t)highest, err);
}

/* Match By Request ID: number the rows that come without one. */
#include "engine/write/request_id.h"

#include "engine/write/writer.h"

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

static bool gives_ids(const rs_context *context)
{
    return context->root->id != RS_NO_MAPPING && !context->spec->alternate_table &&
           !context->root->table->assigns_ids;
}

bool rs_request_ids_are_ours(const rs_context *context)
{
    const rs_column *column =
        gives_ids(context) ? context->root->mappings[context->root->id].column : NULL;
    return column && (!column->automatic || column->type == RS_TYPE_TEXT);
}

/* A rollback would not take back the moving of a server's sequence. So a preview leaves it alone,
 * and from the first given ID on, numbers rows as the moved sequence would. */
static bool spares_sequence(const rs_writer *writer)
{
    return gives_ids(writer->context) && writer->context->options.dry_run &&
           rs_store_about(writer->connection.store)->round_trips;
}

/* The ID that comes `step` after `least`, or after the highest one stored if that is higher. */
static rs_status next_id(rs_value *out, rs_writer *writer, uint64_t least, uint64_t step,
                         rs_error *err)
{
    const rs_binding *root = writer->context->root;
    const char *prefix = writer->context->spec->id_prefix;
    if (!writer->request_ids.known) {
        const rs_status status =
            rs_store_highest(&writer->request_ids.highest, writer->connection.store, root->table,
                             root->written.at[root->id], prefix, err);
        if (status != RS_OK)
            return status;
        writer->request_ids.known = true;
    }
    const uint64_t number =
        (writer->request_ids.highest > least ? writer->request_ids.highest : least) + step;
    const int digits = ID_WIDTH - (int)rs_min(strlen(prefix), ID_WIDTH);
    if (root->mappings[root->id].conversion.type == RS_TYPE_TEXT)
        *out = rs_value_string(
            rs_arena_format(&writer->arena, "%s%0*" PRIu64, prefix, digits, number));
    else
        *out = rs_value_integer((int64_t)number);
    return RS_OK;
}

static uint64_t highest_inserted(const rs_context *context, rs_row *const *rows, size_t count)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i]->outcome != RS_INSERTED)
            continue;
        const rs_value *id = &rows[i]->entry.values[context->root->id];
        const uint64_t number = number_in(id, context->spec->id_prefix);
        highest = number > highest ? number : highest;
    }
    return highest;
}

rs_status rs_request_ids_give(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err)
{
    const rs_binding *root = writer->context->root;
    if (!gives_ids(writer->context))
        return RS_OK;
    const bool ours = rs_request_ids_are_ours(writer->context);
    const uint64_t highest = ours ? 0 : highest_inserted(writer->context, rows, count);
    const bool numbers =
        ours || (spares_sequence(writer) && (highest || writer->request_ids.highest));
    uint64_t given = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (rows[i]->outcome != RS_INSERTED || rows[i]->key_state == RS_KEY_READ)
            continue;
        rs_writer_drop_index(writer); /* It would not know the new row by its ID. */
        rs_value *id = &rows[i]->entry.values[root->id];
        id->kind = RS_ABSENT;
        if (numbers)
            status = next_id(id, writer, highest, ++given, err);
    }
    if (status != RS_OK || !highest || numbers)
        return status;
    return rs_store_number_past(writer->connection.store, root->table, root->written.at[root->id],
                                (int64_t)highest, err);
}

void rs_request_ids_keep(rs_writer *writer, rs_row *const *rows, size_t count)
{
    if (!rs_request_ids_are_ours(writer->context) && !spares_sequence(writer))
        return;
    const uint64_t highest = highest_inserted(writer->context, rows, count);
    if (highest > writer->request_ids.highest)
        writer->request_ids.highest = highest;
}

/* Show a record, or keep it for later. */
#include "source/format.h"

rs_text rs_record_show(rs_arena *arena, const rs_record *record)
{
    const rs_format *format = record->origin->layout->format;
    if (!format->show)
        return record->raw;
    rs_buffer shown = {0};
    format->show(&shown, record, arena);
    const rs_text text = {rs_arena_copy(arena, shown.bytes, shown.length), shown.length};
    rs_buffer_free(&shown);
    return text;
}

static const char *own_text(const rs_record *record, const char *name, rs_arena *arena)
{
    const rs_value value = record->origin->layout->format->rejects->own_field(record, name, arena);
    return value.kind == RS_TEXT && value.length ? rs_value_copy(arena, &value).bytes : NULL;
}

rs_record_place rs_record_first_place(const rs_record *record, rs_arena *arena)
{
    const char *slash = strrchr(record->origin->name, '/');
    rs_record_place place = {slash ? slash + 1 : record->origin->name, record->line};
    if (!record->origin->layout->is_rejects)
        return place;
    const char *file = own_text(record, RS_FILE_FIELD, arena);
    const char *line = own_text(record, RS_LINE_FIELD, arena);
    return (rs_record_place){file ? file : place.file,
                             line ? strtoull(line, NULL, 10) : place.line};
}

rs_record_place rs_reject_place(const rs_source *source, const rs_record *record, rs_arena *arena)
{
    /* A record with no line is being compared with another by its content. */
    if (!rs_source_describe(source)->keeps_place || !record->line)
        return (rs_record_place){NULL, record->line};
    return rs_record_first_place(record, arena);
}

static void pack_item(rs_buffer *out, const rs_item *item, const rs_shape *shape)
{
    for (size_t slot = 0; slot < shape->field_count; slot++)
        rs_value_pack(out, &item->cells[slot]);
    for (size_t i = 0; i < shape->part_count; i++) {
        rs_buffer_varint(out, item->parts[i].count);
        for (size_t j = 0; j < item->parts[i].count; j++)
            pack_item(out, &item->parts[i].items[j], &shape->parts[i]);
    }
}

static void pack_string(rs_buffer *out, const char *string)
{
    const rs_value value = rs_value_string(string);
    rs_value_pack(out, &value);
}

void rs_record_pack(rs_buffer *out, const rs_record *record, const rs_shape *shape)
{
    const rs_value raw = rs_value_blob(record->raw.bytes, record->raw.length);
    rs_buffer_add(out, &record->origin, sizeof record->origin);
    rs_buffer_varint(out, record->line);
    rs_value_pack(out, &raw);
    pack_string(out, record->malformed ? record->malformed->cause : NULL);
    if (record->malformed)
        pack_string(out, record->malformed->detail);
    pack_item(out, &record->item, shape);
}

static rs_value unpack_value(rs_text *packed, rs_arena *arena)
{
    rs_value value = {.kind = RS_NULL};
    rs_value_unpack(&value, packed);
    return value.kind == RS_FAULT ? rs_value_copy(arena, &value) : value;
}

static const char *unpack_string(rs_text *packed, rs_arena *arena)
{
    const rs_value value = unpack_value(packed, arena);
    return value.kind == RS_NULL ? NULL : rs_arena_copy(arena, value.bytes, value.length);
}

static rs_item unpack_item(rs_text *packed, const rs_shape *shape, rs_arena *arena)
{
    rs_value *cells = rs_arena_take(arena, shape->field_count * sizeof *cells);
    for (size_t slot = 0; slot < shape->field_count; slot++)
        cells[slot] = unpack_value(packed, arena);
    rs_part *parts = rs_arena_take(arena, shape->part_count * sizeof *parts);
    for (size_t i = 0; i < shape->part_count; i++) {
        uint64_t count;
        rs_text_varint(&count, packed);
        rs_item *items = rs_arena_take(arena, count * sizeof *items);
        for (size_t j = 0; j < count; j++)
            items[j] = unpack_item(packed, &shape->parts[i], arena);
        parts[i] = (rs_part){items, count};
    }
    return (rs_item){cells, parts};
}

void rs_record_unpack(rs_record *out, rs_text packed, const rs_shape *shape, rs_arena *arena)
{
    *out = (rs_record){0};
    memcpy(&out->origin, packed.bytes, sizeof out->origin);
    packed.bytes += sizeof out->origin;
    packed.length -= sizeof out->origin;
    rs_text_varint(&out->line, &packed);
    const rs_value raw = unpack_value(&packed, arena);
    out->raw = rs_value_bytes(&raw);
    const char *cause = unpack_string(&packed, arena);
    if (cause) {
        rs_reject_reason *reason = rs_arena_take(arena, sizeof *reason);
        *reason = (rs_reject_reason){.cause = cause, .detail = unpack_string(&packed, arena)};
        out->malformed = reason;
    }
    out->item = unpack_item(&packed, shape, arena);
}

/* A row's fingerprint, and the reason why it was rejected. */
#include "engine/bind/row.h"

#include "base/text.h"

enum { LONGEST_SHOWN = 120 };

const rs_reject_reason *rs_reject_reason_keep(rs_arena *arena, const rs_reject_reason *reason)
{
    return memcpy(rs_arena_take(arena, sizeof *reason), reason, sizeof *reason);
}

static void add_value(rs_buffer *out, rs_text value)
{
    rs_text rest = value;
    while (rest.length && value.length - rest.length < LONGEST_SHOWN && *rest.bytes)
        rs_text_next(&rest);
    rs_buffer_byte(out, '"');
    rs_buffer_add(out, value.bytes, value.length - rest.length);
    rs_buffer_text(out, rest.length ? "...\": " : "\": ");
}

const char *rs_reject_reason_to_text(rs_arena *arena, const rs_reject_reason *reason)
{
    rs_buffer text = {0};
    if (reason->field || reason->column)
        rs_buffer_format(&text, "%s: ", reason->field ? reason->field : reason->column);
    const rs_text value = rs_value_show(arena, &reason->value);
    if (value.bytes && reason->value.kind != RS_FAULT)
        add_value(&text, value);
    rs_buffer_text(&text, reason->cause);
    if (reason->detail)
        rs_buffer_format(&text, "; %s", reason->detail);
    const char *sentence = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return sentence;
}

static uint64_t fingerprint_item(const rs_item *item, const rs_shape *shape, uint64_t hash)
{
    for (size_t i = 0; i < shape->field_count; i++) {
        const rs_value *cell = &item->cells[i];
        hash += cell->kind;
        if (rs_value_has_bytes(cell))
            hash = rs_hash(rs_value_bytes(cell), hash);
        else
            hash = rs_hash((rs_text){"", 0},
                           cell->kind == RS_NULL ? hash : hash ^ (uint64_t)cell->integer);
    }
    for (size_t i = 0; i < shape->part_count; i++) {
        hash = rs_hash((rs_text){"", 0}, hash + item->parts[i].count);
        for (size_t j = 0; j < item->parts[i].count; j++)
            hash = fingerprint_item(&item->parts[i].items[j], &shape->parts[i], hash);
    }
    return hash;
}

uint64_t rs_row_fingerprint(rs_row *row, const rs_shape *shape)
{
    const rs_record *record = row->record;
    if (!row->fingerprint)
        row->fingerprint =
            record->malformed ? rs_hash(record->raw, 0) : fingerprint_item(&record->item, shape, 0);
    return row->fingerprint;
}

/* Say why a row was turned away. */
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
    const char *spelt = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return spelt;
}

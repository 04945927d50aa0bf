/* Say why a row was turned away. */
#include "engine/bind/row.h"

#include "base/text.h"

enum { LONGEST_SHOWN = 120 };

const rs_flaw *rs_flaw_keep(rs_arena *arena, const rs_flaw *flaw)
{
    return memcpy(rs_arena_take(arena, sizeof *flaw), flaw, sizeof *flaw);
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

const char *rs_flaw_spell(rs_arena *arena, const rs_flaw *flaw)
{
    rs_buffer text = {0};
    if (flaw->field || flaw->column)
        rs_buffer_format(&text, "%s: ", flaw->field ? flaw->field : flaw->column);
    const rs_text value = rs_value_show(arena, &flaw->value);
    if (value.bytes && flaw->value.kind != RS_FAULT)
        add_value(&text, value);
    rs_buffer_text(&text, flaw->cause);
    if (flaw->detail)
        rs_buffer_format(&text, "; %s", flaw->detail);
    const char *spelt = rs_arena_copy(arena, text.bytes, text.length);
    rs_buffer_free(&text);
    return spelt;
}

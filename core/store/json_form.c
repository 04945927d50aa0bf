/* Reduce JSON to what jsonb keeps of it: no spaces, escapes or order of members. Without this, a
 * value would seem to differ from its stored self. These bytes are in stored keys: keep them. */
#include "store/json_form.h"

#include "base/text.h"
#include "value/json.h"
#include "value/numeral.h"

#include <inttypes.h>

typedef struct {
    rs_buffer *out;
    rs_arena *arena;
    bool repeats, has_bad_string;
} writer;

static void add_value(writer *w, rs_text json);

/* As UTF-16 units. */
static void add_string(writer *w, rs_text json)
{
    const rs_value string = rs_json_string(json, w->arena);
    w->has_bad_string |= string.kind == RS_FAULT;
    rs_buffer_byte(w->out, '"');
    for (rs_text rest = rs_value_bytes(&string); rest.length;) {
        int32_t c = rs_text_next(&rest);
        w->has_bad_string |= c < 0;
        if (c > 0xffff) {
            rs_buffer_varint(w->out, 0xd800 + ((uint32_t)(c - 0x10000) >> 10));
            c = 0xdc00 + (c & 0x3ff);
        }
        rs_buffer_varint(w->out, (uint64_t)c);
    }
    rs_buffer_byte(w->out, '\0');
}

static void add_word(rs_buffer *out, rs_text word)
{
    rs_numeral n;
    if (rs_numeral_parse(&n, word, ".", NULL))
        rs_buffer_format(out, "%c%.*se%" PRId64, n.negative ? '-' : '+', (int)n.count, n.digits,
                         n.exponent);
    else
        rs_buffer_add(out, word.bytes, word.length);
}

static void add_array(writer *w, rs_text json)
{
    rs_buffer_byte(w->out, '[');
    for (rs_json_entry item; rs_json_next(&item, &json);) {
        add_value(w, item.value);
        rs_buffer_byte(w->out, ',');
    }
    rs_buffer_byte(w->out, ']');
}

/* The end of the output serves as room to work in. */
static rs_text reduce_name(writer *w, rs_text json)
{
    const size_t start = w->out->length;
    add_string(w, json);
    const size_t length = w->out->length - start;
    w->out->length = start;
    return (rs_text){rs_arena_copy(w->arena, w->out->bytes + start, length), length};
}

static int by_name(const void *left, const void *right)
{
    const rs_text a = ((const rs_json_entry *)left)->name, b = ((const rs_json_entry *)right)->name;
    return a.length == b.length ? memcmp(a.bytes, b.bytes, a.length) : a.length < b.length ? -1 : 1;
}

static void add_object(writer *w, rs_text json)
{
    rs_json_entry *members = NULL;
    size_t count = 0;
    for (rs_json_entry member; rs_json_next(&member, &json); count++) {
        members = rs_arena_append(w->arena, members, count, sizeof *members);
        members[count] = (rs_json_entry){reduce_name(w, member.name), member.value};
    }
    if (count)
        qsort(members, count, sizeof *members, by_name);
    rs_buffer_byte(w->out, '{');
    for (size_t i = 0; i < count; i++) {
        w->repeats |= i > 0 && by_name(&members[i - 1], &members[i]) == 0;
        rs_buffer_add(w->out, members[i].name.bytes, members[i].name.length);
        add_value(w, members[i].value);
        rs_buffer_byte(w->out, ',');
    }
    rs_buffer_byte(w->out, '}');
}

static void add_value(writer *w, rs_text json)
{
    if (json.bytes[0] == '{')
        add_object(w, json);
    else if (json.bytes[0] == '[')
        add_array(w, json);
    else if (json.bytes[0] == '"')
        add_string(w, json);
    else
        add_word(w->out, json);
}

rs_jsonb_verdict rs_jsonb_canonical(rs_buffer *out, rs_text json, rs_arena *arena)
{
    writer w = {.out = out, .arena = arena};
    json = rs_text_trim(json);
    if (rs_json_parse_whole(&(rs_json_parser){0}, json))
        return RS_JSONB_MALFORMED;
    add_value(&w, json);
    return w.has_bad_string ? RS_JSONB_MALFORMED : w.repeats ? RS_JSONB_REPEATS : RS_JSONB_WHOLE;
}

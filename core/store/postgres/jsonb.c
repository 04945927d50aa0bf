/* Reduce JSON to what jsonb keeps of it: no spaces, escapes or order of members. Without this, a
 * value would seem to differ from its stored self. The server, not this, validates it. */
#include "base/bounds.h"
#include "base/text.h"
#include "store/postgres/driver.h"
#include "value/numeral.h"

#include <inttypes.h>

typedef struct {
    rs_text rest;
    rs_arena *arena;
    bool repeats;
} reader;

typedef struct {
    rs_text name, value;
} member;

static bool add_value(rs_buffer *out, reader *r, int depth);

static void advance(reader *r, size_t length)
{
    r->rest = (rs_text){r->rest.bytes + length, r->rest.length - length};
}

static bool take(reader *r, char wanted)
{
    r->rest = rs_text_trim(r->rest);
    if (r->rest.length == 0 || *r->rest.bytes != wanted)
        return false;
    advance(r, 1);
    return true;
}

/* The character that an escape stands for, or one half of it; -1 if it is cut short. */
static int32_t take_escape(reader *r)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const int32_t letter = r->rest.length ? rs_text_next(&r->rest) : -1;
    if (letter != 'u') {
        const char *known = letter > 0 && letter < 0x80 ? strchr(letters, letter) : NULL;
        return known ? meanings[known - letters] : letter;
    }
    char digits[5] = {0};
    if (r->rest.length < 4)
        return -1;
    memcpy(digits, r->rest.bytes, 4);
    advance(r, 4);
    return (int32_t)strtol(digits, NULL, 16);
}

/* As UTF-16 units, since that is what escapes give. The opening quote has been taken. */
static bool add_string(rs_buffer *out, reader *r)
{
    rs_buffer_byte(out, '"');
    while (r->rest.length) {
        int32_t c = rs_text_next(&r->rest);
        if (c == '"') {
            rs_buffer_byte(out, '\0');
            return true;
        }
        if (c == '\\')
            c = take_escape(r);
        if (c <= 0)
            return false;
        if (c > 0xffff) {
            rs_buffer_varint(out, 0xd800 + ((uint32_t)(c - 0x10000) >> 10));
            c = 0xdc00 + (c & 0x3ff);
        }
        rs_buffer_varint(out, (uint64_t)c);
    }
    return false;
}

static bool add_word(rs_buffer *out, reader *r)
{
    rs_text word = {r->rest.bytes, 0};
    while (word.length < r->rest.length && !strchr(",]} \t\r\n", word.bytes[word.length]))
        word.length++;
    advance(r, word.length);
    rs_numeral n;
    if (rs_numeral_parse(&n, word, ".", NULL))
        rs_buffer_format(out, "%c%.*se%" PRId64, n.negative ? '-' : '+', (int)n.count, n.digits,
                         n.exponent);
    else
        rs_buffer_add(out, word.bytes, word.length);
    return word.length > 0;
}

static bool add_array(rs_buffer *out, reader *r, int depth)
{
    rs_buffer_byte(out, '[');
    bool closed = take(r, ']');
    while (!closed) {
        if (!add_value(out, r, depth))
            return false;
        rs_buffer_byte(out, ',');
        closed = take(r, ']');
        if (!closed && !take(r, ','))
            return false;
    }
    rs_buffer_byte(out, ']');
    return true;
}

/* Read a value, using the end of `out` as room to work in. */
static bool take_part(rs_text *part, rs_buffer *out, reader *r, int depth)
{
    const size_t start = out->length;
    if (!add_value(out, r, depth))
        return false;
    part->length = out->length - start;
    part->bytes = rs_arena_copy(r->arena, out->bytes + start, part->length);
    out->length = start;
    return true;
}

static int by_name(const void *left, const void *right)
{
    const rs_text a = ((const member *)left)->name, b = ((const member *)right)->name;
    return a.length == b.length ? memcmp(a.bytes, b.bytes, a.length) : a.length < b.length ? -1 : 1;
}

static bool add_object(rs_buffer *out, reader *r, int depth)
{
    member *members = NULL;
    size_t count = 0;
    for (bool closed = take(r, '}'); !closed; count++) {
        members = rs_arena_append(r->arena, members, count, sizeof *members);
        if (!take_part(&members[count].name, out, r, depth) || !take(r, ':') ||
            !take_part(&members[count].value, out, r, depth))
            return false;
        closed = take(r, '}');
        if (!closed && !take(r, ','))
            return false;
    }
    if (count)
        qsort(members, count, sizeof *members, by_name);
    rs_buffer_byte(out, '{');
    for (size_t i = 0; i < count; i++) {
        r->repeats |= i > 0 && by_name(&members[i - 1], &members[i]) == 0;
        rs_buffer_add(out, members[i].name.bytes, members[i].name.length);
        rs_buffer_add(out, members[i].value.bytes, members[i].value.length);
        rs_buffer_byte(out, ',');
    }
    rs_buffer_byte(out, '}');
    return true;
}

static bool add_value(rs_buffer *out, reader *r, int depth)
{
    if (depth > RS_MAX_DEPTH)
        return false;
    if (take(r, '{'))
        return add_object(out, r, depth + 1);
    if (take(r, '['))
        return add_array(out, r, depth + 1);
    return take(r, '"') ? add_string(out, r) : add_word(out, r);
}

rs_jsonb_verdict rs_pg_jsonb_form(rs_buffer *out, rs_text json, rs_arena *arena)
{
    reader r = {.rest = json, .arena = arena};
    if (!add_value(out, &r, 0) || rs_text_trim(r.rest).length)
        return RS_JSONB_MALFORMED;
    return r.repeats ? RS_JSONB_REPEATS : RS_JSONB_WHOLE;
}

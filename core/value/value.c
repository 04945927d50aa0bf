/* Compare, copy, show and pack values. */
#include "value/value.h"

#include "base/text.h"
#include "value/numeral.h"

#include <endian.h>
#include <math.h>

enum { SHOWN_BLOB_BYTES = 32 };

/* Packed values are saved in databases, so a kind's letter never changes. */
static const char kind_letters[] = {
    [RS_NULL] = 'n', [RS_TEXT] = 't',  [RS_INTEGER] = 'i', [RS_REAL] = 'r',
    [RS_BLOB] = 'b', [RS_FAULT] = 'f', [RS_ABSENT] = 'a',
};

bool rs_value_identical(const rs_value *a, const rs_value *b)
{
    if (a->kind != b->kind)
        return false;
    if (rs_value_has_bytes(a))
        return rs_text_equal(rs_value_bytes(a), rs_value_bytes(b));
    /* `integer` overlays the bits of a real. */
    return a->kind == RS_NULL || a->kind == RS_ABSENT || a->integer == b->integer;
}

rs_value rs_value_copy(rs_arena *arena, const rs_value *value)
{
    rs_value copy = *value;
    if (rs_value_has_bytes(value))
        copy.bytes = rs_arena_copy(arena, value->bytes, value->length);
    return copy;
}

static rs_text show_integer(rs_arena *arena, int64_t integer)
{
    char *end = (char *)rs_arena_take(arena, RS_INTEGER_CHARS + 1) + RS_INTEGER_CHARS;
    *end = '\0';
    const char *start = rs_integer_to_text(end, integer);
    return (rs_text){start, (size_t)(end - start)};
}

static rs_text show_real(rs_arena *arena, double real)
{
    if (isnan(real))
        return rs_text_of("NaN");
    if (isinf(real))
        return rs_text_of(real < 0 ? "-Infinity" : "Infinity");
    rs_numeral numeral;
    rs_numeral_shortest(&numeral, real);
    return rs_numeral_to_text(arena, &numeral);
}

static rs_text show_blob(rs_arena *arena, rs_text blob)
{
    char hex[2 * SHOWN_BLOB_BYTES] = "";
    size_t shown = rs_min(blob.length, SHOWN_BLOB_BYTES);
    rs_hex_to_text(hex, blob.bytes, shown);
    int length = (int)(2 * shown);
    if (shown == blob.length)
        return rs_text_of(rs_arena_format(arena, "x'%.*s'", length, hex));
    return rs_text_of(rs_arena_format(arena, "x'%.*s...' (%zu bytes)", length, hex, blob.length));
}

rs_text rs_value_show(rs_arena *arena, const rs_value *value)
{
    switch (value->kind) {
    case RS_TEXT:
    case RS_FAULT:
        return value->length ? rs_value_bytes(value) : rs_text_of("");
    case RS_INTEGER:
        return show_integer(arena, value->integer);
    case RS_REAL:
        return show_real(arena, value->real);
    case RS_BLOB:
        return show_blob(arena, rs_value_bytes(value));
    case RS_NULL:
    case RS_ABSENT:
        break;
    }
    return rs_text_of(NULL);
}

void rs_hex_to_text(char *hex, const void *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *in = bytes;
    for (size_t i = 0; i < length; i++) {
        hex[2 * i] = digits[in[i] >> 4];
        hex[2 * i + 1] = digits[in[i] & 15];
    }
}

void rs_value_pack(rs_buffer *out, const rs_value *value)
{
    rs_buffer_byte(out, kind_letters[value->kind]);
    if (rs_value_has_bytes(value)) {
        rs_buffer_varint(out, value->length);
        rs_buffer_add(out, value->bytes, value->length);
        if (value->kind == RS_FAULT)
            rs_buffer_byte(out, '\0');
    } else if (value->kind == RS_INTEGER) {
        /* The sign goes in the lowest bit, so that small negative numbers stay short. */
        uint64_t doubled = (uint64_t)value->integer << 1;
        rs_buffer_varint(out, value->integer < 0 ? ~doubled : doubled);
    } else if (value->kind == RS_REAL) {
        uint64_t bits = htobe64((uint64_t)value->integer);
        rs_buffer_add(out, &bits, sizeof bits);
    }
}

/* The next `length` bytes, or NULL if there are not so many. */
static const char *take(rs_text *packed, uint64_t length)
{
    if (length > packed->length)
        return NULL;
    packed->bytes += length;
    packed->length -= length;
    return packed->bytes - length;
}

static bool unpack_bytes(rs_value *out, rs_text *packed)
{
    uint64_t length;
    if (!rs_text_varint(&length, packed) || length > UINT32_MAX)
        return false;
    bool terminated = out->kind == RS_FAULT;
    out->length = (uint32_t)length;
    out->bytes = take(packed, length + terminated);
    return out->bytes && (!terminated || out->bytes[length] == '\0');
}

static bool unpack_integer(rs_value *out, rs_text *packed)
{
    uint64_t folded;
    if (!rs_text_varint(&folded, packed))
        return false;
    out->integer = (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
    return true;
}

static bool unpack_real(rs_value *out, rs_text *packed)
{
    uint64_t bits;
    const char *bytes = take(packed, sizeof bits);
    if (!bytes)
        return false;
    memcpy(&bits, bytes, sizeof bits);
    out->integer = (int64_t)be64toh(bits);
    return true;
}

bool rs_value_unpack(rs_value *out, rs_text *packed)
{
    if (packed->length == 0)
        return false;
    const char *letter = memchr(kind_letters, packed->bytes[0], sizeof kind_letters);
    if (!letter)
        return false;
    take(packed, 1);
    *out = (rs_value){.kind = (rs_kind)(letter - kind_letters)};
    if (rs_value_has_bytes(out))
        return unpack_bytes(out, packed);
    if (out->kind == RS_INTEGER)
        return unpack_integer(out, packed);
    return out->kind != RS_REAL || unpack_real(out, packed);
}

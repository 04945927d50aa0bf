/* Netstrings and their SHA-256. */

/* OpenSSL 3.0's EVP interface allocates for each message, which a row's checksum cannot afford. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "value/checksum.h"

#include "base/text.h"
#include "value/numeral.h"

#include <endian.h>
#include <openssl/sha.h>

/* The most that a netstring takes beyond the bytes of a text or blob. */
enum { NETSTRING_ROOM = 2 * RS_INTEGER_CHARS };

struct rs_hasher {
    SHA256_CTX prefixed, running;
};

static inline char *put_length(char *at, size_t length)
{
    if (length < 100) {
        /* With no branch on one digit or two, which no predictor could learn. */
        *at = (char)('0' + length / 10);
        at += length >= 10;
        *at++ = (char)('0' + length % 10);
    } else {
        char room[RS_INTEGER_CHARS];
        char *end = room + sizeof room, *start = rs_integer_to_text(end, (int64_t)length);
        at = mempcpy(at, start, (size_t)(end - start));
    }
    *at++ = ':';
    return at;
}

static inline char *put_bytes(char *at, const char *bytes, size_t length)
{
    return rs_copy(put_length(at, length), bytes, length);
}

static char *put_integer(char *at, int64_t integer)
{
    char room[RS_INTEGER_CHARS];
    char *end = room + sizeof room, *start = rs_integer_to_text(end, integer);
    return put_bytes(at, start, (size_t)(end - start));
}

static char *put_real(char *at, double real)
{
    uint64_t bits = 0;
    if (real != 0)
        memcpy(&bits, &real, sizeof bits);
    bits = htobe64(bits);
    at = put_length(at, 2 * sizeof bits);
    rs_hex_to_text(at, &bits, sizeof bits);
    return at + 2 * sizeof bits;
}

static inline size_t room_for(const rs_value *value)
{
    return (rs_value_has_bytes(value) ? value->length : 0) + (size_t)NETSTRING_ROOM;
}

__attribute__((always_inline)) static inline char *put_value(char *at, rs_value value)
{
    if (rs_value_has_bytes(&value))
        at = put_bytes(at, value.bytes, value.length);
    else if (value.kind == RS_INTEGER)
        at = put_integer(at, value.integer);
    else if (value.kind == RS_REAL)
        at = put_real(at, value.real);
    else
        *at++ = '-';
    *at++ = ',';
    return at;
}

void rs_checksum_name(rs_buffer *message, const char *name)
{
    rs_value text = rs_value_string(name);
    rs_checksum_value(message, &text);
    char *end = message->bytes + message->length - 1;
    for (char *at = end - text.length; at < end; at++)
        *at = rs_ascii_lower(*at);
}

void rs_checksum_value(rs_buffer *message, const rs_value *value)
{
    rs_checksum_values(message, value, &(size_t){0}, 1);
}

void rs_checksum_values(rs_buffer *message, const rs_value *values, const size_t *order,
                        size_t count)
{
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += room_for(&values[order[i]]);
    char *at = rs_buffer_room(message, room);
    for (size_t i = 0; i < count; i++)
        at = put_value(at, values[order[i]]);
    message->length = (size_t)(at - message->bytes);
}

rs_hasher *rs_hasher_new(rs_text prefix)
{
    rs_hasher *hasher = rs_alloc(1, sizeof *hasher);
    SHA256_Init(&hasher->prefixed);
    SHA256_Update(&hasher->prefixed, prefix.bytes, prefix.length);
    hasher->running = hasher->prefixed;
    return hasher;
}

void rs_hasher_free(rs_hasher *hasher)
{
    free(hasher);
}

void rs_hasher_add(rs_hasher *hasher, rs_text bytes)
{
    SHA256_Update(&hasher->running, bytes.bytes, bytes.length);
}

rs_digest rs_hasher_finish(rs_hasher *hasher)
{
    rs_digest digest;
    SHA256_Final(digest.bytes, &hasher->running);
    hasher->running = hasher->prefixed;
    return digest;
}

rs_digest rs_hasher_peek(const rs_hasher *hasher)
{
    rs_hasher copy = *hasher;
    return rs_hasher_finish(&copy);
}

rs_digest rs_digest_of(rs_text bytes)
{
    SHA256_CTX context;
    rs_digest digest;
    SHA256_Init(&context);
    SHA256_Update(&context, bytes.bytes, bytes.length);
    SHA256_Final(digest.bytes, &context);
    return digest;
}

void rs_digest_to_text(char *hex, const rs_digest *digest)
{
    /* A fixed count, and arithmetic for a table, let the compiler do it in vectors. */
    const rs_digest own = *digest;
    uint8_t digits[RS_DIGEST_HEX];
    for (size_t i = 0; i < RS_DIGEST_BYTES; i++) {
        digits[2 * i] = own.bytes[i] >> 4;
        digits[2 * i + 1] = own.bytes[i] & 15;
    }
    for (size_t i = 0; i < RS_DIGEST_HEX; i++)
        digits[i] = (uint8_t)(digits[i] + (digits[i] < 10 ? '0' : 'a' - 10));
    memcpy(hex, digits, sizeof digits);
}

bool rs_digest_parse(rs_digest *out, rs_text hex)
{
    if (hex.length != RS_DIGEST_HEX)
        return false;
    /* Written for vectors, as above. */
    uint8_t digits[RS_DIGEST_HEX], invalid = 0;
    memcpy(digits, hex.bytes, sizeof digits);
    for (size_t i = 0; i < RS_DIGEST_HEX; i++) {
        const uint8_t decimal = (uint8_t)(digits[i] - '0'), letter = (uint8_t)(digits[i] - 'a');
        invalid |= (uint8_t)((decimal > 9) & (letter > 5));
        digits[i] = decimal > 9 ? (uint8_t)(letter + 10) : decimal;
    }
    for (size_t i = 0; i < RS_DIGEST_BYTES; i++)
        out->bytes[i] = (uint8_t)(digits[2 * i] << 4 | digits[2 * i + 1]);
    return !invalid;
}

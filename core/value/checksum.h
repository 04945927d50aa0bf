/* SHA-256, and the netstrings that a row's checksum is taken over. */
#ifndef RS_VALUE_CHECKSUM_H
#define RS_VALUE_CHECKSUM_H

#include "value/value.h"

enum { RS_DIGEST_BYTES = 32, RS_DIGEST_HEX = 64 };

typedef struct {
    uint8_t bytes[RS_DIGEST_BYTES];
} rs_digest;

/* Add a table's or column's name, ASCII lower-cased, as a netstring. */
void rs_checksum_name(rs_buffer *message, const char *name);

/* Add a converted value's canonical text as a netstring; NULL and absent are "-,". */
void rs_checksum_value(rs_buffer *message, const rs_value *value);

/* Add `values[order[0]]`, `values[order[1]]` and so on: the same, made fast for a whole row. */
void rs_checksum_values(rs_buffer *message, const rs_value *values, const size_t *order,
                        size_t count);

/* Hashes messages that all start with one prefix, which it absorbs only once. One thread's. */
typedef struct rs_hasher rs_hasher;

rs_hasher *rs_hasher_new(rs_text prefix);
void rs_hasher_free(rs_hasher *hasher);
void rs_hasher_add(rs_hasher *hasher, rs_text bytes);

/* The digest of the prefix and all that was added since the last finish. */
rs_digest rs_hasher_finish(rs_hasher *hasher);

/* The same, but that more may then be added. */
rs_digest rs_hasher_peek(const rs_hasher *hasher);

rs_digest rs_digest_of(rs_text bytes);

/* Write RS_DIGEST_HEX lower-case digits, with no NUL. */
void rs_digest_to_text(char *hex, const rs_digest *digest);

/* False unless `hex` is exactly RS_DIGEST_HEX lower-case digits. */
bool rs_digest_parse(rs_digest *out, rs_text hex);

#endif

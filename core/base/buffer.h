/* A growable byte buffer. A zeroed buffer is empty; set `length` to 0 to use it again. */
#ifndef RS_BASE_BUFFER_H
#define RS_BASE_BUFFER_H

#include "base/error.h"
#include "base/memory.h"

#include <assert.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t length, capacity;
} rs_buffer;

/* Make room for `more` bytes and return where they go. The caller adds to `length`. */
__attribute__((returns_nonnull)) static inline char *rs_buffer_room(rs_buffer *buffer, size_t more)
{
    if (buffer->length + more >= buffer->capacity)
        buffer->bytes = rs_grow(buffer->bytes, &buffer->capacity, buffer->length + more + 1, 1);
    assert(buffer->bytes);
    return buffer->bytes + buffer->length;
}

/* As mempcpy(), but most fields are short enough for two moves that overlap, and need no call. */
static inline char *rs_copy(char *to, const void *from, size_t length)
{
    const char *bytes = from;
    if (length > 16) {
        memcpy(to, bytes, length);
    } else if (length >= 8) {
        memcpy(to, bytes, 8);
        memcpy(to + length - 8, bytes + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, bytes, 4);
        memcpy(to + length - 4, bytes + length - 4, 4);
    } else {
        for (size_t i = 0; i < length; i++)
            to[i] = bytes[i];
    }
    return to + length;
}

static inline void rs_buffer_add(rs_buffer *buffer, const void *bytes, size_t length)
{
    rs_copy(rs_buffer_room(buffer, length), bytes, length);
    buffer->length += length;
}

static inline void rs_buffer_byte(rs_buffer *buffer, char byte)
{
    *rs_buffer_room(buffer, 1) = byte;
    buffer->length++;
}

static inline void rs_buffer_text(rs_buffer *buffer, const char *text)
{
    rs_buffer_add(buffer, text, strlen(text));
}

void rs_buffer_format(rs_buffer *buffer, const char *format, ...) RS_PRINTF(2, 3);

/* Add `text` between two `quote`s, doubling each that it holds. */
void rs_buffer_quoted(rs_buffer *buffer, rs_text text, char quote);

/* Add `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void rs_buffer_json(rs_buffer *buffer, rs_text text);

/* Seven bits a byte, low bits first: the same on every machine. */
static inline void rs_buffer_varint(rs_buffer *buffer, uint64_t number)
{
    char *at = rs_buffer_room(buffer, 10);
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    buffer->length = (size_t)(at - buffer->bytes);
}

/* Take a number that rs_buffer_varint() wrote off the front of `text`. False if it is cut short. */
bool rs_text_varint(uint64_t *out, rs_text *text);

/* The contents with a NUL after them, borrowed until the buffer changes. */
const char *rs_buffer_string(rs_buffer *buffer);

static inline rs_text rs_buffer_view(const rs_buffer *buffer)
{
    return (rs_text){buffer->bytes ? buffer->bytes : "", buffer->length};
}

void rs_buffer_free(rs_buffer *buffer);

#endif

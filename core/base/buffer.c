/* A growable byte buffer. */
#include "base/buffer.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void rs_buffer_format(rs_buffer *buffer, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    rs_buffer_add(buffer, text, (size_t)length);
    free(text);
}

void rs_buffer_quoted(rs_buffer *buffer, rs_text text, char quote)
{
    rs_buffer_byte(buffer, quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == quote)
            rs_buffer_byte(buffer, quote);
        rs_buffer_byte(buffer, text.bytes[i]);
    }
    rs_buffer_byte(buffer, quote);
}

void rs_buffer_json(rs_buffer *buffer, rs_text text)
{
    rs_buffer_byte(buffer, '"');
    while (text.length) {
        const char *start = text.bytes;
        const int32_t character = rs_text_next(&text);
        if (character < 0)
            rs_buffer_text(buffer, "\\ufffd");
        else if (character == '"' || character == '\\')
            rs_buffer_format(buffer, "\\%c", (char)character);
        else if (character < 0x20 || (character >= 0x7f && character < 0xa0))
            rs_buffer_format(buffer, "\\u%04x", (unsigned)character);
        else
            rs_buffer_add(buffer, start, (size_t)(text.bytes - start));
    }
    rs_buffer_byte(buffer, '"');
}

bool rs_text_varint(uint64_t *out, rs_text *text)
{
    *out = 0;
    for (unsigned shift = 0; shift < 64 && text->length; shift += 7) {
        const unsigned char byte = (unsigned char)*text->bytes++;
        text->length--;
        *out |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

const char *rs_buffer_string(rs_buffer *buffer)
{
    *rs_buffer_room(buffer, 0) = '\0';
    return buffer->bytes;
}

void rs_buffer_free(rs_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (rs_buffer){0};
}

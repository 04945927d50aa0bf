/* The parts of requests and answers that need no library. */
#include "net/request.h"

#include "base/text.h"

#include <ctype.h>

rs_text rs_response_header(const rs_response *response, const char *name)
{
    const size_t length = strlen(name);
    const rs_text all = rs_buffer_view(&response->headers);
    const char *const end = all.bytes + all.length;
    for (const char *line = all.bytes, *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
         line = stop + 1) {
        const size_t size = (size_t)(stop - line);
        if (size > length && line[length] == ':' &&
            rs_text_alike((rs_text){line, length}, rs_text_of(name)))
            return rs_text_trim((rs_text){line + length + 1, size - length - 1});
    }
    return (rs_text){0};
}

void rs_response_free(rs_response *response)
{
    rs_buffer_free(&response->headers);
    rs_buffer_free(&response->body);
    rs_buffer_free(&response->redirect);
}

void rs_percent_encode(rs_buffer *out, rs_text text, const char *kept)
{
    for (size_t i = 0; i < text.length; i++) {
        const char byte = text.bytes[i], lower = rs_ascii_lower(byte);
        if ((lower >= 'a' && lower <= 'z') ||
            (byte && (strchr("0123456789-._~", byte) || strchr(kept, byte))))
            rs_buffer_byte(out, byte);
        else
            rs_buffer_format(out, "%%%02X", (unsigned char)byte);
    }
}

const char *rs_percent_decode(rs_arena *arena, rs_text text)
{
    char *decoded = rs_arena_copy(arena, text.bytes, text.length), *to = decoded;
    for (const char *at = decoded; *at; at++, to++) {
        *to = *at;
        if (*at != '%')
            continue;
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
            return NULL;
        *to = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        at += 2;
        if (!*to)
            return NULL;
    }
    *to = '\0';
    return decoded;
}

/* Users' text made harmless to a terminal. */
#include "widgets/safe.h"

#include <inttypes.h>
#include <langinfo.h>
#include <string.h>
#include <wchar.h>

static const struct {
    uint32_t first, last;
} harmful[] = {
    {0x00, 0x1f},     {0x7f, 0x9f},     {0x61c, 0x61c},   {0x200e, 0x200f},
    {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfeff, 0xfeff},
};

bool safe_is_harmful(uint32_t code)
{
    for (size_t i = 0; i < sizeof harmful / sizeof *harmful && code >= harmful[i].first; i++) {
        if (code <= harmful[i].last)
            return true;
    }
    return false;
}

size_t safe_decode(uint32_t *code, const char *bytes, size_t length)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *at = (const unsigned char *)bytes;
    *code = at[0];
    if (at[0] < 0x80)
        return 1;
    const size_t size = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf4 || size > length)
        return 0;
    *code &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3fU);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

static struct safe_glyph escape(uint32_t code, bool is_byte)
{
    static const char named[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    struct safe_glyph glyph = {.escaped = true};
    if (code < sizeof named && named[code])
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\%c", named[code]);
    else if (is_byte || code < 0x80)
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\x%02" PRIx32, code);
    else if (code <= 0xffff)
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\u%04" PRIx32, code);
    else
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\U%08" PRIx32, code);
    return glyph;
}

/* Negative if the locale cannot show the character. */
static int width_in_locale(uint32_t code)
{
    if (code < 0x80)
        return 1;
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? wcwidth((wchar_t)code) : -1;
}

static size_t next_glyph(struct safe_glyph *out, const char *bytes, size_t length, bool in_locale)
{
    uint32_t code = 0;
    const size_t size = safe_decode(&code, bytes, length);
    if (size == 0) {
        *out = escape((unsigned char)bytes[0], true);
        return 1;
    }
    *out = (struct safe_glyph){.width = in_locale ? width_in_locale(code) : 1};
    if (safe_is_harmful(code) || out->width < 0)
        *out = escape(code, false);
    else
        memcpy(out->text, bytes, size);
    return size;
}

size_t safe_next(struct safe_glyph *out, const char *bytes, size_t length)
{
    return next_glyph(out, bytes, length, true);
}

void safe_print(FILE *stream, const char *bytes, size_t length)
{
    struct safe_glyph glyph;
    for (size_t at = 0; at < length;) {
        at += next_glyph(&glyph, bytes + at, length - at, false);
        fputs(glyph.text, stream);
    }
}

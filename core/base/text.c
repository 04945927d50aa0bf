/* Text comparison and parsing that do not depend on the locale. */
#include "base/text.h"

#include "base/memory.h"

enum { LONGEST_NAME = 64 };

bool rs_text_alike(rs_text a, rs_text b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (rs_ascii_lower(a.bytes[i]) != rs_ascii_lower(b.bytes[i]))
            return false;
    return true;
}

bool rs_name_alike(const char *a, const char *b)
{
    return rs_text_alike(rs_text_of(a), rs_text_of(b));
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

rs_text rs_text_trim(rs_text text)
{
    while (text.length && is_space(text.bytes[0])) {
        text.bytes++;
        text.length--;
    }
    while (text.length && is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static int32_t decode(const unsigned char *bytes, size_t size)
{
    static const int32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int32_t character = bytes[0] & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return -1;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = character >= 0xd800 && character <= 0xdfff;
    return character < least[size] || character > 0x10ffff || surrogate ? -1 : character;
}

int32_t rs_text_next(rs_text *text)
{
    const unsigned char *bytes = (const unsigned char *)text->bytes;
    int32_t character = bytes[0] < 0x80 ? bytes[0] : -1;
    size_t size = 1;
    if (bytes[0] >= 0xc0 && bytes[0] < 0xf8) {
        const size_t expected = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
        character = expected <= text->length ? decode(bytes, expected) : -1;
        size = character < 0 ? 1 : expected;
    }
    text->bytes += size;
    text->length -= size;
    return character;
}

/* Insertions, deletions, changes and swaps of neighbours each count one; letter case is free. */
static size_t edit_distance(rs_text a, rs_text b)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = rs_ascii_lower(a.bytes[i - 1]) == rs_ascii_lower(b.bytes[j - 1]);
            size_t best = rs_min(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = rs_min(best, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] &&
                a.bytes[i - 2] == b.bytes[j - 1])
                best = rs_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.length][b.length];
}

void rs_nearest_offer(rs_nearest *nearest, const char *name)
{
    const rs_text typed = rs_text_of(nearest->typed);
    const rs_text offered = rs_text_of(name);
    if (typed.length > LONGEST_NAME || offered.length > LONGEST_NAME)
        return;
    const size_t distance = edit_distance(typed, offered);
    const size_t allowed = 1 + rs_max(typed.length, offered.length) / 3;
    if (distance <= allowed && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

size_t rs_utf8_encode(char *out, uint32_t character)
{
    static const uint8_t leads[] = {0, 0x00, 0xc0, 0xe0, 0xf0};
    const size_t length = character < 0x80      ? 1
                          : character < 0x800   ? 2
                          : character < 0x10000 ? 3
                                                : 4;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(leads[length] | character);
    return length;
}

int32_t rs_utf16_unit(rs_text text)
{
    static const char digits[16] = "0123456789abcdef";
    int32_t unit = 0;
    for (size_t i = 0; i < 4; i++) {
        const char *digit =
            i < text.length ? memchr(digits, rs_ascii_lower(text.bytes[i]), sizeof digits) : NULL;
        if (!digit)
            return -1;
        unit = unit << 4 | (int32_t)(digit - digits);
    }
    return unit;
}

int32_t rs_utf16_join(int32_t high, int32_t low)
{
    if (high < 0xd800 || high > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return -1;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

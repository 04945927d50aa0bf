/* LIKE patterns: % for any run, _ for any character, and [a-f] or [^a-f] for one of a set. */
#include "base/text.h"
#include "expr/eval.h"

/* A byte that is not UTF-8 is a character of its own, equal to no real one. */
static int32_t take_character(rs_text *text)
{
    const int32_t character = rs_text_next(text);
    return character < 0 ? -(unsigned char)text->bytes[-1] : character;
}

static bool take_byte(rs_text *text, char byte)
{
    const bool found = text->length && text->bytes[0] == byte;
    text->bytes += found;
    text->length -= found;
    return found;
}

static bool is_member(int32_t character, rs_text set)
{
    while (set.length) {
        const int32_t low = take_character(&set);
        const int32_t high = set.length > 1 && take_byte(&set, '-') ? take_character(&set) : low;
        if (character >= low && character <= high)
            return true;
    }
    return false;
}

/* Take what stands for one character off `pattern`, and say whether `character` fits it. A set's
 * first member may be ], and a [ that opens no set is itself. `last_close` is the pattern's last ].
 */
static bool take_one(rs_text *pattern, int32_t character, const char *last_close)
{
    const int32_t wanted = take_character(pattern);
    rs_text set = *pattern;
    const bool denied = take_byte(&set, '^');
    if (wanted != '[' || !last_close || last_close <= set.bytes)
        return wanted == '_' || wanted == character;
    const char *close = rawmemchr(set.bytes + 1, ']');
    pattern->length -= (size_t)(close + 1 - pattern->bytes);
    pattern->bytes = close + 1;
    return is_member(character, (rs_text){set.bytes, (size_t)(close - set.bytes)}) != denied;
}

bool rs_like(rs_text text, rs_text pattern)
{
    const char *last_close = pattern.length ? memrchr(pattern.bytes, ']', pattern.length) : NULL;
    /* Only the latest % ever needs to take more, which is what bounds the time. */
    rs_text retry_text = {0}, retry_pattern = {0};
    while (text.length) {
        if (take_byte(&pattern, '%')) {
            retry_text = text;
            retry_pattern = pattern;
        } else if (!pattern.length || !take_one(&pattern, take_character(&text), last_close)) {
            if (!retry_text.length)
                return false;
            take_character(&retry_text);
            text = retry_text;
            pattern = retry_pattern;
        }
    }
    while (pattern.length && pattern.bytes[0] == '%')
        take_byte(&pattern, '%');
    return pattern.length == 0;
}

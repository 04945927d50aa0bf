/* Counting, checking and recasing UTF-8, with the case tables of libc's C.UTF-8 locale. */
#include "value/unicode.h"

#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <unistr.h>
#include <wctype.h>

/* Loaded at the first letter beyond ASCII and never changed. */
static locale_t case_tables;
static pthread_once_t case_tables_once = PTHREAD_ONCE_INIT;

static void load_case_tables(void)
{
    case_tables = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static inline int32_t recase_ascii(int32_t character, bool upper)
{
    const int32_t from = upper ? 'a' : 'A', to = upper ? 'A' : 'a';
    return character >= from && character < from + 26 ? character - from + to : character;
}

static int32_t recase(int32_t character, bool upper)
{
    if (character < 0x80)
        return recase_ascii(character, upper);
    pthread_once(&case_tables_once, load_case_tables);
    if (!case_tables)
        return character;
    return (int32_t)(upper ? towupper_l : towlower_l)((wint_t)character, case_tables);
}

bool rs_text_is_utf8(rs_text text)
{
    return !text.length || !u8_check((const uint8_t *)text.bytes, text.length);
}

size_t rs_text_characters(rs_text text)
{
    size_t count = 0;
    for (; text.length; count++)
        rs_text_next(&text);
    return count;
}

rs_text rs_text_after(rs_text text, uint64_t characters)
{
    for (; text.length && characters; characters--)
        rs_text_next(&text);
    return text;
}

static char *put_character(char *at, int32_t character)
{
    static const int32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *at++ = (char)(leads[following] | character >> 6 * following);
    while (following--)
        *at++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return at;
}

static rs_text recase_text(rs_arena *arena, rs_text text, bool upper)
{
    /* A few letters of two bytes have a partner of three. */
    char *start = rs_arena_take(arena, text.length * 2), *at = start;
    size_t ascii = 0;
    for (; ascii < text.length && (unsigned char)text.bytes[ascii] < 0x80; ascii++)
        *at++ = (char)recase_ascii((unsigned char)text.bytes[ascii], upper);
    text = (rs_text){text.bytes + ascii, text.length - ascii};
    while (text.length) {
        const int32_t character = rs_text_next(&text);
        if (character < 0)
            *at++ = text.bytes[-1];
        else
            at = put_character(at, recase(character, upper));
    }
    return (rs_text){start, (size_t)(at - start)};
}

rs_text rs_text_upper(rs_arena *arena, rs_text text)
{
    return recase_text(arena, text, true);
}

rs_text rs_text_lower(rs_arena *arena, rs_text text)
{
    return recase_text(arena, text, false);
}

int32_t rs_lower(int32_t character)
{
    return recase(recase(character, true), false);
}

bool rs_text_same_letters(rs_text a, rs_text b)
{
    while (a.length && b.length) {
        const int32_t left = rs_text_next(&a), right = rs_text_next(&b);
        if (left != right ? rs_lower(left) != rs_lower(right) : a.bytes[-1] != b.bytes[-1])
            return false;
    }
    return a.length == b.length;
}

/* Text comparison and parsing that do not depend on the locale. */
#ifndef RS_BASE_TEXT_H
#define RS_BASE_TEXT_H

#include <rowsmith/common.h>
#include <string.h>

/* NULL gives the NULL text. */
static inline rs_text rs_text_of(const char *string)
{
    return (rs_text){string, string ? strlen(string) : 0};
}

static inline bool rs_text_equal(rs_text a, rs_text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline char rs_ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Equal but for the case of ASCII letters, as SQL names are. */
bool rs_text_alike(rs_text a, rs_text b);
bool rs_name_alike(const char *a, const char *b);

/* Without outer ASCII white space. */
rs_text rs_text_trim(rs_text text);

/* Take one UTF-8 character off the front of `text`, which is not empty. Where there is no valid
 * one, take a byte and return -1. */
int32_t rs_text_next(rs_text *text);

/* Write the character at `out`, and return its length, which is at most 4. */
size_t rs_utf8_encode(char *out, uint32_t character);

/* The number that the four hex digits at the start of `text` give, or -1. */
int32_t rs_utf16_unit(rs_text text);

/* The character that a pair of surrogates stands for, or -1 if they are no pair. */
int32_t rs_utf16_join(int32_t high, int32_t low);

/* Finds the name that a misspelt one was meant to be. Set `typed`, zero the rest, and offer each
 * valid name; `best` stays NULL if none is close. */
typedef struct {
    const char *typed;
    const char *best;
    size_t distance;
} rs_nearest;

void rs_nearest_offer(rs_nearest *nearest, const char *name);

#endif

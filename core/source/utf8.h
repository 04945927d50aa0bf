/* Find where text stops being UTF-8, and write the characters that escapes stand for. */
#ifndef RS_SOURCE_UTF8_H
#define RS_SOURCE_UTF8_H

#include <rowsmith/common.h>

/* The length of the longest start of `text` that is whole, valid characters. */
size_t rs_utf8_span(rs_text text);

/* Write the character at `out`, and return its length, which is at most 4. */
size_t rs_utf8_encode(char *out, uint32_t character);

/* The number that the four hex digits at the start of `text` spell, or -1. */
int32_t rs_utf16_unit(rs_text text);

/* The character that a pair of surrogates stands for, or -1 if they are no pair. */
int32_t rs_utf16_join(int32_t high, int32_t low);

#endif

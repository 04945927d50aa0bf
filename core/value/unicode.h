/* UTF-8 text by the character. The process's locale changes nothing here. */
#ifndef RS_VALUE_UNICODE_H
#define RS_VALUE_UNICODE_H

#include "base/arena.h"

bool rs_text_is_utf8(rs_text text);

size_t rs_text_characters(rs_text text);

/* What is left after the first `characters`. */
rs_text rs_text_after(rs_text text, uint64_t characters);

/* Each character in the other case, one for one, so ß stays as it is. */
rs_text rs_text_upper(rs_arena *arena, rs_text text);
rs_text rs_text_lower(rs_arena *arena, rs_text text);

/* The small letter of a character's capital, so that both of Greek's small sigmas give one. */
int32_t rs_lower(int32_t character);

/* Equal but for the case of any letters. */
bool rs_text_same_letters(rs_text a, rs_text b);

#endif

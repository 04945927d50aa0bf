/* Find where text stops being UTF-8. */
#ifndef RS_SOURCE_UTF8_H
#define RS_SOURCE_UTF8_H

#include <rowsmith/common.h>

/* The length of the longest start of `text` that is whole, valid characters. */
size_t rs_utf8_span(rs_text text);

#endif

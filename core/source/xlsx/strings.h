/* A workbook's strings: those written in a cell, and the table of those that cells share. */
#ifndef RS_SOURCE_XLSX_STRINGS_H
#define RS_SOURCE_XLSX_STRINGS_H

#include "source/xlsx/package.h"
#include "source/xlsx/pages.h"

/* Gathers the text of a value or a string, rich or not, leaving out how it is pronounced. */
typedef struct {
    rs_buffer text;
    bool in_text, in_phonetic;
} rs_string_gatherer;

/* An element of that name starts or ends. */
void rs_string_tag(rs_string_gatherer *gatherer, const char *name, bool starts);

/* A string longer than a record may be is refused, in the workbook called `name`. */
rs_status rs_string_piece(rs_string_gatherer *gatherer, rs_text piece, const char *name,
                          rs_error *err);

/* What was gathered, with escapes such as _x000D_ undone in place. */
rs_text rs_string_finish(rs_string_gatherer *gatherer);

/* A zeroed table has no strings. */
typedef struct {
    const char *name; /* The workbook's. */
    rs_pages *text, *ends;
    uint64_t count;
    rs_string_gatherer gatherer;
} rs_strings;

rs_status rs_strings_load(rs_strings *strings, rs_package *package, const char *path,
                          rs_error *err);

/* *out is borrowed until the next call. */
rs_status rs_strings_get(rs_text *out, rs_strings *strings, uint64_t index, rs_error *err);

void rs_strings_free(rs_strings *strings);

#endif

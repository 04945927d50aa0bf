/* A long run of bytes: in memory up to a budget, and beyond it in a scratch file, with the pages
 * that were last used still in memory. */
#ifndef RS_SOURCE_XLSX_PAGES_H
#define RS_SOURCE_XLSX_PAGES_H

#include "base/buffer.h"

typedef struct rs_pages rs_pages;

rs_pages *rs_pages_new(size_t memory_bytes);

/* NULL is allowed. */
void rs_pages_free(rs_pages *pages);

uint64_t rs_pages_length(const rs_pages *pages);

rs_status rs_pages_add(rs_pages *pages, const void *bytes, size_t length, rs_error *err);

/* The bytes must have been added. */
rs_status rs_pages_read(void *out, rs_pages *pages, uint64_t offset, size_t length, rs_error *err);

#endif

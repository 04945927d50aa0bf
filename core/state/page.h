/* A page of the journal: many writes, packed. It keeps all of a row as it was, but of the row as
 * it became only what finds and names it, and a fingerprint. A page explains itself, so it can be
 * read after the job has been edited or a table has gained a column. */
#ifndef RS_STATE_PAGE_H
#define RS_STATE_PAGE_H

#include "state/state.h"

/* What a page says of a table. */
typedef struct {
    const char *table;
    const char **columns;
    size_t column_count, visible_count; /* The hidden ones come last. */
    rs_columns identity, names;         /* What finds a row, and what names it to people. */
} rs_past_table;

/* The fingerprint of the first `count` values of a row. */
uint64_t rs_page_fingerprint(const rs_value *row, size_t count, rs_buffer *scratch);

/* A page being written. A zeroed one is empty. */
typedef struct {
    rs_buffer bytes, scratch;
    const rs_table **tables;
    size_t table_count, table_capacity;
} rs_page;

/* `names` must be the same for each edit of a table. */
void rs_page_add(rs_page *page, const rs_edit *edit, rs_columns names);

void rs_page_clear(rs_page *page);
void rs_page_free(rs_page *page);

/* One write, read back. Rows go by the layout's columns. */
typedef struct {
    const rs_past_table *layout;
    const rs_value *before; /* NULL for an insert. */
    const rs_value *after;  /* NULL for a delete. RS_ABSENT but for the identity and the names. */
    uint64_t fingerprint;   /* Of the row's visible columns as it became. */
} rs_past_write;

/* The page's writes in their order, in `arena` and borrowing from `bytes`. False if it is damaged.
 */
bool rs_page_read(const rs_past_write **out, size_t *count, rs_text bytes, rs_arena *arena);

#endif

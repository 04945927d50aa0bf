/* Find and replace the values in one entry of a rejects file, as Rowsmith writes those. */
#ifndef RS_ADVISE_REJECTS_CELLS_H
#define RS_ADVISE_REJECTS_CELLS_H

#include "source/format.h"

/* A value's place in an entry. One that the entry lacks has no length, and says what to add. */
typedef struct {
    const char *name;
    rs_text value;
    size_t offset, length;
    const char *before, *after; /* Go round a new value; or NULL. */
    bool is_removable;
} rs_span;

typedef struct {
    rs_span *at;
    size_t count;
} rs_spans;

/* The entries of one rejects file. */
typedef struct {
    rs_source_type type; /* CSV, JSON or XML. */
    rs_names fields;     /* A table's columns, or the fields that the job takes from a document. */
    size_t own_columns;  /* Rowsmith's, at the start of a table's row. */
} rs_entry_layout;

rs_spans rs_entry_spans(rs_text entry, const rs_entry_layout *layout, rs_arena *arena);

/* The entry with `text` in the span's place. The empty text is NULL, and NULL removes the cell. */
rs_text rs_entry_replace(rs_text entry, const rs_entry_layout *layout, const rs_span *span,
                         const char *text, rs_arena *arena);

#endif

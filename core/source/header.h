/* Find a table's header, and the job's fields in it. */
#ifndef RS_SOURCE_HEADER_H
#define RS_SOURCE_HEADER_H

#include "source/format.h"

/* A header is looked for in this many lines. */
enum { RS_HEADER_LINES = 50 };

/* Set `reader` and zero the rest. */
typedef struct {
    rs_reader *reader;
    rs_cells nearest; /* Of the rows offered, the most like the header. */
    size_t score;
} rs_header_search;

/* Whether the row holds every field of the reader's shape. It must outlive the search. */
bool rs_header_offer(rs_header_search *search, rs_cells row);

/* Whether some row that was offered has any of the fields. */
bool rs_header_is_near(const rs_header_search *search);

/* No row that was offered is the header: say what the nearest one lacks. */
rs_status rs_header_refuse(const rs_header_search *search, rs_error *err);

/* Whether the field is named as a column with no heading is. */
bool rs_header_lacks_name(const char *field);

/* Whether this is the header of a rejects file. */
bool rs_header_is_rejects(rs_cells row);

/* The header of a table that has none: "1", "2" and so on, at line 0. */
rs_cells rs_header_of_numbers(size_t count, rs_arena *arena);

rs_cells rs_header_of_names(const char *const *names, size_t count, rs_arena *arena);

/* Fill in the reader's layout from its header. A missing or ambiguous field is RS_EJOB. */
rs_status rs_header_adopt(rs_reader *reader, rs_cells header, rs_error *err);

#endif

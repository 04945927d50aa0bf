/* What the two halves of the CSV reader share: finding the header, and reading the rows. */
#ifndef RS_SOURCE_CSV_CSV_H
#define RS_SOURCE_CSV_CSV_H

#include "source/csv/cut.h"
#include "source/format.h"

typedef struct {
    rs_csv_dialect dialect;
    rs_text last_heading;
    size_t header_bytes; /* The length of the header's line. */
    bool has_doubted_quote;
    rs_cuts cuts; /* Of the latest record. */
} rs_csv;

/* The dialect that the layout's spec and separator make. */
rs_csv_dialect rs_csv_dialect_for(const rs_layout *layout);

/* Every cell of a record that has been cut. They may borrow from it. */
rs_cells rs_csv_cells(const rs_csv *csv, const char *record, uint64_t line, rs_arena *arena);

/* Whether the spec says that this line is no row. */
bool rs_csv_ignores(const rs_source_spec *spec, rs_text line);

/* Determine the separator and the header, and leave the input at the first row. */
rs_status rs_csv_start(rs_reader *reader, rs_error *err);

#endif

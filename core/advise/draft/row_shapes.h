/* Count the rows of a table that do not fit its header, and find what ends it. */
#ifndef RS_ADVISE_DRAFT_ROW_SHAPES_H
#define RS_ADVISE_DRAFT_ROW_SHAPES_H

#include "advise/profile/sampler.h"

enum { RS_FOOTER_BYTES = 32 };

typedef struct {
    uint64_t rows, last_line;
    size_t width;          /* As the table was read. */
    size_t widest;         /* The last column that any row fills, */
    size_t widest_within;  /* and that any fills which has no more cells than the header's line. */
    uint64_t long_rows;    /* They fill a cell beyond the header's line. */
    uint64_t short_rows;   /* Not counting notes, or the halves of a row that is broken in two. */
    uint64_t open_ended;   /* Whole rows whose last cell is empty. */
    uint64_t headers;      /* Rows that repeat the header. */
    uint64_t other_header; /* The first line that looks like another table's header; or 0. */
    uint64_t subtotal;     /* The first line that is labelled as one; or 0. */
    uint64_t total;        /* The first that is labelled as a total; or 0. */
    uint64_t bare_total;   /* The last line, if only it has no label, and just numbers; or 0. */
    uint64_t comment;      /* The first line that is a # comment and has a row below it; or 0. */
    uint64_t hashed_row;   /* The first that starts with # and has a row's cells; or 0. */
    uint64_t odd_end;      /* The last line, if it may be a trailer and is no footer; or 0. */
    struct {
        uint64_t line; /* 0 for none. */
        uint64_t rows_above;
        const char *kind; /* "total", "trailer" or "note". */
        char pattern[RS_FOOTER_BYTES + 2];
    } footer;
} rs_row_shapes;

/* Read up to `max_rows` of the spec's table, whose header's line has `header_cells` cells. */
rs_status rs_row_shapes_take(rs_row_shapes *shapes, const rs_spec *spec, size_t header_cells,
                             uint64_t max_rows, rs_monitor *monitor, rs_error *err);

#endif

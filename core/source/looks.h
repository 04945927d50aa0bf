/* Guess from their cells which of a table's first rows is its header, and whether it has one. */
#ifndef RS_SOURCE_LOOKS_H
#define RS_SOURCE_LOOKS_H

#include "source/format.h"

typedef enum {
    RS_LOOKS_HEADER,
    RS_LOOKS_UNSURE,      /* It may be a header or the first row of data. */
    RS_LOOKS_TWO_HEADERS, /* The row after it looks like a header too. */
    RS_LOOKS_DATA
} rs_looks;

/* The row at which the table starts, below any titles. None of the rows is blank. */
size_t rs_looks_start(const rs_cells *rows, size_t count);

/* What the first of the rows is, to judge by the others. */
rs_looks rs_looks_judge(const rs_cells *rows, size_t count);

#endif

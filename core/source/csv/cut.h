/* Cut one CSV record into cells. */
#ifndef RS_SOURCE_CSV_CUT_H
#define RS_SOURCE_CSV_CUT_H

#include "value/value.h"

/* One bit for each of 64 bytes. */
typedef struct {
    uint64_t separators, quotes;
    uint64_t stops; /* CR, LF and NUL. */
} rs_marks;

typedef rs_marks rs_mark_fn(const char *bytes, char separator, char quote);

/* The ways to mark bytes that this processor has, best first; NULL past the last. */
rs_mark_fn *rs_marker(size_t rank);

typedef struct {
    rs_text separator;
    rs_text quote; /* Empty for none. */
    bool keep_spaces;
    rs_mark_fn *mark; /* NULL to go a byte at a time. */
} rs_csv_dialect;

/* `quote` is "" for none. The texts are borrowed. */
rs_csv_dialect rs_csv_dialect_of(const char *separator, const char *quote, bool keep_spaces);

/* Spreadsheets pad rows with empty cells, up to 16,384 of them. */
enum { RS_MOST_CELLS = 32768 };

typedef struct {
    size_t length;   /* Of the record, without its line end. */
    size_t count;    /* Of cells. At RS_MOST_CELLS, the last takes the rest. */
    uint64_t breaks; /* Line ends inside quotes. */
    bool has_nul;
    bool is_open;   /* The text ended inside quotes. */
    bool has_stray; /* Text follows a closing quote. */
    bool ran_over;  /* It does so lines after the opening one, which then was never closed. */
    uint32_t ends[RS_MOST_CELLS + 64]; /* Where each cell ends. */
} rs_cuts;

/* Cut the record that starts `text`; it has no line end yet if it is as long as the text. The
 * plain way reads only the text. The other gives the same, but may read 64 bytes past it. */
void rs_cut_plainly(rs_cuts *cuts, rs_text text, const rs_csv_dialect *dialect);
void rs_cut(rs_cuts *cuts, rs_text text, const rs_csv_dialect *dialect);

/* A cell as it is written, spaces and quotes included. */
static inline rs_text rs_cut_span(const rs_cuts *cuts, const char *record, size_t cell,
                                  const rs_csv_dialect *dialect)
{
    const size_t start = cell ? cuts->ends[cell - 1] + dialect->separator.length : 0;
    return (rs_text){record + start, cuts->ends[cell] - start};
}

/* The text or NULL that a span stands for, borrowed from it where that can be. */
rs_value rs_cut_value(rs_text span, const rs_csv_dialect *dialect, rs_arena *arena);

#endif

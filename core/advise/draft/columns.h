/* Guess the fields of a fixed-width file from its columns of blanks. */
#ifndef RS_ADVISE_DRAFT_COLUMNS_H
#define RS_ADVISE_DRAFT_COLUMNS_H

#include "job/spec.h"

#include <rowsmith/advise.h>

typedef struct {
    rs_fixed_field *fields; /* They touch, and start at 0. */
    size_t count;
    size_t first_row;   /* The index of the first line that is not a title or a heading. */
    bool may_be_row;    /* The line before that one is taken for the headings, but may be a row. */
    bool is_convincing; /* The lines are padded into columns, and no delimiter parts them. */
} rs_column_guess;

/* `lines` are valid UTF-8, and not blank. With none, there are no fields. */
rs_column_guess rs_guess_columns(const char *const *lines, size_t count, rs_arena *arena);

#endif

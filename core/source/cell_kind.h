/* Classify a cell's text roughly, enough to distinguish a heading from a value. */
#ifndef RS_SOURCE_CELL_KIND_H
#define RS_SOURCE_CELL_KIND_H

#include "value/value.h"

typedef enum {
    RS_CELL_MISSING, /* Empty, an error, or a mark such as NA. */
    RS_CELL_NUMBER,
    RS_CELL_MOMENT,
    RS_CELL_TRUTH,
    RS_CELL_ADDRESS, /* Of a mailbox or a web page. */
    RS_CELL_WORDS,
    RS_CELL_KINDS
} rs_cell_kind;

rs_cell_kind rs_cell_kind_of(const rs_value *cell);

/* Whether both look like codes of one sort: AB-12 and CD-34, or GB and FR. */
bool rs_text_same_pattern(rs_text a, rs_text b);

/* Whether one of the text's words is, in any case, in `list`, which has a space round each. */
bool rs_text_has_word(rs_text text, const char *list);

/* How many of the text's bytes are in `set`. */
size_t rs_text_count(rs_text text, const char *set);

#endif

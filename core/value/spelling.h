/* Strip what surrounds a value: currency signs, negative notations and spreadsheet guards. */
#ifndef RS_VALUE_SPELLING_H
#define RS_VALUE_SPELLING_H

#include <rowsmith/common.h>

/* How a negative number may be written, besides with a minus before it. */
typedef enum { RS_NEGATIVE_MINUS, RS_NEGATIVE_TRAILING, RS_NEGATIVE_BRACKETS } rs_negative;

typedef struct {
    rs_text digits; /* What is left, which may yet be no number. Empty if it had two signs. */
    bool negative;
} rs_amount;

/* Take off one `currency`, which may be NULL, from either end, and one negative sign. */
rs_amount rs_amount_of(rs_text text, const char *currency, rs_negative style);

/* Make ="007" into 007. False, changing nothing, if the text is not written so. */
bool rs_text_unguard(rs_text *text);

/* Whether it is like 4.00638E+12: a spreadsheet shows, and saves in CSV, at most six digits of a
 * number that has twelve or more. */
bool rs_text_looks_shortened(rs_text text);

#endif

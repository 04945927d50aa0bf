/* A number as decimal digits: the exact, locale-free step between text, integers and doubles. */
#ifndef RS_VALUE_NUMERAL_H
#define RS_VALUE_NUMERAL_H

#include "base/arena.h"

enum {
    RS_NUMERAL_DIGITS = 800, /* More than can decide how a double is rounded. */
    RS_SURE_DIGITS = 15,     /* As many as always survive a trip through a double. */
    RS_INTEGER_CHARS = 20    /* The length of INT64_MIN. */
};

/* The value is `digits` times ten to the `exponent`. No digit at either end is 0, so zero has no
 * digits; it also has no sign and no exponent. */
typedef struct {
    bool negative;
    int64_t exponent;
    size_t count;
    char digits[RS_NUMERAL_DIGITS + 1];
} rs_numeral;

/* Read a sign, digits, a fraction and an exponent, with nothing left over. `decimal` is the mark
 * before the fraction; `grouping`, unless NULL, may stand between groups of three. */
bool rs_numeral_parse(rs_numeral *out, rs_text text, const char *decimal, const char *grouping);

void rs_numeral_of_integer(rs_numeral *out, int64_t integer);

/* A finite `real`, rounded to at most 17 significant `digits`. */
void rs_numeral_of_real(rs_numeral *out, double real, int digits);

/* The double nearest to `real` kept to its sure digits, where that is quickly found; else false. */
bool rs_real_to_sure_digits(double *out, double real);

/* A finite `real` in the fewest digits that give it back. */
void rs_numeral_shortest(rs_numeral *out, double real);

/* What `real` becomes when it is kept as a float, and read in the fewest digits that give that. */
double rs_real_through_float(double real);

/* False if the number has a fraction or does not fit. */
bool rs_numeral_integer(int64_t *out, const rs_numeral *numeral);

/* The nearest double, or an infinity. */
double rs_numeral_real(const rs_numeral *numeral);

/* Round half away from zero to `places` after the point; before it, if that is negative. */
void rs_numeral_round(rs_numeral *numeral, int64_t places);

/* Negative, zero or positive as `a` is less than, equal to or greater than `b`. */
int rs_numeral_compare(const rs_numeral *a, const rs_numeral *b);

/* How many digits rs_numeral_to_text() would write, less the 0 before a bare fraction. */
uint64_t rs_numeral_width(const rs_numeral *numeral);

/* The canonical text, with a NUL after it. Check the width of a number from input first. */
rs_text rs_numeral_to_text(rs_arena *arena, const rs_numeral *numeral);

/* Write `integer` so that it ends just before `end`, and return where it starts. */
char *rs_integer_to_text(char *end, int64_t integer);

#endif

/* Exact decimal digits. No decimal point ever passes to or from libc, so its locale is harmless. */
#include "value/numeral.h"

#include "base/buffer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROUND_TRIP_DIGITS = 17, INT64_DIGITS = 19 };

/* Exponents stop growing here, far past any number that could be stored. */
static const int64_t huge_exponent = INT64_C(1) << 40;

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool starts_with_digit(rs_text text)
{
    return text.length > 0 && text.bytes[0] >= '0' && text.bytes[0] <= '9';
}

static char take_byte(rs_text *text)
{
    text->length--;
    return *text->bytes++;
}

static bool take_mark(rs_text *text, const char *mark)
{
    size_t length = 0;
    for (; mark[length]; length++)
        if (length == text->length || text->bytes[length] != mark[length])
            return false;
    text->bytes += length;
    text->length -= length;
    return true;
}

/* True for a minus. */
static bool take_sign(rs_text *text)
{
    return !take_mark(text, "+") && take_mark(text, "-");
}

/* Digits that do not fit leave a last 1 behind them, so that they still break a tie in rounding. */
static void push_digit(rs_numeral *numeral, char digit)
{
    if (numeral->count < RS_NUMERAL_DIGITS) {
        if (numeral->count > 0 || digit != '0')
            numeral->digits[numeral->count++] = digit;
        return;
    }
    if (digit != '0')
        numeral->digits[RS_NUMERAL_DIGITS - 1] = '1';
    numeral->exponent++;
}

static size_t take_digits(rs_numeral *numeral, rs_text *text)
{
    size_t count = 0;
    for (; starts_with_digit(*text); count++)
        push_digit(numeral, take_byte(text));
    return count;
}

/* Take the groups that follow a first one of `leading` digits. */
static bool take_groups(rs_numeral *numeral, rs_text *text, const char *grouping, size_t leading)
{
    /* "0,123" is a fraction with the wrong mark, not a hundred and twenty-three. */
    bool may_lead = leading >= 1 && leading <= 3 && numeral->count == leading;
    while (take_mark(text, grouping))
        if (!may_lead || take_digits(numeral, text) != 3)
            return false;
    return true;
}

static bool take_exponent(rs_numeral *numeral, rs_text *text)
{
    if (!take_mark(text, "e") && !take_mark(text, "E"))
        return true;
    bool negative = take_sign(text);
    if (!starts_with_digit(*text))
        return false;
    int64_t exponent = 0;
    while (starts_with_digit(*text)) {
        int digit = take_byte(text) - '0';
        exponent = exponent < huge_exponent ? exponent * 10 + digit : exponent;
    }
    numeral->exponent += negative ? -exponent : exponent;
    return true;
}

static void begin(rs_numeral *numeral, bool negative)
{
    numeral->negative = negative;
    numeral->exponent = 0;
    numeral->count = 0;
}

static void drop_spare_zeros(rs_numeral *numeral)
{
    while (numeral->count > 0 && numeral->digits[numeral->count - 1] == '0') {
        numeral->count--;
        numeral->exponent++;
    }
    if (numeral->count == 0)
        begin(numeral, false);
}

bool rs_numeral_parse(rs_numeral *out, rs_text text, const char *decimal, const char *grouping)
{
    begin(out, take_sign(&text));
    size_t whole = take_digits(out, &text);
    if (grouping && !take_groups(out, &text, grouping, whole))
        return false;
    size_t places = take_mark(&text, decimal) ? take_digits(out, &text) : 0;
    out->exponent -= (int64_t)places;
    if (whole + places == 0 || !take_exponent(out, &text))
        return false;
    drop_spare_zeros(out);
    return text.length == 0;
}

char *rs_integer_to_text(char *end, int64_t integer)
{
    uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do {
        *--end = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (integer < 0)
        *--end = '-';
    return end;
}

/* The number `whole` times ten to the `exponent`. */
static void set_scaled(rs_numeral *out, int64_t whole, int64_t exponent)
{
    for (; whole && whole % 10000 == 0; whole /= 10000)
        exponent += 4;
    for (; whole && whole % 10 == 0; whole /= 10)
        exponent++;
    char room[RS_INTEGER_CHARS];
    char *end = room + sizeof room, *start = rs_integer_to_text(end, whole) + (whole < 0);
    out->negative = whole < 0;
    out->exponent = exponent;
    out->count = whole ? (size_t)(end - start) : 0;
    rs_copy(out->digits, start, out->count);
}

void rs_numeral_of_integer(rs_numeral *out, int64_t integer)
{
    set_scaled(out, integer, 0);
}

/* Far quicker than printing. Scaled to 15 digits before the point, a double is wrong by 1/16 at
 * most, so it rounds as the exact product does unless that is near a tie. False if unsure. */
static bool scale_to_sure_digits(int64_t *whole, size_t *scale, double real)
{
    /* The binary exponent gives a scale that is not too large. */
    int binary;
    frexp(real, &binary);
    if (binary < -20 || binary > 46)
        return false;
    *scale = (size_t)((47 - binary) * 3 / 10);
    while (fabs(real) * exact_powers[*scale] < 1e14 && *scale + 1 < RS_COUNT(exact_powers))
        ++*scale;
    const double scaled = real * exact_powers[*scale];
    if (!(fabs(scaled) >= 1e14 && fabs(scaled) < 1e15))
        return false;
    *whole = (int64_t)(scaled + copysign(0.5, scaled));
    return fabs(scaled - (double)*whole) < 0.4;
}

bool rs_real_to_sure_digits(double *out, double real)
{
    int64_t whole;
    size_t scale;
    if (!scale_to_sure_digits(&whole, &scale, real))
        return false;
    *out = (double)whole / exact_powers[scale];
    return true;
}

void rs_numeral_of_real(rs_numeral *out, double real, int digits)
{
    int64_t whole;
    size_t scale;
    if (digits == RS_SURE_DIGITS && scale_to_sure_digits(&whole, &scale, real)) {
        set_scaled(out, whole, -(int64_t)scale);
        return;
    }
    char printed[64];
    int length = snprintf(printed, sizeof printed, "%.*e", digits - 1, real);
    rs_text text = {printed, (size_t)length};
    begin(out, take_sign(&text));
    while (text.length > 0 && text.bytes[0] != 'e')
        if (take_digits(out, &text) == 0)
            take_byte(&text);
    out->exponent = 1 - digits;
    take_exponent(out, &text);
    drop_spare_zeros(out);
}

void rs_numeral_shortest(rs_numeral *out, double real)
{
    /* A normal double that needs fewer than the sure digits ends in zeros, which are dropped. */
    for (int digits = isnormal(real) ? RS_SURE_DIGITS : 1; digits < ROUND_TRIP_DIGITS; digits++) {
        rs_numeral_of_real(out, real, digits);
        if (rs_numeral_real(out) == real)
            return;
    }
    rs_numeral_of_real(out, real, ROUND_TRIP_DIGITS);
}

/* How many digits stand before the point; negative for zeros after it. */
static int64_t point_of(const rs_numeral *numeral)
{
    return (int64_t)numeral->count + numeral->exponent;
}

/* The digits as a number. There are at most INT64_DIGITS. */
static uint64_t significand_of(const rs_numeral *numeral)
{
    uint64_t significand = 0;
    for (size_t i = 0; i < numeral->count; i++)
        significand = significand * 10 + (uint64_t)(numeral->digits[i] - '0');
    return significand;
}

bool rs_numeral_integer(int64_t *out, const rs_numeral *numeral)
{
    if (numeral->exponent < 0 || point_of(numeral) > INT64_DIGITS)
        return false;
    uint64_t size = significand_of(numeral);
    for (int64_t i = 0; i < numeral->exponent; i++)
        size *= 10;
    if (size > (uint64_t)INT64_MAX + numeral->negative)
        return false;
    *out = numeral->negative ? -(int64_t)(size - 1) - 1 : (int64_t)size;
    return true;
}

static double size_by_strtod(const rs_numeral *numeral)
{
    char text[RS_NUMERAL_DIGITS + RS_INTEGER_CHARS + 2];
    char *end = text + sizeof text - 1;
    *end = '\0';
    char *start = rs_integer_to_text(end, numeral->exponent);
    *--start = 'e';
    start -= numeral->count;
    memcpy(start, numeral->digits, numeral->count);
    return strtod(start, NULL);
}

double rs_numeral_real(const rs_numeral *numeral)
{
    uint64_t scale = (uint64_t)(numeral->exponent < 0 ? -numeral->exponent : numeral->exponent);
    double size;
    /* One operation on two exact doubles is correctly rounded, and far quicker than strtod(). */
    if (numeral->count > RS_SURE_DIGITS || scale >= RS_COUNT(exact_powers))
        size = size_by_strtod(numeral);
    else if (numeral->exponent < 0)
        size = (double)significand_of(numeral) / exact_powers[scale];
    else
        size = (double)significand_of(numeral) * exact_powers[scale];
    return numeral->negative ? -size : size;
}

static void add_one_to_last_digit(rs_numeral *numeral)
{
    while (numeral->count > 0 && numeral->digits[numeral->count - 1] == '9') {
        numeral->count--;
        numeral->exponent++;
    }
    if (numeral->count == 0)
        numeral->digits[numeral->count++] = '1';
    else
        numeral->digits[numeral->count - 1]++;
}

void rs_numeral_round(rs_numeral *numeral, int64_t places)
{
    if (places >= -numeral->exponent)
        return;
    if (places < -point_of(numeral)) {
        begin(numeral, false);
        return;
    }
    size_t kept = (size_t)(point_of(numeral) + places);
    bool up = kept < numeral->count && numeral->digits[kept] >= '5';
    numeral->count = kept;
    numeral->exponent = -places;
    if (up)
        add_one_to_last_digit(numeral);
    drop_spare_zeros(numeral);
}

static int sign_of(const rs_numeral *numeral)
{
    return numeral->negative ? -1 : numeral->count > 0;
}

int rs_numeral_compare(const rs_numeral *a, const rs_numeral *b)
{
    int sign = sign_of(a);
    if (sign != sign_of(b))
        return sign - sign_of(b);
    if (point_of(a) != point_of(b))
        return point_of(a) < point_of(b) ? -sign : sign;
    int order = memcmp(a->digits, b->digits, rs_min(a->count, b->count));
    if (order == 0)
        order = (int)a->count - (int)b->count;
    return order < 0 ? -sign : sign * (order > 0);
}

uint64_t rs_numeral_width(const rs_numeral *numeral)
{
    if (numeral->exponent >= 0)
        return (uint64_t)point_of(numeral);
    return point_of(numeral) > 0 ? numeral->count : (uint64_t)-numeral->exponent;
}

rs_text rs_numeral_to_text(rs_arena *arena, const rs_numeral *numeral)
{
    char *text = rs_arena_take(arena, rs_numeral_width(numeral) + sizeof "-0."), *at = text;
    int64_t point = point_of(numeral), count = (int64_t)numeral->count;
    if (numeral->negative)
        *at++ = '-';
    for (int64_t i = point > 0 ? 0 : point - 1; i < point || i < count; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = (char)(i >= 0 && i < count ? numeral->digits[i] : '0');
    }
    *at = '\0';
    return (rs_text){text, (size_t)(at - text)};
}

double rs_real_through_float(double real)
{
    const float narrow = fabs(real) > FLT_MAX ? (float)copysign(INFINITY, real) : (float)real;
    for (int digits = FLT_DIG; isfinite(narrow) && digits <= FLT_DECIMAL_DIG; digits++) {
        rs_numeral numeral;
        rs_numeral_of_real(&numeral, narrow, digits);
        const double read = rs_numeral_real(&numeral);
        if ((float)read == narrow)
            return read;
    }
    return narrow;
}

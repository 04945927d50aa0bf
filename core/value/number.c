/* The numeric types: integer, ulong, real and decimal. */
#include "value/attempt.h"
#include "value/numeral.h"

#include <math.h>

enum { DECIMAL_DIGITS = 64, SAFE_INTEGER_DIGITS = 18 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_whole_in_64_bits(double real)
{
    return real >= -0x1p63 && real < 0x1p63 && real == trunc(real);
}

/* Which marks would make a number of `text`; or NULL. */
static const char *advise_marks(rs_text text)
{
    static const struct {
        const char *decimal, *grouping, *advice;
    } styles[] = {
        {".", NULL, "it has a point, which is not this mapping's decimal mark"},
        {",", NULL,
         "set decimal=\",\" if the comma starts a fraction, or grouping=\",\" if it "
         "marks thousands"},
        {".", ",", "set grouping=\",\" and leave decimal as \".\""},
        {",", ".", "set decimal=\",\" and grouping=\".\""},
        {".", " ", "set grouping=\" \""},
        {",", " ", "set decimal=\",\" and grouping=\" \""},
        {",", "\u00a0", "its groups are parted by no-break spaces: set grouping=\"&#160;\""},
        {",", "\u202f", "its groups are parted by narrow spaces: set grouping=\"&#8239;\""},
        {".", "'", "set grouping=\"'\""},
    };
    rs_numeral numeral;
    for (size_t i = 0; i < RS_COUNT(styles); i++)
        if (rs_numeral_parse(&numeral, text, styles[i].decimal, styles[i].grouping))
            return styles[i].advice;
    if (text.length == 0)
        return "it is empty text";
    if (text.bytes[0] == '(' && text.bytes[text.length - 1] == ')')
        return "if brackets make it negative, set negative=\"brackets\"";
    if (text.length > 1 && text.bytes[text.length - 1] == '-')
        return "if the minus after it makes it negative, set negative=\"trailing\"";
    return NULL;
}

static bool parse_amount(rs_numeral *out, rs_text text, const rs_conversion *conversion)
{
    const char *decimal = conversion->decimal ? conversion->decimal : ".";
    if (rs_numeral_parse(out, text, decimal, conversion->grouping))
        return true;
    const rs_amount amount = rs_amount_of(text, conversion->currency, conversion->negative);
    if (!rs_numeral_parse(out, amount.digits, decimal, conversion->grouping))
        return false;
    out->negative = amount.negative && out->count > 0;
    return true;
}

/* SQLite can miss the nearest double when it reads a decimal, so a real that lies right beside a
 * short number stands for that number. */
static void numeral_of_real(rs_numeral *out, double real)
{
    rs_numeral_of_real(out, real, RS_SURE_DIGITS);
    const double near = rs_numeral_real(out);
    const bool beside =
        !is_whole_in_64_bits(real) && nextafter(nextafter(real, near), near) == near;
    if (near != real && !beside)
        rs_numeral_shortest(out, real);
}

static bool fail_infinite(const rs_attempt *attempt)
{
    return rs_attempt_fail(attempt, "not a finite number", NULL);
}

static bool read_numeral(rs_numeral *out, const rs_attempt *attempt)
{
    const rs_conversion *conversion = attempt->conversion;
    if (attempt->in.kind == RS_INTEGER) {
        rs_numeral_of_integer(out, attempt->in.integer);
        return true;
    }
    if (attempt->in.kind == RS_REAL) {
        if (!isfinite(attempt->in.real))
            return fail_infinite(attempt);
        numeral_of_real(out, attempt->in.real);
        return true;
    }
    rs_text text;
    if (!rs_attempt_text(&text, attempt))
        return false;
    if (parse_amount(out, text, conversion))
        return true;
    const rs_amount amount = rs_amount_of(text, conversion->currency, conversion->negative);
    return rs_attempt_fail(attempt, "not a number",
                           advise_marks(amount.digits.length ? amount.digits : text));
}

/* The usual case, made quick: an integer, or a minus and a few digits. */
static bool read_plain_integer(int64_t *out, const rs_value *in)
{
    if (in->kind == RS_INTEGER) {
        *out = in->integer;
        return true;
    }
    if (in->kind != RS_TEXT || in->length == 0 || in->length > SAFE_INTEGER_DIGITS)
        return false;
    const bool negative = in->bytes[0] == '-' && in->length > 1;
    int64_t size = 0;
    for (size_t i = negative; i < in->length; i++) {
        if (!is_digit(in->bytes[i]))
            return false;
        size = size * 10 + (in->bytes[i] - '0');
    }
    *out = negative ? -size : size;
    return true;
}

static bool read_any_integer(int64_t *out, const rs_attempt *attempt, const char *range)
{
    const rs_value *in = &attempt->in;
    if (in->kind == RS_REAL && is_whole_in_64_bits(in->real)) {
        *out = (int64_t)in->real;
        return true;
    }
    rs_numeral numeral;
    if (!read_numeral(&numeral, attempt))
        return false;
    if (numeral.exponent < 0 || (in->kind == RS_REAL && in->real != trunc(in->real)))
        return rs_attempt_fail(attempt, "not a whole number",
                               "for fractions use type=\"decimal\" or \"real\"");
    return rs_numeral_integer(out, &numeral) || rs_attempt_fail(attempt, "out of range", range);
}

bool rs_attempt_integer(rs_value *out, const rs_attempt *attempt)
{
    int64_t integer;
    if (!read_plain_integer(&integer, &attempt->in) &&
        !read_any_integer(&integer, attempt, "an integer has 64 bits; a decimal has 64 digits"))
        return false;
    *out = rs_value_integer(integer);
    return true;
}

bool rs_attempt_ulong(rs_value *out, const rs_attempt *attempt)
{
    static const char range[] = "a ulong is from 0 to 4294967295";
    int64_t integer;
    if (!read_plain_integer(&integer, &attempt->in) && !read_any_integer(&integer, attempt, range))
        return false;
    if (integer < 0 || integer > UINT32_MAX)
        return rs_attempt_fail(attempt, "out of range", range);
    *out = rs_value_integer(integer);
    return true;
}

bool rs_attempt_real(rs_value *out, const rs_attempt *attempt)
{
    if (attempt->in.kind == RS_REAL) {
        if (!isfinite(attempt->in.real))
            return fail_infinite(attempt);
        *out = rs_value_real(attempt->in.real == 0 ? 0 : attempt->in.real);
        return true;
    }
    rs_numeral numeral;
    if (!read_numeral(&numeral, attempt))
        return false;
    const double real = rs_numeral_real(&numeral);
    if (isinf(real) || (real == 0 && numeral.count > 0))
        return rs_attempt_fail(attempt, "out of range",
                               "the size of a real is between about 5e-324 and 1.8e308");
    *out = rs_value_real(real);
    return true;
}

/* The usual case, made quick: the length of the canonical text that `text` starts with, where
 * only spare zeros follow it, as in 12.50. Otherwise 0. */
static size_t canonical_length(rs_text text)
{
    if (text.length == 0 || text.length > DECIMAL_DIGITS)
        return 0;
    const char *at = text.bytes, *end = at + text.length;
    const bool negative = *at == '-';
    const char *whole = at += negative;
    while (at < end && is_digit(*at))
        at++;
    if (at == whole || (*whole == '0' && at > whole + 1) || (at < end && *at != '.'))
        return 0;
    const char *needed = at;
    for (at += at < end; at < end; at++) {
        if (!is_digit(*at))
            return 0;
        needed = *at == '0' ? needed : at + 1;
    }
    return negative && *whole == '0' && needed == whole + 1 ? 0 : (size_t)(needed - text.bytes);
}

static bool read_any_decimal(rs_value *out, const rs_attempt *attempt)
{
    rs_numeral numeral;
    if (!read_numeral(&numeral, attempt))
        return false;
    if (rs_numeral_width(&numeral) > DECIMAL_DIGITS)
        return rs_attempt_fail(attempt, "too many digits", "a decimal has at most 64");
    const rs_text text = rs_numeral_to_text(attempt->arena, &numeral);
    *out = rs_value_text(text.bytes, text.length);
    return true;
}

bool rs_attempt_decimal(rs_value *out, const rs_attempt *attempt)
{
    const rs_value *in = &attempt->in;
    const char *decimal = attempt->conversion->decimal;
    const bool pointed = in->kind == RS_TEXT && (!decimal || decimal[0] == '.');
    const size_t length = pointed ? canonical_length(rs_value_bytes(in)) : 0;
    if (length == 0)
        return read_any_decimal(out, attempt);
    *out = rs_value_text(in->bytes, length);
    return true;
}

/* Arithmetic: exact on whole numbers, and otherwise a spreadsheet's. A run of operations is done
 * in full doubles and its result kept to 15 digits, so 10 / 3 * 3 is 10 and 0.1 + 0.2 is 0.3. */
#include "base/text.h"
#include "expr/operand.h"
#include "value/numeral.h"

#include <float.h>
#include <math.h>

/* Relative to a double, anything this small lies beyond its 15 digits. */
static const double noise = 4 * DBL_EPSILON;

static bool read_digits(rs_numeral *out, const rs_value *in)
{
    if (in->kind == RS_INTEGER)
        rs_numeral_of_integer(out, in->integer);
    else if (in->kind == RS_REAL)
        rs_numeral_shortest(out, in->real);
    else
        return rs_numeral_parse(out, rs_text_trim(rs_value_bytes(in)), ".", NULL);
    return true;
}

static rs_value value_of(const rs_numeral *numeral)
{
    int64_t integer;
    return rs_numeral_integer(&integer, numeral) ? rs_value_integer(integer)
                                                 : rs_value_real(rs_numeral_real(numeral));
}

/* For a double of less than 16 digits. */
static rs_value small_number(double real)
{
    return real == (double)(int64_t)real ? rs_value_integer((int64_t)real) : rs_value_real(real);
}

/* The usual text, made quick: digits and perhaps a point, few enough for exact doubles. */
static bool read_plain(rs_value *out, rs_text text)
{
    int64_t digits = 0, scale = 1;
    bool pointed = false;
    if (text.length > RS_SURE_DIGITS)
        return false;
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        if (c >= '0' && c <= '9') {
            digits = digits * 10 + (c - '0');
            scale *= pointed ? 10 : 1;
        } else if (c == '.' && !pointed && i > 0) {
            pointed = true;
        } else {
            return false;
        }
    }
    *out = small_number((double)digits / (double)scale);
    return text.length > 0;
}

static bool fail_reading(rs_reject_reason *reason, const rs_value *in, const char *cause)
{
    *reason = (rs_reject_reason){.cause = cause, .value = *in};
    return false;
}

bool rs_expr_number(rs_value *out, const rs_value *in, rs_reject_reason *reason)
{
    rs_value number = in->kind == RS_ABSENT ? (rs_value){.kind = RS_NULL} : *in;
    if (in->kind == RS_FAULT)
        return fail_reading(reason, &(rs_value){.kind = RS_NULL}, in->bytes);
    if (rs_value_has_bytes(in)) {
        if (read_plain(&number, rs_value_bytes(in))) {
            *out = number;
            return true;
        }
        rs_numeral numeral;
        if (!read_digits(&numeral, in))
            return fail_reading(reason, in, "not a number");
        number = value_of(&numeral);
    } else if (in->kind == RS_REAL && fabs(in->real) <= 0x1p53 && in->real == trunc(in->real)) {
        number = rs_value_integer((int64_t)in->real);
    }
    if (number.kind == RS_REAL && !isfinite(number.real))
        return fail_reading(reason, in, "not a finite number");
    *out = number;
    return true;
}

static rs_status read_number(rs_value *out, const rs_value *in, const rs_expr *expr,
                             rs_scope *scope)
{
    if (rs_expr_number(out, in, &scope->reason))
        return RS_OK;
    rs_scope_blame(scope, expr);
    if (in->kind == RS_TEXT && in->length && memchr(in->bytes, ',', in->length))
        scope->reason.detail =
            "a formula reads numbers like 1234.5; change the marks with REPLACE()";
    return RS_EROW;
}

rs_status rs_eval_number(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    const rs_status status = rs_expr_eval(out, expr, scope);
    return status == RS_OK ? read_number(out, out, expr, scope) : status;
}

static double real_of(const rs_value *number)
{
    return number->kind == RS_REAL ? number->real : (double)number->integer;
}

/* The order of two numbers that are one and the same double. */
static int order_digits(const rs_value *left, const rs_value *right)
{
    rs_numeral a, b;
    read_digits(&a, left);
    read_digits(&b, right);
    return rs_numeral_compare(&a, &b);
}

rs_status rs_order_numbers(int *out, const rs_value *left, const rs_value *right, const rs_expr *a,
                           const rs_expr *b, rs_scope *scope)
{
    rs_value x, y;
    if (read_number(&x, left, a, scope) != RS_OK || read_number(&y, right, b, scope) != RS_OK)
        return RS_EROW;
    if (x.kind == RS_INTEGER && y.kind == RS_INTEGER)
        *out = (x.integer > y.integer) - (x.integer < y.integer);
    else if (real_of(&x) != real_of(&y))
        *out = real_of(&x) < real_of(&y) ? -1 : 1;
    else
        *out = order_digits(left, right);
    return RS_OK;
}

static rs_status reject_overflow(rs_scope *scope, const rs_expr *expr, const rs_value *operand)
{
    return rs_scope_reject(scope, expr, operand, "arithmetic overflow",
                           operand->kind == RS_INTEGER ? "a whole number has 64 bits" : NULL);
}

/* Keep `number` to its sure digits, then round it to `places`. */
rs_status rs_number_round(rs_value *number, int64_t places, const rs_expr *expr, rs_scope *scope)
{
    rs_numeral numeral;
    if (number->kind == RS_INTEGER)
        rs_numeral_of_integer(&numeral, number->integer);
    else
        rs_numeral_of_real(&numeral, number->real, RS_SURE_DIGITS);
    rs_numeral_round(&numeral, places);
    const rs_value rounded = value_of(&numeral);
    if (rounded.kind == RS_REAL && (number->kind == RS_INTEGER || isinf(rounded.real)))
        return reject_overflow(scope, expr, number);
    *number = rounded;
    return RS_OK;
}

static rs_status round_result(rs_value *number, const rs_expr *expr, rs_scope *scope)
{
    double sure;
    if (number->kind != RS_REAL)
        return RS_OK;
    if (!rs_real_to_sure_digits(&sure, number->real))
        return rs_number_round(number, INT64_MAX, expr, scope);
    *number = small_number(sure);
    return RS_OK;
}

/* False on overflow. A divisor is not 0, and a quotient is whole. */
static bool combine_integers(int64_t *out, rs_op op, int64_t a, int64_t b)
{
    if (op == RS_OP_ADD)
        return !__builtin_add_overflow(a, b, out);
    if (op == RS_OP_SUBTRACT)
        return !__builtin_sub_overflow(a, b, out);
    if (op == RS_OP_MULTIPLY || (op == RS_OP_DIVIDE && b == -1))
        return !__builtin_mul_overflow(a, b, out);
    *out = op == RS_OP_DIVIDE ? a / b : b == -1 ? 0 : a % b;
    return true;
}

/* What is left when nearly equal doubles cancel is noise: 0.1 + 0.2 - 0.3 is 0. */
static double sum_of(double a, double b)
{
    return fabs(a + b) < noise * fabs(a) ? 0 : a + b;
}

/* Likewise, 0.3 is a multiple of 0.1. */
static double remainder_of(double a, double b)
{
    const double rest = fmod(a, b), slack = noise * fabs(a);
    const bool even = b != trunc(b) && (fabs(rest) < slack || fabs(b) - fabs(rest) < slack);
    return even ? 0 : rest;
}

static double combine_reals(rs_op op, double a, double b)
{
    if (op == RS_OP_ADD || op == RS_OP_SUBTRACT)
        return sum_of(a, op == RS_OP_ADD ? b : -b);
    if (op == RS_OP_MULTIPLY)
        return a * b;
    return op == RS_OP_DIVIDE ? a / b : remainder_of(a, b);
}

/* Replace `a` by the result. Neither number is NULL. */
static rs_status combine(rs_value *a, rs_op op, const rs_value *b, const rs_expr *expr,
                         rs_scope *scope)
{
    if ((op == RS_OP_DIVIDE || op == RS_OP_REMAINDER) && real_of(b) == 0)
        return rs_scope_reject(scope, expr->args[1], b, "division by zero", NULL);
    bool whole = a->kind == RS_INTEGER && b->kind == RS_INTEGER;
    if (whole && op == RS_OP_DIVIDE)
        whole = b->integer == -1 || a->integer % b->integer == 0;
    rs_value result = whole ? *a : rs_value_real(combine_reals(op, real_of(a), real_of(b)));
    if (whole ? !combine_integers(&result.integer, op, a->integer, b->integer) : isinf(result.real))
        return reject_overflow(scope, expr, a);
    *a = result;
    return RS_OK;
}

static rs_status negate(rs_value *number, const rs_expr *expr, rs_scope *scope)
{
    const rs_value minus_one = rs_value_integer(-1);
    return combine(number, RS_OP_MULTIPLY, &minus_one, expr, scope);
}

/* The value of `expr` with all the digits of a double. */
static rs_status calculate(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    if (expr->op < RS_OP_ADD || expr->op > RS_OP_NEGATE)
        return rs_eval_number(out, expr, scope);
    rs_status status = calculate(out, expr->args[0], scope);
    if (status != RS_OK)
        return status;
    if (expr->op == RS_OP_NEGATE)
        return out->kind == RS_NULL ? RS_OK : negate(out, expr, scope);
    rs_value right;
    status = calculate(&right, expr->args[1], scope);
    if (status == RS_OK && out->kind != RS_NULL && right.kind != RS_NULL)
        return combine(out, expr->op, &right, expr, scope);
    *out = (rs_value){.kind = RS_NULL};
    return status;
}

rs_status rs_eval_arithmetic(rs_value *out, const rs_expr *expr, rs_scope *scope)
{
    const rs_status status = calculate(out, expr, scope);
    return status == RS_OK ? round_result(out, expr, scope) : status;
}

rs_status rs_number_abs(rs_value *number, const rs_expr *expr, rs_scope *scope)
{
    const rs_status status = real_of(number) < 0 ? negate(number, expr, scope) : RS_OK;
    return status == RS_OK ? round_result(number, expr, scope) : status;
}

/* The functions of numbers. */
#include "expr/functions/functions.h"

#include <math.h>

rs_status rs_fn_round(rs_value *out, const rs_invocation *call)
{
    *out = call->args[0];
    const int64_t places = call->count > 1 ? call->args[1].integer : 0;
    return rs_number_round(out, places, call->expr, call->scope);
}

rs_status rs_fn_abs(rs_value *out, const rs_invocation *call)
{
    *out = call->args[0];
    return rs_number_abs(out, call->expr, call->scope);
}

static rs_status make_whole(rs_value *out, const rs_invocation *call, double (*direction)(double))
{
    *out = call->args[0];
    if (out->kind == RS_INTEGER)
        return RS_OK;
    out->real = direction(out->real);
    if (fabs(out->real) < 0x1p63)
        *out = rs_value_integer((int64_t)out->real);
    return RS_OK;
}

rs_status rs_fn_floor(rs_value *out, const rs_invocation *call)
{
    return make_whole(out, call, floor);
}

rs_status rs_fn_ceil(rs_value *out, const rs_invocation *call)
{
    return make_whole(out, call, ceil);
}

/* The functions that the scope answers: the row's place. */
#include "expr/functions/functions.h"

rs_status rs_fn_filename(rs_value *out, const rs_invocation *call)
{
    *out = rs_value_string(call->scope->file);
    return RS_OK;
}

rs_status rs_fn_line(rs_value *out, const rs_invocation *call)
{
    if (call->scope->line)
        *out = rs_value_integer((int64_t)call->scope->line);
    return RS_OK;
}

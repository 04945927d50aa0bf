/* One value on its way to a type: what the files that convert share among themselves. */
#ifndef RS_VALUE_ATTEMPT_H
#define RS_VALUE_ATTEMPT_H

#include "value/convert.h"

typedef struct {
    rs_value in; /* A text, integer, real or blob. */
    const rs_conversion *conversion;
    rs_arena *arena;
    rs_reject_reason *reason;
} rs_attempt;

/* Always false. `detail` may be NULL. */
static inline bool rs_attempt_fail(const rs_attempt *attempt, const char *cause, const char *detail)
{
    *attempt->reason = (rs_reject_reason){.cause = cause, .detail = detail, .value = attempt->in};
    return false;
}

/* The input as text, without its outer spaces. */
bool rs_attempt_text(rs_text *out, const rs_attempt *attempt);

bool rs_attempt_integer(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_ulong(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_real(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_decimal(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_date(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_datetime(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_attach(rs_value *out, const rs_attempt *attempt);
bool rs_attempt_json(rs_value *out, const rs_attempt *attempt);

rs_status rs_attach_format_check(const char *format, const char *where, rs_error *err);

#endif

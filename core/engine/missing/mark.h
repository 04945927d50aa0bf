/* The mark that <missing> sets: its column and its value. */
#ifndef RS_ENGINE_MISSING_MARK_H
#define RS_ENGINE_MISSING_MARK_H

#include "engine/bind/context.h"

/* A column or a value that does not fit is RS_EJOB. */
rs_status rs_mark_find_column(size_t *out, const rs_context *context, rs_error *err);

/* The value, by the run's clock, in the context's memory. It sets the context's `mark` too. */
rs_status rs_mark_work_out(rs_value *out, rs_context *context, size_t column, rs_error *err);

#endif

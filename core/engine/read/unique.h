/* <unique>: let one row of each key through, and mark the others superseded. */
#ifndef RS_ENGINE_READ_UNIQUE_H
#define RS_ENGINE_READ_UNIQUE_H

#include "engine/read/read_ahead.h"

typedef struct rs_unique rs_unique;

/* To keep the last, this reads the whole source. *out is NULL if the job has no <unique>. */
rs_status rs_unique_open(rs_unique **out, const rs_context *context, const rs_plan *plan,
                         rs_converter *converter, rs_error *err);

/* NULL is allowed, here and below. */
void rs_unique_close(rs_unique *unique);

/* Decide a filtered row as superseded if it is. Every row must come, in order. */
rs_status rs_unique_check(rs_unique *unique, rs_row *row, rs_error *err);

/* The rows will come again from the first. */
void rs_unique_rewind(rs_unique *unique);

#endif

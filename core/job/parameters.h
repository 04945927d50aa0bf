/* Carry the values of a query's variables inside its text, for a database that has them bound.
 *
 * The text then still tells one query from another, as resume needs. A value is written in hex
 * after a control character that no job file can hold, so neither can be taken for the other. */
#ifndef RS_JOB_PARAMETERS_H
#define RS_JOB_PARAMETERS_H

#include "value/value.h"

typedef struct {
    rs_value value; /* Text, or NULL. */
    bool is_number;
} rs_parameter;

typedef struct {
    const char *sql; /* With a "?" for each parameter, and no comments or ";". */
    rs_parameter *parameters;
    size_t count;
} rs_bound_query;

/* Add a parameter to the text of a query. `value` may be NULL. */
void rs_parameter_add(rs_buffer *out, const char *value, bool is_number);

/* Take the parameters out of `text`. A string that has one in it becomes one parameter as a whole.
 * One in a quoted name is RS_EJOB at `where`, and so is anything but a single query. */
rs_status rs_parameters_extract(rs_bound_query *out, const char *text, const char *where,
                                rs_arena *arena, rs_error *err);

#endif

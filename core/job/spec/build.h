/* The steps that build a spec from a resolved job's elements, and check it. */
#ifndef RS_JOB_SPEC_BUILD_H
#define RS_JOB_SPEC_BUILD_H

#include "job/resolve.h"

/* 0 if the setting has no value. A NULL element has the defaults of the element called `type`. */
uint64_t rs_element_number(const rs_element *element, const char *type, const char *setting);

bool rs_element_says(const rs_element *element, const char *setting, const char *value);

/* The place of the setting's value among its choices; -1 if it has no value. */
int rs_element_rank(const rs_element *element, const char *setting);

rs_limit rs_element_limit(const rs_element *element, const char *setting);

/* A zeroed array with an item for each child called `name`, and one more. */
void *rs_element_array(const rs_element *parent, const char *name, size_t size);

/* Give each field in the element's expression a slot in `shape`. */
void rs_spec_bind_fields(const rs_element *element, rs_shape *shape);

/* The element's expression, with its derived fields linked and the others given slots; NULL if it
 * has none. */
rs_expr *rs_spec_expression(const rs_spec *spec, const rs_element *element, rs_shape *shape);

/* The field that a setting names, as such an expression; NULL if it is not stated. */
rs_expr *rs_spec_field(const rs_spec *spec, const rs_element *element, const char *setting,
                       rs_shape *shape);

/* The spec must have its connections. */
rs_status rs_spec_build_source(rs_spec *spec, const rs_element *element, rs_error *err);

/* Fill in `remote` and `downloads`, and take any query off `path`. `element` is the resolved
 * <source>, whose other settings are in `source` already. */
rs_status rs_spec_build_remote(rs_source_spec *source, const rs_element *element, rs_error *err);

/* Fill in a fixed-width source's fields, in the order of their places. */
rs_status rs_spec_build_fixed(rs_source_spec *source, const rs_element *element, rs_error *err);

/* The spec must have its source and derived fields. */
void rs_spec_build_target(rs_spec *spec, const rs_element *target);

/* Check that the parts of a spec agree with each other: first its source and connections, which
 * even a partial spec needs, and then the rest. */
rs_status rs_spec_check_inputs(const rs_spec *spec, rs_error *err);
rs_status rs_spec_check_target(const rs_spec *spec, const rs_job *resolved, rs_error *err);

/* List the variables that have a query, once the spec has its connections. */
rs_status rs_spec_build_variables(rs_spec *spec, rs_job *resolved, rs_error *err);

/* Refuse a job that reads only what is new, and would take the rest as gone. */
rs_status rs_spec_check_incremental(const rs_spec *spec, const rs_job *resolved, rs_error *err);

/* Fail at `where` because no connection is called `name`. */
rs_status rs_spec_no_connection(const rs_spec *spec, const char *name, const char *where,
                                rs_error *err);

#endif

/* Derived fields: find each by its name, and put its tree where it is used. */
#ifndef RS_JOB_DERIVES_H
#define RS_JOB_DERIVES_H

#include "job/spec.h"
#include "job/tree.h"

/* The <derive> that the field `name` means inside `user`; NULL if it means the source's field. */
const rs_element *rs_derive_find(const rs_element *user, const char *name);

/* Give the spec its derived fields, linked to each other. A name that is given twice, a cycle and
 * a tree that is too large are RS_EJOB, and then the spec has none. */
rs_status rs_derives_build(rs_spec *spec, rs_job *resolved, rs_error *err);

/* Turn each field of `expr` that the spec derives into an RS_OP_DERIVED. NULL is allowed. */
void rs_derives_link(const rs_spec *spec, rs_expr *expr);

#endif

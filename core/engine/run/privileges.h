/* Whether the connection's user may do all that a job does. */
#ifndef RS_ENGINE_RUN_PRIVILEGES_H
#define RS_ENGINE_RUN_PRIVILEGES_H

#include "engine/access/plan.h"

/* A missing privilege is RS_EJOB. Where a <flow> decides what is done, it is only a warning. */
rs_status rs_privileges_check(rs_context *context, const rs_plan *plan, rs_error *err);

#endif

/* Whether a job fits its source and target, and what its operator should know before a run. */
#ifndef RS_ENGINE_RUN_CHECK_H
#define RS_ENGINE_RUN_CHECK_H

#include "engine/access/plan.h"

/* Refuse what the features cannot do with these tables, open the source, and plan. */
rs_status rs_check_fit(rs_plan *plan, rs_context *context, rs_error *err);

#endif

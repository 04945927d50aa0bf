/* mode="replace": empty the table before the run appends to it. */
#ifndef RS_ENGINE_RUN_REPLACE_H
#define RS_ENGINE_RUN_REPLACE_H

#include "engine/report/outcome_log.h"
#include "engine/write/writer.h"

/* Refuse, with RS_EJOB, to empty a table whose deletes would reach another. */
rs_status rs_replace_check(const rs_context *context, rs_error *err);

/* Delete every row in the writer's transaction, and count, journal and report each as vanished. */
rs_status rs_replace_empty(rs_writer *writer, rs_outcome_log *outcome_log, rs_error *err);

/* The source has ended. RS_EDATA if the table would be left empty. */
rs_status rs_replace_finish(const rs_writer *writer, rs_error *err);

#endif

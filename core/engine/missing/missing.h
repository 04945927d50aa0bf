/* <missing>: delete or mark the target's rows that the source no longer has. */
#ifndef RS_ENGINE_MISSING_MISSING_H
#define RS_ENGINE_MISSING_MISSING_H

#include "engine/missing/missing_log.h"
#include "engine/report/outcome_log.h"
#include "engine/write/writer.h"

typedef struct rs_missing rs_missing;

/* Bind the job's <missing>, reading no rows; one that does not fit is RS_EJOB. `check` calls this
 * too. *out is NULL if the job has none. */
rs_status rs_missing_open(rs_missing **out, rs_context *context, const rs_plan *plan,
                          rs_error *err);

/* NULL is allowed. */
void rs_missing_close(rs_missing *missing);

/* Called once, in the first writer's first transaction, before any row is written. A resumed run
 * goes on from `log`, which is borrowed. */
rs_status rs_missing_begin(rs_missing *missing, rs_writer *writer, rs_missing_log *log,
                           rs_error *err);

/* Take note of decided rows, of any outcome, whose keys and operands have been worked out. */
rs_status rs_missing_see(rs_missing *missing, rs_writer *writer, const rs_row *rows, size_t count,
                         rs_error *err);

/* The source has been read to its end: treat what has vanished in the first writer's open
 * transaction, count it and report it to the outcome log. Over the limit is RS_EDATA. */
rs_status rs_missing_treat(rs_missing *missing, rs_writer *writer, rs_outcome_log *outcome_log,
                           rs_error *err);

#endif

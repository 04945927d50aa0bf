/* <log>: record one run, from before it connects until it ends. Trouble with the log is a warning
 * and never stops the run. Each function takes NULL for a run that is not logged. */
#ifndef RS_STATE_RUN_LOG_H
#define RS_STATE_RUN_LOG_H

#include "job/sequence.h"
#include "source/document/outline.h"
#include "source/source.h"

#include <rowsmith/run.h>

typedef struct rs_run_log rs_run_log;

/* Record the run as running. NULL for a preview, a job without <log>, or a log that cannot be
 * written. The job may be invalid. `turn` is zero outside a sequence. */
rs_run_log *rs_run_log_open(const rs_job *job, const rs_run_options *options, rs_turn turn);

/* Record the source's files and fields, and warn of fields that are new or gone. */
void rs_run_log_source(rs_run_log *log, const rs_source *source);

/* The same for the fields of JSON or XML, which are known once all is read. NULL has none. */
void rs_run_log_outline(rs_run_log *log, const rs_outline *outline);

/* Record the run's number in the journal. */
void rs_run_log_journal(rs_run_log *log, int64_t number);

/* Note how the run ended: RS_DONE, or a failure. A later call replaces an earlier one, and with
 * none the run counts as interrupted. */
void rs_run_log_result(rs_run_log *log, rs_status status, const rs_error *err);

/* Record the end of the run, and release the log. `summary` is NULL if the run did not open. */
void rs_run_log_close(rs_run_log *log, const rs_summary *summary);

#endif

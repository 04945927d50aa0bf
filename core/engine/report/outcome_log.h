/* Where each row's outcome goes: the rejects file, the changes file and the caller. */
#ifndef RS_ENGINE_REPORT_OUTCOME_LOG_H
#define RS_ENGINE_REPORT_OUTCOME_LOG_H

#include "engine/transform/convert.h"

/* What an interrupted run had rejected. */
typedef struct {
    uint64_t count;
    const char *path; /* NULL if it made no file. */
    uint64_t bytes;
    uint64_t position; /* The file has every reject up to this row. */
} rs_earlier_rejects;

typedef struct rs_outcome_log rs_outcome_log;

rs_status rs_outcome_log_open(rs_outcome_log **out, rs_context *context,
                              const rs_earlier_rejects *earlier, rs_converter *converter,
                              rs_error *err);

/* NULL is allowed. */
void rs_outcome_log_close(rs_outcome_log *outcome_log);

/* The outcomes that rs_outcome_log_row() does something with, each as 1u << outcome. */
unsigned rs_outcome_log_wants(const rs_outcome_log *outcome_log);

/* Take note of decided rows, of any outcome, which may repeat what an earlier run rejected. */
rs_status rs_outcome_log_see(rs_outcome_log *outcome_log, const rs_row *rows, size_t count,
                             rs_error *err);

/* Record a decided row. RS_EDATA if it stops the run: one reject too many, or a refusal where
 * there is no fallback. */
rs_status rs_outcome_log_row(rs_outcome_log *outcome_log, const rs_row *row, rs_error *err);

/* Record a row of the target, fetched whole, that the source no longer has. `writes` has the
 * deletes of its children, if any. */
rs_status rs_outcome_log_vanished(rs_outcome_log *outcome_log, const rs_value *stored,
                                  const rs_write *writes, rs_error *err);

/* Put all that is recorded on disk, before its batch commits. */
rs_status rs_outcome_log_sync(rs_outcome_log *outcome_log, rs_error *err);

/* The batch has committed. If the run stops, the changes file is cut back to here. */
void rs_outcome_log_committed(rs_outcome_log *outcome_log);

/* The source has ended after `read` rows: judge a limit that is a percentage, and clear away a
 * named rejects file that this run had no use for. */
rs_status rs_outcome_log_finish(rs_outcome_log *outcome_log, uint64_t read, rs_error *err);

/* The run is over, and synced: drop the earlier rejects that it replaced, unless they are needed.
 */
void rs_outcome_log_conclude(rs_outcome_log *outcome_log);

/* The rejects file, for people; NULL if there is none. */
const char *rs_outcome_log_rejects(const rs_outcome_log *outcome_log);

/* The same for a later run: its absolute path, and its size at the last sync. */
const char *rs_outcome_log_rejects_kept(const rs_outcome_log *outcome_log, uint64_t *bytes);

/* Refuse, with RS_EJOB, to write a report over a file that the job needs. */
rs_status rs_outcome_log_check_path(const rs_context *context, const char *path, rs_error *err);

#endif

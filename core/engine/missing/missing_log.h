/* What <missing> knows, saved with each resume record. The table cannot say again what it held
 * when the run began, or what a row matched before it was written. */
#ifndef RS_ENGINE_MISSING_MISSING_LOG_H
#define RS_ENGINE_MISSING_MISSING_LOG_H

#include "state/resume.h"

/* The letters are stored. */
typedef enum {
    RS_MISSING_LOG_LAYOUT = 'L', /* How the entries after it are to be read. */
    RS_MISSING_LOG_SIZE = 'S',   /* How many rows were in scope, where they are not listed. */
    RS_MISSING_LOG_ROW = 'R',    /* One of those rows. */
    RS_MISSING_LOG_NAME = 'N',   /* A key or an identity that a source row named. */
    RS_MISSING_LOG_DOUBT = 'D'   /* Why no row may be treated. */
} rs_missing_log_kind;

typedef struct rs_missing_log rs_missing_log;

/* `resumed_through` is the last position that an interrupted run committed, or 0. Unless the run
 * `saves`, what is added is dropped. `owner` is borrowed. */
rs_missing_log *rs_missing_log_new(const rs_resume_owner *owner, uint64_t resumed_through,
                                   bool saves);

/* NULL is allowed. */
void rs_missing_log_free(rs_missing_log *log);

bool rs_missing_log_resumes(const rs_missing_log *log);

rs_status rs_missing_log_add(rs_missing_log *log, rs_missing_log_kind kind, rs_text entry,
                             rs_error *err);

/* Have the next save leave a page even if nothing is added, so that it is known to be current. */
void rs_missing_log_touch(rs_missing_log *log);

/* Write what was added since the last call, in the transaction that has `record`. */
rs_status rs_missing_log_save(rs_missing_log *log, rs_state *state, const rs_resume_record *record,
                              rs_error *err);

/* Sets *sound to false for an entry that cannot be read. */
typedef rs_status rs_missing_log_fn(bool *sound, void *context, rs_missing_log_kind kind,
                                    rs_text entry, rs_error *err);

typedef struct {
    bool found;
    bool sound;   /* Every entry could be read. */
    bool current; /* They reach the interrupted run's last record. */
} rs_missing_log_state;

/* Visit the interrupted run's entries in order, up to the first that cannot be read. */
rs_status rs_missing_log_load(rs_missing_log_state *out, const rs_missing_log *log, rs_state *state,
                              rs_missing_log_fn *visit, void *context, rs_error *err);

#endif

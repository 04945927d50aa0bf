/* What <missing> knows, saved with each resume record. The table cannot say again what it held
 * when the run began, or what a row matched before it was written. */
#ifndef RS_ENGINE_RUN_MISSING_LOG_H
#define RS_ENGINE_RUN_MISSING_LOG_H

#include "state/resume.h"

/* The letters are stored. */
typedef enum {
    RS_CHECKPOINT_LAYOUT = 'L', /* How the entries after it are to be read. */
    RS_CHECKPOINT_SIZE = 'S',   /* How many rows were in scope, where they are not listed. */
    RS_CHECKPOINT_ROW = 'R',    /* One of those rows. */
    RS_CHECKPOINT_NAME = 'N',   /* A key or an identity that a source row named. */
    RS_CHECKPOINT_DOUBT = 'D'   /* Why no row may be treated. */
} rs_checkpoint_kind;

typedef struct rs_checkpoint rs_checkpoint;

/* `resumed_through` is the last position that an interrupted run committed, or 0. Unless the run
 * `saves`, what is added is dropped. `owner` is borrowed. */
rs_checkpoint *rs_checkpoint_new(const rs_resume_owner *owner, uint64_t resumed_through,
                                 bool saves);

/* NULL is allowed. */
void rs_checkpoint_free(rs_checkpoint *checkpoint);

bool rs_checkpoint_resumes(const rs_checkpoint *checkpoint);

rs_status rs_checkpoint_add(rs_checkpoint *checkpoint, rs_checkpoint_kind kind, rs_text entry,
                            rs_error *err);

/* Have the next save leave a page even if nothing is added, so that it is known to be current. */
void rs_checkpoint_touch(rs_checkpoint *checkpoint);

/* Write what was added since the last call, in the transaction that has `record`. */
rs_status rs_checkpoint_save(rs_checkpoint *checkpoint, rs_state *state,
                             const rs_resume_record *record, rs_error *err);

/* Sets *sound to false for an entry that cannot be read. */
typedef rs_status rs_checkpoint_fn(bool *sound, void *context, rs_checkpoint_kind kind,
                                   rs_text entry, rs_error *err);

typedef struct {
    bool found;
    bool sound;   /* Every entry could be read. */
    bool current; /* They reach the interrupted run's last record. */
} rs_checkpoint_facts;

/* Visit the interrupted run's entries in order, up to the first that cannot be read. */
rs_status rs_checkpoint_load(rs_checkpoint_facts *out, const rs_checkpoint *checkpoint,
                             rs_state *state, rs_checkpoint_fn *visit, void *context,
                             rs_error *err);

#endif

/* The job's past and future, for undo. Actions simply change the job; the difference is noticed. */
#ifndef MODEL_UNDO_STACK_H
#define MODEL_UNDO_STACK_H

#include "model/app.h"

/* Make `job` the one being edited, with no past. `path` is its file, or NULL. */
void edits_begin(struct bench *bench, rs_job *job, const char *path);

/* Put `job` in the current one's place, as an edit. */
void edits_replace(struct bench *bench, rs_job *job);

/* Say whether the job has changed since the last call. Changes become one step of undo once no
 * dialog is open. */
bool edits_notice(struct bench *bench);

/* Drop the changes that are not yet such a step. */
void edits_revert(struct bench *bench);

bool edits_can_undo(const struct bench *bench);
bool edits_can_redo(const struct bench *bench);
void edits_undo(struct bench *bench);
void edits_redo(struct bench *bench);

/* The job has been written to `path`. */
void edits_saved(struct bench *bench, const char *path);
bool edits_unsaved(const struct bench *bench);

void edits_close(struct bench *bench);

#endif

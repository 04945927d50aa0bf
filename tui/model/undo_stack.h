/* Undo and redo of edits. Actions change the job directly; undo_stack_record() detects it. */
#ifndef MODEL_UNDO_STACK_H
#define MODEL_UNDO_STACK_H

#include "model/app.h"

/* Start editing `job`, with nothing to undo. `path` is its file, or NULL. */
void undo_stack_begin(struct open_job *open_job, rs_job *job, const char *path);

/* Put `job` in the current one's place, as an edit. */
void undo_stack_replace_job(struct open_job *open_job, rs_job *job);

/* Say whether the job has changed since the last call. Changes become one step of undo once no
 * dialog is open. */
bool undo_stack_record(struct open_job *open_job, bool dialog_is_open);

/* Drop the changes that are not yet such a step. */
void undo_stack_revert(struct app *app);

bool undo_stack_can_undo(const struct open_job *open_job);
bool undo_stack_can_redo(const struct open_job *open_job);
void undo_stack_undo(struct open_job *open_job);
void undo_stack_redo(struct open_job *open_job);

/* The job has been written to `path`. */
void undo_stack_mark_saved(struct open_job *open_job, const char *path);
bool undo_stack_has_unsaved(const struct open_job *open_job);

void undo_stack_close(struct open_job *open_job);

#endif

/* Opening, saving and recovering the job's file. */
#ifndef FORMS_JOB_FILE_H
#define FORMS_JOB_FILE_H

#include "model/app.h"

/* Whether the file is a job, sound or not, or a pipeline that can be made into one. */
bool files_is_job(const char *path);

/* Go to the Start screen with an empty job. */
void files_new(struct bench *bench);

/* Open such a file, or say why not. */
void files_open(struct bench *bench, const char *path);

/* Save, asking for a name if the job has none. */
void files_save(struct bench *bench);
void files_save_as(struct bench *bench);

/* The job's file, or a name for it that no file has yet. */
struct phrase files_destination(const struct bench *bench);

rs_status files_write(struct bench *bench, const char *path, rs_error *err);

/* Call `then`, but first ask what to do with any unsaved edits. */
void files_unless_unsaved(struct bench *bench, void (*then)(struct bench *bench));

/* Let the operator edit the job as text. */
void files_edit(struct bench *bench);

/* Keep a copy of any unsaved edits, and say where in the farewell. */
void files_keep_recovery(struct bench *bench);

/* The command that runs the saved job with no screen. Free it. */
char *files_replay_command(const struct bench *bench);

#endif

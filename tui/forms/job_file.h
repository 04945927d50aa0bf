/* Opening, saving and recovering the job's file. */
#ifndef FORMS_JOB_FILE_H
#define FORMS_JOB_FILE_H

#include "model/app.h"

/* Whether the file is a job, valid or not, or a pipeline that can be imported. */
bool job_file_is_job(const char *path);

/* Go to the Start screen with an empty job. */
void job_file_new(struct app *app);

/* Open such a file, or say why not. */
void job_file_open(struct app *app, const char *path);

/* Save, asking for a name if the job has none. */
void job_file_save(struct app *app);
void job_file_save_as(struct app *app);

/* The job's file, or a name for it that no file has yet. */
struct phrase job_file_destination(const struct app *app);

rs_status job_file_write(struct app *app, const char *path, rs_error *err);

/* Call `then`, but first ask what to do with any unsaved edits. */
void job_file_ask_if_unsaved(struct app *app, void (*then)(struct app *app));

/* Let the operator edit the job as text. */
void job_file_edit(struct app *app);

/* Save a copy of any unsaved edits, and name it in the exit summary. */
void job_file_write_recovery(struct app *app);

/* The command that runs the saved job with no screen. Free it. */
char *job_file_replay_command(const struct app *app);

/* Quit, asking first about a run in progress and about unsaved edits. */
void job_file_quit(struct app *app);

#endif

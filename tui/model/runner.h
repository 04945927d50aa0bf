/* A pass of the engine over the source, on a worker thread: the preview, or the run. */
#ifndef MODEL_RUNNER_H
#define MODEL_RUNNER_H

#include "model/row_page.h"

#include <pthread.h>

struct pass_request {
    bool dry_run, restart;
    bool prepare; /* First create what the database lacks. */
};

struct pass {
    struct pass_request request;
    unsigned epoch;    /* The metadata's epoch when the pass started. */
    struct task *task; /* NULL once it is over. */
    rs_preview *reports;
    const rs_findings *findings; /* Of the reports, as of the last update. */
    struct row_page rows;        /* Of the reports. */
    int64_t started_ms;          /* Moved forward by the time spent paused. */
    int64_t paused_ms;
    bool stopping;
    bool has_undo_after; /* An undo has been made since this run. */

    /* The worker writes these, so read them only once it is over. */
    rs_error err; /* RS_OK if it finished. */
    rs_summary summary;
    char *rejects_path;
    struct lines tables, notices;

    rs_run_options options;
    struct runner *owner;
    pthread_mutex_t lock; /* Guards the two flags. */
    pthread_cond_t released;
    bool pausing, paused;
};

struct runner {
    struct pass *preview, *run; /* The latest of each, or NULL. */
    void (*when_paused)(struct app *app);
    bool resumes_afterwards;
    bool read_only;    /* Previews only read the database, and simulate their writes. */
    bool run_is_shown; /* The Run screen is open, so the end of a run needs no notice. */
    rs_sandbox *sandbox;
    pthread_mutex_t sandbox_lock; /* A preview waits here for the one that it replaces. */
};

struct runner *runner_new(void);

/* Stop any pass and forget them both. */
void runner_drop(struct app *app);

/* Every task must be over. */
void runner_free(struct runner *runner);

/* Start a pass in place of the last of its kind. */
void pass_start(struct app *app, struct pass_request request);

bool pass_is_active(const struct pass *pass);

/* Whether the preview is of the job, the source and the table as they are. */
bool preview_is_current(const struct app *app);

/* Stop a pass soon, rolling back its open batch. One that is not active is left alone. */
void pass_stop(struct pass *pass);

/* A pass that is asked to pause continues until its batch is committed, and waits there. */
void pass_pause(struct pass *pass, bool pausing);
bool pass_is_paused(struct pass *pass);

/* Call `then` once no pass holds a database lock, and resume afterwards. */
void runner_pause_then(struct app *app, void (*then)(struct app *app));
void runner_update(struct app *app);

/* How the counts of an outcome are labelled before it has happened: "insert", "unchanged". */
const char *outcome_label(rs_outcome outcome);

#endif

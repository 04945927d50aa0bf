/* The open job's past runs: those in its log, joined with those in its journal. The two are read
 * apart, so that the log is shown even while the database does not answer. A zeroed one is empty.
 */
#ifndef MODEL_RUN_HISTORY_H
#define MODEL_RUN_HISTORY_H

#include "model/task.h"

/* At least one is there. */
struct past_run {
    const rs_logged_run *logged;
    const rs_past_run *journalled;
};

struct run_history {
    struct past_run *runs; /* The newest first. */
    size_t count;
    const rs_past_run *undoable; /* The run that an undo would take back, or NULL. */
    const char *log_error;       /* Or NULL. */
    const rs_error *journal_error;
    struct task *reading_log, *reading_journal;

    struct history_reading *log, *journal;
};

/* Read both again, in the background. */
void run_history_read(struct app *app, struct run_history *history);

void run_history_clear(struct run_history *history);

#endif

/* The steps from asking for a run to starting it: see what the database lacks, preview, confirm. */
#ifndef SCREENS_RUN_CONFIRM_H
#define SCREENS_RUN_CONFIRM_H

#include "model/app.h"

void run_confirm_start(struct app *app);

/* Whether the confirmation is waiting for the preview. */
bool run_confirm_is_pending(const struct app *app);

/* Ask once the preview is over. Leaving the Run screen drops the question. */
void run_confirm_update(struct app *app);

/* Stop the preview and ask at once. */
void run_confirm_skip_preview(struct app *app);

void run_confirm_cancel(struct app *app);

/* Free what the Run screen's state holds. */
void run_confirm_release(void *state);

#endif

/* The steps from asking for a run to starting it: see what the database lacks, preview, confirm. */
#ifndef SCREENS_RUN_CONFIRM_H
#define SCREENS_RUN_CONFIRM_H

#include "model/app.h"

void confirm_start(struct bench *bench);

/* Whether the confirmation is waiting for the preview. */
bool confirm_is_pending(const struct bench *bench);

/* Ask once the preview is over. Leaving the Run screen drops the question. */
void confirm_update(struct bench *bench);

/* Stop the preview and ask at once. */
void confirm_hurry(struct bench *bench);

void confirm_drop(struct bench *bench);

#endif

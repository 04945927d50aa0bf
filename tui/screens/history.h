/* What other screens use of the History screen. */
#ifndef SCREENS_HISTORY_H
#define SCREENS_HISTORY_H

#include "model/app.h"

/* With `from_home`, Esc goes back to the Jobs screen. */
void history_show(struct app *app, bool from_home);

/* Whether the runs have only just been asked for, so that keys should wait for them. */
bool history_is_imminent(const struct app *app);

/* Undo the job's newest run, after a confirmation. */
void history_undo(struct app *app);

#endif

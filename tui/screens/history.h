/* What other screens use of the History screen. */
#ifndef SCREENS_HISTORY_H
#define SCREENS_HISTORY_H

#include "model/app.h"

/* With `from_home`, Esc goes back to the Jobs screen. */
void history_show(struct app *app, bool from_home);

/* Undo the job's newest run, after a confirmation. */
void history_undo(struct app *app);

#endif

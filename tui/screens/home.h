/* What the workbench uses of the Jobs screen. */
#ifndef SCREENS_HOME_H
#define SCREENS_HOME_H

#include "model/app.h"

/* Show the jobs in `folder` at once. False, with nothing changed, if it has none. */
bool home_open_folder(struct app *app, const char *folder);

/* Show the jobs in that folder, or else in the open job's. */
void home_show(struct app *app);

/* Whether the screen has shown any job. */
bool home_has_jobs(const struct app *app);

#endif

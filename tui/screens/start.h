/* What other screens use of the Start screen. */
#ifndef SCREENS_START_H
#define SCREENS_START_H

#include "model/app.h"

/* Fill in what is already known. Either may be NULL. */
void start_with(struct app *app, const char *source, const char *database);

#endif

/* The Preview screen, for those that lead to it. */
#ifndef SCREENS_PREVIEW_H
#define SCREENS_PREVIEW_H

#include "model/app.h"

/* Show it, and start a preview unless the last one still holds. */
void preview_start(struct app *app);

#endif

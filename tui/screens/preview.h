/* What other screens use of the Preview screen. */
#ifndef SCREENS_PREVIEW_H
#define SCREENS_PREVIEW_H

#include "model/app.h"

/* Show it, and start a preview unless the last one is still current. */
void preview_start(struct app *app);

#endif

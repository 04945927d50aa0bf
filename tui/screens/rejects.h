/* What other screens use of the Rejects screen. */
#ifndef SCREENS_REJECTS_H
#define SCREENS_REJECTS_H

#include "shell/screen.h"

extern const struct screen rejects_screen;

/* With `from_home`, Esc goes back to the Jobs screen. */
void rejects_show(struct app *app, bool from_home);

#endif

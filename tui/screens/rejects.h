/* What other screens use of the Rejects screen. */
#ifndef SCREENS_REJECTS_H
#define SCREENS_REJECTS_H

#include "shell/screen.h"

extern const struct screen rejects_screen;

/* Esc calls `go_back`, unless it is NULL, to show the screen that the operator came from. */
void rejects_show(struct app *app, void (*go_back)(struct app *app));

#endif

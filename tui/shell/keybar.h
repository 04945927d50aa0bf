/* The bar of keys at the foot of the screen. */
#ifndef SHELL_KEYBAR_H
#define SHELL_KEYBAR_H

#include "shell/ui.h"

/* Draw as many of the current screen's actions as fit. */
void keybar_draw(struct app *app, struct pen pen);

#endif

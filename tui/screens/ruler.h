/* Columns: a fixed-width file's fields, set on a ruler over its first lines. */
#ifndef SCREENS_RULER_H
#define SCREENS_RULER_H

#include "shell/screen.h"

extern const struct screen ruler_screen;

const char *ruler_needs_fixed_source(const struct app *app);

/* Read the lines, and then show the screen. */
void ruler_open(struct app *app);

#endif

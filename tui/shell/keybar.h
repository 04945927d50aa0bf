/* The bar of keys at the foot of the screen. */
#ifndef SHELL_KEYBAR_H
#define SHELL_KEYBAR_H

#include "model/app.h"

/* Draw as many of the current screen's actions as fit. */
void keybar_draw(struct bench *bench, struct pen pen);

/* Draw a key and what it does, where a click will press it. */
void draw_key(struct bench *bench, struct pen *pen, int code, const char *label);

#endif

/* The screen of a sequence. */
#ifndef SCREENS_SEQUENCE_H
#define SCREENS_SEQUENCE_H

#include "model/app.h"

/* Open the sequence file, and then do what the key `code` does there, unless that is 0. */
void sequence_show(struct app *app, const char *path, int code);

#endif

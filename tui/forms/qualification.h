/* The qualification builder: the target's conditions as rows. */
#ifndef FORMS_QUALIFICATION_H
#define FORMS_QUALIFICATION_H

#include "shell/screen.h"

extern const struct screen qualification_screen;

/* Open the builder; or the text, if rows cannot show it. */
void qualification_open(struct app *app);

#endif

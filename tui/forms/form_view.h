/* Draws a form, and describes its rows. */
#ifndef FORMS_FORM_VIEW_H
#define FORMS_FORM_VIEW_H

#include "forms/form.h"

void form_draw(const struct app *app, struct area area);

/* Add the help of the row under the cursor. */
void form_describe(const struct app *app, struct lines *detail);

/* Name the first required setting that is not set. False if there is none. */
bool form_describe_needs(const struct app *app, struct lines *message);

#endif

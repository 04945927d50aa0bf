/* Draws a form, and puts its rows into words. */
#ifndef FORMS_FORM_VIEW_H
#define FORMS_FORM_VIEW_H

#include "forms/form.h"

void form_draw(const struct bench *bench, struct area area);

const char *form_row_label(const struct form_row *row);

/* Add the help of the row under the cursor. */
void form_describe(const struct bench *bench, struct lines *detail);

/* Name the first setting that is needed and not stated. False if there is none. */
bool form_describe_needs(const struct bench *bench, struct lines *message);

#endif

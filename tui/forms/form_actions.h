/* The actions of a screen that is a form. */
#ifndef FORMS_FORM_ACTIONS_H
#define FORMS_FORM_ACTIONS_H

#include "shell/screen.h"

extern const struct action form_actions[];

/* For the screen's `go_to_problem`. */
void form_go_to_problem(struct app *app, bool forward);

#endif

/* The help page, made from the tables of actions. */
#ifndef SHELL_HELP_H
#define SHELL_HELP_H

#include "shell/ui.h"

void help_show(struct app *app);

#endif

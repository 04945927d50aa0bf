/* The actions that work on every screen. */
#ifndef WORKBENCH_GLOBAL_ACTIONS_H
#define WORKBENCH_GLOBAL_ACTIONS_H

#include "shell/screen.h"

extern const struct action global_actions[];

/* Stop the process, once it holds no lock in the database. */
void global_actions_suspend(struct app *app);

#endif

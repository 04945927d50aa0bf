/* The frame around every screen: what goes where, tabs, a detail pane, a message and a key bar. */
#ifndef SHELL_FRAME_H
#define SHELL_FRAME_H

#include "model/task.h"
#include "shell/ui.h"

/* Update the current screen from the job and the terminal's size. */
void frame_update(struct app *app);

void frame_draw(struct app *app);

/* Add "reading... 61%" or the like for a task that is under way. NULL adds nothing. */
void describe_progress(struct lines *lines, const struct task *task, const char *doing);

#endif

/* A line on standard error that shows how far the work has come. */
#ifndef TUI_COMMANDS_PROGRESS_H
#define TUI_COMMANDS_PROGRESS_H

#include <rowsmith.h>

struct progress;

/* Follow the monitor from a thread of its own, since the engine may be waiting for a lock or for
 * input. Gives NULL, which the other calls accept, where standard error is not a terminal. */
struct progress *progress_start(rs_monitor *monitor);

/* Erase the line and release it. */
void progress_stop(struct progress *progress);

/* Print anything else between these two. */
void progress_hide(struct progress *progress);
void progress_allow(struct progress *progress);

#endif

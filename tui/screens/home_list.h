/* Draws the list of a folder's jobs. */
#ifndef SCREENS_HOME_LIST_H
#define SCREENS_HOME_LIST_H

#include "widgets/list.h"

#include <rowsmith.h>

enum { RUNS_CHARTED = 14 };

/* A line of headings, and then the jobs in view. `list` has their count. */
void home_list_draw(const rs_job_status *const *jobs, const struct list *list, struct area area);

#endif

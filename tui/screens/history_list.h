/* Draws the list of a job's past runs. */
#ifndef SCREENS_HISTORY_LIST_H
#define SCREENS_HISTORY_LIST_H

#include "model/run_history.h"
#include "widgets/list.h"

/* Two lines of headings, and then the runs in view. A column that would be cut is left out. */
void history_list_draw(const struct run_history *past, const struct list *list, struct area area);

#endif

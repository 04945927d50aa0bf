/* Add up the summaries of a sequence's jobs. */
#ifndef RS_ENGINE_REPORT_SUMMARY_TOTAL_H
#define RS_ENGINE_REPORT_SUMMARY_TOTAL_H

#include "base/arena.h"

#include <rowsmith/run.h>

/* `total` starts zeroed. Its lists grow in `arena`, and borrow their names from `part`. */
void rs_summary_total_add(rs_summary *total, const rs_summary *part, rs_arena *arena);

#endif

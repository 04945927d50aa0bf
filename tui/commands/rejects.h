/* Rejected rows on standard error: the first few in full, then a count by cause. */
#ifndef TUI_COMMANDS_REJECTS_H
#define TUI_COMMANDS_REJECTS_H

#include "commands/command.h"

enum { REJECTS_SHOWN = 20, REJECT_CAUSES = 20 };

/* Starts zeroed. */
struct rejects {
    uint64_t count;
    struct reject_cause {
        char text[256];
        uint64_t count, first_line;
    } causes[REJECT_CAUSES]; /* Rows with any later cause are only in `count`. */
    size_t cause_count;
};

void rejects_add(struct rejects *rejects, struct call *call, const rs_report *report);

/* Give the count by cause, if some rows were not shown. */
void rejects_sum_up(struct rejects *rejects, struct call *call);

#endif

/* A sequence, as the command line names it, and the end of its run. */
#ifndef TUI_COMMANDS_SEQUENCE_H
#define TUI_COMMANDS_SEQUENCE_H

#include "commands/command.h"

/* Load the first operand with JOB_OPTIONS applied. A job gives a sequence of just itself. */
rs_status call_load_sequence(rs_sequence **out, struct call *call, rs_error *err);

/* Add `jobs` to the JSON, and say what each job did if the run is `done`, or else where it stopped.
 */
void sequence_sum_up(struct call *call, const rs_sequence *sequence, rs_sequence_run *run,
                     bool dry_run, bool done);

#endif

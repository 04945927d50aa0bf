/* What `prepare` shares with `new --create`. */
#ifndef TUI_COMMANDS_PREPARE_H
#define TUI_COMMANDS_PREPARE_H

#include "commands/command.h"

/* Add the list to the JSON as "created" or "missing", and name each thing that was created. */
void report_lacks(struct call *call, const rs_lacks *lacks, bool created);

#endif

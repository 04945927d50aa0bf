/* Output about past runs and stored rows, shared by history, undo and verify. */
#ifndef TUI_COMMANDS_FINDINGS_H
#define TUI_COMMANDS_FINDINGS_H

#include "commands/command.h"

/* Beyond this many, a list of rows is only counted. */
enum { ROWS_SHOWN = 20 };

/* Add the run's members to the open JSON object. */
void past_run_json(struct json *json, const rs_past_run *run);

/* Add the finding to the open JSON array. */
void finding_json(struct json *json, const rs_finding *finding);

/* "remove", "revert", "restore", "conflict" or "drifted". */
const char *finding_word(rs_finding_kind kind);

#endif

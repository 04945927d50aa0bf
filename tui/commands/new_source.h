/* The <source> that `new` drafts from its first operand and its options. */
#ifndef TUI_COMMANDS_NEW_SOURCE_H
#define TUI_COMMANDS_NEW_SOURCE_H

#include "commands/output.h"

/* Give the job its source: a file, or with --from or --query a database. */
rs_status new_draft_source(rs_job *job, const char *path_or_url, struct call *call, rs_error *err);

#endif

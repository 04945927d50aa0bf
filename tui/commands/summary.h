/* The end of a run or a preview, for people and for scripts. */
#ifndef TUI_COMMANDS_SUMMARY_H
#define TUI_COMMANDS_SUMMARY_H

#include "commands/command.h"

void summary_json(struct json *json, const rs_summary *summary, bool dry_run);
void summary_files_json(struct json *json, const rs_file_count *files, size_t count);
void summary_finished(struct call *call, const rs_summary *summary, bool dry_run);

/* The same for one job of a sequence, in short. */
void summary_of_job(struct call *call, const char *name, const rs_summary *summary);

/* Put what was committed in the call's aftermath. */
void summary_stopped(struct call *call, const rs_summary *summary, bool dry_run);

#endif

/* Words for a run in the log. */
#ifndef FORMS_LOGGED_RUN_H
#define FORMS_LOGGED_RUN_H

#include "widgets/lines.h"

#include <rowsmith.h>

enum style job_state_style(rs_job_state state);

/* The state's name, in capitals if the job did not finish. */
struct phrase job_state_label(rs_job_state state);

/* The local time if it started today, as "02:15"; else "yesterday" or "3 days ago". */
struct phrase logged_run_when(const rs_logged_run *run);

/* Add how the run ended, after `lead`, and then its rejects file and any new or gone fields. */
void logged_run_describe(struct lines *lines, const char *lead, const rs_logged_run *run);

/* Add all that the log has of the run, for a detail pane. */
void logged_run_detail(struct lines *lines, const rs_logged_run *run);

/* Add a row for each of the job's runs, the newest first. */
void logged_run_list(struct lines *lines, const rs_job_status *job);

#endif

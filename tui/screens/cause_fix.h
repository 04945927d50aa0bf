/* Leads from a cause of rejects to the setting that is likeliest to fix it. */
#ifndef SCREENS_CAUSE_FIX_H
#define SCREENS_CAUSE_FIX_H

#include "model/app.h"

/* Show that setting. `reason` is one row's, and may be NULL. */
void cause_fix(struct app *app, rs_cause cause, const char *reason);

#endif

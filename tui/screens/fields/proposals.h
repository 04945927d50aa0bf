/* Proposals: the summary of a job that does not fit its source, and the list that A opens. */
#ifndef SCREENS_FIELDS_PROPOSALS_H
#define SCREENS_FIELDS_PROPOSALS_H

#include "model/app.h"

/* Look in the background for repairs, if the job, its source or its table has changed. */
void proposals_watch(struct app *app);

/* Sum up the repairs that the job needs. False if it needs none. */
bool proposals_describe_repairs(const struct app *app, struct lines *message);

/* Whether there are proposals for columns, as last seen. */
bool proposals_has_sources(const struct app *app);

/* Whether A would make repairs at once, as last seen. */
bool proposals_has_repairs(const struct app *app);

/* NULL if A may have something to do. */
const char *proposals_needs_some(const struct app *app);

/* Make the likely repairs; where there are none, list the proposals. It needs the metadata. */
void proposals_start(struct app *app);

#endif

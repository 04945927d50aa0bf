/* The sources and the databases that Start offers. */
#ifndef SCREENS_START_CHOICES_H
#define SCREENS_START_CHOICES_H

#include "model/app.h"
#include "widgets/picker.h"

#define CHOICE_SAMPLE "(a sample)"
#define CHOICE_QUERY  "(a table or query)"

/* Files and jobs, and with nothing typed the two choices above. */
void start_offer_sources(struct picker *picker);

/* SQLite files, and with nothing typed a new one and the servers. */
void start_offer_databases(const struct app *app, struct picker *picker);

#endif

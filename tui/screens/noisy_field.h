/* The one field that causes most of a preview's updates, and ignoring it. */
#ifndef SCREENS_NOISY_FIELD_H
#define SCREENS_NOISY_FIELD_H

#include "model/app.h"
#include "widgets/lines.h"

/* NULL if the current preview has such a field, which the other two need. */
const char *noisy_field_needs_one(const struct app *app);

void noisy_field_describe(const struct app *app, struct lines *message);

/* Leave it out when looking for changes. */
void noisy_field_ignore(struct app *app);

#endif

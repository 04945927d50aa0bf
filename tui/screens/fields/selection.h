/* The actions of Fields that work on the marked columns, or else on the one under the cursor. */
#ifndef SCREENS_FIELDS_SELECTION_H
#define SCREENS_FIELDS_SELECTION_H

#include "model/app.h"

void selection_toggle_mark(struct app *app);
void selection_ask_pattern(struct app *app);
void selection_clear_marks(struct app *app);

/* Make them all keys, or all ignored by the checksum; if they all are already, the reverse. */
void selection_toggle_match(struct app *app);
void selection_toggle_ignored(struct app *app);

void selection_unmap(struct app *app);

/* NULL if one of the columns has a mapping. */
const char *selection_needs_mapping(const struct app *app);

#endif

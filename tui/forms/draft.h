/* Guessing a job or a part of one, and asking what cannot be guessed. */
#ifndef FORMS_DRAFT_H
#define FORMS_DRAFT_H

#include "model/app.h"

/* Drafting needs the profile and the catalog. Returns NULL once both have been read. */
const char *needs_metadata(const struct app *app);

/* Replace the target with guesses for `table`, and show Fields. */
void draft_target(struct app *app, const char *table);

/* Ask for another table to load into, and do that. */
void draft_ask_target(struct app *app);

/* Guess one column's mapping again, from `field` or with NULL from the most likely. */
void draft_column(struct app *app, rs_element *table, const char *column, const char *field);

rs_draft_options draft_options(const struct app *app, const char *table);

/* Ask the next question that drafting has raised, if there is one. */
void draft_ask_next(struct app *app);

#endif

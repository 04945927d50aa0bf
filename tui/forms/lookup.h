/* The form that fills a column by looking up a field in another table. */
#ifndef FORMS_LOOKUP_H
#define FORMS_LOOKUP_H

#include "shell/screen.h"

extern const struct screen lookup_screen;

/* Whether a field suggests a lookup for this column of a <target> or <child>: the one that fills
 * the column, or else any. If so, *lookup and *field borrow from the metadata. */
bool lookup_is_suggested(rs_lookup *lookup, const rs_field_info **field, const struct app *app,
                         const rs_element *table, const char *column);

/* Show the form, filled in as far as it can be guessed. */
void lookup_open(struct app *app, const rs_element *table, const char *column);

#endif

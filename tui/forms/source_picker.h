/* Asking what fills a column: a field, a formula or a lookup. */
#ifndef FORMS_SOURCE_PICKER_H
#define FORMS_SOURCE_PICKER_H

#include "model/app.h"

/* Ask for `column` of a <target> or <child>; with NULL, for a column that the table is to gain.
 * `then`, which may be NULL, is called once a field has been chosen. */
void source_picker_open(struct app *app, rs_element *table, const char *column,
                        void (*then)(struct app *app));

#endif

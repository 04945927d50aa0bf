/* What other screens use of the Rules screen. */
#ifndef SCREENS_RULES_H
#define SCREENS_RULES_H

#include "model/app.h"

/* Show it with the cursor on a setting of the element called `element`; with NULL, on its first
 * row. */
void rules_show(struct app *app, const char *element, const char *setting);

#endif

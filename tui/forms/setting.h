/* Changing one setting of one element, as its kind requires. */
#ifndef FORMS_SETTING_H
#define FORMS_SETTING_H

#include "model/app.h"

/* Ask for the setting's new value. A flag is toggled without asking. */
void setting_edit(struct app *app, rs_element *element, const rs_setting *setting);

/* The choice after `value`, wrapping around. */
const char *setting_next_choice(const rs_setting *setting, const char *value);

/* Set or, with NULL, remove a setting, with all that follows from it. */
rs_status setting_change(struct app *app, rs_element *element, const char *name, const char *value,
                         rs_error *err);

/* The same, where a failure is a notice. */
void setting_put(struct app *app, rs_element *element, const char *name, const char *value);

/* Whether an element only groups settings, so that an empty one can be removed. */
bool is_only_a_group(const char *element);

#endif

/* The screen that edits any one element: a mapping, the source, a connection, a variable. */
#ifndef FORMS_EDITOR_H
#define FORMS_EDITOR_H

#include "forms/form.h"

enum { EDITOR_MAX_DEPTH = 4 };

struct editor_level {
    size_t ordinal;
    const char
        *name; /* Static. An undo that leaves another kind at the ordinal closes the level. */
    struct list list;
};

struct editor {
    struct form form;
    struct editor_level levels[EDITOR_MAX_DEPTH];
    size_t depth;
    enum screen_id opener;
    bool seeks_value; /* The cursor goes to the first unknown value, once the trial finds one. */
};

struct editor *editor_of(const struct app *app);

/* The element being edited; NULL on another screen, or if an undo has removed it. */
rs_element *editor_element(const struct app *app);
const rs_element_type *editor_element_type(const rs_element *element);

/* Rebuild the form from the job. */
void editor_update(struct app *app, struct area area);

/* Open it with the cursor on `setting`, which may be NULL. */
void editor_open(struct app *app, rs_element *element, const char *setting);

/* Open a mapping at the setting most likely to fix its rejected rows. */
void editor_open_at_problem(struct app *app, rs_element *map);

/* Go to the element or the screen that the editor was opened from. */
void editor_back(struct app *app);

/* Ask which of an enum's labels a value stands for; or first, which unknown value is meant. */
void editor_ask_stored_value(struct app *app, rs_text value);
void editor_add_alias(struct app *app);
const char *editor_needs_unknown_values(const struct app *app);

#endif

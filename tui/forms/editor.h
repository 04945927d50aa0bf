/* The screen that edits any one element: a mapping, the source, a connection, a variable. */
#ifndef FORMS_EDITOR_H
#define FORMS_EDITOR_H

#include "model/app.h"

/* Open it with the cursor on `setting`, which may be NULL. */
void editor_open(struct bench *bench, rs_element *element, const char *setting);

/* Open a mapping at what is likeliest to mend the rows that it rejects. */
void editor_mend(struct bench *bench, rs_element *map);

/* Go to the element or the screen that the editor was opened from. */
void editor_back(struct bench *bench);

/* Ask which of an enum's labels a value stands for; or first, which unknown value is meant. */
void editor_ask_meaning(struct bench *bench, rs_text value);
void editor_add_alias(struct bench *bench);
const char *editor_needs_unknown_values(const struct bench *bench);

#endif

/* The screen that edits any one element: a mapping, the source, a connection, a variable. */
#ifndef SCREENS_EDITOR_H
#define SCREENS_EDITOR_H

#include "screens/bench.h"

/* Open it with the cursor on `setting`, which may be NULL. */
void editor_open(struct bench *bench, rs_element *element, const char *setting);

/* Go to the element or the screen that the editor was opened from. */
void editor_back(struct bench *bench);

/* Ask which of an enum's unknown values stands for which of its labels. */
void editor_add_alias(struct bench *bench);
const char *editor_needs_unknown_values(const struct bench *bench);

#endif

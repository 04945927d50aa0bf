/* The engine's messages, in the words of the forms. */
#ifndef FORMS_LABELS_H
#define FORMS_LABELS_H

#include "widgets/words.h"

#include <rowsmith/job.h>

/* The error with labels in place of the names of elements and settings. `element`, unless it is
 * NULL, names the element that it is about. */
rs_error labels_in_error(const rs_error *err, const char *element);

/* The same for any text. */
struct phrase labels_in_text(const char *text, const char *element);

#endif

/* Trying the job on another file, as --source does. */
#ifndef FORMS_OTHER_SOURCE_H
#define FORMS_OTHER_SOURCE_H

#include "model/app.h"

/* Ask for a file to read until the job is closed, and go to the preview. */
void other_source_ask(struct app *app);

#endif

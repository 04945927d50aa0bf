/* Adding a child table: which part of a document fills it, and which table it is. */
#ifndef SCREENS_FIELDS_CHILDREN_H
#define SCREENS_FIELDS_CHILDREN_H

#include "model/app.h"

/* It needs the profile and the catalog. */
void fields_children_ask(struct app *app, rs_element *parent);

#endif

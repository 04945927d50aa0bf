/* Adding a child table: which part of a document fills it, and which table it is. */
#ifndef SCREENS_FIELDS_CHILDREN_H
#define SCREENS_FIELDS_CHILDREN_H

#include "model/app.h"

/* It needs the profile and the catalog. */
void children_ask(struct bench *bench, rs_element *parent);

#endif

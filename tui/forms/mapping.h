/* Keeps a mapping's key and labels consistent when its field or formula changes. */
#ifndef FORMS_MAPPING_H
#define FORMS_MAPPING_H

#include "model/app.h"

/* A mapping before the change. */
struct mapping_before {
    bool key_follows; /* The qualification compares the column with exactly the mapping's source. */
    bool uses_lookup;
};

struct mapping_before mapping_remember(const rs_job *job, const rs_element *map);

/* Call this once the mapping has its new source. */
void mapping_source_changed(struct app *app, rs_element *map, struct mapping_before before);

#endif

/* Finds the source's fields that the job does not use. */
#ifndef SCREENS_FIELDS_UNUSED_H
#define SCREENS_FIELDS_UNUSED_H

#include "screens/fields/grid.h"

struct unused {
    const rs_field_info *first; /* NULL if every field is used. */
    size_t count;
};

struct unused fields_unused(const rs_job *job, const struct fields_grid *grid,
                            const rs_profile *profile);

#endif

/* Match the names that a job uses with those that a source has. */
#ifndef RS_SOURCE_NAMES_H
#define RS_SOURCE_NAMES_H

#include "base/arena.h"

/* Equal but for letter case and outer spaces. */
bool rs_field_alike(rs_text a, rs_text b);

typedef struct {
    const char **names;
    size_t count;
} rs_names;

/* Set places[i] to where names[i] is among `all`, using no place twice. One that is not there is
 * added, with `arena`; with NULL for that, its place is `all->count`. */
void rs_names_merge(size_t *places, rs_names *all, const char *const *names, size_t count,
                    rs_arena *arena);

#endif

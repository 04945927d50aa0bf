/* A source's fields as a tree, in which a document's repeated parts stand out. */
#ifndef SCREENS_SOURCE_TREE_H
#define SCREENS_SOURCE_TREE_H

#include "widgets/list.h"

#include <rowsmith/survey.h>

struct twig {
    char *path;                 /* From the record. */
    const rs_field_info *field; /* NULL if it only holds others. */
    bool repeats;
};

/* A zeroed one is empty. */
struct paths {
    struct twig *twigs;
    size_t count;
    struct list list;
};

/* Lay out the fields of a profile, which may be NULL and is borrowed until the next call. */
void paths_update(struct paths *paths, const rs_profile *profile, int height);

void paths_draw(const struct paths *paths, struct area area);

/* The field under the cursor, or NULL. */
const rs_field_info *paths_field(const struct paths *paths);

void paths_clear(struct paths *paths);

#endif

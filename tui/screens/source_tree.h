/* A source's fields as a tree, in which a document's repeated parts stand out. */
#ifndef SCREENS_SOURCE_TREE_H
#define SCREENS_SOURCE_TREE_H

#include "widgets/list.h"

#include <rowsmith/survey.h>

struct tree_node {
    char *path;                 /* From the record. */
    const rs_field_info *field; /* NULL if it only holds others. */
    bool repeats;
};

/* A zeroed one is empty. */
struct source_tree {
    struct tree_node *nodes;
    size_t count;
    struct list list;
};

/* Lay out the fields of a profile, which may be NULL and is borrowed until the next call. */
void source_tree_update(struct source_tree *tree, const rs_profile *profile, int height);

void source_tree_draw(const struct source_tree *tree, struct area area);

/* The field under the cursor, or NULL. */
const rs_field_info *source_tree_field(const struct source_tree *tree);

void source_tree_clear(struct source_tree *tree);

#endif

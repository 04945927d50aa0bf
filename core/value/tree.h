/* One XML or JSON record as a tree of names and values. */
#ifndef RS_VALUE_TREE_H
#define RS_VALUE_TREE_H

#include "value/value.h"

/* This bounds the memory that a record of tiny values can take. */
enum { RS_MOST_NODES = 4000000 };
#define RS_TOO_MANY_NODES "the record has more values than the limit of 4,000,000"
#define RS_TOO_DEEP       "the record is nested deeper than the limit of 200 levels"

typedef struct {
    rs_text name;   /* An attribute's starts with '@'. */
    rs_value value; /* RS_ABSENT if it has only parts. */
    uint32_t parent;
    uint32_t end; /* Its descendants are the nodes that follow it, up to this one. */
    /* In JSON, the offsets in the record of its text and of its member's, which may be an array. */
    uint32_t offset, member_offset;
    bool is_listed; /* It comes from an array. */
    bool is_void;   /* It only names something that is not there: a null, or an empty array. */
} rs_tree_node;

/* A zeroed one is empty. Node 0 is the record. Texts are borrowed. */
typedef struct {
    rs_tree_node *nodes;
    size_t count, capacity;
    uint32_t open; /* The innermost node that is not closed. */
} rs_tree;

static inline void rs_tree_clear(rs_tree *tree)
{
    tree->count = tree->open = 0;
}

/* Start a node inside the open one. False if the tree is full. */
static inline bool rs_tree_open(rs_tree *tree, rs_text name)
{
    if (tree->count == RS_MOST_NODES)
        return false;
    if (tree->count == tree->capacity)
        tree->nodes = rs_grow(tree->nodes, &tree->capacity, tree->count + 1, sizeof *tree->nodes);
    tree->nodes[tree->count] = (rs_tree_node){.name = name, .parent = tree->open};
    tree->open = (uint32_t)tree->count++;
    return true;
}

/* Finish the open node. The result is borrowed until the next is opened. */
static inline rs_tree_node *rs_tree_close(rs_tree *tree, rs_value value)
{
    rs_tree_node *node = &tree->nodes[tree->open];
    node->value = value;
    node->end = (uint32_t)tree->count;
    tree->open = node->parent;
    return node;
}

#endif

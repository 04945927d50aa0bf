/* The elements at the start of an XML file, from which to guess where its records are. */
#ifndef RS_SOURCE_XML_SKETCH_H
#define RS_SOURCE_XML_SKETCH_H

#include "source/xml/sax.h"
#include "value/tree.h"

/* A zeroed one is empty. */
typedef struct {
    rs_tree tree; /* Of elements; one that has attributes is marked RS_ABSENT. */
    size_t depth;
    rs_arena arena;
} rs_sketch;

/* Add the next element. False, and it is left out, once the sketch has enough. */
bool rs_sketch_add(rs_sketch *sketch, const rs_tag *tag);

/* These end the adding, and need at least one element. */

/* The likeliest path of the records. *repeats says whether there are several. */
const char *rs_sketch_guess(bool *repeats, rs_sketch *sketch, rs_arena *arena);

/* The path of elements outside those records that look like records too; or NULL. */
const char *rs_sketch_other(rs_sketch *sketch, rs_arena *arena);

/* The path of an element with fields whose name is `name`, or at that depth nearly; or NULL. */
const char *rs_sketch_find(rs_sketch *sketch, const char *name, size_t depth, rs_arena *arena);

void rs_sketch_free(rs_sketch *sketch);

#endif

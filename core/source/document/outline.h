/* The paths that some documents have between them. */
#ifndef RS_SOURCE_DOCUMENT_OUTLINE_H
#define RS_SOURCE_DOCUMENT_OUTLINE_H

#include "source/source.h"
#include "value/tree.h"

typedef struct rs_outline rs_outline;

rs_outline *rs_outline_new(void);

/* NULL is allowed. */
void rs_outline_free(rs_outline *outline);

/* Paths beyond the limit on fields are left out. False if it had nothing new. */
bool rs_outline_add(rs_outline *outline, const rs_tree *tree);

/* Count a record that is known to have nothing new. */
void rs_outline_pass(rs_outline *outline);
bool rs_outline_is_full(const rs_outline *outline);

/* Give the properties their paths, and the shape those that have one value in a record. */
void rs_outline_report(rs_source_properties *properties, rs_shape *shape, const rs_outline *outline,
                       rs_arena *arena);

#endif

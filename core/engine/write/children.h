/* A document's children: the rows that one record puts in the tables below its own. */
#ifndef RS_ENGINE_WRITE_CHILDREN_H
#define RS_ENGINE_WRITE_CHILDREN_H

#include "engine/write/row_savepoint.h"

/* Each `parent` below is a whole stored row of the target's table. */

/* Delete its children, deepest first, but for history. */
rs_status rs_children_clear(rs_row_savepoint *savepoint, rs_target *target, const rs_value *parent);

/* Write the entry's children under it. */
rs_status rs_children_fill(rs_row_savepoint *savepoint, rs_target *target, const rs_entry *entry,
                           const rs_value *parent);

/* Whether the root row's children are already as the entry would leave them. */
rs_status rs_children_are_stored(bool *out, rs_writer *writer, const rs_entry *entry,
                                 const rs_value *parent, rs_error *err);

#endif

/* A document's children: the rows that one record puts in the tables below its own. */
#ifndef RS_ENGINE_WRITE_CHILDREN_H
#define RS_ENGINE_WRITE_CHILDREN_H

#include "engine/access/select_batch.h"
#include "engine/write/row_savepoint.h"

/* Each `parent` below is a whole stored row of the target's table. */

/* Delete its children, deepest first, but for history. */
rs_status rs_children_clear(rs_row_savepoint *savepoint, rs_target *target, const rs_value *parent);

/* Write the entry's children under it. */
rs_status rs_children_fill(rs_row_savepoint *savepoint, rs_target *target, const rs_entry *entry,
                           const rs_value *parent);

/* Whether the root row's children are already as the entry would leave them. With `selects`, the
 * answer holds only if that has had no more misses. */
rs_status rs_children_are_stored(bool *out, rs_writer *writer, rs_select_batch *selects,
                                 const rs_entry *entry, const rs_value *parent, rs_error *err);

/* The parent's values that link `child` to it; NULL if one is NULL or there is no parent. */
const rs_value *rs_child_links(const rs_binding *child, const rs_value *parent, rs_arena *arena);

/* What a child's entry writes: its values, then its links. */
const rs_value *rs_child_values(const rs_entry *entry, const rs_binding *child,
                                const rs_value *links, rs_arena *arena);

/* The select of the stored rows that the entry stands for: by its match within its parent, or for
 * history by its primary key. It has no statement if the entry is always a new row. */
rs_status rs_child_finder(rs_call *out, rs_target *child, const rs_entry *entry,
                          const rs_value *values, rs_arena *arena, rs_error *err);

/* Whether the stored row has each value that counts as a change, and the same links. */
bool rs_child_holds(const rs_binding *child, const rs_value *stored, const rs_value *values,
                    rs_buffer *scratch);

#endif

/* Write a group of rows whose triggers or cascades could change what later rows read. */
#ifndef RS_ENGINE_WRITE_RECHECK_H
#define RS_ENGINE_WRITE_RECHECK_H

#include "engine/write/dependence.h"

/* How many of the members, from the first, can be rechecked together. At least one. */
size_t rs_recheckable_members(const rs_writer *writer, const rs_group_member *members,
                              size_t count);

/* Write `busy`, which are the members' undecided rows, as rs_rows_write() does. If a row would
 * have read something else in its turn, undo all of it and set *stale. */
rs_status rs_recheck_write(bool *stale, rs_writer *writer, const rs_group_member *members,
                           size_t count, rs_row *const *busy, size_t busy_count, rs_error *err);

#endif

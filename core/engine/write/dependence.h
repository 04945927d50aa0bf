/* Find the first row of a group that an earlier row's writes could affect. */
#ifndef RS_ENGINE_WRITE_DEPENDENCE_H
#define RS_ENGINE_WRITE_DEPENDENCE_H

#include "engine/transform/lookup.h"
#include "engine/write/writer.h"

/* A row that was converted, matched and decided before the rows ahead of it were written. */
typedef struct {
    rs_row *row;
    const rs_lookup_use *lookups; /* What it looked up in the target database. */
    bool was_matched;             /* Its match was asked for. */
} rs_group_member;

/* How many of the members, from the first, would be decided the same in their turn, triggers and
 * cascades aside. At least one. */
size_t rs_independent_members(rs_writer *writer, const rs_group_member *members, size_t count);

#endif

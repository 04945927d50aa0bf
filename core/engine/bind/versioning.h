/* <versions> bound to its table: which rows are open, and what each kind of write sets. */
#ifndef RS_ENGINE_BIND_VERSIONING_H
#define RS_ENGINE_BIND_VERSIONING_H

#include "engine/bind/binding.h"

typedef struct rs_versioning {
    size_t start, end;
    size_t current;    /* Or RS_NO_COLUMN. */
    rs_value open_end; /* What a new version's end is set to. */
    rs_value ends[3];  /* Each end that makes a version open. */
    size_t end_count;
    rs_mapping at; /* Gives the time of a source row's change. */

    rs_binding closing; /* The root, writing the end and then the current column. */
    /* The root, writing its own columns, the start, those two, and then all that are carried. */
    rs_binding inserting;
} rs_versioning;

/* Give the root its `versions`, if the job has any. One that does not fit is RS_EJOB. */
rs_status rs_versioning_bind(rs_binding *root, const rs_spec *spec, rs_arena *arena, rs_error *err);

/* Narrow a query to the open versions, or to the closed ones. It then takes more operands, which
 * rs_versioning_operands() adds to its own `count`. With `versioning` NULL neither does anything.
 */
void rs_versioning_narrow(rs_query *query, const rs_versioning *versioning, bool open,
                          rs_arena *arena);
const rs_value *rs_versioning_operands(const rs_value *operands, size_t count,
                                       const rs_versioning *versioning, rs_arena *arena);

/* Whether Rowsmith fills the column for <versions>. `versioning` may be NULL. */
bool rs_versioning_fills(const rs_versioning *versioning, size_t column);

#endif

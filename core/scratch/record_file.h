/* Byte strings added in order and read back by position: a few in memory, the rest in private
 * files. One thread may add while others read. */
#ifndef RS_SCRATCH_RECORD_FILE_H
#define RS_SCRATCH_RECORD_FILE_H

#include "base/arena.h"

typedef struct rs_shelf rs_shelf;

rs_shelf *rs_shelf_new(void);

/* NULL is allowed. */
void rs_shelf_free(rs_shelf *shelf);

/* After a failure nothing more may be added. */
rs_status rs_shelf_add(rs_shelf *shelf, rs_text entry, rs_error *err);

uint64_t rs_shelf_count(rs_shelf *shelf);

/* Copy `count` entries, which must be there, from the `first` on into `arena`. */
rs_status rs_shelf_read(const rs_text **entries, rs_shelf *shelf, uint64_t first, size_t count,
                        rs_arena *arena, rs_error *err);

#endif

/* Byte strings added in order and read back by position: a few in memory, the rest in private
 * files. One thread may add while others read. */
#ifndef RS_SCRATCH_RECORD_FILE_H
#define RS_SCRATCH_RECORD_FILE_H

#include "base/arena.h"

typedef struct rs_record_file rs_record_file;

rs_record_file *rs_record_file_new(void);

/* NULL is allowed. */
void rs_record_file_free(rs_record_file *record_file);

/* After a failure nothing more may be added. */
rs_status rs_record_file_add(rs_record_file *record_file, rs_text entry, rs_error *err);

uint64_t rs_record_file_count(rs_record_file *record_file);

/* Copy `count` entries, which must be there, from the `first` on into `arena`. */
rs_status rs_record_file_read(const rs_text **entries, rs_record_file *record_file, uint64_t first,
                              size_t count, rs_arena *arena, rs_error *err);

#endif

/* Byte strings written once and read back in order: in memory up to a budget, then in a file. */
#ifndef RS_SCRATCH_SPOOL_H
#define RS_SCRATCH_SPOOL_H

#include "base/error.h"

typedef struct rs_spool rs_spool;

rs_spool *rs_spool_new(size_t memory_bytes);

/* NULL is allowed. */
void rs_spool_free(rs_spool *spool);

rs_status rs_spool_add(rs_spool *spool, rs_text entry, rs_error *err);

/* Make the next read give the first entry. Adding may go on at any time. */
void rs_spool_rewind(rs_spool *spool);

/* *entry is borrowed until the next call. RS_DONE after the last. */
rs_status rs_spool_next(rs_text *entry, rs_spool *spool, rs_error *err);

/* Forget every entry. */
void rs_spool_clear(rs_spool *spool);

/* $TMPDIR, or its default. */
const char *rs_scratch_folder(void);

/* Open a private file under $TMPDIR that has no name, and so goes when it is closed. */
rs_status rs_scratch_file(int *fd, rs_error *err);

#endif

/* The file of what has been done to a job's rejects. It is only ever added to, so a killed process
 * loses at most the record that it was writing. */
#ifndef RS_ADVISE_REJECTS_EDITS_H
#define RS_ADVISE_REJECTS_EDITS_H

#include "base/arena.h"

typedef struct {
    uint64_t content; /* A hash of the row as it was rejected. */
    uint64_t file_ns; /* When its rejects file was written. */
} rs_reject_id;

typedef struct rs_reject_edits rs_reject_edits;

/* Read the file, if there is one. `path` is borrowed. Close *out whatever the result. */
rs_status rs_reject_edits_open(rs_reject_edits **out, const char *path, rs_error *err);

/* NULL is allowed. */
void rs_reject_edits_close(rs_reject_edits *edits);

/* What the file said of a row when it was opened. *entry, in `arena`, is left alone unless the row
 * was edited. An edit holds for the same row from any run; being closed, up to its own run. */
rs_status rs_reject_edits_find(rs_text *entry, bool *is_closed, rs_reject_edits *edits,
                               rs_reject_id id, rs_arena *arena, rs_error *err);

/* Note a row's new entry, or that it is closed (loaded or dropped) or open again. */
void rs_reject_edits_set(rs_reject_edits *edits, rs_reject_id id, rs_text entry);
void rs_reject_edits_set_closed(rs_reject_edits *edits, rs_reject_id id, bool is_closed);

/* Write what has been noted. After a failure none of it is kept. */
rs_status rs_reject_edits_save(rs_reject_edits *edits, rs_error *err);

#endif

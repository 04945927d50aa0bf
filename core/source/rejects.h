/* The file of rejected rows, written so that it can be given back as the source. */
#ifndef RS_SOURCE_REJECTS_H
#define RS_SOURCE_REJECTS_H

#include "source/source.h"

#include <time.h>

typedef struct rs_rejects rs_rejects;

/* ".csv", ".jsonl" or ".xml": what rejects of this source are written as. */
const char *rs_rejects_extension(const rs_source *source);

/* The last dot of the file's name and what follows it, or the end of `path`. */
const char *rs_path_extension(const char *path);

/* Make an empty file named STEM.rejects-TIMESTAMP and the extension, numbered if that is taken, and
 * give its path. Any other failure is left for the first write to report. */
const char *rs_rejects_reserve(const char *stem, time_t when, const char *extension,
                               rs_arena *arena);

/* Add the record as a rejects file would have it, but for its line and reason. That is the same for
 * a record and for its copy in such a file. */
void rs_rejects_content(rs_buffer *out, const rs_source *source, const rs_record *record,
                        rs_arena *scratch);

/* Touches no file yet. The first `kept_bytes` of the one at `path`, a size that
 * rs_rejects_sync() gave an interrupted run, are added to; with 0 the file is replaced. */
rs_rejects *rs_rejects_new(const rs_source *source, const char *path, uint64_t kept_bytes);

rs_status rs_rejects_add(rs_rejects *rejects, const rs_record *record, const char *reason,
                         rs_error *err);

/* Put all that was added on disk as a well-formed file; *bytes is its size, or 0 if none. */
rs_status rs_rejects_sync(rs_rejects *rejects, uint64_t *bytes, rs_error *err);

/* Cut the file back to a size that rs_rejects_sync() gave. With 0, remove it if it is there. */
rs_status rs_rejects_truncate(rs_rejects *rejects, uint64_t bytes, rs_error *err);

/* NULL is allowed. */
void rs_rejects_free(rs_rejects *rejects);

#endif

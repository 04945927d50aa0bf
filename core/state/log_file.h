/* The file that <log> names: a SQLite database with one row for each run, which many jobs share. */
#ifndef RS_STATE_LOG_FILE_H
#define RS_STATE_LOG_FILE_H

#include "base/arena.h"

#include <rowsmith/status.h>

typedef struct rs_log_file rs_log_file;

/* The file that a <log> names. RS_EJOB if a variable in its path has no value. */
rs_status rs_log_file_path(const char **out, const rs_element *log, rs_arena *arena, rs_error *err);

/* With `create`, make it if it is absent; without, an absent one has no runs. On failure *out is
 * NULL. */
rs_status rs_log_file_open(rs_log_file **out, const char *path, bool create, rs_error *err);

/* NULL is allowed. */
void rs_log_file_close(rs_log_file *file);

/* What the log at `path` calls the job: the job's path, from the log's folder if it is in there. */
const char *rs_log_file_key(const char *path, const rs_job *job, rs_arena *arena);

typedef struct {
    int64_t id;
    const char *job;
    unsigned shard, shards; /* Or its turn, of several in a sequence; else 0. */
    const char *fields;     /* A list; empty if they are not known. */
    rs_logged_run run;
} rs_log_entry;

/* Add the entry, set its id, and remove all but the job's newest `keep`. Until the file is closed
 * or the process ends, readers see that the run is alive. */
rs_status rs_log_file_add(rs_log_file *file, rs_log_entry *entry, int64_t keep, rs_error *err);

rs_status rs_log_file_update(rs_log_file *file, const rs_log_entry *entry, rs_error *err);

typedef enum {
    RS_LOG_ALL,
    RS_LOG_FEED,        /* Runs that did not load a rejects file, */
    RS_LOG_FINISHED,    /* those of them that reached the end, */
    RS_LOG_WITH_FIELDS, /* and those of these whose fields are known. */
    RS_LOG_SHARDS       /* The last run of each shard, split as the job's newest run was. */
} rs_log_filter;

/* Up to `limit` of the job's entries, the newest first, in `arena`. */
rs_status rs_log_file_read(const rs_log_entry **out, size_t *count, rs_log_file *file,
                           const char *job, rs_log_filter filter, size_t limit, rs_arena *arena,
                           rs_error *err);

/* The first of the entries that is of this shard, or NULL. */
const rs_log_entry *rs_log_entry_of_shard(const rs_log_entry *entries, size_t count, unsigned shard,
                                          unsigned shards);

/* An error as the log keeps it: its place and its message. */
const char *rs_log_error_text(rs_arena *arena, const rs_error *err);

#endif

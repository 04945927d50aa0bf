/* The files that a job has loaded, and those that an interrupted run had yet to finish. */
#ifndef RS_STATE_FILES_H
#define RS_STATE_FILES_H

#include "state/resume.h"

typedef struct {
    const char *path; /* Absolute. */
    rs_digest digest;
    uint64_t bytes, rows;
    int64_t modified; /* In seconds since 1970. */
} rs_loaded_file;

/* The files that the job has loaded into the table, in `arena`, the latest last. */
rs_status rs_loaded_files(const rs_loaded_file **out, size_t *count, rs_state *state,
                          const char *job, const char *table, rs_arena *arena, rs_error *err);

/* Record a load in the open transaction. *edit, in `arena`, is that write, for the journal. */
rs_status rs_loaded_file_add(rs_edit *edit, rs_state *state, const rs_resume_owner *owner,
                             const rs_loaded_file *file, const char *timestamp, rs_arena *arena,
                             rs_error *err);

/* The files that an interrupted run's resume records count through, in its order. */
typedef struct {
    rs_loaded_file *files; /* Only their paths and digests. */
    size_t count;
    uint64_t rows_before; /* The rows of the files that the run had recorded as loaded. */
} rs_unfinished_files;

rs_status rs_unfinished_files_load(rs_unfinished_files *out, rs_state *state,
                                   const rs_resume_owner *owner, rs_arena *arena, rs_error *err);

typedef rs_status rs_unfinished_file_fn(void *context, const char *source,
                                        const rs_loaded_file *file, rs_error *err);

/* Visit the files that the job's interrupted runs on other sources had yet to finish. */
rs_status rs_unfinished_files_elsewhere(rs_state *state, const rs_resume_owner *owner,
                                        rs_unfinished_file_fn *visit, void *context,
                                        rs_arena *arena, rs_error *err);

/* Replace the owner's list, in the open transaction. It is removed with the resume records. */
rs_status rs_unfinished_files_save(rs_state *state, const rs_resume_owner *owner,
                                   const rs_unfinished_files *list, int64_t journal_run,
                                   rs_error *err);

#endif

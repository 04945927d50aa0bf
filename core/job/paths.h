/* A job's relative paths start at its folder, wherever the job is run from or saved to. */
#ifndef RS_JOB_PATHS_H
#define RS_JOB_PATHS_H

#include "job/tree.h"

/* The folder that holds `path`; "." if it names none. */
const char *rs_path_folder(rs_arena *arena, const char *path);

/* The job's folder, in its arena. */
const char *rs_job_folder(rs_job *job);

/* A relative `path`, as it is reached through `folder`. It may borrow from `path`. */
const char *rs_path_within(rs_arena *arena, const char *folder, const char *path);

/* The file's name without its folder and extension. It may borrow from `path`. */
const char *rs_path_stem(rs_arena *arena, const char *path);

/* The path from the root, with no links; or, if there is no such file, a copy of `path`. */
const char *rs_path_real(rs_arena *arena, const char *path);

/* Whether `path` starts with a scheme and "://". */
bool rs_path_is_url(const char *path);

/* The length of a source's URL without any query, which may hold a token and is never shown. */
size_t rs_remote_path_length(const char *url);

/* Whether `path` has wildcards, and no file has that very name. */
bool rs_path_is_glob(const char *path);

/* A resolved setting, with any relative path in it made to start at the current folder. */
const char *rs_path_from_here(rs_arena *arena, const rs_element *element,
                              const rs_setting_entry *setting, const char *value);

/* A setting as it is written, with any relative path in it made to start at the folder `to`
 * rather than `from`. The result is in the job's arena. */
const char *rs_path_rebase(const rs_element *element, const rs_setting_entry *setting,
                           const char *value, const char *from, const char *to);

#endif

/* Compare the paths that a job uses with those that its documents have. */
#ifndef RS_SOURCE_DOCUMENT_PATHS_H
#define RS_SOURCE_DOCUMENT_PATHS_H

#include "source/source.h"

typedef struct {
    const rs_path *paths; /* The documents', each followed by those under it. */
    size_t count;
    bool *used;        /* By path: the job uses it or something under it. */
    bool *ignored;     /* By path: the job ignores it, or takes a value that it is inside. */
    const char **keys; /* By path: it, without namespace prefixes. */
    const char *ignore;
    rs_arena *arena;
} rs_path_use;

/* `ignore` is paths split by "|", or NULL. The result lives in `arena`, and borrows the paths. */
rs_path_use rs_path_use_of(const rs_source_properties *properties, const rs_shape *shape,
                           const char *ignore, rs_arena *arena);

/* The path from the record that `path` is when it starts at `from`, which is "" or such a path.
 * NULL if either leads out of the record. */
const char *rs_path_join(const char *from, const char *path, rs_arena *arena);

typedef struct {
    const char *path; /* As far as its first step that no document has; NULL if none is absent. */
    const char *similar; /* An unused path beside it that has nearly that name, or NULL. */
} rs_absence;

/* For a joined path, or NULL. One that is ignored, or under a part that is always empty, is not
 * absent. */
rs_absence rs_path_absence(const rs_path_use *use, const char *path);

/* Whether the job neither uses nor ignores the path at `index`, but uses its parent. */
bool rs_path_is_unused(const rs_path_use *use, size_t index);

/* Whether a document needs none of the shape's paths. */
bool rs_paths_are_optional(const rs_shape *shape, const char *ignore);

/* Fail with `failure` if there are documents, and the shape needs paths but finds none in them. */
rs_status rs_paths_need_one(const rs_source_properties *properties, const rs_shape *shape,
                            const char *ignore, rs_status failure, rs_error *err);

#endif

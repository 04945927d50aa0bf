/* Which values of a job's writes count in a review. Those that a preview cannot foresee do not:
 * columns that are not compared, and keys that the database generates during the run. */
#ifndef RS_ENGINE_REPORT_REVIEW_COLUMNS_H
#define RS_ENGINE_REPORT_REVIEW_COLUMNS_H

#include "engine/bind/context.h"

typedef struct rs_review_column {
    const char *table; /* A child's, as the job names it; NULL for the target. */
    const char *name;
    bool ignored;
    bool looks_up_key; /* It may be given a generated key, */
    int64_t highest;   /* which is then above this. */
    const struct rs_review_column *next;
} rs_review_column;

/* List the columns of `jobs[index]` that do not simply count, before any of the jobs writes. */
rs_status rs_review_columns_list(const rs_review_column **out, rs_context *const *jobs,
                                 size_t index, rs_arena *arena, rs_error *err);

/* NULL if the column simply counts. */
const rs_review_column *rs_review_columns_find(const rs_review_column *list, const char *table,
                                               const char *name);

#endif

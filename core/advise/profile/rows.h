/* Keep source rows or reports in record files, and list them by page. */
#ifndef RS_ADVISE_PROFILE_ROWS_H
#define RS_ADVISE_PROFILE_ROWS_H

#include "advise/profile/value_counts.h"
#include "base/buffer.h"
#include "scratch/record_file.h"

#include <rowsmith/preview.h>

/* Holds the names that packed rows share, so it must outlive them. A zeroed one is ready. */
typedef struct {
    rs_arena arena;
    rs_value_counts names;
    rs_buffer packed;
} rs_packer;

/* The one copy of a name that the packer has. NULL gives NULL. */
const char *rs_packer_name(rs_packer *packer, const char *name);

/* The row as a record file's entry, borrowed until the next call. */
rs_text rs_packer_pack(rs_packer *packer, const rs_listed *row, size_t cell_count);

void rs_packer_free(rs_packer *packer);

typedef struct {
    const char *text;      /* To be found in the row, or NULL. */
    const rs_cause *cause; /* That the row was rejected for, or NULL. */
} rs_row_filter;

/* List what is on the record file now and passes the filter. On failure *out is NULL. */
rs_status rs_rows_new(rs_rows **out, rs_record_file *record_file, rs_row_filter filter,
                      rs_monitor *monitor, rs_error *err);

/* Call `visit` on each row in turn, showing progress, until it fails. */
rs_status rs_rows_each(rs_rows *rows, rs_status (*visit)(void *, const rs_listed *, rs_error *),
                       void *context, rs_monitor *monitor, rs_error *err);

#endif

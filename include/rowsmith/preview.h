/* Keep a run's reports on disk, to page through, summarise and export. One thread may add to a
 * preview while others read it. */
#ifndef ROWSMITH_PREVIEW_H
#define ROWSMITH_PREVIEW_H

#include <rowsmith/survey.h>

typedef struct rs_preview rs_preview;

RS_API rs_preview *rs_preview_new(void);

/* NULL is allowed. */
RS_API void rs_preview_free(rs_preview *preview);

/* Call this from on_report, in a run with `details`. If the report cannot be kept, the calls
 * below fail and say why. */
RS_API void rs_preview_add(rs_preview *preview, const rs_report *report);

/* Rejected rows that have the same trouble. */
typedef struct {
    const char *cause;
    const char *field, *column; /* Either may be NULL. */
    uint64_t rows, first_line;
} rs_cause;

typedef struct {
    const char *column;
    bool compared;  /* It counts when looking for changes. */
    uint64_t rows;  /* Updates in which it differs, */
    uint64_t alone; /* and those in which no other compared column does. */
} rs_column_count;

typedef struct {
    uint64_t counts[RS_OUTCOME_COUNT];
    const rs_cause *causes; /* In order of first appearance. */
    size_t cause_count;
    const rs_column_count *columns; /* Those that differ in some update, the commonest first. */
    size_t column_count;
    const rs_column_count *noisy; /* The one that alone makes most updates, or NULL. */
    uint64_t checksum_only;       /* Updates in which no compared column differs. */
} rs_findings;

/* Summarise what has been added so far. It is quick, and borrowed until the next such call; the
 * texts in it last as long as the preview. */
RS_API const rs_findings *rs_preview_findings(rs_preview *preview);

/* List the rows added so far with this outcome. `cause`, one of the findings', and `text`, sought
 * in any case, narrow the list; with both NULL it is made at once, otherwise by reading them all.
 * On failure *out is NULL. */
RS_API rs_status rs_preview_rows(rs_rows **out, rs_preview *preview, rs_outcome outcome,
                                 const rs_cause *cause, const char *text, rs_monitor *monitor,
                                 rs_error *err);

/* Write a preview's list as CSV with no cell that a spreadsheet takes for a formula: a line for
 * each row, or for each column that it changes. It counts as a fetch. */
RS_API rs_status rs_rows_export(rs_rows *rows, const char *path, rs_monitor *monitor,
                                rs_error *err);

#endif

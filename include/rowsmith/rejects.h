/* Fix the rows that a job's runs have rejected, and load them. The rejects files are only read:
 * each edit is added at once to NAME.rejects-edits, beside the job. One thread at a time may use a
 * list, and what it gives is borrowed until the next call that is not const. */
#ifndef ROWSMITH_REJECTS_H
#define ROWSMITH_REJECTS_H

#include <rowsmith/run.h>

/* Whether loading a reject would undo newer work. */
typedef enum {
    RS_OVERWRITES_NOTHING,
    RS_OVERWRITES_UNKNOWN, /* It changes a stored row, and no journal says who wrote that. */
    RS_OVERWRITES_LATER    /* A run has written its key since it was rejected. */
} rs_overwrite;

typedef struct {
    const char *path; /* Of its rejects file. */
    int64_t rejected_unix;
    uint64_t line;            /* In the source that it came from. */
    const char *first_reason; /* Why it was rejected then. */
    const char *reason;       /* Why it would be now, in full; NULL if nothing is known to. */
    const char *cause;        /* That without this row's values; or NULL. */
    const char *field;        /* These two are as in a report. */
    const char *column;
    bool edited, dropped;
    rs_overwrite overwrite; /* As of the last check. */
} rs_reject;

typedef struct {
    const char *name; /* A heading, or a path in a document. */
    rs_text value;
    bool at_fault;
    bool is_removable; /* The row has too many cells. */
} rs_reject_cell;

typedef struct rs_reject_list rs_reject_list;

/* Read the rejects that have been neither loaded nor dropped, the oldest first. A row that several
 * runs rejected is listed once. A file that cannot be read is a warning. `options->monitor` must
 * outlive the list. On failure *out is NULL. */
RS_API rs_status rs_reject_list_open(rs_reject_list **out, const rs_job *job,
                                     const rs_run_options *options, rs_error *err);

/* NULL is allowed. */
RS_API void rs_reject_list_close(rs_reject_list *list);

RS_API size_t rs_reject_list_count(const rs_reject_list *list);
RS_API const rs_reject *rs_reject_list_at(const rs_reject_list *list, size_t row);

/* Give the row's cells, and their number. */
RS_API size_t rs_reject_list_cells(const rs_reject_cell **out, rs_reject_list *list, size_t row);

/* Convert the row as if the cell held `text`, without asking the database. *converted is the
 * cell's value in its column, or NULL. RS_EROW, with the reason, if the row would be rejected. */
RS_API rs_status rs_reject_list_try(rs_text *converted, rs_reject_list *list, size_t row,
                                    size_t cell, const char *text, rs_error *err);

/* Change a cell. The empty text is NULL, and NULL removes a cell that is removable. */
RS_API rs_status rs_reject_list_set(rs_reject_list *list, size_t row, size_t cell, const char *text,
                                    rs_error *err);

/* How many rows are rejected for the value that the last change replaced; and change them too. */
RS_API size_t rs_reject_list_count_alike(const rs_reject_list *list);
RS_API rs_status rs_reject_list_set_alike(rs_reject_list *list, rs_monitor *monitor, rs_error *err);

/* A dropped row is never loaded, and is left out when the list is next opened. */
RS_API rs_status rs_reject_list_drop(rs_reject_list *list, size_t row, bool dropped, rs_error *err);

/* Run the job on the rows, whatever its limit on rejects, and count their outcomes. Those that are
 * not rejected again leave the list. A dry run only brings each row's `reason` and `overwrite` up
 * to date. Of the options, the callbacks and paths are not used. */
RS_API rs_status rs_reject_list_load(uint64_t counts[RS_OUTCOME_COUNT], rs_reject_list *list,
                                     const rs_run_options *options, rs_error *err);

#endif

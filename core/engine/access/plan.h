/* The one place that picks a run's path. Every path gives the same result. */
#ifndef RS_ENGINE_ACCESS_PLAN_H
#define RS_ENGINE_ACCESS_PLAN_H

#include "engine/access/table_io.h"
#include "engine/bind/context.h"

/* Each `why_` is NULL when the faster path is taken, and else says why it is not. */
typedef struct {
    const char *why_no_read_ahead; /* Other threads read, and convert unless there are lookups. */
    const char *why_no_row_groups; /* Rows with different keys are matched and written together. */
    const char *why_no_index;      /* Keys may be matched in memory. */
    const char *why_one_writer;
    unsigned readers; /* Threads, besides the caller's. */
    unsigned writers;
    /* Where each write is a request, the one writer's store sends this many at once. Else 1. */
    unsigned requests_at_once;
    bool has_costly_scan; /* A scan reads a table of unknown size, by requests. */
    size_t block_rows, blocks;
    bool filters_ahead, converts_ahead;
    bool checksums_ahead;
    bool keys_stay; /* A key matches the same rows, whatever the run has written. */
    /* Rows can depend on each other, so each row group is checked, and ends before one that does.
     */
    bool checks_rows;
    bool checks_matches; /* Rows with different keys may match the same row. */
    bool rechecks;       /* Because of triggers, a group's selects are repeated among its writes. */
    bool resumable;      /* Batches leave records. */
    bool skips_overwritten; /* An update that the next of its key overwrites need not be sent. */
    bool two_phase;
    size_t batch_rows;    /* 0 if the run is one batch. */
    bool writes_stand;    /* Nothing can be rolled back, so each row counts once it is written. */
    bool records_intent;  /* The rows of a batch are in doubt if it is cut short. */
    bool keeps_rows;      /* A batch can be lost, and is then done again. */
    unsigned state_parts; /* Rowsmith's own tables that must be there before any row. */
    rs_images images;
    const char *index_name; /* The database's index that serves the match, or NULL. */
    uint64_t table_rows;    /* About how many the searched table has. */
    size_t share_bytes;     /* The memory that each set of keys may take. */
} rs_plan;

/* Plan for a context whose source is open. */
rs_status rs_plan_make(rs_plan *out, rs_context *context, rs_error *err);

/* Whether to load the match index now, given about how many source rows there are in all. */
bool rs_plan_wants_index(const rs_plan *plan, uint64_t source_rows);

/* Give the plan, a line for each choice, as notices. */
void rs_plan_report(const rs_plan *plan, rs_context *context);

#endif

/* The journal's records. A run is whatever records have its number, and they are only ever added,
 * so parallel writers never wait for each other here, and a run that wrote nothing leaves none. */
#ifndef RS_STATE_JOURNAL_H
#define RS_STATE_JOURNAL_H

#include "state/state.h"

typedef enum {
    RS_JOURNAL_WRITES,   /* Its page holds some of what the run wrote. */
    RS_JOURNAL_FINISHED, /* It has no page. */
    RS_JOURNAL_UNDONE    /* Its page holds what triggers made of the restored rows. */
} rs_journal_kind;

typedef struct {
    const char *job, *table;
    int64_t number;
    const char *source, *started;
} rs_journal_run;

/* Add a record in the open transaction. `counts` may be NULL. Needs RS_STATE_JOURNAL. */
rs_status rs_journal_add(rs_state *state, const rs_journal_run *run, rs_journal_kind kind,
                         const rs_table_count *counts, rs_text page, rs_error *err);

typedef struct {
    rs_journal_run run;
    rs_table_count counts;
    bool finished, undone;
    int64_t latest; /* Its last record of writes. */
} rs_journal_summary;

/* The job's runs, in `arena`: the one that wrote last comes first. */
rs_status rs_journal_runs(const rs_journal_summary **out, size_t *count, rs_state *state,
                          const char *job, const char *table, rs_arena *arena, rs_error *err);

/* Takes one page, borrowed for the call, and may use the store. */
typedef rs_status rs_journal_fn(void *context, rs_text page, rs_error *err);

/* Visit the pages of the run's records of one kind, the newest first. */
rs_status rs_journal_read(rs_state *state, const rs_journal_run *run, rs_journal_kind kind,
                          rs_journal_fn *visit, void *context, rs_error *err);

/* Remove the run's records, in the open transaction. */
rs_status rs_journal_remove(rs_state *state, const rs_journal_run *run, rs_error *err);

#endif

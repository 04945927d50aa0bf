/* <journal>: record what a run writes, in the run's own transactions, so that it can be undone. */
#ifndef RS_ENGINE_JOURNAL_JOURNAL_H
#define RS_ENGINE_JOURNAL_JOURNAL_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"
#include "state/state.h"

/* Refuse, with RS_EJOB, a journalled job whose writes could not all be taken back. */
rs_status rs_journal_check(const rs_context *context, rs_error *err);

/* Make the journal's table, in the open transaction of the context's store, and keep undo away from
 * the run until that store closes. *run is the number of the run that is being resumed, or 0 to
 * be given a new one. */
rs_status rs_journal_start(int64_t *run, rs_context *context, rs_state *state, rs_error *err);

/* Keep others away from a run until the store closes. RS_EBUSY if it is running or being undone. */
rs_status rs_journal_lock(rs_store *store, int64_t run, rs_error *err);

/* One writer's part of a run's journal. `state` below is always that of the writer's connection. */
typedef struct rs_journal rs_journal;

/* The context's source must be open, and its clock set. */
rs_journal *rs_journal_new(const rs_context *context, int64_t run);

/* NULL is allowed. */
void rs_journal_free(rs_journal *journal);

/* Record what stands, in the order it was written, and never inside a mark: one write with its
 * whole-row images, or what state/xref.h did. */
rs_status rs_journal_write(rs_journal *journal, rs_state *state, const rs_write *write,
                           rs_error *err);
rs_status rs_journal_pairs(rs_journal *journal, rs_state *state, const rs_edits *edits,
                           rs_error *err);

/* Call this before each commit. */
rs_status rs_journal_flush(rs_journal *journal, rs_state *state, rs_error *err);

/* The transaction was rolled back. */
void rs_journal_discard(rs_journal *journal);

/* In the run's last transaction, once all other writers have committed: flush, mark the run as
 * finished and prune the job's runs to `keep`, or `at_least` if that is more. If the run wrote
 * nothing, nor does this. */
rs_status rs_journal_finish(rs_journal *journal, rs_state *state, size_t at_least, rs_error *err);

#endif

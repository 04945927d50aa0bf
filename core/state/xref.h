/* Cross references: which target row a source's key stands for. Keys are kept as their text, so
 * the number 7 and the text "7" are one key. No key given here may be NULL. */
#ifndef RS_STATE_XREF_H
#define RS_STATE_XREF_H

#include "job/spec.h"
#include "state/state.h"

/* Find what is paired with `key`, which is a key of `side` (for the one-way table, a source key).
 * *found is 0, 1, or 2 for several; *out is the first one's text, in `arena`, or RS_ABSENT. */
rs_status rs_xref_find(rs_value *out, size_t *found, rs_state *state, const char *label,
                       rs_side side, const rs_value *key, rs_arena *arena, rs_error *err);

/* The same for many keys. Each call's `parameters` is a key; it gets a `row_count`, and `rows`
 * points at the first one's text. */
rs_status rs_xref_find_all(rs_call *calls, size_t count, rs_state *state, const char *label,
                           rs_side side, rs_arena *arena, rs_error *err);

/* Hold a key of `side` until the open transaction ends. Needs RS_STATE_LOCKS. */
rs_status rs_xref_lock(rs_state *state, const char *label, rs_side side, const rs_value *key,
                       rs_error *err);

typedef struct {
    const char *label;
    rs_side side; /* The source's. */
    rs_value source_key;
    const rs_table *table; /* Its primary key is one column, */
    rs_value target_key;   /* which holds this. */
    bool inserted;         /* The row is new, so an older pair with its key has lost its row. */
} rs_pair;

/* Whether the pair is stored, with its table, as the only one for its source key. */
rs_status rs_xref_is_stored(bool *out, rs_state *state, const rs_pair *pair, rs_arena *arena,
                            rs_error *err);

/* Store the pair in the open transaction, replacing any whose target row is gone. RS_EROW, with
 * `reason` and nothing written, if it would re-point a live pair. What it wrote, which is nothing
 * for a pair that is there already, is added to `edits` for the journal, in `arena`. Needs
 * RS_STATE_ONE_WAY or RS_STATE_TWO_WAY. */
rs_status rs_xref_store(rs_edits *edits, rs_reject_reason *reason, rs_state *state,
                        const rs_pair *pair, rs_arena *arena, rs_error *err);

typedef struct {
    rs_pair pair;
    rs_edits *edits; /* Where to add what is written for it. */
    bool is_stored;
} rs_pair_request;

/* Store many pairs in a few round trips. One that another pair stands in the way of is left
 * without `is_stored`; only rs_xref_store() can tell what should become of it. */
rs_status rs_xref_store_new(rs_state *state, rs_pair_request *requests, size_t count,
                            rs_arena *arena, rs_error *err);

/* The key by which `side` would find the pair that an edit added or removed. */
const rs_value *rs_xref_edited_key(const rs_edit *edit, rs_side side);

/* Whether any pair, under any label, names a row of `table`: if not, deletes can skip the next. */
rs_status rs_xref_mentions(bool *out, rs_state *state, const rs_table *table, rs_error *err);

/* Remove every pair that names the deleted row whose primary key was `key`. */
rs_status rs_xref_remove(rs_edits *edits, rs_state *state, const rs_table *table,
                         const rs_value *key, rs_arena *arena, rs_error *err);

#endif

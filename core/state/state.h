/* Rowsmith's own tables in the target database. Reading never makes them, and finds nothing where
 * they are absent; writing needs rs_state_make() first. Tables that a newer release made are
 * refused with RS_EJOB. */
#ifndef RS_STATE_STATE_H
#define RS_STATE_STATE_H

#include "store/store.h"

/* The tables as one store sees them. Whichever thread has the store may use it. */
typedef struct rs_state rs_state;

enum {
    RS_STATE_RESUME = 1 << 0,
    RS_STATE_ONE_WAY = 1 << 1,
    RS_STATE_TWO_WAY = 1 << 2,
    RS_STATE_LOCKS = 1 << 3,
    RS_STATE_DECISIONS = 1 << 4,
    RS_STATE_JOURNAL = 1 << 5,
    RS_STATE_RESUME_MISSING = 1 << 6,
    RS_STATE_INTENT = 1 << 7,
    RS_STATE_RESUME_UPDATED = 1 << 8,
    RS_STATE_FILES = 1 << 9,
    RS_STATE_VARIABLES = 1 << 10,
    RS_STATE_RESUME_FILES = 1 << 11
};

/* If `target` cannot hold the tables, attach to it the SQLite file at `path`. */
rs_status rs_state_connect(rs_store *target, const char *path, rs_error *err);

/* Asks the database nothing yet. `store` is borrowed. */
rs_state *rs_state_new(rs_store *store);

/* NULL is allowed. */
void rs_state_free(rs_state *state);

/* Make those of the RS_STATE_ `parts` that are absent, in the open transaction and outside any
 * savepoint. It costs nothing once they are known to be there. Another connection that makes them
 * too waits for this transaction, so parallel writers should have them committed beforehand. */
rs_status rs_state_make(rs_state *state, unsigned parts, rs_error *err);

/* Look for the tables afresh. Call this after a rollback, which may have taken some with it. */
void rs_state_forget(rs_state *state);

/* Whether the table, as rs_table.name writes it, is one of these. */
bool rs_state_owns(const char *table);

/* One row written. Each image holds every column of the table, the hidden ones too. */
typedef struct {
    const rs_table *table;
    const rs_value *before; /* NULL for an insert. */
    const rs_value *after;  /* NULL for a delete. */
} rs_edit;

/* A zeroed list is empty. It grows in an arena. */
typedef struct {
    rs_edit *items;
    size_t count;
} rs_edits;

#endif

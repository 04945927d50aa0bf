/* Find a journalled row again, and check whether it is still as the run left it. */
#ifndef RS_ENGINE_JOURNAL_LOCATE_H
#define RS_ENGINE_JOURNAL_LOCATE_H

#include "scratch/keymap.h"
#include "state/page.h"

/* A table as the journal knew it. Rows are in that order of columns, whatever it is now. */
typedef struct rs_journal_table {
    rs_table view; /* Only its name, columns and identity. */
    size_t visible_count;
    rs_columns names;
    const rs_table *table; /* As it is now, */
    rs_columns columns;    /* and where the view's columns are in it. */
    rs_statement *fetch;
    rs_keymap *places; /* Identities by fingerprint, once a row was not where it was left. */
    struct rs_journal_table_writes *writes; /* For whoever writes to it. */
    struct rs_journal_table *next;
} rs_journal_table;

/* Set the first three members and zero the rest. */
typedef struct {
    rs_store *store;
    size_t memory_bytes;
    rs_arena *passing; /* Where rows go. */
    rs_arena arena;
    rs_journal_table *tables;
    rs_keymap *variants;
    rs_buffer new_variants; /* Those not yet in the journal, as rs_locator_learn() takes them. */
    rs_buffer scratch;
} rs_locator;

void rs_locator_free(rs_locator *locator);

/* RS_EDATA if the table has since gone, lost a column or been given another key. */
rs_status rs_locator_table(rs_journal_table **out, rs_locator *locator, const rs_past_table *past,
                           rs_error *err);

/* *out is the row that `write` left, locked. If there is none, *trouble says why. */
rs_status rs_locator_find(const rs_value **out, const char **trouble, rs_locator *locator,
                          rs_journal_table *journal_table, const rs_past_write *write,
                          rs_error *err);

/* One write to be taken back together with others. */
typedef struct {
    rs_journal_table *table;
    const rs_past_write *write;
    const rs_value *row; /* As the write left it, locked. NULL if it deleted the row. */
    const char *trouble; /* Why it cannot be taken back, or NULL. */
} rs_undo_step;

/* Fetch the steps' rows together. *count is reduced to end before one that is not where and as it
 * was left, or that an earlier step changes. */
rs_status rs_locator_find_all(rs_locator *locator, rs_undo_step *steps, size_t *count,
                              rs_error *err);

/* The row at `identity` has just been put back as `before`. Whatever triggers made of it counts as
 * that from now on, or the run before could never be undone. */
rs_status rs_locator_follow(rs_locator *locator, rs_journal_table *journal_table,
                            const rs_value *identity, const rs_value *before, rs_error *err);

/* Take up the variants that an earlier undo met; an rs_journal_fn. */
rs_status rs_locator_learn(void *locator, rs_text variants, rs_error *err);

#endif

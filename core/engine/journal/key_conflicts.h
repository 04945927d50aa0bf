/* Keep an undo from putting a deleted row back beside one that has since been given its key. */
#ifndef RS_ENGINE_JOURNAL_KEY_CONFLICTS_H
#define RS_ENGINE_JOURNAL_KEY_CONFLICTS_H

#include "engine/bind/context.h"
#include "engine/journal/locate.h"

/* Set `context` and zero the rest. */
typedef struct {
    const rs_context *context;
    rs_keymap *holders; /* By key; made when the first row is to be put back. */
    rs_buffer key;
} rs_key_conflicts;

/* Call this for each write, in turn. *trouble is NULL, or why it may not be taken back. */
rs_status rs_key_conflicts_follow(const char **trouble, rs_key_conflicts *key_conflicts,
                                  const rs_journal_table *journal_table, const rs_past_write *write,
                                  rs_error *err);

/* Whether a deleted row of the table needs that check. For others it never gives any trouble. */
bool rs_key_conflicts_apply(const rs_context *context, const rs_journal_table *journal_table);

void rs_key_conflicts_free(rs_key_conflicts *key_conflicts);

#endif

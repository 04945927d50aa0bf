/* Keep an undo from putting a deleted row back beside one that has since been given its key. */
#ifndef RS_ENGINE_JOURNAL_KEY_CONFLICTS_H
#define RS_ENGINE_JOURNAL_KEY_CONFLICTS_H

#include "engine/bind/context.h"
#include "engine/journal/locate.h"

/* Set `setup` and zero the rest. */
typedef struct {
    const rs_setup *setup;
    rs_keymap *holders; /* By key; made when the first row is to be put back. */
    rs_buffer key;
} rs_twins;

/* Call this for each write, just before it is taken back. *trouble is NULL, or why it may not be.
 */
rs_status rs_twins_follow(const char **trouble, rs_twins *twins, const rs_site *site,
                          const rs_past_write *write, rs_error *err);

void rs_twins_free(rs_twins *twins);

#endif

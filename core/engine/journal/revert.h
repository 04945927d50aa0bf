/* Take back one journalled write. */
#ifndef RS_ENGINE_JOURNAL_REVERT_H
#define RS_ENGINE_JOURNAL_REVERT_H

#include "engine/journal/locate.h"

/* In the open transaction. If the row stands in the way, nothing is written and *trouble, which is
 * otherwise NULL, says how: "has been changed since". */
rs_status rs_revert(const char **trouble, rs_locator *locator, rs_journal_table *journal_table,
                    const rs_past_write *write, rs_error *err);

/* Whether the table's writes can be taken back many at a time: none changes another of its rows. */
bool rs_revert_can_group(const rs_journal_table *journal_table);

/* Take back the steps, whose rows have been found, in one call. After any `trouble` the
 * transaction must be rolled back, since a write that cascades is made all the same. */
rs_status rs_revert_all(rs_locator *locator, rs_undo_step *steps, size_t count, rs_error *err);

#endif

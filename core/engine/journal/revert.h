/* Take back one journalled write. */
#ifndef RS_ENGINE_JOURNAL_REVERT_H
#define RS_ENGINE_JOURNAL_REVERT_H

#include "engine/journal/locate.h"

/* In the open transaction. If the row stands in the way, nothing is written and *trouble, which is
 * otherwise NULL, says how: "has been changed since". */
rs_status rs_revert(const char **trouble, rs_locator *locator, rs_journal_table *journal_table,
                    const rs_past_write *write, rs_error *err);

#endif

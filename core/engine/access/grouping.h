/* What a job's tables allow when its rows can depend on each other. plan.c asks these. */
#ifndef RS_ENGINE_ACCESS_GROUPING_H
#define RS_ENGINE_ACCESS_GROUPING_H

#include "engine/bind/context.h"

/* Whether the match is ANDed equalities that can be judged in memory, on columns that are written
 * with the matched values. Rows with different keys then match different rows. */
bool rs_root_keys_are_stable(const rs_binding *root);

/* Whether a write to the root table can change rows that it does not name, through a trigger or a
 * foreign key. The deletes of <missing> come after all rows, and do not count. */
bool rs_writes_have_side_effects(const rs_context *context);

/* Why rows cannot be grouped even if each group is checked for dependent rows; or NULL. */
const char *rs_why_no_checked_groups(const rs_context *context);

/* Whether no constraint or trigger looks at what an update sets, other than NOT NULL. */
bool rs_updates_are_unchecked(const rs_context *context);

#endif

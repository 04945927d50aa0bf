/* Draft the mappings that take a JSON source's values whole. */
#ifndef RS_ADVISE_DRAFT_NESTED_H
#define RS_ADVISE_DRAFT_NESTED_H

#include "advise/draft/draft_edit.h"

/* If the source is JSON and the matched column is a JSON column with a value of its name in
 * `part`, add a <map> of type json to `table` and return true. */
bool rs_draft_edit_map_whole(rs_draft_edit *edit, rs_element *table,
                             const rs_field_match *field_match, const char *part);

/* Whether a <map> of `table` takes whole the value at `path`, or one that it lies in. */
bool rs_table_takes_whole(const rs_element *table, const char *path);

#endif

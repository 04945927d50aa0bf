/* Row groups for jobs whose rows can depend on each other, on a server where round trips count. */
#ifndef RS_ENGINE_WRITE_CHECKED_GROUP_H
#define RS_ENGINE_WRITE_CHECKED_GROUP_H

#include "engine/write/writer.h"

/* Convert, decide and write as many of the first *count rows as are independent, and reduce *count
 * to that. The others are left as they were. It is 0 only once, before all later rows go singly. */
rs_status rs_checked_group_apply(rs_writer *writer, rs_row *const *rows, size_t *count,
                                 rs_error *err);

#endif

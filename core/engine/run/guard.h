/* <guard>: stop a run whose source looks wrong. A miss is RS_EDATA. */
#ifndef RS_ENGINE_RUN_GUARD_H
#define RS_ENGINE_RUN_GUARD_H

#include "job/spec.h"

/* Judge the file at `path`, last modified `age_seconds` ago. With NULL, there has been no file. */
rs_status rs_guard_check_age(const rs_guard_spec *guard, const char *path, int64_t age_seconds,
                             rs_error *err);

/* Judge the rows of the whole run so far. Only a count of updates can miss before `at_end`. */
rs_status rs_guard_check_rows(const rs_guard_spec *guard, uint64_t read, uint64_t updated,
                              bool at_end, rs_error *err);

#endif

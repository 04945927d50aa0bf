/* Keep a job that could insert a row twice from doing so on a target that cannot roll back. Each
 * function does nothing unless the plan `records_intent`. */
#ifndef RS_ENGINE_RUN_IN_DOUBT_H
#define RS_ENGINE_RUN_IN_DOUBT_H

#include "engine/write/writer.h"

/* RS_EDATA, naming the rows, if an earlier run sent some and did not learn what became of them.
 * A restart disregards them. */
rs_status rs_in_doubt_check(rs_writer *writer, rs_error *err);

/* Commit the record that `count` rows, from `first` on, may reach the target. */
rs_status rs_in_doubt_record(rs_writer *writer, const rs_row *first, uint64_t count, rs_error *err);

/* Remove that record in the open transaction. */
rs_status rs_in_doubt_clear(rs_writer *writer, rs_error *err);

#endif

/* Match, decide and write a row group: rows of which none can change what another matches. */
#ifndef RS_ENGINE_WRITE_ROW_GROUP_H
#define RS_ENGINE_WRITE_ROW_GROUP_H

#include "engine/write/writer.h"

/* How many of the first `count` rows make a row group. At least one. */
size_t rs_row_group_length(const rs_writer *writer, rs_row *const *rows, size_t count);

/* Decide each undecided row. After RS_ELOST those that are still undecided may be tried again. */
rs_status rs_row_group_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

/* The first of its steps. List as `busy` the rows that may have something to write, each with its
 * matches and the outcome that it will have unless it is refused; decide the others. */
rs_status rs_row_group_decide(rs_row **busy, size_t *busy_count, rs_writer *writer,
                              rs_row *const *rows, size_t count, rs_error *err);

/* The last, after rs_rows_write(): mark the rows as decided, and record their writes. */
rs_status rs_row_group_finish(rs_writer *writer, rs_row *const *busy, size_t count, rs_error *err);

/* Give a row that has its matches the outcome that the job's settings call for. */
void rs_row_choose_outcome(rs_row *row, const rs_spec *spec);

#endif

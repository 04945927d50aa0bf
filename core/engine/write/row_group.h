/* Match, decide and write a row group: rows of which none can change what another matches. */
#ifndef RS_ENGINE_WRITE_ROW_GROUP_H
#define RS_ENGINE_WRITE_ROW_GROUP_H

#include "engine/write/writer.h"

/* How many of the first `count` rows make a row group. At least one. */
size_t rs_row_group_length(const rs_writer *writer, rs_row *const *rows, size_t count);

/* Decide each undecided row. After RS_ELOST those that are still undecided may be tried again. */
rs_status rs_row_group_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif

/* Match, decide and write a span: rows of which none can change what another matches. */
#ifndef RS_ENGINE_WRITE_ROW_GROUP_H
#define RS_ENGINE_WRITE_ROW_GROUP_H

#include "engine/write/writer.h"

/* How many of the first `count` rows make a span. At least one. */
size_t rs_span_length(const rs_writer *writer, rs_row *const *rows, size_t count);

/* Decide each undecided row. After RS_ELOST those that are still undecided may be tried again. */
rs_status rs_span_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif

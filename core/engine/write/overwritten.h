/* Leave unsent an update that a later row of the same block is sure to overwrite. */
#ifndef RS_ENGINE_WRITE_OVERWRITTEN_H
#define RS_ENGINE_WRITE_OVERWRITTEN_H

#include "engine/write/writer.h"

/* Set `overwritten` in each row that the next with its key would overwrite, if it is an update.
 * The rows must be converted, and all be applied before the next commit. */
void rs_overwritten_mark(rs_writer *writer, rs_row *const *rows, size_t count);

/* List as `sent` the busy rows that have to be written, and give their number. Each of the others
 * gets its write, as if it had been made. */
size_t rs_overwritten_skip(rs_row **sent, rs_writer *writer, rs_row *const *busy, size_t count);

#endif

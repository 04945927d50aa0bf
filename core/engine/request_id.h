/* Match By Request ID: number the rows that come without one. */
#ifndef RS_ENGINE_REQUEST_ID_H
#define RS_ENGINE_REQUEST_ID_H

#include "engine/writer.h"

/* For the rows that are about to be inserted: give an ID to each that has none, and see that no
 * later one is given an ID that these use. */
rs_status rs_request_ids_give(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif

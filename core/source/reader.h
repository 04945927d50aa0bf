/* Open one file, or one query, with the format that suits it. */
#ifndef RS_SOURCE_READER_H
#define RS_SOURCE_READER_H

#include "source/format.h"

/* `reader` has its options, shape, name, arena and outline set, and is otherwise zero. `stream`,
 * which is borrowed, is NULL for a format that reads no files. Close it even after a failure. */
rs_status rs_reader_open(rs_reader *reader, const rs_source_spec *spec, rs_stream *stream,
                         rs_error *err);

/* As the format's next(), with a table's parts filled in and the limit on size applied. */
rs_status rs_reader_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err);

/* How much has been read; negative if that is not known. */
double rs_reader_fraction(const rs_reader *reader);

/* A zeroed reader is allowed, and is what is left. */
void rs_reader_close(rs_reader *reader);

#endif

/* Write many rows that have children or cross references, table by table. */
#ifndef RS_ENGINE_WRITE_DOCUMENTS_H
#define RS_ENGINE_WRITE_DOCUMENTS_H

#include "engine/write/writer.h"

typedef struct {
    rs_row *row;
    rs_write *root; /* Its write to the root table; NULL if it is unchanged. */
    bool failed;    /* It has to be written alone, which will show whether it is rejected. */
} rs_document;

/* False for a row that is known beforehand to need writing alone. */
bool rs_document_can_be_grouped(rs_writer *writer, const rs_row *row);

/* Give each row its `writes` and `pairs`, unless its `root` is refused, which leaves no trace.
 * RS_EROW: nothing was written, and at least one is marked as `failed`. */
rs_status rs_documents_write(rs_writer *writer, rs_document *documents, size_t count,
                             rs_error *err);

#endif

/* Parse XML on a thread of its own, while the caller's reads the bytes and runs the handlers. */
#ifndef RS_SOURCE_XML_PARSE_AHEAD_H
#define RS_SOURCE_XML_PARSE_AHEAD_H

#include "base/buffer.h"
#include "source/xml/sax.h"

typedef struct rs_parse_ahead rs_parse_ahead;

/* Put the next piece of the XML into the empty buffer; at the end, nothing. */
typedef rs_status rs_piece_fn(rs_buffer *piece, void *source, rs_error *err);

/* Everything is borrowed; errors are placed in the file called `name`. No handler may be NULL. */
rs_parse_ahead *rs_parse_ahead_new(rs_piece_fn *read, void *source, const rs_sax_handlers *handlers,
                                   void *context, const char *name);

/* NULL is allowed. */
void rs_parse_ahead_free(rs_parse_ahead *ahead);

/* Run the handlers for one more piece, or give RS_DONE. A failure to read or parse is given only
 * once all that came before it has been handled. */
rs_status rs_parse_ahead_step(rs_parse_ahead *ahead, rs_error *err);

#endif

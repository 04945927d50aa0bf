/* A consumer thread for buffers of bytes, which works on one while the next is being filled. */
#ifndef RS_BASE_CONSUMER_H
#define RS_BASE_CONSUMER_H

#include "base/buffer.h"

enum { RS_CONSUMER_DEPTH = 16 };

/* Anything but RS_OK ends the work, and comes back from a later send or from the finish. */
typedef rs_status rs_consumer_fn(void *context, rs_text bytes, rs_error *err);

typedef struct rs_consumer rs_consumer;

/* If no thread can be started, each send does the work itself. */
rs_consumer *rs_consumer_start(rs_consumer_fn *work, void *context);

/* Take the contents of `buffer`, which is left empty. After RS_OK, the work is done on all but
 * the last RS_CONSUMER_DEPTH buffers. */
rs_status rs_consumer_send(rs_consumer *consumer, rs_buffer *buffer, rs_error *err);

/* Wait for all that was sent, and release the consumer. */
rs_status rs_consumer_finish(rs_consumer *consumer, rs_error *err);

#endif

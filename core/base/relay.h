/* Hand buffers of bytes to another thread, which works on one while the next is being filled. */
#ifndef RS_BASE_RELAY_H
#define RS_BASE_RELAY_H

#include "base/buffer.h"

/* Anything but RS_OK ends the work, and comes back from a later pass or from the finish. */
typedef rs_status rs_relay_fn(void *context, rs_text bytes, rs_error *err);

typedef struct rs_relay rs_relay;

/* If no thread can be started, each pass does the work itself. */
rs_relay *rs_relay_start(rs_relay_fn *work, void *context);

/* Take the contents of `buffer`, which is left empty. */
rs_status rs_relay_pass(rs_relay *relay, rs_buffer *buffer, rs_error *err);

/* Wait for all that was passed, and release the relay. */
rs_status rs_relay_finish(rs_relay *relay, rs_error *err);

#endif

/* Connect to a server without being held by one that does not answer. */
#ifndef RS_BASE_CONNECTING_H
#define RS_BASE_CONNECTING_H

#include <rowsmith/monitor.h>

/* Call `connect`, which blocks in a client library, on a thread of its own, and wait for it. False
 * if the monitor is cancelled first: `attempt` then belongs to that thread, which gives it to
 * `discard` once the call returns, so it must borrow nothing. */
bool rs_connect_watched(void (*connect)(void *attempt), void (*discard)(void *attempt),
                        void *attempt, rs_monitor *monitor);

#endif

/* The worker's side of a monitor. Each function accepts a NULL monitor, and any thread. */
#ifndef RS_BASE_MONITOR_H
#define RS_BASE_MONITOR_H

#include <rowsmith/monitor.h>

bool rs_monitor_cancelled(const rs_monitor *monitor);

bool rs_monitor_traces(const rs_monitor *monitor);

/* RS_ECANCELLED once the work has been cancelled, else RS_OK. */
rs_status rs_monitor_check(const rs_monitor *monitor, rs_error *err);

/* Say what the work is busy with (static text, or NULL); returns what it was, to put back. */
const char *rs_monitor_announce(rs_monitor *monitor, const char *activity);

/* Replace all figures but the activity. */
void rs_monitor_publish(rs_monitor *monitor, const rs_progress *progress);

/* Seconds on a clock that only goes forward. */
double rs_clock_seconds(void);

#endif

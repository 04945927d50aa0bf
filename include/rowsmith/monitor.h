/* Watch and cancel long work from another thread. */
#ifndef ROWSMITH_MONITOR_H
#define ROWSMITH_MONITOR_H

#include <rowsmith/common.h>

/* Every row read has one of the first eight. RS_VANISHED counts rows of the target. */
typedef enum {
    RS_INSERTED,
    RS_UPDATED,
    RS_UNCHANGED,
    RS_DELETED,
    RS_SKIPPED,
    RS_SUPERSEDED,
    RS_REJECTED,
    RS_RESUMED,
    RS_VANISHED
} rs_outcome;

#define RS_OUTCOME_COUNT 9

/* "inserted", "updated" and so on. */
RS_API const char *rs_outcome_name(rs_outcome outcome);

/* The activity while a server is slow to accept a connection. */
#define RS_ACTIVITY_CONNECTING "connecting to the database"

typedef struct {
    const char *activity; /* Static text such as "waiting for a database lock", or NULL. */
    double fraction;      /* Of the source, from 0 to 1; negative when its size is unknown. */
    uint64_t read;        /* This and `counts` include the open batch. */
    uint64_t counts[RS_OUTCOME_COUNT];
    uint64_t committed_line; /* The last source line that is committed, or 0. */
    uint64_t batches;        /* Batches committed. */
} rs_progress;

typedef struct rs_monitor rs_monitor;

RS_API rs_monitor *rs_monitor_new(void);

/* NULL is allowed. The work that it watched must be over. */
RS_API void rs_monitor_free(rs_monitor *monitor);

/* Make the watched work fail soon with RS_ECANCELLED. Safe in a signal handler. */
RS_API void rs_monitor_cancel(rs_monitor *monitor);

/* Have the watched work give each request to AR System, and its answer, as a notice. Call this
 * before the work starts. */
RS_API void rs_monitor_trace(rs_monitor *monitor);

/* The latest figures. Safe on any thread. */
RS_API rs_progress rs_monitor_read(rs_monitor *monitor);

#endif

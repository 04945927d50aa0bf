/* What every part of the API shares: results, errors and text. */
#ifndef ROWSMITH_COMMON_H
#define ROWSMITH_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RS_API __attribute__((visibility("default")))

typedef enum {
    RS_OK,
    RS_DONE,       /* Success, and there is no more to do. */
    RS_EJOB,       /* The job is wrong, or does not fit its source or target. */
    RS_EDATA,      /* The data stopped the work: a damaged source, a limit, a conflict. */
    RS_EIO,        /* A file, a disk or a connection failed. */
    RS_EBUSY,      /* Someone else held a lock for too long. */
    RS_ECANCELLED, /* rs_monitor_cancel() was called. */
    RS_EROW,       /* One row was refused. A run makes this an outcome. */
    RS_ELOST       /* The database rolled the transaction back. A run retries it. */
} rs_status;

/* Filled by a call that fails. The texts may quote users' data: escape them before display. */
typedef struct {
    rs_status status;
    char where[512];    /* "FILE:LINE", "FILE" or empty. */
    char message[2048]; /* What went wrong; may have several lines. */
    char hint[512];     /* What to try, or empty. */
} rs_error;

/* Borrowed bytes, not terminated. `bytes` is NULL for a NULL value. */
typedef struct {
    const char *bytes;
    size_t length;
} rs_text;

/* The library's version, such as "1.0.0". */
RS_API const char *rs_version(void);

#endif

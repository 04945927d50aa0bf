/* Raw records that a parser has pushed out and the reader has yet to ask for. */
#ifndef RS_SOURCE_BACKLOG_H
#define RS_SOURCE_BACKLOG_H

#include "base/buffer.h"

/* A zeroed one is empty. Taking from a copy looks ahead in the original. */
typedef struct {
    rs_buffer bytes; /* The record that has been begun is added to here. */
    size_t head;     /* Where the next whole record is. */
    size_t whole;    /* Where the whole ones end. */
} rs_backlog;

/* Begin a record, dropping any that was not ended. What was taken before is no longer valid. */
void rs_backlog_begin(rs_backlog *backlog, uint64_t line);
void rs_backlog_end(rs_backlog *backlog);

/* Whether what waits has grown beyond the limit on a record's size. */
bool rs_backlog_overflows(const rs_backlog *backlog);

/* False if no whole record waits. */
bool rs_backlog_take(rs_text *record, uint64_t *line, rs_backlog *backlog);

#endif

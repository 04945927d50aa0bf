/* The times at which versions start and end, and the order that they must keep. */
#ifndef RS_ENGINE_WRITE_PERIODS_H
#define RS_ENGINE_WRITE_PERIODS_H

#include "engine/bind/versioning.h"
#include "engine/write/writer.h"

/* What one connection keeps for <versions>. */
typedef struct rs_periods {
    rs_target *closing, *inserting;
    rs_statement *ends; /* Selects the end of each closed version of one key. */
    /* No key without an open version was closed after this; a row that starts no earlier need not
     * be looked for. It is a time, or empty. */
    char last_close[48];
} rs_periods;

/* Those of the writer's connection, made at the first call. */
rs_periods *rs_periods_of(rs_writer *writer);

/* Less than, equal to or more than 0. What is not a time comes before all that are. */
int rs_time_order(const rs_value *a, const rs_value *b, rs_arena *arena);

/* The time at which a decided row takes effect. A row that has none is rejected. */
rs_status rs_row_time(rs_value *out, rs_row *row, rs_writer *writer, rs_error *err);

/* A key is left without an open version at `end`. */
void rs_periods_note_close(rs_periods *periods, const rs_value *end, rs_arena *arena);

/* Reject a row whose time is before `bound`, for the given cause. */
void rs_row_reject_early(rs_row *row, const rs_value *time, const rs_value *bound,
                         const char *cause, rs_writer *writer);

/* Reject each row to be inserted whose time, in `times`, is before its key's last close. */
rs_status rs_periods_check_returns(rs_periods *periods, rs_writer *writer, rs_row *const *rows,
                                   const rs_value *times, size_t count, rs_error *err);

#endif

/* The source as blocks of rows, in order: read and made ready ahead, on other threads. */
#ifndef RS_ENGINE_READ_READ_AHEAD_H
#define RS_ENGINE_READ_READ_AHEAD_H

#include "engine/access/plan.h"
#include "engine/transform/convert.h"

typedef struct {
    rs_block block;
    rs_row *rows; /* One for each record, as far along as the plan lets them be taken ahead. */
    size_t count;
} rs_row_block;

typedef struct rs_read_ahead rs_read_ahead;

/* Start reading the context's source, which is then the feed's until it closes. */
rs_read_ahead *rs_read_ahead_open(const rs_context *context, const rs_plan *plan);

/* The next block, borrowed until the next call; perhaps empty. RS_DONE, with no rows, at the end.
 */
rs_status rs_read_ahead_next(rs_row_block **out, rs_read_ahead *read_ahead, rs_error *err);

/* NULL is allowed. */
void rs_read_ahead_close(rs_read_ahead *read_ahead);

/* Takes one filtered row. RS_DONE ends the survey early. */
typedef rs_status rs_survey_fn(void *user_data, rs_row *row, rs_error *err);

/* Read the source once before the run, and rewind it. `converter` filters the rows that cannot be
 * filtered ahead; `activity` is for the monitor. */
rs_status rs_read_ahead_survey(const rs_context *context, const rs_plan *plan,
                               rs_converter *converter, const char *activity, rs_survey_fn *visit,
                               void *user_data, rs_error *err);

#endif

/* The source as loads of rows, in order: read and made ready ahead, on other threads. */
#ifndef RS_ENGINE_READ_READ_AHEAD_H
#define RS_ENGINE_READ_READ_AHEAD_H

#include "engine/access/plan.h"
#include "engine/transform/convert.h"

typedef struct {
    rs_block block;
    rs_row *rows; /* One for each record, as far along as the plan lets them be taken ahead. */
    size_t count;
} rs_load;

typedef struct rs_feed rs_feed;

/* Start reading the setup's source, which is then the feed's until it closes. */
rs_feed *rs_feed_open(const rs_setup *setup, const rs_plan *plan);

/* The next load, borrowed until the next call; perhaps empty. RS_DONE at the end. */
rs_status rs_feed_next(rs_load **out, rs_feed *feed, rs_error *err);

/* NULL is allowed. */
void rs_feed_close(rs_feed *feed);

/* Takes one screened row. RS_DONE ends the survey early. */
typedef rs_status rs_survey_fn(void *context, rs_row *row, rs_error *err);

/* Read the source once before the run, and rewind it. `converter` screens the rows that cannot be
 * screened ahead; `activity` is for the monitor. */
rs_status rs_feed_survey(const rs_setup *setup, const rs_plan *plan, rs_converter *converter,
                         const char *activity, rs_survey_fn *visit, void *context, rs_error *err);

#endif

/* Read a job's source and databases for sampling, without writing. */
#ifndef RS_ADVISE_PROFILE_SAMPLER_H
#define RS_ADVISE_PROFILE_SAMPLER_H

#include "source/source.h"

/* The path of the SQLite file that the connection names, if there is no such file; else NULL. */
const char *rs_absent_file(const rs_connection_spec *connection);

/* Connect to the job's database called `name` (NULL for the target), taking no write lock. *out is
 * NULL, and the result RS_OK, if it is the target and has yet to be made. */
rs_status rs_sampler_connect(rs_store **out, const rs_spec *spec, const char *name,
                             rs_monitor *monitor, rs_error *err);

/* An open source. A zeroed one may be closed. */
typedef struct {
    rs_source *source;
    rs_store *store; /* A SQL source's. */
    rs_monitor *monitor;
    uint64_t rows; /* Read so far. */
    bool complete;
} rs_sampler;

/* `spec` and the options' shape must outlive it. Close it whatever the result. */
rs_status rs_sampler_open(rs_sampler *sampler, const rs_spec *spec, rs_source_options options,
                          rs_error *err);
void rs_sampler_close(rs_sampler *sampler);

/* Takes one record. Anything but RS_OK ends the reading; RS_DONE is no failure. */
typedef rs_status rs_record_fn(void *context, const rs_record *record, rs_error *err);

/* Visit up to `max_rows` records, showing progress. */
rs_status rs_sampler_each(rs_sampler *sampler, uint64_t max_rows, rs_record_fn *visit,
                          void *context, rs_error *err);

#endif

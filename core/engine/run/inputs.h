/* What a run reads, and what the target remembers of that: its files, and its variables from
 * queries. A file is recorded with its last row, or at the end of the run if it is the last one or
 * the job judges its files together. Resume records count on from the recorded files' rows. */
#ifndef RS_ENGINE_RUN_INPUTS_H
#define RS_ENGINE_RUN_INPUTS_H

#include "engine/run/once.h"
#include "engine/run/variables.h"

/* Its memory is the context's. */
typedef struct {
    rs_context *context;
    rs_query_values variables;
    rs_once once;
    bool records_files; /* Not without `once`, nor for rejects that are fed back. */
    bool nothing_new;   /* Then the source is never opened. */

    rs_file_count *files; /* Those that are read, and then those that are passed over. */
    size_t file_count, read_count;
    size_t current;  /* The file of the last row. */
    size_t recorded; /* The first so many are recorded, in the open transaction if not before. */
    bool listed;     /* The database lists the files that this run has yet to finish. */
} rs_inputs;

/* With `once`, choose the new files. A run that will write first waits for any other of the job. */
rs_status rs_inputs_choose(rs_inputs *inputs, rs_context *context, bool will_write, rs_error *err);

/* Take note of the source, which has just been opened. */
rs_status rs_inputs_see_source(rs_inputs *inputs, rs_error *err);

/* Apply the guard's max-age. */
rs_status rs_inputs_check_age(const rs_inputs *inputs, rs_error *err);

/* Count each row, in order. True if it follows a file that the next commit will record. */
bool rs_inputs_pass(rs_inputs *inputs, const rs_row *row);

/* Before a commit that does not end the run: keep the variables, and record those of the first
 * `finished_files` that can be. */
rs_status rs_inputs_save(rs_inputs *inputs, rs_writer *writer, size_t finished_files,
                         int64_t journal_run, rs_error *err);

/* In the run's last transaction: record the remaining files, and forget the variables. */
rs_status rs_inputs_finish(rs_inputs *inputs, rs_writer *writer, rs_error *err);

/* What was saved or finished is committed. */
void rs_inputs_committed(rs_inputs *inputs);

/* Move the loaded files to the archive, once the run is committed. */
rs_status rs_inputs_archive(const rs_inputs *inputs, rs_error *err);

/* Whether the run updates the target's records of what it has read. A preview does so only where a
 * later turn of the job, in a sequence, will look at them. */
bool rs_inputs_are_recorded(const rs_context *context);

#endif

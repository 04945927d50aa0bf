/* Keep a job that could insert a row twice from doing so on a target that cannot roll back. */
#include "engine/run/in_doubt.h"

#include "engine/run/resume.h"
#include "state/intent.h"

#include <inttypes.h>

rs_status rs_in_doubt_check(rs_writer *writer, rs_error *err)
{
    rs_context *context = writer->context;
    if (!writer->plan->records_intent || context->options.restart)
        return RS_OK;
    const rs_resume_owner owner = rs_checkpoints_owner(context);
    rs_intent intent;
    const rs_status status =
        rs_intent_load(&intent, writer->connection.state, &owner, &context->arena, err);
    if (status != RS_OK || !intent.rows)
        return status;
    const char *rows =
        intent.rows == 1 ? "this row"
                         : rs_arena_format(&context->arena,
                                           "up to %" PRIu64 " rows from this line on", intent.rows);
    rs_error_set(err, RS_EDATA, NULL,
                 "look for them in the target, then load only the rows that are missing, with "
                 "--restart",
                 "rows are in doubt: an interrupted run wrote the rows before this line and may "
                 "have written %s, and this job could insert them twice",
                 rows);
    rs_error_locate(err, intent.file ? intent.file : owner.source, intent.line);
    return RS_EDATA;
}

static rs_status save(rs_writer *writer, const rs_intent *intent, rs_error *err)
{
    const rs_resume_owner owner = rs_checkpoints_owner(writer->context);
    const rs_status status = rs_writer_begin(writer, err);
    return status == RS_OK ? rs_intent_save(writer->connection.state, &owner, intent, err) : status;
}

static bool records(const rs_writer *writer)
{
    return writer->plan->records_intent && !writer->context->options.dry_run;
}

rs_status rs_in_doubt_record(rs_writer *writer, const rs_row *first, uint64_t count, rs_error *err)
{
    if (!records(writer))
        return RS_OK;
    const rs_intent intent = {first->record->origin->name, first->record->line, count};
    rs_status status = save(writer, &intent, err);
    if (status == RS_OK)
        status = rs_store_commit(writer->connection.store, err);
    return status == RS_OK ? rs_store_begin(writer->connection.store, err) : status;
}

rs_status rs_in_doubt_clear(rs_writer *writer, rs_error *err)
{
    return records(writer) ? save(writer, NULL, err) : RS_OK;
}

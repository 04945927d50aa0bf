/* <before> and <after>: the job's own SQL, in the run's first and last transactions. */
#include "engine/run/scripts.h"

#include "state/resume.h"

static rs_status run_scripts(rs_context *context, rs_store *store, const rs_script_spec *script,
                             rs_error *err)
{
    rs_status status = RS_OK;
    for (; status == RS_OK && script; script = script->next) {
        if (rs_store_about(store)->is_simulated)
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "%s: a read-only preview does not run <before> or <after>, so it "
                              "cannot foresee what this statement would change",
                              script->where);
        else
            status = rs_store_execute(store, script->sql, script->where, err);
    }
    return status;
}

static rs_status run_before(rs_context *context, rs_error *err)
{
    if (context->holds_before)
        return RS_OK;
    const rs_status status = context->in_transaction ? RS_OK : rs_store_begin(context->store, err);
    context->holds_before = status == RS_OK;
    return status == RS_OK ? run_scripts(context, context->store, context->spec->before, err)
                           : status;
}

static bool precedes_query(const rs_spec *spec)
{
    return spec->before && (spec->source.type == RS_SOURCE_SQL || spec->variable_count);
}

bool rs_scripts_are_late(const rs_context *context)
{
    return precedes_query(context->spec) && !context->holds_before &&
           !rs_source_describe(context->source)->is_rejects;
}

rs_status rs_scripts_before(rs_context *context, bool afresh, rs_error *err)
{
    if (!precedes_query(context->spec))
        return RS_OK;
    bool interrupted = false;
    rs_state *state = rs_state_new(context->store);
    const rs_status status = afresh || context->options.restart
                                 ? RS_OK
                                 : rs_resume_any(&interrupted, state, context->spec->name,
                                                 context->root->table->name, err);
    rs_state_free(state);
    return status == RS_OK && !interrupted ? run_before(context, err) : status;
}

rs_status rs_scripts_start(rs_writer *writer, bool resumes, rs_error *err)
{
    rs_context *context = writer->context;
    if (resumes && context->holds_before)
        return rs_fail(err, RS_EBUSY, context->spec->path, "run the job again",
                       "another run of the job committed while this one was starting");
    if (!context->spec->before || resumes || rs_source_describe(context->source)->is_rejects)
        return RS_OK;
    rs_status status = run_before(context, err);
    if (status == RS_OK)
        status = rs_writer_begin(writer, err);
    /* The batch must leave a resume record even if no row writes, or a resumed run would not know
     * that <before> has run. */
    if (status == RS_OK)
        rs_batch_note_write(&writer->batch);
    return status;
}

rs_status rs_scripts_see_source(rs_context *context, rs_error *err)
{
    if (!context->holds_before || !rs_source_describe(context->source)->is_rejects)
        return RS_OK;
    if (context->outer)
        return rs_fail(err, RS_EJOB, context->spec->source.where, "load it with the job by itself",
                       "the source is a rejects file, and a sequence cannot take back the <before> "
                       "that has run for it");
    context->holds_before = false;
    rs_store_rollback(context->store);
    return rs_context_begin_again(context, err);
}

bool rs_scripts_have_after(const rs_context *context)
{
    return context->spec->after && !rs_source_describe(context->source)->is_rejects;
}

rs_status rs_scripts_after(rs_writer *writer, rs_error *err)
{
    rs_status status = rs_writer_begin(writer, err);
    if (status != RS_OK)
        return status;
    rs_batch_note_write(&writer->batch);
    status =
        run_scripts(writer->context, writer->connection.store, writer->context->spec->after, err);
    /* RS_EJOB would say that the run never began, but earlier batches may be committed. */
    return status == RS_EJOB ? (err->status = RS_EDATA) : status;
}

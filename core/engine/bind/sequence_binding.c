/* Validate a sequence's jobs, and bind them all through one connection. */
#include "engine/bind/sequence_binding.h"

#include "job/paths.h"
#include "job/url.h"

enum { LOCK_WAIT_MS = 5000 };

static void forward_report(void *context, const rs_report *report)
{
    const rs_sequence_binding *binding = context;
    binding->caller.on_report(binding->caller.context, report);
}

static void forward_notice(void *context, rs_notice kind, const char *text)
{
    const rs_sequence_binding *binding = context;
    const char *name = rs_sequence_job_name(binding->sequence, binding->position);
    rs_buffer named = {0};
    if (name && binding->sequence->file)
        rs_buffer_format(&named, "%s: ", name);
    rs_buffer_text(&named, text);
    binding->caller.on_notice(binding->caller.context, kind, rs_buffer_string(&named));
    rs_buffer_free(&named);
}

static rs_status check_options(const rs_sequence *sequence, const rs_run_options *options,
                               rs_error *err)
{
    if (options->shards > 1)
        return rs_fail(err, RS_EJOB, sequence->path, "run it without --shard",
                       "%s is one transaction, so it cannot be split into shards",
                       sequence->file ? "a sequence" : "a reviewed run");
    if (options->rejects_path && sequence->file)
        return rs_fail(err, RS_EJOB, sequence->path, "name each job's file in its <rejects>",
                       "the jobs of a sequence cannot share one rejects file");
    if (options->as_prepared)
        return rs_fail(err, RS_EJOB, sequence->path, "create what the jobs lack first",
                       "a sequence cannot be previewed as if it were prepared");
    return RS_OK;
}

/* Two URLs of one server may differ in user or search path, so only files are compared loosely. */
static const char *database_of(const rs_spec *spec, rs_arena *arena)
{
    const char *file = rs_url_file(spec->connections->url);
    return file ? rs_path_real(arena, file) : rs_arena_strdup(arena, spec->connections->url);
}

static rs_status validate(rs_sequence_binding *binding, rs_error *err)
{
    const rs_sequence *sequence = binding->sequence;
    const char *first = NULL;
    rs_arena arena = {0};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < sequence->count; i++) {
        rs_spec *spec = NULL;
        binding->position = i;
        status = rs_spec_new(&spec, sequence->entries[i].job, err);
        if (status == RS_OK && !first)
            first = database_of(spec, &arena);
        else if (status == RS_OK && strcmp(first, database_of(spec, &arena)) != 0)
            status = rs_fail(err, RS_EJOB, spec->connections->where,
                             "give each job the same URL, or pass --database",
                             "a sequence loads one database, and this is not that of %s",
                             rs_job_path(sequence->entries->job));
        rs_spec_free(spec);
    }
    rs_arena_free(&arena);
    return status;
}

static rs_status bind_job(rs_sequence_binding *binding, size_t index, rs_access access,
                          rs_error *err)
{
    rs_context **context = &binding->contexts[index];
    const rs_status status =
        rs_context_open_within(context, binding->sequence->entries[index].job, &binding->options,
                               access, index ? &binding->outer : NULL, err);
    if (status != RS_OK)
        return status;
    binding->outer.store = (*context)->store;
    if (!((*context)->capabilities & RS_CAN_ROLL_BACK))
        return rs_fail(err, RS_EJOB, (*context)->spec->target.where,
                       binding->sequence->file ? "run the job by itself"
                                               : "run the job without --reviewed",
                       "the target cannot roll back, so the run cannot be one transaction");
    return RS_OK;
}

rs_status rs_sequence_binding_open(rs_sequence_binding *binding, const rs_sequence *sequence,
                                   const rs_run_options *options, rs_access access, rs_error *err)
{
    *binding = (rs_sequence_binding){.sequence = sequence,
                                     .position = sequence->count,
                                     .contexts = rs_alloc(sequence->count, sizeof(rs_context *))};
    if (options)
        binding->caller = binding->options = *options;
    binding->options.context = binding;
    binding->options.on_report = binding->caller.on_report ? forward_report : NULL;
    binding->options.on_notice = binding->caller.on_notice ? forward_notice : NULL;

    rs_status status = check_options(sequence, &binding->caller, err);
    if (status == RS_OK)
        status = validate(binding, err);
    for (size_t i = 0; status == RS_OK && i < sequence->count; i++)
        status = bind_job(binding, binding->position = i, access, err);
    if (status == RS_OK)
        binding->position = sequence->count;
    return status;
}

rs_status rs_sequence_binding_lock(const rs_sequence_binding *binding, rs_error *err)
{
    const rs_sequence *sequence = binding->sequence;
    if (!sequence->file || binding->options.dry_run)
        return RS_OK;
    const char *name =
        rs_arena_format(&binding->contexts[0]->arena, "sequence\n%s", sequence->name);
    bool held = false;
    const rs_status status =
        rs_store_advisory_lock(&held, binding->outer.store, name, LOCK_WAIT_MS, err);
    if (status != RS_OK || held)
        return status;
    return rs_fail(err, RS_EBUSY, sequence->path, "wait for that to end, or stop it",
                   "sequence \"%s\" is already running, or is being undone", sequence->name);
}

void rs_sequence_binding_close(rs_sequence_binding *binding)
{
    for (size_t i = binding->sequence->count; i-- > 0;)
        rs_context_close(binding->contexts[i]);
    free((void *)binding->contexts);
}

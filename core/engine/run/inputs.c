/* What a run reads, and what the target remembers of that. */
#include "engine/run/inputs.h"

#include "engine/journal/journal.h"
#include "engine/run/archive.h"
#include "engine/run/guard.h"
#include "job/paths.h"
#include "source/format.h"

#include <errno.h>
#include <unistd.h>

enum { LOCK_WAIT_MS = 5000 };

bool rs_inputs_are_recorded(const rs_context *context)
{
    return !context->options.dry_run || (context->outer && context->outer->job_returns);
}

static rs_status check_shards(const rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const char *what = spec->source.once      ? "once=\"yes\""
                       : spec->variable_count ? "a variable from a query"
                       : spec->guard.where    ? "<guard>"
                                              : NULL;
    if (context->options.shards == 1 || !what)
        return RS_OK;
    return rs_fail(err, RS_EJOB, spec->path, "run the job without --shard",
                   "%s cannot be used with shards: each sees only its own rows", what);
}

/* What is new depends on what other runs commit, whatever source they were given. */
static rs_status lock_job(rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const char *name =
        rs_arena_format(&context->arena, "inputs\n%s\n%s", spec->name, context->root->table->name);
    bool held = false;
    const rs_status status = rs_store_advisory_lock(&held, context->store, name, LOCK_WAIT_MS, err);
    if (status != RS_OK || held)
        return status;
    return rs_fail(err, RS_EBUSY, spec->path, "wait for that run to end, or stop it",
                   "job \"%s\" is already running", spec->name);
}

/* An empty folder is a quiet night; a missing one may be a typing mistake, or a lost mount. */
static void report_no_file(rs_context *context)
{
    const char *path = context->spec->source.path;
    const char *folder = rs_path_folder(&context->arena, path);
    const bool is_pattern = strpbrk(folder, "*?[\\"); /* Perhaps only by its escapes. */
    if (rs_path_is_url(path) || is_pattern || access(folder, R_OK | X_OK) == 0)
        rs_context_notice(context, RS_NOTICE_INFO, "nothing new: there is no file at %s", path);
    else
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "nothing new: cannot read the folder %s: %s; check the source's path",
                          folder, strerror(errno));
}

static void list_found(rs_inputs *inputs)
{
    const rs_once *once = &inputs->once;
    rs_context *context = inputs->context;
    inputs->files = rs_arena_array(&context->arena, once->found_count, sizeof *inputs->files);
    for (size_t i = 0; i < once->chosen_count; i++)
        inputs->files[inputs->file_count++].path = once->chosen[i]->path;
    for (size_t i = 0; i < once->found_count; i++) {
        const rs_found_file *file = &once->found[i];
        if (file->standing != RS_FILE_NEW)
            inputs->files[inputs->file_count++].path = file->path;
        if (file->standing == RS_FILE_STALE)
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "%s was never loaded, but is older than %s, which was; it is passed "
                              "over, and left where it is",
                              file->path, once->last_loaded->path);
    }
    const size_t passed = once->found_count - once->chosen_count;
    if (!once->found_count)
        report_no_file(context);
    else if (passed)
        rs_context_notice(context, RS_NOTICE_INFO, "%spassing over %zu file%s already loaded",
                          inputs->nothing_new ? "nothing new: " : "", passed,
                          passed == 1 ? "" : "s");
}

rs_status rs_inputs_choose(rs_inputs *inputs, rs_context *context, bool will_write, rs_error *err)
{
    const rs_spec *spec = context->spec;
    *inputs = (rs_inputs){.context = context, .records_files = spec->source.once};
    rs_status status = check_shards(context, err);
    if (status == RS_OK && will_write && (spec->source.once || spec->variable_count))
        status = lock_job(context, err);
    if (status != RS_OK || !spec->source.once)
        return status;
    status = rs_once_choose(&inputs->once, context, err);
    if (status == RS_OK)
        status = rs_archive_check(&inputs->once, context, err);
    inputs->nothing_new = !inputs->once.chosen_count;
    if (status == RS_OK)
        list_found(inputs);
    return status;
}

static bool is_rejects(const rs_inputs *inputs)
{
    const rs_source *source = inputs->context->source;
    return source && rs_source_describe(source)->is_rejects;
}

/* A rejects file is neither recorded nor moved, so the job's own glob would find it every time. */
static rs_status check_chosen(const rs_inputs *inputs, const rs_origin *origins, size_t count,
                              rs_error *err)
{
    const rs_source_spec *source = &inputs->context->spec->source;
    const bool would_repeat = origins->layout->is_rejects && !source->home &&
                              rs_path_is_glob(source->path) &&
                              rs_context_inserts_blindly(inputs->context);
    for (size_t i = 0; i < count; i++) {
        const rs_found_file *file = inputs->once.chosen[origins[i].file];
        if (would_repeat || origins[i].layout->is_rejects != origins->layout->is_rejects)
            return rs_fail(err, RS_EJOB, origins[origins->layout->is_rejects ? 0 : i].name,
                           "move it away, and load it with --source",
                           "this is a rejects file, among files that are to be loaded once");
        if (!rs_found_file_is_intact(file))
            return rs_fail(err, RS_EDATA, file->path, "run the job again once the file is complete",
                           "the file changed while the source was being read");
    }
    return RS_OK;
}

rs_status rs_inputs_see_source(rs_inputs *inputs, rs_error *err)
{
    rs_context *context = inputs->context;
    const rs_source_properties *source = rs_source_describe(context->source);
    if (!rs_source_has(context->spec->source.type, RS_IS_FILE))
        return RS_OK;
    if (context->spec->guard.max_age && !source->identity && !source->is_rejects)
        return rs_fail(err, RS_EJOB, context->spec->guard.where, "load a file, or remove max-age",
                       "max-age cannot check the age of what comes through a pipe");
    /* A zip file is one file, however many of its members are read. */
    size_t origins = 0;
    for (; rs_source_name_at(context->source, origins); origins++)
        inputs->read_count = source->origin[origins].file + 1;
    if (inputs->records_files) {
        inputs->records_files = !source->is_rejects;
        return check_chosen(inputs, source->origin, origins, err);
    }
    inputs->files = rs_arena_array(&context->arena, inputs->read_count, sizeof *inputs->files);
    inputs->file_count = inputs->read_count;
    for (const rs_origin *origin = source->origin; origin < source->origin + origins; origin++)
        inputs->files[origin->file].path = strcmp(origin->path, "-") ? origin->path : origin->name;
    return RS_OK;
}

rs_status rs_inputs_check_age(const rs_inputs *inputs, rs_error *err)
{
    const rs_guard_spec *guard = &inputs->context->spec->guard;
    if (!guard->max_age || is_rejects(inputs))
        return RS_OK;
    rs_loaded_file newest = {0};
    if (inputs->nothing_new && inputs->once.last_loaded)
        newest = *inputs->once.last_loaded;
    const rs_source *source = inputs->context->source;
    for (size_t i = 0; inputs->read_count && rs_source_name_at(source, i); i++) {
        const rs_origin *origin = &rs_source_describe(source)->origin[i];
        if (!origin->modified && inputs->context->spec->source.downloads)
            return rs_fail(err, RS_EJOB, guard->where, "remove max-age",
                           "the server does not say how old %s is", origin->path);
        if (!newest.path || origin->modified > newest.modified)
            newest = (rs_loaded_file){.path = origin->path, .modified = origin->modified};
    }
    return rs_guard_check_age(guard, newest.path, time(NULL) - newest.modified, err);
}

/* <unique> and these guards need all the run's files again if it is resumed. */
static bool records_early(const rs_inputs *inputs)
{
    const rs_spec *spec = inputs->context->spec;
    return inputs->records_files && !spec->unique && !spec->guard.min_rows &&
           !spec->guard.max_updated.given;
}

bool rs_inputs_pass(rs_inputs *inputs, const rs_row *row)
{
    if (!inputs->read_count)
        return false;
    const size_t before = inputs->current;
    inputs->current = row->record->origin->file;
    inputs->files[inputs->current].rows++;
    return inputs->current != before && records_early(inputs);
}

static rs_status record_file(const rs_inputs *inputs, rs_writer *writer, const rs_loaded_file *file,
                             rs_error *err)
{
    rs_state *state = writer->connection.state;
    rs_arena arena = {0};
    rs_edit edit;
    rs_status status = rs_loaded_file_add(&edit, state, &inputs->once.owner, file,
                                          inputs->context->timestamp.bytes, &arena, err);
    if (status == RS_OK && writer->journal)
        status = rs_journal_pairs(writer->journal, state, &(rs_edits){&edit, 1}, err);
    rs_arena_free(&arena);
    return status;
}

static rs_status record_files(rs_inputs *inputs, rs_writer *writer, size_t count, rs_error *err)
{
    const rs_once *once = &inputs->once;
    if (!rs_inputs_are_recorded(inputs->context) || !inputs->records_files) {
        inputs->recorded = count;
        return RS_OK;
    }
    rs_status status = rs_writer_begin(writer, err);
    if (status == RS_OK)
        rs_batch_note_write(&writer->batch);
    for (size_t i = 0; status == RS_OK && count && !inputs->recorded && i < once->found_count; i++)
        if (once->found[i].standing == RS_FILE_COPY)
            status = record_file(inputs, writer, &once->found[i].record, err);
    for (; status == RS_OK && inputs->recorded < count; inputs->recorded++) {
        rs_loaded_file *file = &once->chosen[inputs->recorded]->record;
        file->rows = inputs->files[inputs->recorded].rows;
        status = record_file(inputs, writer, file, err);
    }
    return status;
}

static rs_status list_unfinished(rs_inputs *inputs, rs_writer *writer, int64_t journal_run,
                                 rs_error *err)
{
    rs_unfinished_files list = {.count = records_early(inputs) ? 1 : inputs->read_count,
                                .rows_before = inputs->context->rows_before};
    list.files = rs_alloc(list.count, sizeof *list.files);
    for (size_t i = 0; i < inputs->recorded; i++)
        list.rows_before += inputs->files[i].rows;
    for (size_t i = 0; i < list.count; i++)
        list.files[i] = inputs->once.chosen[inputs->recorded + i]->record;
    const rs_status status = rs_unfinished_files_save(writer->connection.state, &inputs->once.owner,
                                                      &list, journal_run, err);
    free(list.files);
    inputs->listed = true;
    return status;
}

rs_status rs_inputs_save(rs_inputs *inputs, rs_writer *writer, size_t finished_files,
                         int64_t journal_run, rs_error *err)
{
    const bool real = !inputs->context->options.dry_run;
    const bool may_stop_halfway = writer->plan->batch_rows || writer->plan->resumable;
    rs_status status = real && may_stop_halfway && !is_rejects(inputs)
                           ? rs_query_values_save(&inputs->variables, writer, journal_run, err)
                           : RS_OK;
    if (status != RS_OK || !inputs->records_files)
        return status;
    /* The last file waits, so that a run which stops before its end has something new to come
     * back for. */
    const size_t count = records_early(inputs) ? rs_min(finished_files, inputs->read_count - 1) : 0;
    if (inputs->listed && count == inputs->recorded)
        return RS_OK;
    status = record_files(inputs, writer, count, err);
    return status == RS_OK && real ? list_unfinished(inputs, writer, journal_run, err) : status;
}

rs_status rs_inputs_finish(rs_inputs *inputs, rs_writer *writer, rs_error *err)
{
    const rs_context *context = inputs->context;
    rs_status status = record_files(inputs, writer, inputs->read_count, err);
    if (!rs_inputs_are_recorded(context) || is_rejects(inputs))
        return status;
    if (status == RS_OK && inputs->records_files)
        status = rs_unfinished_files_save(writer->connection.state, &inputs->once.owner,
                                          &(rs_unfinished_files){0}, 0, err);
    if (status == RS_OK && context->spec->variable_count)
        status = rs_query_values_clear(&inputs->variables, writer, err);
    return status;
}

void rs_inputs_committed(rs_inputs *inputs)
{
    for (size_t i = inputs->recorded; i > 0 && !inputs->files[i - 1].loaded; i--)
        inputs->files[i - 1].loaded = true;
}

rs_status rs_inputs_archive(const rs_inputs *inputs, rs_error *err)
{
    if (!inputs->records_files || inputs->context->options.dry_run)
        return RS_OK;
    return rs_archive_files(&inputs->once, inputs->context, err);
}

/* Record one run in its job's log. */
#include "state/run_log.h"

#include "base/monitor.h"
#include "job/paths.h"
#include "source/document/document.h"
#include "state/log_file.h"

#include <time.h>

enum { EXIT_DONE, EXIT_STOPPED, EXIT_WRONG, EXIT_REJECTS, NAMES_SHOWN = 20 };

struct rs_run_log {
    rs_arena arena;
    rs_run_options options;
    rs_log_file *file;
    rs_log_entry entry;
    rs_file_count *files; /* The entry's. */
    rs_status result;
    double opened_at;
};

static void warn(const rs_run_log *log, const char *text)
{
    if (log->options.on_notice)
        log->options.on_notice(log->options.context, RS_NOTICE_WARNING, text);
}

static void warn_of_failure(rs_run_log *log, const rs_error *err)
{
    warn(log, rs_arena_format(&log->arena, "cannot write the run log: %s",
                              rs_log_error_text(&log->arena, err)));
}

static void save(rs_run_log *log)
{
    rs_error err;
    if (rs_log_file_update(log->file, &log->entry, &err) != RS_OK)
        warn_of_failure(log, &err);
}

static void release(rs_run_log *log)
{
    rs_log_file_close(log->file);
    rs_arena_free(&log->arena);
    free(log);
}

/* A `keep` that is wrong removes nothing. The run fails on it, and says so. */
static int64_t runs_to_keep(const rs_element *element)
{
    char *text = rs_element_resolve(element, "keep"), *end = NULL;
    const long long keep = text ? strtoll(text, &end, 10) : 0;
    const bool valid = keep > 0 && !*end;
    free(text);
    return valid ? keep : INT64_MAX;
}

static rs_status begin(rs_run_log *log, const rs_job *job, const rs_element *element, rs_error *err)
{
    const char *path = NULL;
    rs_status status = rs_log_file_path(&path, element, &log->arena, err);
    if (status == RS_OK)
        status = rs_log_file_open(&log->file, path, true, err);
    if (status != RS_OK)
        return status;
    log->entry = (rs_log_entry){
        .job = rs_log_file_key(path, job, &log->arena),
        .shard = log->options.shard,
        .shards = log->options.shards,
        .run = {.state = RS_JOB_RUNNING, .started_unix = time(NULL), .exit_code = -1},
    };
    return rs_log_file_add(log->file, &log->entry, runs_to_keep(element), err);
}

rs_run_log *rs_run_log_open(const rs_job *job, const rs_run_options *options, rs_turn turn)
{
    const rs_element *element = rs_element_child(rs_job_root(job), "log");
    if (!element || (options && options->dry_run))
        return NULL;
    rs_run_log *log = rs_alloc(1, sizeof *log);
    log->options = options ? *options : (rs_run_options){0};
    /* Like shards, a job's turns in a sequence are parts of one night, and none may hide another.
     */
    if (turn.count > 1) {
        log->options.shard = turn.number;
        log->options.shards = turn.count;
    }
    log->result = RS_ECANCELLED;
    log->opened_at = rs_clock_seconds();
    rs_error err;
    if (begin(log, job, element, &err) == RS_OK)
        return log;
    warn_of_failure(log, &err);
    release(log);
    return NULL;
}

static void add_item(rs_buffer *list, const char *item)
{
    for (; *item; item++)
        rs_buffer_byte(list, (char)(*item == '\n' ? ' ' : *item));
    rs_buffer_byte(list, '\n');
}

static const char *keep_text(rs_run_log *log, rs_buffer *buffer)
{
    const char *text = rs_arena_strdup(&log->arena, rs_buffer_string(buffer));
    rs_buffer_free(buffer);
    return text;
}

static size_t item_length(const char *list)
{
    const size_t length = strcspn(list, "\n");
    return length + (list[length] == '\n');
}

static bool has_item(const char *list, const char *item)
{
    const size_t length = item_length(item);
    while (*list && strncmp(list, item, length) != 0)
        list += item_length(list);
    return *list;
}

/* The items of `list` that `other` lacks. If there are any, a warning names them. */
static const char *difference(rs_run_log *log, const char *list, const char *other, const char *how)
{
    rs_buffer items = {0}, names = {0};
    size_t count = 0;
    for (; *list; list += item_length(list)) {
        if (has_item(other, list))
            continue;
        rs_buffer_add(&items, list, item_length(list));
        if (++count <= NAMES_SHOWN)
            rs_buffer_format(&names, "%s\"%.*s\"", count > 1 ? ", " : "", (int)strcspn(list, "\n"),
                             list);
    }
    if (count > NAMES_SHOWN)
        rs_buffer_format(&names, " and %zu more", count - NAMES_SHOWN);
    if (count)
        warn(log, rs_arena_format(&log->arena, "source %s %s since the last run: %s",
                                  count == 1 ? "field" : "fields", how, rs_buffer_string(&names)));
    rs_buffer_free(&names);
    return keep_text(log, &items);
}

/* Only a finished run is compared with, so that a run that fails does not use up the warning. */
static void compare_fields(rs_run_log *log)
{
    rs_log_entry *entry = &log->entry;
    const rs_log_entry *last = NULL;
    size_t count = 0;
    rs_error err;
    if (rs_log_file_read(&last, &count, log->file, entry->job, RS_LOG_WITH_FIELDS,
                         rs_max(entry->shards, 1), &log->arena, &err) != RS_OK)
        warn_of_failure(log, &err);
    const rs_log_entry *same = rs_log_entry_of_shard(last, count, entry->shard, entry->shards);
    last = same ? same : last;
    if (!count || strcmp(entry->fields, last->fields) == 0)
        return;
    entry->run.new_fields = difference(log, entry->fields, last->fields, "new");
    entry->run.gone_fields = difference(log, last->fields, entry->fields, "gone");
}

/* A zip file is one file, however many of its members are read. */
static void list_files(rs_run_log *log, const rs_source *source)
{
    const rs_source_properties *properties = rs_source_describe(source);
    const bool is_local = properties->identity && *properties->identity == '/';
    size_t count = 0;
    for (size_t i = 0; rs_source_name_at(source, i); i++) {
        const rs_origin *origin = &properties->origin[i];
        if (origin->file < count)
            continue;
        const char *path =
            origin->path && strcmp(origin->path, "-") != 0 ? origin->path : origin->name;
        log->files = rs_arena_append(&log->arena, log->files, count, sizeof *log->files);
        log->files[count++] =
            (rs_file_count){.path = is_local ? rs_path_real(&log->arena, path)
                                             : rs_arena_strdup(&log->arena, path)};
    }
    log->entry.run.files = log->files;
    log->entry.run.file_count = count;
}

static void record_fields(rs_run_log *log, rs_buffer *fields)
{
    log->entry.fields = keep_text(log, fields);
    if (*log->entry.fields && !log->entry.run.loaded_rejects)
        compare_fields(log);
}

void rs_run_log_source(rs_run_log *log, const rs_source *source)
{
    if (!log || !source)
        return;
    const rs_source_properties *properties = rs_source_describe(source);
    rs_buffer fields = {0};
    for (size_t i = 0; !properties->lists_only_used && i < properties->field_count; i++)
        add_item(&fields, properties->fields[i]);
    log->entry.run.loaded_rejects = properties->is_rejects;
    list_files(log, source);
    record_fields(log, &fields);
    save(log);
}

void rs_run_log_outline(rs_run_log *log, const rs_outline *outline)
{
    if (!log || !outline || rs_outline_is_full(outline))
        return;
    rs_source_properties found = {0};
    rs_outline_report(&found, &(rs_shape){0}, outline, &log->arena);
    rs_buffer fields = {0};
    /* Values from around a record are there only if the job asks for them. */
    for (size_t i = 0; i < found.path_count; i++)
        if (strncmp(found.paths[i].path, RS_OUTER_FIELD, strlen(RS_OUTER_FIELD)) != 0)
            add_item(&fields, found.paths[i].path);
    record_fields(log, &fields);
}

void rs_run_log_journal(rs_run_log *log, int64_t number)
{
    if (!log)
        return;
    log->entry.run.journal_id = (uint32_t)number;
    save(log);
}

void rs_run_log_result(rs_run_log *log, rs_status status, const rs_error *err)
{
    if (!log || status == RS_OK)
        return;
    log->result = status;
    const bool failed = status != RS_DONE && status != RS_ECANCELLED;
    log->entry.run.error = failed ? rs_log_error_text(&log->arena, err) : NULL;
}

static int exit_code(rs_status result, const rs_summary *summary)
{
    const uint64_t *counts = summary->counts;
    if (result == RS_DONE)
        return counts[RS_REJECTED] || summary->earlier_rejects ? EXIT_REJECTS : EXIT_DONE;
    const bool wrote = counts[RS_INSERTED] || counts[RS_UPDATED] || counts[RS_DELETED];
    return result == RS_EJOB && !wrote ? EXIT_WRONG : EXIT_STOPPED;
}

/* The summary lists the files that were opened first, and no table or query. */
static void count_files(rs_run_log *log, const rs_summary *summary)
{
    const rs_file_count whole = {.rows = summary->read, .loaded = log->result == RS_DONE};
    for (size_t i = 0; i < log->entry.run.file_count; i++) {
        const rs_file_count *counted = i < summary->file_count ? &summary->files[i] : &whole;
        log->files[i].rows = counted->rows;
        log->files[i].loaded = counted->loaded;
    }
}

void rs_run_log_close(rs_run_log *log, const rs_summary *summary)
{
    static const rs_summary nothing;
    static const rs_job_state states[] = {[EXIT_DONE] = RS_JOB_OK,
                                          [EXIT_STOPPED] = RS_JOB_FAILED,
                                          [EXIT_WRONG] = RS_JOB_FAILED,
                                          [EXIT_REJECTS] = RS_JOB_REJECTS};
    if (!log)
        return;
    summary = summary ? summary : &nothing;
    rs_logged_run *run = &log->entry.run;
    run->state = RS_JOB_INTERRUPTED;
    if (log->result != RS_ECANCELLED) {
        run->exit_code = exit_code(log->result, summary);
        run->state = states[run->exit_code];
    }
    run->seconds = rs_clock_seconds() - log->opened_at;
    run->read = summary->read;
    count_files(log, summary);
    memcpy(run->counts, summary->counts, sizeof run->counts);
    if (summary->rejects_path && strcmp(summary->rejects_path, "/dev/null") != 0)
        run->rejects_path = rs_path_real(&log->arena, summary->rejects_path);
    save(log);
    release(log);
}

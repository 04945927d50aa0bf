/* Where each row's outcome goes: the rejects file, the changes file and the caller. */
#include "engine/report/outcome_log.h"

#include "engine/report/old_rejects.h"
#include "engine/report/row_report.h"
#include "job/url.h"
#include "source/rejects.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct rs_outcome_log {
    rs_context *context;
    rs_arena arena; /* For one row. */
    rs_buffer line;

    rs_rejects *rejects; /* NULL until a file is named or needed. */
    rs_old_rejects *old; /* What the named file held, or NULL. */
    const char *rejects_path;
    char *absolute_path; /* Once there is a file. */
    bool wants_file, is_named, unsynced;
    uint64_t rejects_bytes;
    uint64_t filed_position; /* The file has the rejects up to here from an interrupted run. */
    uint64_t rejected;       /* That run's too. */

    FILE *changes;
    off_t changes_committed;
};

static bool same_file(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return a && b && stat(a, &left) == 0 && stat(b, &right) == 0 && S_ISREG(left.st_mode) &&
           left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

/* The run log may be another job's, so it is known by what it holds. */
static bool is_sqlite_file(const char *path)
{
    static const char signature[] = "SQLite format 3";
    struct stat about;
    char start[sizeof signature] = "";
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    const bool is_read = fread(start, sizeof start, 1, file) == 1;
    (void)fclose(file);
    return is_read && memcmp(start, signature, sizeof start) == 0;
}

rs_status rs_outcome_log_check_path(const rs_context *context, const char *path, rs_error *err)
{
    const char *needed = NULL;
    if (same_file(path, context->spec->path))
        needed = "the job file";
    else if (context->source ? rs_source_reads(context->source, path)
                             : same_file(path, context->spec->source.path))
        needed = "the source";
    for (size_t i = 0; i < context->spec->connection_count; i++) {
        const char *file = rs_url_file(context->spec->connections[i].url);
        if (file && same_file(path, file))
            needed = "a database of the job";
    }
    if (!needed && is_sqlite_file(path))
        needed = "a run log or another SQLite database";
    return needed ? rs_fail(err, RS_EJOB, path, "name another file",
                            "this is %s, and would be overwritten", needed)
                  : RS_OK;
}

/* A shard's number goes before the extension. */
static const char *for_shard(rs_context *context, const char *path)
{
    if (context->options.shards == 1)
        return path;
    const char *extension = rs_path_extension(path);
    return rs_arena_format(&context->arena, "%.*s.%u%s", (int)(extension - path), path,
                           context->options.shard, extension);
}

/* NAME.rejects-TIMESTAMP beside the job, and never the file of another run, even one at work. */
static const char *reserve_default_path(rs_context *context)
{
    const rs_spec *spec = context->spec;
    char *name = rs_arena_strdup(&context->arena, spec->name);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    const bool here = !spec->folder || !*spec->folder || strcmp(spec->folder, ".") == 0;
    const char *stem = here ? name : rs_arena_format(&context->arena, "%s/%s", spec->folder, name);
    const char *extension = rs_rejects_extension(context->source);
    if (context->options.shards > 1)
        extension = rs_arena_format(&context->arena, ".%u%s", context->options.shard, extension);
    return rs_rejects_reserve(stem, context->started, extension, &context->arena);
}

static rs_status open_rejects(rs_outcome_log *outcome_log, const rs_earlier_rejects *earlier,
                              rs_converter *converter, rs_error *err)
{
    rs_context *context = outcome_log->context;
    const char *path = context->options.rejects_path;
    if (!context->source || (!path && context->options.dry_run))
        return RS_OK;
    outcome_log->wants_file = true;
    path = path ? path : context->spec->rejects_path;
    path = path ? for_shard(context, path) : NULL;
    outcome_log->is_named = path && !rs_source_reads(context->source, path);
    const rs_status status =
        outcome_log->is_named ? rs_outcome_log_check_path(context, path, err) : RS_OK;
    if (status != RS_OK)
        return status;

    struct stat file;
    const bool goes_on =
        earlier->path && stat(earlier->path, &file) == 0 &&
        (uint64_t)file.st_size >= earlier->bytes &&
        (outcome_log->is_named ? same_file(path, earlier->path) : !context->options.dry_run);
    if (!outcome_log->is_named && !goes_on)
        return RS_OK;
    if (!outcome_log->is_named)
        path = rs_arena_strdup(&context->arena, earlier->path);
    outcome_log->rejects_path = path;
    outcome_log->rejects_bytes = goes_on ? earlier->bytes : 0;
    outcome_log->filed_position = goes_on ? earlier->position : 0;
    outcome_log->rejects = rs_rejects_new(context->source, path, outcome_log->rejects_bytes);
    if (!goes_on) {
        outcome_log->old = rs_old_rejects_read(context, path, converter);
        return RS_OK;
    }
    /* What lies beyond belongs to a batch that was never committed. */
    outcome_log->absolute_path = rs_strdup(earlier->path);
    return rs_rejects_truncate(outcome_log->rejects, earlier->bytes, err);
}

static rs_status open_changes(rs_outcome_log *outcome_log, const char *path, rs_error *err)
{
    const rs_status status = rs_outcome_log_check_path(outcome_log->context, path, err);
    if (status != RS_OK)
        return status;
    if (!outcome_log->context->outer && !(outcome_log->changes = fopen(path, "we")))
        return rs_fail_errno(err, RS_EJOB, path, "write the changes");
    if (same_file(path, outcome_log->rejects_path))
        return rs_fail(err, RS_EJOB, path, "name another file",
                       "the changes and the rejects cannot share a file");
    return RS_OK;
}

rs_status rs_outcome_log_open(rs_outcome_log **out, rs_context *context,
                              const rs_earlier_rejects *earlier, rs_converter *converter,
                              rs_error *err)
{
    rs_outcome_log *outcome_log = rs_alloc(1, sizeof *outcome_log);
    outcome_log->context = context;
    outcome_log->rejected = earlier->count;
    rs_status status = open_rejects(outcome_log, earlier, converter, err);
    if (status == RS_OK && context->options.changes_path)
        status = open_changes(outcome_log, context->options.changes_path, err);
    *out = status == RS_OK ? outcome_log : NULL;
    if (status != RS_OK)
        rs_outcome_log_close(outcome_log);
    return status;
}

void rs_outcome_log_close(rs_outcome_log *outcome_log)
{
    if (!outcome_log)
        return;
    if (outcome_log->changes) {
        /* All that is committed was flushed and checked then. A pipe cannot be cut back. */
        fflush(outcome_log->changes);
        (void)!ftruncate(fileno(outcome_log->changes), outcome_log->changes_committed);
        fclose(outcome_log->changes);
    }
    rs_old_rejects_free(outcome_log->old);
    rs_rejects_free(outcome_log->rejects);
    rs_buffer_free(&outcome_log->line);
    rs_arena_free(&outcome_log->arena);
    free(outcome_log->absolute_path);
    free(outcome_log);
}

static unsigned reported(const rs_outcome_log *outcome_log)
{
    return outcome_log->context->options.on_report ? outcome_log->context->options.reported : 0;
}

static bool lists_changes(const rs_outcome_log *outcome_log)
{
    const rs_outer_transaction *outer = outcome_log->context->outer;
    return outcome_log->changes || (outer && outer->on_change);
}

static rs_status hand_over_line(rs_outcome_log *outcome_log, const rs_row *row, rs_error *err)
{
    const rs_context *context = outcome_log->context;
    const rs_status status =
        context->outer->on_change(context->outer->context, rs_buffer_view(&outcome_log->line), err);
    if (status == RS_EDATA && row)
        rs_error_locate(err, row->record->origin->name, row->record->line);
    return status;
}

unsigned rs_outcome_log_wants(const rs_outcome_log *outcome_log)
{
    return 1U << RS_REJECTED | reported(outcome_log) |
           (lists_changes(outcome_log) ? ~(1U << RS_UNCHANGED) : 0);
}

static rs_status report(rs_outcome_log *outcome_log, const rs_row_report *row_report, rs_error *err)
{
    rs_context *context = outcome_log->context;
    if (reported(outcome_log) >> row_report->outcome & 1) {
        const rs_report report = rs_row_report_to_public(row_report, context, &outcome_log->arena);
        pthread_mutex_lock(&context->callback_lock);
        context->options.on_report(context->options.context, &report);
        pthread_mutex_unlock(&context->callback_lock);
    }
    if (!lists_changes(outcome_log) || row_report->outcome == RS_UNCHANGED)
        return RS_OK;
    outcome_log->line.length = 0;
    rs_row_report_json(&outcome_log->line, row_report, context, &outcome_log->arena);
    if (context->outer)
        return hand_over_line(outcome_log, row_report->row, err);
    if (fwrite(outcome_log->line.bytes, outcome_log->line.length, 1, outcome_log->changes) != 1)
        return rs_fail_errno(err, RS_EIO, context->options.changes_path, "write the changes");
    return RS_OK;
}

static rs_status file_reject(rs_outcome_log *outcome_log, const rs_row *row, const char *reason,
                             rs_error *err)
{
    outcome_log->rejected++;
    if (!outcome_log->wants_file || row->position <= outcome_log->filed_position)
        return RS_OK;
    if (!outcome_log->rejects) {
        outcome_log->rejects_path = reserve_default_path(outcome_log->context);
        outcome_log->rejects =
            rs_rejects_new(outcome_log->context->source, outcome_log->rejects_path, 0);
    }
    const rs_status status = rs_old_rejects_move(outcome_log->old, err);
    if (status != RS_OK)
        return status;
    outcome_log->unsynced = true;
    return rs_rejects_add(outcome_log->rejects, row->record, reason, err);
}

/* A row that is rejected would be missing from a replaced table, so none is allowed unless stated.
 */
static const rs_limit *reject_limit(const rs_context *context)
{
    static const rs_limit none_allowed = {.given = true};
    const rs_limit *stated = &context->spec->rejects_limit;
    return !stated->given && rs_context_replaces(context) ? &none_allowed : stated;
}

static rs_status over_limit(const rs_outcome_log *outcome_log, rs_error *err)
{
    const rs_context *context = outcome_log->context;
    const rs_limit *limit = reject_limit(context);
    const bool has_several_files = rs_source_name_at(context->source, 1);
    return rs_fail(
        err, RS_EDATA,
        has_several_files ? context->spec->source.path : rs_source_name_at(context->source, 0),
        "fix the rejected rows, or raise the limit in <rejects>",
        "%" PRIu64 " rejected row%s over the limit of %.15g%s", outcome_log->rejected,
        outcome_log->rejected == 1 ? " is" : "s are", limit->amount, limit->is_percent ? "%" : "");
}

rs_status rs_outcome_log_see(rs_outcome_log *outcome_log, const rs_row *rows, size_t count,
                             rs_error *err)
{
    return rs_old_rejects_see(outcome_log->old, rows, count, err);
}

rs_status rs_outcome_log_row(rs_outcome_log *outcome_log, const rs_row *row, rs_error *err)
{
    const rs_context *context = outcome_log->context;
    const rs_limit *limit = reject_limit(context);
    rs_arena_reset(&outcome_log->arena);
    const rs_row_report row_report = rs_row_report_of_row(
        row, context, context->options.details || outcome_log->changes, &outcome_log->arena);
    if (row->refused && !context->spec->commit.fallback) {
        rs_error_set(err, RS_EDATA, NULL,
                     "fix the row, or set fallback=\"yes\" to reject such rows and go on",
                     "the database refused the row: %s", row_report.reason);
        rs_error_locate(err, row->record->origin->name, row->record->line);
        return RS_EDATA;
    }
    rs_status status = report(outcome_log, &row_report, err);
    if (status != RS_OK || row->outcome != RS_REJECTED)
        return status;
    status = file_reject(outcome_log, row, row_report.reason, err);
    if (status == RS_OK)
        status = rs_old_rejects_see(outcome_log->old, row, 1, err);
    if (status == RS_OK && limit->given && !limit->is_percent &&
        (double)outcome_log->rejected > limit->amount)
        return over_limit(outcome_log, err);
    return status;
}

rs_status rs_outcome_log_vanished(rs_outcome_log *outcome_log, const rs_value *stored,
                                  const rs_write *writes, rs_error *err)
{
    if (!(rs_outcome_log_wants(outcome_log) >> RS_VANISHED & 1))
        return RS_OK;
    rs_arena_reset(&outcome_log->arena);
    const rs_row_report row_report =
        rs_row_report_of_vanished(stored, writes, outcome_log->context, &outcome_log->arena);
    return report(outcome_log, &row_report, err);
}

rs_status rs_outcome_log_sync(rs_outcome_log *outcome_log, rs_error *err)
{
    if (outcome_log->changes && fflush(outcome_log->changes) != 0)
        return rs_fail_errno(err, RS_EIO, outcome_log->context->options.changes_path,
                             "write the changes");
    if (!outcome_log->unsynced)
        return RS_OK;
    outcome_log->unsynced = false;
    const rs_status status =
        rs_rejects_sync(outcome_log->rejects, &outcome_log->rejects_bytes, err);
    if (status == RS_OK && !outcome_log->absolute_path)
        outcome_log->absolute_path = realpath(outcome_log->rejects_path, NULL);
    return status;
}

void rs_outcome_log_committed(rs_outcome_log *outcome_log)
{
    rs_old_rejects_committed(outcome_log->old);
    if (outcome_log->changes)
        outcome_log->changes_committed = ftello(outcome_log->changes);
}

rs_status rs_outcome_log_finish(rs_outcome_log *outcome_log, uint64_t read, rs_error *err)
{
    const rs_limit *limit = reject_limit(outcome_log->context);
    if (limit->given && limit->is_percent &&
        (double)outcome_log->rejected * 100 > limit->amount * (double)read)
        return over_limit(outcome_log, err);
    if (!outcome_log->is_named || outcome_log->unsynced || outcome_log->rejects_bytes)
        return RS_OK;
    const rs_status status = rs_old_rejects_move(outcome_log->old, err);
    return status == RS_OK ? rs_rejects_truncate(outcome_log->rejects, 0, err) : status;
}

void rs_outcome_log_conclude(rs_outcome_log *outcome_log)
{
    rs_old_rejects_conclude(outcome_log->old);
}

const char *rs_outcome_log_rejects(const rs_outcome_log *outcome_log)
{
    return outcome_log->rejects_bytes ? outcome_log->rejects_path : NULL;
}

const char *rs_outcome_log_rejects_kept(const rs_outcome_log *outcome_log, uint64_t *bytes)
{
    *bytes = outcome_log->rejects_bytes;
    return outcome_log->absolute_path;
}

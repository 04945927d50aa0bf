/* Where each row's outcome goes: the rejects file, the changes file and the caller. */
#include "engine/report/outcome_log.h"

#include "engine/report/old_rejects.h"
#include "engine/report/row_report.h"
#include "source/rejects.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct rs_ledger {
    rs_setup *setup;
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

/* Refuse to write a report over something that the job needs. */
static rs_status check_path(const rs_setup *setup, const char *path, rs_error *err)
{
    const char *needed = NULL;
    if (same_file(path, setup->spec->path))
        needed = "the job file";
    else if (rs_source_reads(setup->source, path))
        needed = "the source";
    for (size_t i = 0; i < setup->spec->connection_count; i++) {
        const char *url = setup->spec->connections[i].url;
        if (strncmp(url, "sqlite:", strlen("sqlite:")) == 0 &&
            same_file(path, url + strlen("sqlite:")))
            needed = "a database of the job";
    }
    return needed ? rs_fail(err, RS_EJOB, path, "name another file",
                            "this is %s, and would be overwritten", needed)
                  : RS_OK;
}

/* A shard's number goes before the extension. */
static const char *for_shard(rs_setup *setup, const char *path)
{
    if (setup->options.shards == 1)
        return path;
    const char *extension = rs_path_extension(path);
    return rs_arena_format(&setup->arena, "%.*s.%u%s", (int)(extension - path), path,
                           setup->options.shard, extension);
}

/* NAME.rejects-TIMESTAMP beside the job, and never the file of another run, even one at work. */
static const char *reserve_default_path(rs_setup *setup)
{
    const rs_spec *spec = setup->spec;
    char *name = rs_arena_strdup(&setup->arena, spec->name);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    const bool here = !spec->folder || !*spec->folder || strcmp(spec->folder, ".") == 0;
    const char *stem = here ? name : rs_arena_format(&setup->arena, "%s/%s", spec->folder, name);
    const char *extension = rs_rejects_extension(setup->source);
    if (setup->options.shards > 1)
        extension = rs_arena_format(&setup->arena, ".%u%s", setup->options.shard, extension);
    return rs_rejects_reserve(stem, setup->started, extension, &setup->arena);
}

static rs_status open_rejects(rs_ledger *ledger, const rs_earlier_rejects *earlier,
                              rs_converter *converter, rs_error *err)
{
    rs_setup *setup = ledger->setup;
    const char *path = setup->options.rejects_path;
    if (!path && setup->options.dry_run)
        return RS_OK;
    ledger->wants_file = true;
    path = path ? path : setup->spec->rejects_path;
    path = path ? for_shard(setup, path) : NULL;
    ledger->is_named = path && !rs_source_reads(setup->source, path);
    const rs_status status = ledger->is_named ? check_path(setup, path, err) : RS_OK;
    if (status != RS_OK)
        return status;

    struct stat file;
    const bool goes_on =
        earlier->path && stat(earlier->path, &file) == 0 &&
        (uint64_t)file.st_size >= earlier->bytes &&
        (ledger->is_named ? same_file(path, earlier->path) : !setup->options.dry_run);
    if (!ledger->is_named && !goes_on)
        return RS_OK;
    if (!ledger->is_named)
        path = rs_arena_strdup(&setup->arena, earlier->path);
    ledger->rejects_path = path;
    ledger->rejects_bytes = goes_on ? earlier->bytes : 0;
    ledger->filed_position = goes_on ? earlier->position : 0;
    ledger->rejects = rs_rejects_new(setup->source, path, ledger->rejects_bytes);
    if (!goes_on) {
        ledger->old = rs_old_rejects_read(setup, path, converter);
        return RS_OK;
    }
    /* What lies beyond belongs to a batch that was never committed. */
    ledger->absolute_path = rs_strdup(earlier->path);
    return rs_rejects_truncate(ledger->rejects, earlier->bytes, err);
}

static rs_status open_changes(rs_ledger *ledger, const char *path, rs_error *err)
{
    const rs_status status = check_path(ledger->setup, path, err);
    if (status != RS_OK)
        return status;
    ledger->changes = fopen(path, "we");
    if (!ledger->changes)
        return rs_fail_errno(err, RS_EJOB, path, "write the changes");
    if (same_file(path, ledger->rejects_path))
        return rs_fail(err, RS_EJOB, path, "name another file",
                       "the changes and the rejects cannot share a file");
    return RS_OK;
}

rs_status rs_ledger_open(rs_ledger **out, rs_setup *setup, const rs_earlier_rejects *earlier,
                         rs_converter *converter, rs_error *err)
{
    rs_ledger *ledger = rs_alloc(1, sizeof *ledger);
    ledger->setup = setup;
    ledger->rejected = earlier->count;
    rs_status status = open_rejects(ledger, earlier, converter, err);
    if (status == RS_OK && setup->options.changes_path)
        status = open_changes(ledger, setup->options.changes_path, err);
    *out = status == RS_OK ? ledger : NULL;
    if (status != RS_OK)
        rs_ledger_close(ledger);
    return status;
}

void rs_ledger_close(rs_ledger *ledger)
{
    if (!ledger)
        return;
    if (ledger->changes) {
        /* All that is committed was flushed and checked then. A pipe cannot be cut back. */
        fflush(ledger->changes);
        (void)!ftruncate(fileno(ledger->changes), ledger->changes_committed);
        fclose(ledger->changes);
    }
    rs_old_rejects_free(ledger->old);
    rs_rejects_free(ledger->rejects);
    rs_buffer_free(&ledger->line);
    rs_arena_free(&ledger->arena);
    free(ledger->absolute_path);
    free(ledger);
}

static unsigned reported(const rs_ledger *ledger)
{
    return ledger->setup->options.on_report ? ledger->setup->options.reported : 0;
}

unsigned rs_ledger_wants(const rs_ledger *ledger)
{
    return 1U << RS_REJECTED | reported(ledger) | (ledger->changes ? ~(1U << RS_UNCHANGED) : 0);
}

static rs_status tell(rs_ledger *ledger, const rs_story *story, rs_error *err)
{
    rs_setup *setup = ledger->setup;
    if (reported(ledger) >> story->outcome & 1) {
        const rs_report report = rs_story_report(story, setup, &ledger->arena);
        pthread_mutex_lock(&setup->callback_lock);
        setup->options.on_report(setup->options.context, &report);
        pthread_mutex_unlock(&setup->callback_lock);
    }
    if (!ledger->changes || story->outcome == RS_UNCHANGED)
        return RS_OK;
    ledger->line.length = 0;
    rs_story_json(&ledger->line, story, setup, &ledger->arena);
    if (fwrite(ledger->line.bytes, ledger->line.length, 1, ledger->changes) != 1)
        return rs_fail_errno(err, RS_EIO, setup->options.changes_path, "write the changes");
    return RS_OK;
}

static rs_status file_reject(rs_ledger *ledger, const rs_row *row, const char *reason,
                             rs_error *err)
{
    ledger->rejected++;
    if (!ledger->wants_file || row->position <= ledger->filed_position)
        return RS_OK;
    if (!ledger->rejects) {
        ledger->rejects_path = reserve_default_path(ledger->setup);
        ledger->rejects = rs_rejects_new(ledger->setup->source, ledger->rejects_path, 0);
    }
    const rs_status status = rs_old_rejects_move(ledger->old, err);
    if (status != RS_OK)
        return status;
    ledger->unsynced = true;
    return rs_rejects_add(ledger->rejects, row->record, reason, err);
}

static rs_status over_limit(const rs_ledger *ledger, rs_error *err)
{
    const rs_limit *limit = &ledger->setup->spec->rejects_limit;
    return rs_fail(err, RS_EDATA, rs_source_describe(ledger->setup->source)->origin->name,
                   "mend the rejected rows, or raise the limit in <rejects>",
                   "%" PRIu64 " rejected row%s over the limit of %.15g%s", ledger->rejected,
                   ledger->rejected == 1 ? " is" : "s are", limit->amount,
                   limit->is_percent ? "%" : "");
}

rs_status rs_ledger_see(rs_ledger *ledger, const rs_row *rows, size_t count, rs_error *err)
{
    return rs_old_rejects_see(ledger->old, rows, count, err);
}

rs_status rs_ledger_row(rs_ledger *ledger, const rs_row *row, rs_error *err)
{
    const rs_setup *setup = ledger->setup;
    const rs_limit *limit = &setup->spec->rejects_limit;
    rs_arena_reset(&ledger->arena);
    const rs_story story =
        rs_story_of_row(row, setup, setup->options.details || ledger->changes, &ledger->arena);
    if (row->refused && !setup->spec->commit.fallback) {
        rs_error_set(err, RS_EDATA, NULL,
                     "mend the row, or set fallback=\"yes\" to reject such rows and go on",
                     "the database refused the row: %s", story.reason);
        rs_error_locate(err, row->record->origin->name, row->record->line);
        return RS_EDATA;
    }
    rs_status status = tell(ledger, &story, err);
    if (status != RS_OK || row->outcome != RS_REJECTED)
        return status;
    status = file_reject(ledger, row, story.reason, err);
    if (status == RS_OK)
        status = rs_old_rejects_see(ledger->old, row, 1, err);
    if (status == RS_OK && limit->given && !limit->is_percent &&
        (double)ledger->rejected > limit->amount)
        return over_limit(ledger, err);
    return status;
}

rs_status rs_ledger_vanished(rs_ledger *ledger, const rs_value *stored, rs_error *err)
{
    if (!(rs_ledger_wants(ledger) >> RS_VANISHED & 1))
        return RS_OK;
    rs_arena_reset(&ledger->arena);
    const rs_story story = rs_story_of_vanished(stored, ledger->setup, &ledger->arena);
    return tell(ledger, &story, err);
}

rs_status rs_ledger_sync(rs_ledger *ledger, rs_error *err)
{
    if (ledger->changes && fflush(ledger->changes) != 0)
        return rs_fail_errno(err, RS_EIO, ledger->setup->options.changes_path, "write the changes");
    if (!ledger->unsynced)
        return RS_OK;
    ledger->unsynced = false;
    const rs_status status = rs_rejects_sync(ledger->rejects, &ledger->rejects_bytes, err);
    if (status == RS_OK && !ledger->absolute_path)
        ledger->absolute_path = realpath(ledger->rejects_path, NULL);
    return status;
}

void rs_ledger_committed(rs_ledger *ledger)
{
    rs_old_rejects_committed(ledger->old);
    if (ledger->changes)
        ledger->changes_committed = ftello(ledger->changes);
}

rs_status rs_ledger_finish(rs_ledger *ledger, uint64_t read, rs_error *err)
{
    const rs_limit *limit = &ledger->setup->spec->rejects_limit;
    if (limit->given && limit->is_percent &&
        (double)ledger->rejected * 100 > limit->amount * (double)read)
        return over_limit(ledger, err);
    if (!ledger->is_named || ledger->unsynced || ledger->rejects_bytes)
        return RS_OK;
    const rs_status status = rs_old_rejects_move(ledger->old, err);
    return status == RS_OK ? rs_rejects_truncate(ledger->rejects, 0, err) : status;
}

void rs_ledger_conclude(rs_ledger *ledger)
{
    rs_old_rejects_conclude(ledger->old);
}

const char *rs_ledger_rejects(const rs_ledger *ledger)
{
    return ledger->rejects_bytes ? ledger->rejects_path : NULL;
}

const char *rs_ledger_rejects_kept(const rs_ledger *ledger, uint64_t *bytes)
{
    *bytes = ledger->rejects_bytes;
    return ledger->absolute_path;
}

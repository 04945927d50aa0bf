/* Find jobs, and work out each one's state from its run log. */
#include "job/load.h"
#include "job/paths.h"
#include "job/sequence.h"
#include "state/log_file.h"

#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct rs_overview {
    rs_arena arena;
    size_t max_runs;
    rs_job_status **jobs;
    size_t count;
    rs_log_file *file; /* The last one that was read, since a folder's jobs mostly share one. */
    const char *file_path;
    rs_turn turn; /* Of the job that is being added, if that is from a sequence. */
};

/* One job's part of the open log. */
typedef struct {
    rs_overview *overview;
    const char *key;
    rs_status status; /* Once a read has failed, no more are made. */
    rs_error *err;
} job_log;

rs_overview *rs_overview_new(size_t max_runs)
{
    rs_overview *overview = rs_alloc(1, sizeof *overview);
    overview->max_runs = max_runs;
    return overview;
}

void rs_overview_free(rs_overview *overview)
{
    if (!overview)
        return;
    rs_log_file_close(overview->file);
    rs_arena_free(&overview->arena);
    free(overview);
}

const rs_job_status *rs_overview_at(const rs_overview *overview, size_t index)
{
    return index < overview->count ? overview->jobs[index] : NULL;
}

static size_t read_entries(const rs_log_entry **out, job_log *log, rs_log_filter filter,
                           size_t limit)
{
    size_t count = 0;
    if (log->status == RS_OK)
        log->status = rs_log_file_read(out, &count, log->overview->file, log->key, filter, limit,
                                       &log->overview->arena, log->err);
    return count;
}

static const rs_logged_run *newest(job_log *log, rs_log_filter filter)
{
    const rs_log_entry *entry = NULL;
    return read_entries(&entry, log, filter, 1) ? &entry->run : NULL;
}

/* The newest run, unless it would hide the trouble of another shard, or it only loaded edited
 * rejects while the job's own source has yet to load. A turn in a sequence has a run of its own. */
static const rs_logged_run *deciding_run(job_log *log, const rs_log_entry *entry)
{
    const rs_logged_run *run = &entry->run;
    const rs_log_entry *shards = NULL;
    const size_t count =
        entry->shards > 1 ? read_entries(&shards, log, RS_LOG_SHARDS, SIZE_MAX) : 0;
    const rs_turn turn = log->overview->turn;
    const rs_log_entry *own = rs_log_entry_of_shard(shards, count, turn.number, turn.count);
    if (own)
        return &own->run;
    for (size_t i = 0; i < count; i++)
        if (shards[i].run.state < run->state)
            run = &shards[i].run;
    const rs_logged_run *feed = run->loaded_rejects ? newest(log, RS_LOG_FEED) : NULL;
    return feed && feed->state <= RS_JOB_INTERRUPTED && feed->state < run->state ? feed : run;
}

/* A run that is under way counts from its start, so one that hangs makes the job late in the end.
 */
static bool is_late(job_log *log, const rs_logged_run *last, int64_t late_after)
{
    const rs_logged_run *run = last->loaded_rejects ? newest(log, RS_LOG_FINISHED) : last;
    return !run || time(NULL) - run->started_unix > late_after;
}

static rs_status read_runs(rs_job_status *job, job_log *log, int64_t late_after)
{
    rs_overview *overview = log->overview;
    const rs_log_entry *entries = NULL;
    const size_t count = read_entries(&entries, log, RS_LOG_ALL, rs_max(overview->max_runs, 1));
    job->run_count = rs_min(count, overview->max_runs);
    const rs_logged_run **runs =
        rs_arena_array(&overview->arena, job->run_count, sizeof(rs_logged_run *));
    for (size_t i = 0; i < job->run_count; i++)
        runs[i] = &entries[i].run;
    job->runs = runs;
    job->last = count ? deciding_run(log, entries) : NULL;
    job->state = job->last ? job->last->state : RS_JOB_NEVER;
    if (job->last && job->state > RS_JOB_LATE && late_after >= 0 &&
        is_late(log, job->last, late_after))
        job->state = RS_JOB_LATE;
    return log->status;
}

static rs_status read_log(rs_job_status *out, rs_overview *overview, const rs_job *job,
                          const rs_element *element, rs_error *err)
{
    const char *path = NULL;
    rs_status status = rs_log_file_path(&path, element, &overview->arena, err);
    if (status == RS_OK && !(overview->file && strcmp(overview->file_path, path) == 0)) {
        rs_log_file_close(overview->file);
        overview->file_path = path;
        status = rs_log_file_open(&overview->file, path, false, err);
    }
    if (status != RS_OK)
        return status;
    char *limit = rs_element_resolve(element, "late-after");
    const int64_t late_after = limit ? rs_duration_seconds(limit) : -1;
    free(limit);
    if (late_after < 0 && rs_element_get(element, "late-after"))
        return rs_fail(err, RS_EJOB, rs_element_where(element), NULL,
                       "the variable in late-after does not give a duration, such as 26h");
    job_log log = {overview, rs_log_file_key(path, job, &overview->arena), RS_OK, err};
    return read_runs(out, &log, late_after);
}

/* Add a job that is named after its file. */
static rs_job_status *append(rs_overview *overview, const char *path)
{
    rs_arena *arena = &overview->arena;
    rs_job_status *job = rs_arena_array(arena, 1, sizeof *job);
    job->path = rs_arena_strdup(arena, path);
    job->name = rs_path_stem(arena, job->path ? job->path : "job");
    job->state = RS_JOB_UNLOGGED;
    overview->jobs =
        rs_arena_append(arena, overview->jobs, overview->count, sizeof(rs_job_status *));
    return overview->jobs[overview->count++] = job;
}

static void mark_unreadable(rs_job_status *job, const rs_error *err, rs_arena *arena)
{
    job->state = RS_JOB_FAILED;
    job->error = rs_log_error_text(arena, err);
}

void rs_overview_add_job(rs_overview *overview, const rs_job *job)
{
    rs_job_status *added = append(overview, rs_job_path(job));
    char *name = rs_element_resolve(rs_job_root(job), "name");
    if (name && *name)
        added->name = rs_arena_strdup(&overview->arena, name);
    free(name);
    const rs_element *element = rs_element_child(rs_job_root(job), "log");
    rs_error err;
    if (element && read_log(added, overview, job, element, &err) != RS_OK)
        mark_unreadable(added, &err, &overview->arena);
}

static void add_file(rs_overview *overview, const char *path)
{
    rs_job *job = NULL;
    rs_error err;
    if (rs_job_load(&job, path, &err) == RS_OK)
        rs_overview_add_job(overview, job);
    else
        mark_unreadable(append(overview, path), &err, &overview->arena);
    rs_job_free(job);
}

/* One that cannot be read is added as failed, and gives NULL. */
static rs_sequence *add_jobs_of(rs_overview *overview, const char *path)
{
    rs_sequence *sequence = NULL;
    rs_error err;
    if (rs_sequence_load(&sequence, path, NULL, NULL, &err) != RS_OK)
        mark_unreadable(append(overview, path), &err, &overview->arena);
    for (size_t i = 0; sequence && i < sequence->count; i++) {
        overview->turn = rs_sequence_turn(sequence, i);
        rs_overview_add_job(overview, sequence->entries[i].job);
    }
    overview->turn = (rs_turn){0};
    return sequence;
}

/* The worst job's run, with the counts of them all. */
static const rs_logged_run *add_up_runs(rs_overview *overview, size_t first, rs_logged_run total)
{
    total.read = 0;
    memset(total.counts, 0, sizeof total.counts);
    for (size_t i = first; i < overview->count; i++) {
        const rs_logged_run *run = overview->jobs[i]->last;
        total.read += run ? run->read : 0;
        for (rs_outcome outcome = 0; run && outcome < RS_OUTCOME_COUNT; outcome++)
            total.counts[outcome] += run->counts[outcome];
    }
    return memcpy(rs_arena_take(&overview->arena, sizeof total), &total, sizeof total);
}

/* Add a sequence as one entry, in the state of its worst job. */
static void add_sequence(rs_overview *overview, const char *path)
{
    const size_t first = overview->count;
    rs_sequence *sequence = add_jobs_of(overview, path);
    if (!sequence)
        return;
    rs_job_status *worst = overview->jobs[first];
    for (size_t i = first; i < overview->count; i++)
        if (overview->jobs[i]->state < worst->state)
            worst = overview->jobs[i];
    *worst = (rs_job_status){
        .name = rs_arena_strdup(&overview->arena, sequence->name),
        .path = rs_arena_strdup(&overview->arena, path),
        .state = worst->state,
        .error = worst->error,
        .last = worst->last ? add_up_runs(overview, first, *worst->last) : NULL,
    };
    overview->jobs[first] = worst;
    overview->count = first + 1;
    rs_sequence_free(sequence);
}

/* A file that cannot be opened may be a job, and so is reported. */
static bool looks_like_job(const char *path)
{
    struct stat about;
    return rs_file_has_root(path, "transformation") ||
           (stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, R_OK) != 0);
}

static int is_xml(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && dot && strcasecmp(dot, ".xml") == 0;
}

static rs_status add_folder(rs_overview *overview, const char *folder, rs_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_xml, versionsort);
    if (count < 0)
        return rs_fail_errno(err, RS_EJOB, folder, "list the folder");
    for (int i = 0; i < count; i++) {
        const char *path = rs_path_within(&overview->arena, folder, entries[i]->d_name);
        if (looks_like_job(path))
            add_file(overview, path);
        else if (rs_sequence_takes(path))
            add_sequence(overview, path);
        free(entries[i]);
    }
    free((void *)entries);
    return RS_OK;
}

rs_status rs_overview_add_path(rs_overview *overview, const char *path, rs_error *err)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return rs_fail_errno(err, RS_EJOB, path, "open");
    if (S_ISDIR(about.st_mode))
        return add_folder(overview, path, err);
    if (rs_sequence_takes(path))
        rs_sequence_free(add_jobs_of(overview, path));
    else
        add_file(overview, path);
    return RS_OK;
}

/* Keeps the profile, the catalog and the trial up to date. */
#include "model/metadata.h"

#include "model/job_tree.h"
#include "model/task.h"

#include <glob.h>
#include <strings.h>
#include <sys/stat.h>

enum { SAMPLE_ROWS = 1000 };

/* What one task is asked for, and finds. */
struct request {
    uint64_t max_rows;
    rs_profile *profile;
    rs_catalog *catalog;
    uint64_t interrupted_rows;
    rs_trial *trial;
};

static struct request *new_request(uint64_t max_rows)
{
    struct request *request = allocate(sizeof *request);
    request->max_rows = max_rows;
    return request;
}

static void free_request(void *data)
{
    struct request *request = data;
    rs_profile_free(request->profile);
    rs_catalog_free(request->catalog);
    rs_trial_free(request->trial);
    free(request);
}

static rs_error error_of(const struct task *task)
{
    return task->status == RS_OK ? (rs_error){0} : task->err;
}

static rs_status read_profile(struct task *task, rs_error *err)
{
    struct request *request = task->data;
    return rs_profile_read(&request->profile, task->job, request->max_rows, true, task->monitor,
                           err);
}

/* Other tasks may have borrowed the profile and the catalog, so those are freed later. */
static void set_profile(struct app *app, rs_profile *profile)
{
    struct request *old = new_request(0);
    row_page_clear(&app->metadata->rows);
    old->profile = app->metadata->profile;
    task_release_later(app, old, free_request);
    app->metadata->profile = profile;
}

static void set_catalog(struct app *app, rs_catalog *catalog)
{
    struct request *old = new_request(0);
    old->catalog = app->metadata->catalog;
    task_release_later(app, old, free_request);
    app->metadata->catalog = catalog;
}

static void take_profile(struct app *app, struct task *task)
{
    struct metadata *metadata = app->metadata;
    struct request *request = task->data;
    set_profile(app, request->profile);
    request->profile = NULL;
    metadata->source_error = error_of(task);
    if (metadata->profile && metadata->profile->damage)
        metadata->source_error = *metadata->profile->damage;
    else if (metadata->profile && !metadata->profile->complete && request->max_rows != RS_ALL_ROWS)
        task_start(app, &metadata->profiling, task->kind, new_request(RS_ALL_ROWS));
}

static const struct task_kind profiling = {
    .work = read_profile, .finish = take_profile, .release = free_request};

void metadata_adopt_profile(struct app *app, rs_profile *profile)
{
    task_cancel(&app->metadata->profiling);
    set_profile(app, profile);
    if (!profile->complete && !profile->damage)
        task_start(app, &app->metadata->profiling, &profiling, new_request(RS_ALL_ROWS));
}

static rs_status find_interruption(struct task *task, rs_error *err)
{
    struct request *request = task->data;
    return rs_job_interrupted(&request->interrupted_rows, task->job,
                              &(rs_run_options){.monitor = task->monitor}, err);
}

/* A job that cannot run yet has nothing to resume, so a failure is not kept. */
static void take_interruption(struct app *app, struct task *task)
{
    const struct request *request = task->data;
    app->metadata->interrupted_rows = request->interrupted_rows;
}

static const struct task_kind checking_resume = {
    .work = find_interruption, .finish = take_interruption, .release = free_request};

static rs_status read_catalog(struct task *task, rs_error *err)
{
    struct request *request = task->data;
    rs_job *sourceless =
        rs_job_copy(task->job); /* An incomplete source must not hide the tables. */
    rs_element_remove(job_source(sourceless));
    rs_status status =
        rs_catalog_read(&request->catalog, sourceless, NULL, NULL, task->monitor, err);
    rs_job_free(sourceless);
    return status;
}

static void take_catalog(struct app *app, struct task *task)
{
    struct request *request = task->data;
    set_catalog(app, request->catalog);
    request->catalog = NULL;
    app->metadata->database_error = error_of(task);
    app->metadata->interrupted_rows = 0;
    if (task->status == RS_OK && app->open_job->path && !needs_rereadable_source(app->metadata))
        task_start(app, &app->metadata->checking_resume, &checking_resume, new_request(0));
}

static const struct task_kind reading_catalog = {
    .work = read_catalog, .finish = take_catalog, .release = free_request};

static rs_status run_trial(struct task *task, rs_error *err)
{
    struct request *request = task->data;
    return rs_trial_run(&request->trial, task->job, request->max_rows, task->monitor, err);
}

/* A trial fails for a reason that the source's, the database's or the job's error also gives. */
static void take_trial(struct app *app, struct task *task)
{
    struct metadata *metadata = app->metadata;
    struct request *request = task->data;
    if (!request->trial && request->max_rows == RS_ALL_ROWS)
        return;
    rs_trial_free(metadata->trial);
    metadata->trial = request->trial;
    request->trial = NULL;
    if (metadata->trial && !metadata->trial->complete && request->max_rows != RS_ALL_ROWS)
        task_start(app, &metadata->running_trial, task->kind, new_request(RS_ALL_ROWS));
}

static const struct task_kind running_trial = {
    .work = run_trial, .finish = take_trial, .release = free_request};

/* Append the file's inode, size and time, which do not depend on how its path is written. */
static bool add_stamp(char **key, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    if (file.st_size > 0)
        text_append(key, " %ju:%jd:%jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                    (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    return true;
}

static void add_stamps(char **key, const char *pattern)
{
    if (add_stamp(key, pattern))
        return;
    glob_t files = {0};
    text_append(key, " %s", pattern);
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_stamp(key, files.gl_pathv[i]);
    globfree(&files);
}

static bool is_ar_system(const char *url)
{
    return url && strncmp(url, "arsystem", strlen("arsystem")) == 0 && strstr(url, "://");
}

bool metadata_is_of_forms(const struct metadata *metadata)
{
    return is_ar_system(metadata->database_name);
}

static char *database_key(const struct open_job *open_job)
{
    struct phrase name = database_name(job_connection(open_job->job));
    char *key = text_format("%s", text_or(open_job->database, ""));
    if (!add_stamp(&key, name.text))
        text_append(&key, " %s", name.text);
    add_stamp(&key, phrase("%s-wal", name.text).text);
    const rs_element *target = job_target(open_job->job);
    if (target && is_ar_system(name.text)) /* Its catalog holds only the job's own forms. */
        text_append(&key, "\n%s\n%s", element_resolved(target, "table").text,
                    element_resolved(target, "alternate-table").text);
    return key;
}

static char *source_key(const rs_job *job)
{
    const rs_element *source = job_source(job);
    char *key = text_copy("");
    const rs_setting *setting;
    for (size_t i = 0; (setting = rs_setting_at("source", i)); i++) {
        char *value = rs_element_resolve(source, setting->name);
        if (value && setting->kind == RS_SETTING_PATH)
            add_stamps(&key, value);
        else
            text_append(&key, "\n%s", text_or(value, ""));
        free(value);
    }
    for (const rs_element *part = rs_element_child(source, NULL); part;
         part = rs_element_next(part, NULL))
        for (size_t i = 0; (setting = rs_setting_at(rs_element_name(part), i)); i++)
            text_append(&key, "\n%s", text_or(rs_element_get(part, setting->name), ""));
    const rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    for (; connection && element_says(source, "type", "sql");
         connection = rs_element_next(connection, "connection"))
        text_append(&key, "\n%s", database_name(connection).text);
    return key;
}

static bool renew(char **key, char *fresh)
{
    bool changed = !text_same(*key, fresh);
    text_replace(key, fresh);
    return changed;
}

const char *why_once_only(const char *path)
{
    struct stat file;
    if (text_same(path, "-"))
        return "This job reads standard input. To work on it here, name a file with --source.";
    if (stat(path, &file) != 0 || S_ISREG(file.st_mode) || S_ISDIR(file.st_mode))
        return NULL;
    return "The source is a pipe or a device, which can be read only once. To work on it here, "
           "copy its rows to a file.";
}

const char *needs_rereadable_source(const struct metadata *metadata)
{
    return metadata->once_only;
}

static void reload_source(struct app *app)
{
    struct metadata *metadata = app->metadata;
    task_cancel(&metadata->profiling);
    task_cancel(&metadata->sampling);
    set_profile(app, NULL);
    metadata->source_error.status = RS_OK;
    if (needs_rereadable_source(app->metadata))
        refuse(&metadata->source_error, "%s", needs_rereadable_source(app->metadata));
    else if (job_source(app->open_job->job))
        task_start(app, &metadata->sampling, &profiling, new_request(SAMPLE_ROWS));
}

void metadata_refresh(struct app *app, bool edited)
{
    struct metadata *metadata = app->metadata;
    const char *once_only =
        why_once_only(element_resolved(job_source(app->open_job->job), "path").text);
    bool source_changed = renew(&metadata->source_key, source_key(app->open_job->job)) ||
                          once_only != metadata->once_only;
    metadata->once_only = once_only;
    bool database_changed = renew(&metadata->database_key, database_key(app->open_job));
    if (source_changed)
        reload_source(app);
    if (renew(&metadata->database_name,
              text_copy(database_name(job_connection(app->open_job->job)).text)) &&
        database_changed)
        set_catalog(app, NULL); /* The old catalog stays in use during a reload only if it is of the
                                   same database. */
    if (database_changed && job_connection(app->open_job->job))
        task_start(app, &metadata->reading_catalog, &reading_catalog, new_request(0));
    if (edited && rs_job_validate(app->open_job->job, &metadata->job_error) == RS_OK)
        metadata->job_error.status = RS_OK;
    metadata->epoch += edited || source_changed || database_changed;
}

void metadata_invalidate_database(struct app *app)
{
    text_replace(&app->metadata->database_key, NULL);
    metadata_refresh(app, false);
}

void metadata_set_trial(struct app *app, bool wanted)
{
    struct metadata *metadata = app->metadata;
    bool is_stale = metadata->trial_epoch != metadata->epoch;
    if (metadata->running_trial && (!wanted || is_stale)) {
        task_cancel(&metadata->running_trial);
        metadata->trial_epoch = 0;
    }
    if (wanted && is_stale && job_target(app->open_job->job) && metadata->profile) {
        metadata->trial_epoch = metadata->epoch;
        task_start(app, &metadata->running_trial, &running_trial, new_request(SAMPLE_ROWS));
    }
}

bool metadata_is_imminent(const struct metadata *metadata)
{
    return task_is_imminent(metadata->sampling) || task_is_imminent(metadata->reading_catalog);
}

const rs_table_info *metadata_table(const struct metadata *metadata, const rs_element *table)
{
    if (!metadata->catalog)
        return NULL;
    return rs_catalog_table(metadata->catalog, element_resolved(table, "table").text);
}

bool field_is_within(const rs_field_info *field, const rs_element *table)
{
    return text_same(text_or(field->part, ""), table_part(table).text);
}

const rs_field_info *metadata_field(const struct metadata *metadata, const rs_element *table,
                                    const char *name)
{
    for (size_t i = 0; name && metadata->profile && i < metadata->profile->field_count; i++) {
        const rs_field_info *field = &metadata->profile->fields[i];
        if (strcasecmp(field->name, name) == 0 && field_is_within(field, table))
            return field;
    }
    return NULL;
}

const rs_column_info *table_info_column(const rs_table_info *table, const char *name)
{
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcasecmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

static const rs_map_trial *derive_trial(const rs_trial *trial, const rs_element *derive)
{
    for (size_t i = 0; trial && i < trial->derive_count; i++)
        if (element_says(derive, "name", trial->derives[i].column))
            return &trial->derives[i];
    return NULL;
}

const rs_map_trial *metadata_trial(const struct app *app, const rs_element *map)
{
    const rs_trial *trial = app->metadata->trial;
    if (element_is(map, "derive"))
        return derive_trial(trial, map);
    const char *column = rs_element_get(map, "to");
    size_t place = table_place(app->open_job->job, rs_element_parent(map));
    for (size_t i = 0; column && trial && i < trial->map_count; i++)
        if (trial->maps[i].place == place && strcasecmp(trial->maps[i].column, column) == 0)
            return &trial->maps[i];
    return NULL;
}

void metadata_close(struct app *app)
{
    struct metadata *metadata = app->metadata;
    struct task **slots[] = {&metadata->sampling, &metadata->profiling, &metadata->reading_catalog,
                             &metadata->checking_resume, &metadata->running_trial};
    for (size_t i = 0; i < COUNT(slots); i++)
        task_cancel(slots[i]);
    set_profile(app, NULL);
    set_catalog(app, NULL);
    rs_trial_free(metadata->trial);
    free(metadata->source_key);
    free(metadata->database_key);
    free(metadata->database_name);
    free(metadata);
    app->metadata = NULL;
}

/* Keeps the profile, the catalog and the trial up to date. */
#include "model/metadata.h"

#include "model/job_tree.h"
#include "model/task.h"

#include <glob.h>
#include <strings.h>
#include <sys/stat.h>

enum { GLANCE_ROWS = 1000, IMMINENT_MS = 250 };

/* What one task is asked for, and finds. */
struct look {
    uint64_t max_rows;
    rs_profile *profile;
    rs_catalog *catalog;
    uint64_t interrupted_rows;
    rs_trial *trial;
};

static struct look *new_look(uint64_t max_rows)
{
    struct look *look = allocate(sizeof *look);
    look->max_rows = max_rows;
    return look;
}

static void free_look(void *data)
{
    struct look *look = data;
    rs_profile_free(look->profile);
    rs_catalog_free(look->catalog);
    rs_trial_free(look->trial);
    free(look);
}

static rs_error error_of(const struct task *task)
{
    return task->status == RS_OK ? (rs_error){0} : task->err;
}

static rs_status read_profile(struct task *task, rs_error *err)
{
    struct look *look = task->data;
    return rs_profile_read(&look->profile, task->job, look->max_rows, true, task->monitor, err);
}

/* Other tasks may have borrowed the profile and the catalog, so those are retired, not freed. */
static void set_profile(struct bench *bench, rs_profile *profile)
{
    struct look *old = new_look(0);
    listing_clear(&bench->facts->rows);
    old->profile = bench->facts->profile;
    task_retire(bench, old, free_look);
    bench->facts->profile = profile;
}

static void set_catalog(struct bench *bench, rs_catalog *catalog)
{
    struct look *old = new_look(0);
    old->catalog = bench->facts->catalog;
    task_retire(bench, old, free_look);
    bench->facts->catalog = catalog;
}

static void take_profile(struct bench *bench, struct task *task)
{
    struct facts *facts = bench->facts;
    struct look *look = task->data;
    set_profile(bench, look->profile);
    look->profile = NULL;
    facts->source_error = error_of(task);
    if (facts->profile && facts->profile->damage)
        facts->source_error = *facts->profile->damage;
    else if (facts->profile && !facts->profile->complete && look->max_rows != RS_ALL_ROWS)
        task_start(bench, &facts->profiling, task->kind, new_look(RS_ALL_ROWS));
}

static const struct task_kind profiling = {
    .work = read_profile, .finish = take_profile, .release = free_look};

void facts_adopt_profile(struct bench *bench, rs_profile *profile)
{
    task_abandon(&bench->facts->profiling);
    set_profile(bench, profile);
    if (!profile->complete && !profile->damage)
        task_start(bench, &bench->facts->profiling, &profiling, new_look(RS_ALL_ROWS));
}

static rs_status find_interruption(struct task *task, rs_error *err)
{
    struct look *look = task->data;
    return rs_job_interrupted(&look->interrupted_rows, task->job,
                              &(rs_run_options){.monitor = task->monitor}, err);
}

/* A job that cannot run yet has nothing to resume, so a failure is not kept. */
static void take_interruption(struct bench *bench, struct task *task)
{
    const struct look *look = task->data;
    bench->facts->interrupted_rows = look->interrupted_rows;
}

static const struct task_kind recalling = {
    .work = find_interruption, .finish = take_interruption, .release = free_look};

static rs_status read_catalog(struct task *task, rs_error *err)
{
    struct look *look = task->data;
    rs_job *sourceless = rs_job_copy(task->job); /* A half-made source must not hide the tables. */
    rs_element_remove(job_source(sourceless));
    rs_status status = rs_catalog_read(&look->catalog, sourceless, NULL, NULL, task->monitor, err);
    rs_job_free(sourceless);
    return status;
}

static void take_catalog(struct bench *bench, struct task *task)
{
    struct look *look = task->data;
    set_catalog(bench, look->catalog);
    look->catalog = NULL;
    bench->facts->database_error = error_of(task);
    bench->facts->interrupted_rows = 0;
    if (task->status == RS_OK && bench->path && !needs_rereadable_source(bench))
        task_start(bench, &bench->facts->recalling, &recalling, new_look(0));
}

static const struct task_kind cataloguing = {
    .work = read_catalog, .finish = take_catalog, .release = free_look};

static rs_status run_trial(struct task *task, rs_error *err)
{
    struct look *look = task->data;
    return rs_trial_run(&look->trial, task->job, look->max_rows, task->monitor, err);
}

/* A trial fails for a reason that the source's, the database's or the job's error also gives. */
static void take_trial(struct bench *bench, struct task *task)
{
    struct facts *facts = bench->facts;
    struct look *look = task->data;
    if (!look->trial && look->max_rows == RS_ALL_ROWS)
        return;
    rs_trial_free(facts->trial);
    facts->trial = look->trial;
    look->trial = NULL;
    if (facts->trial && !facts->trial->complete && look->max_rows != RS_ALL_ROWS)
        task_start(bench, &facts->trying, task->kind, new_look(RS_ALL_ROWS));
}

static const struct task_kind trying = {
    .work = run_trial, .finish = take_trial, .release = free_look};

/* Add what tells this state of a file from any other, however its path is spelt. */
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

static char *database_key(const struct bench *bench)
{
    struct phrase name = database_name(job_connection(bench->job));
    char *key = text_format("%s", text_or(bench->database, ""));
    if (!add_stamp(&key, name.text))
        text_append(&key, " %s", name.text);
    add_stamp(&key, phrase("%s-wal", name.text).text);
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

const char *needs_rereadable_source(const struct bench *bench)
{
    return bench->facts->once_only;
}

static void look_at_source(struct bench *bench)
{
    struct facts *facts = bench->facts;
    task_abandon(&facts->profiling);
    task_abandon(&facts->glancing);
    set_profile(bench, NULL);
    facts->source_error.status = RS_OK;
    if (needs_rereadable_source(bench))
        refuse(&facts->source_error, "%s", needs_rereadable_source(bench));
    else if (job_source(bench->job))
        task_start(bench, &facts->glancing, &profiling, new_look(GLANCE_ROWS));
}

void facts_review(struct bench *bench, bool edited)
{
    struct facts *facts = bench->facts;
    const char *once_only = why_once_only(element_resolved(job_source(bench->job), "path").text);
    bool source_changed =
        renew(&facts->source_key, source_key(bench->job)) || once_only != facts->once_only;
    facts->once_only = once_only;
    bool database_changed = renew(&facts->database_key, database_key(bench));
    if (source_changed)
        look_at_source(bench);
    if (renew(&facts->database_name, text_copy(database_name(job_connection(bench->job)).text)) &&
        database_changed)
        set_catalog(bench,
                    NULL); /* The old one serves meanwhile only if it is of the same database. */
    if (database_changed && job_connection(bench->job))
        task_start(bench, &facts->cataloguing, &cataloguing, new_look(0));
    if (edited && rs_job_validate(bench->job, &facts->job_error) == RS_OK)
        facts->job_error.status = RS_OK;
    facts->epoch += edited || source_changed || database_changed;
}

void facts_forget_database(struct bench *bench)
{
    text_replace(&bench->facts->database_key, NULL);
    facts_review(bench, false);
}

void facts_try(struct bench *bench, bool wanted)
{
    struct facts *facts = bench->facts;
    bool is_stale = facts->trial_epoch != facts->epoch;
    if (facts->trying && (!wanted || is_stale)) {
        task_abandon(&facts->trying);
        facts->trial_epoch = 0;
    }
    if (wanted && is_stale && job_target(bench->job) && facts->profile) {
        facts->trial_epoch = facts->epoch;
        task_start(bench, &facts->trying, &trying, new_look(GLANCE_ROWS));
    }
}

static bool is_young(const struct task *task)
{
    return task && clock_ms() - task->started_ms < IMMINENT_MS;
}

bool facts_imminent(const struct facts *facts)
{
    return is_young(facts->glancing) || is_young(facts->cataloguing);
}

const rs_table_info *facts_table(const struct facts *facts, const rs_element *table)
{
    if (!facts->catalog)
        return NULL;
    return rs_catalog_table(facts->catalog, element_resolved(table, "table").text);
}

bool field_is_within(const rs_field_info *field, const rs_element *table)
{
    return text_same(text_or(field->part, ""), table_part(table).text);
}

const rs_field_info *facts_field(const struct facts *facts, const rs_element *table,
                                 const char *name)
{
    for (size_t i = 0; name && facts->profile && i < facts->profile->field_count; i++) {
        const rs_field_info *field = &facts->profile->fields[i];
        if (strcasecmp(field->name, name) == 0 && field_is_within(field, table))
            return field;
    }
    return NULL;
}

const rs_map_trial *facts_trial(const struct bench *bench, const rs_element *map)
{
    const rs_trial *trial = bench->facts->trial;
    const char *column = rs_element_get(map, "to");
    size_t place = table_place(bench->job, rs_element_parent(map));
    for (size_t i = 0; column && trial && i < trial->map_count; i++)
        if (trial->maps[i].place == place && strcasecmp(trial->maps[i].column, column) == 0)
            return &trial->maps[i];
    return NULL;
}

void facts_close(struct bench *bench)
{
    struct facts *facts = bench->facts;
    struct task **slots[] = {&facts->glancing, &facts->profiling, &facts->cataloguing,
                             &facts->recalling, &facts->trying};
    for (size_t i = 0; i < COUNT(slots); i++)
        task_abandon(slots[i]);
    set_profile(bench, NULL);
    set_catalog(bench, NULL);
    rs_trial_free(facts->trial);
    free(facts->source_key);
    free(facts->database_key);
    free(facts->database_name);
    free(facts);
    bench->facts = NULL;
}

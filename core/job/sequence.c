/* Read a sequence file and the jobs that it lists. */
#include "job/sequence.h"

#include "job/load.h"
#include "job/paths.h"
#include "job/variables.h"

bool rs_sequence_takes(const char *path)
{
    return rs_file_has_root(path, "sequence");
}

static const char *name_of(const rs_job *job, rs_arena *arena)
{
    char *stated = rs_element_resolve(job->root, "name");
    const char *name = rs_arena_strdup(
        arena, stated && *stated ? stated : rs_path_stem(arena, job->path ? job->path : "job"));
    free(stated);
    return name;
}

/* The sequence takes the job over. */
static void add_job(rs_sequence *sequence, rs_job *job)
{
    rs_element *commit = rs_element_child(job->root, "commit");
    if (commit) {
        rs_element_set(commit, "size", NULL, &(rs_error){0});
        rs_element_set(commit, "two-phase", NULL, &(rs_error){0});
    }
    sequence->entries = rs_arena_append(&sequence->arena, sequence->entries, sequence->count,
                                        sizeof *sequence->entries);
    sequence->entries[sequence->count++] = (rs_sequence_entry){job, name_of(job, &sequence->arena)};
}

rs_sequence *rs_sequence_of_job(const rs_job *job)
{
    rs_sequence *sequence = rs_alloc(1, sizeof *sequence);
    add_job(sequence, rs_job_copy(job));
    return sequence;
}

static void define_all(rs_job *job, const char *const *defines)
{
    for (; defines && *defines; defines++) {
        const size_t length = strcspn(*defines, "=");
        rs_job_define(job, rs_arena_copy(&job->arena, *defines, length),
                      *defines + length + ((*defines)[length] == '='));
    }
}

/* A required setting of the sequence file, with its variables replaced. */
static rs_status need(const char **out, const rs_element *element, const char *setting,
                      rs_error *err)
{
    const rs_setting_entry *entry = rs_setting_entry_find(element->type, setting);
    const char *written = rs_element_raw(element, setting);
    rs_variables variables = {
        .job = element->job, .arena = &element->job->arena, .where = rs_element_where(element)};
    if (!written || (!*written && !entry->may_be_empty))
        return rs_fail(err, RS_EJOB, variables.where, NULL, "<%s> needs the attribute \"%s\"",
                       rs_element_name(element), setting);
    const rs_status status = rs_variables_expand(out, &variables, element, entry, written, err);
    if (status == RS_OK)
        *out = rs_path_from_here(variables.arena, element, entry, *out);
    return status;
}

static bool has_variable(const rs_job *job, const char *name)
{
    rs_buffer reference = {0};
    rs_buffer_format(&reference, "${%s}", name);
    bool found = false;
    for (const rs_element *e = job->root; e && !found; e = rs_element_following(e))
        for (size_t i = 0; !found && i < e->type->setting_count; i++)
            found = e->values[i] && strstr(e->values[i], rs_buffer_string(&reference));
    rs_buffer_free(&reference);
    return found;
}

bool rs_sequence_uses_variable(const rs_sequence *sequence, const char *name)
{
    for (size_t i = 0; i < sequence->count; i++)
        if (has_variable(sequence->entries[i].job, name))
            return true;
    return sequence->file && has_variable(sequence->file, name);
}

static rs_status apply_define(rs_job *job, const rs_element *define, rs_error *err)
{
    const char *name = NULL, *value = NULL;
    rs_status status = need(&name, define, "name", err);
    if (status == RS_OK)
        status = need(&value, define, "value", err);
    if (status != RS_OK)
        return status;
    if (!has_variable(job, name))
        return rs_fail(err, RS_EJOB, rs_element_where(define), "fix the name, or remove it",
                       "<define> has no effect: %s has no ${%s}", job->path, name);
    rs_job_define(job, name, value);
    return RS_OK;
}

static rs_status load_job(rs_job **out, const rs_element *element, rs_error *err)
{
    const char *path = NULL;
    rs_status status = need(&path, element, "path", err);
    if (status == RS_OK && rs_sequence_takes(path))
        return rs_fail(err, RS_EJOB, rs_element_where(element), "list its jobs here instead",
                       "%s is a sequence, and one sequence cannot hold another", path);
    if (status == RS_OK)
        status = rs_job_load(out, path, err);
    for (const rs_element *define = element->first; status == RS_OK && define;
         define = define->next)
        status = apply_define(*out, define, err);
    return status;
}

static rs_status load_jobs(rs_sequence *sequence, const char *const *defines, const char *database,
                           rs_error *err)
{
    const rs_element *root = sequence->file->root;
    const rs_element *element = rs_element_child(root, "job");
    if (!element)
        return rs_fail(err, RS_EJOB, rs_element_where(root), "add <job path=\"FILE\"/> for each",
                       "the sequence has no jobs");
    for (; element; element = rs_element_next(element, "job")) {
        rs_job *job = NULL;
        const rs_status status = load_job(&job, element, err);
        if (status != RS_OK) {
            rs_job_free(job);
            return status;
        }
        define_all(job, defines);
        rs_job_use_database(job, database);
        add_job(sequence, job);
    }
    return RS_OK;
}

rs_status rs_sequence_load(rs_sequence **out, const char *path, const char *const *defines,
                           const char *database, rs_error *err)
{
    rs_sequence *sequence = rs_alloc(1, sizeof *sequence);
    rs_status status = rs_job_load_as(&sequence->file, path, "sequence", err);
    if (status == RS_OK) {
        define_all(sequence->file, defines);
        sequence->path = sequence->file->path;
        sequence->name = name_of(sequence->file, &sequence->arena);
        status = load_jobs(sequence, defines, database, err);
    }
    *out = status == RS_OK ? sequence : NULL;
    if (status != RS_OK)
        rs_sequence_free(sequence);
    return status;
}

void rs_sequence_free(rs_sequence *sequence)
{
    if (!sequence)
        return;
    for (size_t i = 0; i < sequence->count; i++)
        rs_job_free(sequence->entries[i].job);
    rs_job_free(sequence->file);
    rs_arena_free(&sequence->arena);
    free(sequence);
}

const char *rs_sequence_job_name(const rs_sequence *sequence, size_t index)
{
    return index < sequence->count ? sequence->entries[index].name : NULL;
}

const rs_job *rs_sequence_job(const rs_sequence *sequence, size_t index)
{
    return index < sequence->count ? sequence->entries[index].job : NULL;
}

rs_turn rs_sequence_turn(const rs_sequence *sequence, size_t index)
{
    const char *path = rs_job_path(sequence->entries[index].job);
    rs_turn turn = {0};
    for (size_t i = 0; i < sequence->count; i++) {
        turn.count += i == index || strcmp(rs_job_path(sequence->entries[i].job), path) == 0;
        if (i == index)
            turn.number = turn.count;
    }
    return turn;
}

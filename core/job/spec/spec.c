/* Turn a resolved job's tree into the typed spec that the engine runs. */
#include "job/spec.h"

#include "base/text.h"
#include "job/derives.h"
#include "job/paths.h"
#include "job/resolve.h"
#include "job/spec/build.h"

static void add_connection(rs_spec *spec, const rs_element *element)
{
    const char *name = rs_element_raw(element, "name");
    spec->connections[spec->connection_count++] = (rs_connection_spec){
        .where = rs_element_where(element),
        .name = name && *name ? name : NULL,
        .url = rs_element_raw(element, "url"),
        .max_active = rs_element_number(element, "connection", "max-active"),
        .max_idle = rs_element_number(element, "connection", "max-idle"),
    };
}

static void build_connections(rs_spec *spec, const rs_job *job)
{
    const rs_element *target = rs_job_target_connection(job);
    spec->connections = rs_element_array(job->root, "connection", sizeof *spec->connections);
    if (target)
        add_connection(spec, target);
    else
        spec->connection_count++;
    for (const rs_element *e = job->root->first; e; e = e->next)
        if (rs_element_is(e, "connection") && e != target)
            add_connection(spec, e);
}

static const rs_unique_spec *build_unique(const rs_spec *spec, const rs_element *element,
                                          rs_shape *shape)
{
    if (!element)
        return NULL;
    rs_unique_spec *unique = rs_arena_take(&element->job->arena, sizeof *unique);
    *unique = (rs_unique_spec){
        .where = rs_element_where(element),
        .keep_last = rs_element_says(element, "keep", "last"),
        .keys = rs_element_array(element, "key", sizeof *unique->keys),
        .per = rs_spec_field(spec, element, "per", shape),
    };
    for (const rs_element *key = element->first; key; key = key->next)
        unique->keys[unique->key_count++] = rs_spec_field(spec, key, "field", shape);
    return unique;
}

/* A job that is still being written goes without its derived fields if they do not fit together. */
static rs_status build_derives(rs_spec *spec, rs_job *job, bool partial, rs_error *err)
{
    const rs_status status = rs_derives_build(spec, job, err);
    for (const rs_element *e = rs_element_child(job->root, "derive"); e && status == RS_OK;
         e = rs_element_next(e, "derive"))
        rs_spec_bind_fields(e, &spec->shape);
    return partial ? RS_OK : status;
}

static void build_rules(rs_spec *spec, const rs_element *root)
{
    spec->rules = rs_element_array(root, "require", sizeof *spec->rules);
    for (const rs_element *e = rs_element_child(root, "require"); e;
         e = rs_element_next(e, "require"))
        spec->rules[spec->rule_count++] = (rs_rule_spec){
            .where = rs_element_where(e),
            .name = rs_element_raw(e, "name"),
            .test = rs_spec_expression(spec, e, &spec->shape),
            .otherwise = (rs_else)rs_element_rank(e, "else"),
        };
}

static const rs_script_spec *build_scripts(const rs_element *parent, const char *name)
{
    const rs_script_spec *first = NULL, **end = &first;
    for (const rs_element *e = rs_element_child(parent, name); e; e = rs_element_next(e, name)) {
        rs_script_spec *script = rs_arena_take(&parent->job->arena, sizeof *script);
        *script = (rs_script_spec){rs_element_where(e), rs_element_raw(e, RS_CONTENT), NULL};
        *end = script;
        end = &script->next;
    }
    return first;
}

static rs_guard_spec build_guard(const rs_element *element)
{
    if (!element)
        return (rs_guard_spec){0};
    return (rs_guard_spec){
        .where = rs_element_where(element),
        .min_rows = rs_element_number(element, "guard", "min-rows"),
        .max_age = rs_element_raw(element, "max-age"),
        .max_updated = rs_element_limit(element, "max-updated"),
    };
}

static void build_run_settings(rs_spec *spec, const rs_element *root)
{
    const rs_element *commit = rs_element_child(root, "commit");
    const rs_element *rejects = rs_element_child(root, "rejects");
    const rs_element *journal = rs_element_child(root, "journal");
    spec->commit = (rs_commit_spec){
        .where = rs_element_where(commit ? commit : root),
        .size = rs_element_number(commit, "commit", "size"),
        .fallback = !rs_element_says(commit, "fallback", "no"),
        .two_phase = rs_element_says(commit, "two-phase", "yes"),
        .threads = rs_element_number(commit, "commit", "threads"),
        .queue = rs_element_number(commit, "commit", "queue"),
        .timeout_minutes = (unsigned)rs_element_number(commit, "commit", "timeout"),
    };
    spec->guard = build_guard(rs_element_child(root, "guard"));
    spec->rejects_path = rs_element_raw(rejects, "path");
    spec->rejects_limit = rs_element_limit(rejects, "limit");
    spec->before = build_scripts(root, "before");
    spec->after = build_scripts(root, "after");
    const rs_element *state = rs_element_child(root, "state");
    spec->state_where = state ? rs_element_where(state) : NULL;
    spec->state_path = rs_element_raw(state, "path");
    if (!spec->state_path)
        spec->state_path = rs_path_within(&root->job->arena, spec->folder,
                                          rs_setting_find("state", "path")->fallback);
    spec->journal_keep = journal ? rs_element_number(journal, "journal", "keep") : 0;
}

static const char *job_name(rs_job *job)
{
    const char *name = rs_element_raw(job->root, "name");
    if (name && *name)
        return name;
    return job->path ? rs_path_stem(&job->arena, job->path) : "job";
}

static rs_status lacks(const rs_job *job, const char *what, const char *example, rs_error *err)
{
    return rs_fail(err, RS_EJOB, rs_element_where(job->root), example, "the job has no %s", what);
}

static rs_status build(rs_spec *spec, rs_job *job, bool partial, rs_error *err)
{
    const rs_element *source = rs_element_child(job->root, "source");
    const rs_element *target = rs_element_child(job->root, "target");
    *spec = (rs_spec){.name = job_name(job),
                      .path = job->path,
                      .folder = rs_job_folder(job),
                      .digest = rs_job_digest(job),
                      .id_prefix = ""};
    build_connections(spec, job);
    if (source && !partial && rs_element_says(source, "type", "xml") &&
        !rs_element_raw(source, "record"))
        return rs_fail(err, RS_EJOB, rs_element_where(source), NULL, "<source> needs \"record\"");
    if (!spec->connections->url && !partial)
        return lacks(job, "<connection> without a name, for its target",
                     "add <connection url=\"sqlite:PATH\"/>", err);
    if (!source && !partial)
        return lacks(job, "<source>", "add <source type=\"csv\" path=\"FILE\"/>", err);
    if (!target && !partial)
        return lacks(job, "<target>", "add <target table=\"NAME\">", err);
    rs_status status = source ? rs_spec_build_source(spec, source, err) : RS_OK;
    if (status == RS_OK)
        status = build_derives(spec, job, partial, err);
    if (target)
        rs_spec_build_target(spec, target);
    spec->filter = rs_spec_expression(spec, rs_element_child(job->root, "filter"), &spec->shape);
    build_rules(spec, job->root);
    spec->unique = build_unique(spec, rs_element_child(job->root, "unique"), &spec->shape);
    build_run_settings(spec, job->root);
    if (status == RS_OK)
        status = rs_spec_check_inputs(spec, err);
    if (status == RS_OK && !partial)
        status = rs_spec_build_variables(spec, job, err);
    return status == RS_OK && !partial ? rs_spec_check_target(spec, job, err) : status;
}

/* NULL if the job reads standard input, or lacks a variable for its own path. */
static const char *source_home(const rs_spec *spec, const rs_job *job, rs_arena *arena)
{
    rs_job *own = rs_job_copy(job);
    rs_job_use_source(own, NULL);
    const rs_element *source = rs_element_child(own->root, "source");
    char *path = rs_element_resolve(source, "path");
    const char *home = source && rs_element_why_not(source, "path") ? spec->folder : NULL;
    if (path && strcmp(path, "-") != 0)
        home = rs_path_is_url(path) ? spec->folder
                                    : rs_arena_strdup(arena, rs_path_folder(arena, path));
    free(path);
    rs_job_free(own);
    return home;
}

static rs_status new_spec(rs_spec **out, const rs_job *job, bool partial, rs_error *err)
{
    rs_spec *spec = rs_alloc(1, sizeof *spec);
    rs_job *resolved = NULL;
    rs_status status = rs_job_resolve(&resolved, job, partial, err);
    if (status == RS_OK)
        status = build(spec, resolved, partial, err);
    if (status == RS_OK && job->source)
        spec->source.home = source_home(spec, job, &resolved->arena);
    /* The spec points into the resolved job's memory, so it takes that over. */
    spec->arena = resolved->arena;
    resolved->arena = (rs_arena){0};
    rs_job_free(resolved);
    *out = status == RS_OK ? spec : NULL;
    if (status != RS_OK)
        rs_spec_free(spec);
    return status;
}

rs_status rs_spec_new(rs_spec **out, const rs_job *job, rs_error *err)
{
    return new_spec(out, job, false, err);
}

rs_status rs_spec_new_partial(rs_spec **out, const rs_job *job, rs_error *err)
{
    return new_spec(out, job, true, err);
}

void rs_spec_free(rs_spec *spec)
{
    if (!spec)
        return;
    rs_arena_free(&spec->arena);
    free(spec);
}

const rs_connection_spec *rs_spec_connection(const rs_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->connection_count; i++) {
        const rs_connection_spec *connection = &spec->connections[i];
        if (connection->url && rs_text_equal(rs_text_of(connection->name), rs_text_of(name)))
            return connection;
    }
    return NULL;
}

rs_status rs_job_validate(const rs_job *job, rs_error *err)
{
    rs_spec *spec = NULL;
    const rs_status status = rs_spec_new(&spec, job, err);
    rs_spec_free(spec);
    return status;
}

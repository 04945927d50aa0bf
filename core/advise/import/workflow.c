/* A Kettle workflow (.kjb) that is one plain chain, as the jobs of a sequence.
 *
 * Its entries are read into a list of pipelines, each with the variables that were set before it.
 * An SQL entry goes to the pipeline after it, or else to the last. */
#include "advise/import/ktr.h"

#include "job/paths.h"
#include "job/variables.h"

enum { DEEPEST = 8, MOST_PIPELINES = 500 };

typedef struct {
    const char *path;
    rs_ktr_caller caller;
} pipeline;

typedef struct {
    rs_import *import;
    pipeline *pipelines;
    size_t count, depth;
    rs_ktr_caller next; /* What has been gathered for the next pipeline. */
} workflow;

static void read_workflow(workflow *w, const char *path, const xmlNode *root);

static rs_ktr_texts copy_of(rs_arena *arena, const rs_ktr_texts *texts)
{
    rs_ktr_texts copy = {0};
    for (size_t i = 0; i < texts->count; i++)
        rs_ktr_push(arena, &copy, texts->items[i]);
    return copy;
}

static void define(workflow *w, rs_ktr *ktr, rs_ktr_caller *caller, const char *name,
                   const char *value)
{
    const char *itself = rs_ktr_format(ktr, "${%s}", name);
    if (!*value || strcmp(value, itself) == 0)
        return;
    if (strstr(value, itself))
        rs_ktr_refuse(ktr, "it makes %s from its own value", itself);
    rs_ktr_push(&w->import->arena, &caller->names, name);
    rs_ktr_push(&w->import->arena, &caller->values, value);
}

/* The variables so far, and then the entry's parameters. */
static rs_ktr_caller with_parameters(workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    rs_ktr_caller caller = w->next;
    caller.names = copy_of(&w->import->arena, &w->next.names);
    caller.values = copy_of(&w->import->arena, &w->next.values);
    caller.first_parameter =
        rs_ktr_is(ktr, entry, "parameters/pass_all_parameters", "N") ? caller.names.count : 0;
    for (const xmlNode *p = rs_ktr_find(entry, "parameters/parameter"); p; p = rs_ktr_next(p)) {
        if (*rs_ktr_text(ktr, p, "stream_name"))
            rs_ktr_refuse(ktr, "it takes a parameter from an earlier entry's rows");
        define(w, ktr, &caller, rs_ktr_text(ktr, p, "name"),
               rs_ktr_with_variables(ktr, p, "value"));
    }
    return caller;
}

/* The file that the entry runs, and its path; or NULL, with the entry refused. */
static xmlDoc *load_called(const char **path, workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    rs_ktr_refuse_any(ktr, entry,
                      (rs_ktr_unsupported[]){{"exec_per_row", "runs once for each row"}, {0}});
    const char *name = rs_ktr_path(ktr, rs_ktr_with_variables(ktr, entry, "filename"));
    if (!*name || rs_has_variable(name))
        rs_ktr_refuse(ktr, "its file is in a repository, or depends on a variable");
    if (w->depth == DEEPEST || w->count == MOST_PIPELINES)
        rs_ktr_refuse(ktr, "it leads to more than %d levels of workflows or %d pipelines", DEEPEST,
                      MOST_PIPELINES);
    xmlDoc *document = NULL;
    rs_error err;
    *path = rs_path_within(&ktr->arena, rs_path_folder(&ktr->arena, ktr->path), name);
    if (!ktr->step->refusal && rs_xml_load(&document, *path, &err) != RS_OK)
        rs_ktr_refuse(ktr, "%s: %s", *path, err.message);
    return document;
}

static void run_pipeline(workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    rs_arena *arena = &w->import->arena;
    const char *path = NULL;
    xmlDoc *document = load_called(&path, w, ktr, entry);
    if (!document)
        return;
    xmlFreeDoc(document);
    w->pipelines = rs_arena_append(arena, w->pipelines, w->count, sizeof *w->pipelines);
    w->pipelines[w->count++] =
        (pipeline){rs_arena_strdup(arena, path), with_parameters(w, ktr, entry)};
    w->next.before = (rs_ktr_texts){0};
    w->next.connection = NULL;
}

static void run_workflow(workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    const char *path = NULL;
    xmlDoc *document =
        w->depth && w->import->refusals.count ? NULL : load_called(&path, w, ktr, entry);
    if (!document)
        return;
    const rs_ktr_caller outer = w->next;
    w->next = with_parameters(w, ktr, entry);
    w->depth++;
    read_workflow(w, path, xmlDocGetRootElement(document));
    w->depth--;
    w->next.names = outer.names;
    w->next.values = outer.values;
    xmlFreeDoc(document);
}

static void run_sql(workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    rs_ktr_refuse_any(ktr, entry,
                      (rs_ktr_unsupported[]){{"sqlfromfile", "reads its SQL from a file"}, {0}});
    const char *connection = rs_ktr_text(ktr, entry, "connection");
    if (w->next.connection && !rs_name_alike(w->next.connection, connection))
        rs_ktr_refuse(ktr, "its connection is not that of the SQL before it");
    w->next.connection = rs_arena_strdup(&w->import->arena, connection);
    const bool has_variables = rs_ktr_is(ktr, entry, "useVariableSubstitution", "T") ||
                               rs_ktr_yes(ktr, entry, "useVariableSubstitution");
    rs_ktr_push(&w->import->arena, &w->next.before, rs_ktr_sql(ktr, entry, has_variables));
    rs_ktr_note(ktr, "its SQL is the <before> of the next job, or the <after> of the last; the "
                     "jobs' tables must exist without it");
}

static void set_variables(workflow *w, rs_ktr *ktr, const xmlNode *entry)
{
    rs_ktr_refuse_any(ktr, entry,
                      (rs_ktr_unsupported[]){{"filename", "reads its variables from a file"}, {0}});
    for (const xmlNode *f = rs_ktr_find(entry, "fields/field"); f; f = rs_ktr_next(f)) {
        if (w->depth && !rs_ktr_is(ktr, f, "variable_type", "CURRENT_JOB"))
            rs_ktr_note(ktr, "its variables hold only within this workflow");
        define(w, ktr, &w->next, rs_ktr_text(ktr, f, "variable_name"),
               rs_ktr_with_variables(ktr, f, "variable_value"));
    }
    rs_ktr_note(ktr, "its values are the defaults of the later jobs' variables, so -D comes first");
}

static void convert_entry(workflow *w, rs_ktr *ktr)
{
    static const struct {
        const char *type;
        void (*convert)(workflow *w, rs_ktr *ktr,
                        const xmlNode *entry); /* NULL if it changes no data. */
    } entries[] = {
        {"TRANS", run_pipeline},          {"JOB", run_workflow}, {"SQL", run_sql},
        {"SET_VARIABLES", set_variables}, {"SPECIAL", NULL},     {"SUCCESS", NULL},
        {"WRITE_TO_LOG", NULL},
    };
    size_t i = 0;
    while (i < RS_COUNT(entries) && !rs_name_alike(entries[i].type, ktr->step->type))
        i++;
    if (i == RS_COUNT(entries))
        rs_ktr_refuse(ktr, "no sequence can do what this type of entry does");
    else if (entries[i].convert)
        entries[i].convert(w, ktr, ktr->step->node);
    else if (rs_name_alike(ktr->step->type, "WRITE_TO_LOG"))
        rs_ktr_note(ktr, "left out, as it changes no data");
    else if (rs_ktr_yes(ktr, ktr->step->node, "repeat"))
        rs_ktr_note(ktr, "a sequence runs once, and has no schedule");
}

static rs_ktr_step *entry_called(const rs_ktr *ktr, const char *name)
{
    for (size_t i = 0; i < ktr->step_count; i++)
        if (rs_name_alike(ktr->steps[i].name, name))
            return &ktr->steps[i];
    return NULL;
}

/* Whether the entry, and all that follows it, only reports a failure. */
static bool only_reports(rs_ktr *ktr, rs_ktr_step *entry)
{
    bool reports = rs_name_alike(entry->type, "ABORT") || rs_name_alike(entry->type, "MAIL") ||
                   rs_name_alike(entry->type, "WRITE_TO_LOG");
    if (entry->runs)
        return reports;
    entry->runs = true;
    for (const xmlNode *hop = rs_ktr_find(ktr->root, "hops/hop"); hop; hop = rs_ktr_next(hop)) {
        rs_ktr_step *to = entry_called(ktr, rs_ktr_text(ktr, hop, "to"));
        if (reports && to && rs_ktr_is(ktr, hop, "from", entry->name) &&
            !rs_ktr_is(ktr, hop, "enabled", "N"))
            reports = only_reports(ktr, to);
    }
    return reports;
}

/* The entry that follows the one in hand if that succeeds, or NULL. */
static rs_ktr_step *follow(rs_ktr *ktr)
{
    rs_ktr_step *next = NULL;
    for (const xmlNode *hop = rs_ktr_find(ktr->root, "hops/hop"); hop; hop = rs_ktr_next(hop)) {
        rs_ktr_step *to = entry_called(ktr, rs_ktr_text(ktr, hop, "to"));
        if (!to || !rs_name_alike(rs_ktr_text(ktr, hop, "from"), ktr->step->name) ||
            rs_ktr_is(ktr, hop, "enabled", "N"))
            continue;
        const bool on_failure =
            !rs_ktr_yes(ktr, hop, "unconditional") && rs_ktr_is(ktr, hop, "evaluation", "N");
        if (on_failure && only_reports(ktr, to))
            rs_ktr_note(ktr, "if it fails the sequence stops, without \"%s\"", to->name);
        else if (on_failure)
            rs_ktr_refuse(ktr, "if it fails the workflow goes on to \"%s\", and a sequence stops",
                          to->name);
        else if (next || to->on_chain)
            rs_ktr_refuse(ktr, "the workflow branches or loops here, and a sequence is one chain");
        else
            next = to;
    }
    return next;
}

static bool is_defined(const workflow *w, const char *name)
{
    for (size_t i = 0; i < w->next.names.count; i++)
        if (strcmp(w->next.names.items[i], name) == 0)
            return true;
    return false;
}

/* Gives the entry at which the workflow starts, or NULL. */
static rs_ktr_step *read_entries(rs_ktr *ktr)
{
    for (const xmlNode *node = rs_ktr_find(ktr->root, "entries/entry"); node;
         node = rs_ktr_next(node)) {
        ktr->steps = rs_arena_append(&ktr->arena, ktr->steps, ktr->step_count, sizeof *ktr->steps);
        ktr->steps[ktr->step_count++] = (rs_ktr_step){.node = node,
                                                      .name = rs_ktr_text(ktr, node, "name"),
                                                      .type = rs_ktr_text(ktr, node, "type")};
    }
    for (size_t i = 0; i < ktr->step_count; i++)
        if (rs_ktr_yes(ktr, ktr->steps[i].node, "start"))
            return &ktr->steps[i];
    return NULL;
}

static void read_workflow(workflow *w, const char *path, const xmlNode *root)
{
    rs_ktr ktr = {
        .path = path, .import = w->import, .root = root, .caller = w->depth ? &w->next : NULL};
    ktr.step = read_entries(&ktr);
    for (const xmlNode *p = rs_ktr_find(root, "parameters/parameter"); ktr.step && p;
         p = rs_ktr_next(p))
        if (!is_defined(w, rs_ktr_text(&ktr, p, "name")))
            define(w, &ktr, &w->next, rs_ktr_text(&ktr, p, "name"),
                   rs_ktr_with_variables(&ktr, p, "default_value"));
    for (; ktr.step; ktr.step = follow(&ktr)) {
        ktr.step->on_chain = true;
        convert_entry(w, &ktr);
    }
    rs_ktr_collect_refusals(&ktr);
    for (size_t i = 0; i < ktr.notes.count; i++)
        rs_ktr_push(&w->import->arena, &w->import->notes, ktr.notes.items[i]);
    rs_arena_free(&ktr.arena);
}

static rs_status convert_pipeline(rs_import *import, const pipeline *called, rs_error *err)
{
    xmlDoc *document = NULL;
    rs_status status = rs_xml_load(&document, called->path, err);
    if (status == RS_OK)
        status = rs_ktr_convert_pipeline(import, called->path, xmlDocGetRootElement(document),
                                         &called->caller, err);
    xmlFreeDoc(document);
    return status;
}

static rs_status check_one_database(const rs_import *import, const char *path, rs_error *err)
{
    for (size_t i = 1; i < import->job_count; i++) {
        const char *first = rs_element_get(rs_job_target_connection(import->jobs[0]), "url");
        const char *url = rs_element_get(rs_job_target_connection(import->jobs[i]), "url");
        if (strcmp(first, url) != 0)
            return rs_fail(err, RS_EJOB, path, "import each pipeline by itself",
                           "its pipelines write to %s and to %s, and a sequence has one database",
                           first, url);
    }
    return RS_OK;
}

rs_status rs_ktr_convert_workflow(rs_import *import, const char *path, const xmlNode *root,
                                  rs_error *err)
{
    workflow w = {.import = import};
    read_workflow(&w, path, root);
    if (!w.count)
        return rs_fail(err, RS_EJOB, path, NULL, "this workflow runs no pipeline");
    rs_ktr_caller *last = &w.pipelines[w.count - 1].caller;
    if (last->connection && w.next.connection &&
        !rs_name_alike(last->connection, w.next.connection))
        return rs_fail(err, RS_EJOB, path, NULL,
                       "its SQL runs on \"%s\" and on \"%s\", and a sequence has one database",
                       last->connection, w.next.connection);
    last->after = w.next.before;
    last->connection = last->connection ? last->connection : w.next.connection;
    if (w.next.connection && w.next.names.count > last->names.count)
        return rs_fail(err, RS_EJOB, path, "set them before that pipeline",
                       "it sets variables for SQL that follows its last pipeline");
    rs_ktr_push(&import->arena, &import->notes,
                "all the jobs are one transaction: commit sizes are ignored, and if one fails the "
                "rest do not run and nothing is kept");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < w.count; i++)
        status = convert_pipeline(import, &w.pipelines[i], err);
    return status == RS_OK ? check_one_database(import, path, err) : status;
}

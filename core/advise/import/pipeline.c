/* Convert each chain of a pipeline into a job. */
#include "advise/import/ktr.h"

static void add_statements(rs_ktr *ktr, const char *element, const rs_ktr_texts *statements)
{
    for (size_t i = 0; i < statements->count; i++)
        rs_ktr_set(ktr, rs_element_add(rs_job_root(ktr->job), element), RS_CONTENT,
                   statements->items[i]);
}

/* A workflow's SQL runs before the first of a pipeline's jobs, or after the last. */
static void add_callers_sql(rs_ktr *ktr)
{
    const rs_ktr_caller *caller = ktr->caller;
    if (!caller || !caller->connection)
        return;
    if (!rs_name_alike(caller->connection, ktr->target_connection))
        rs_ktr_refuse(ktr, "the workflow's SQL beside it runs on \"%s\", not on its connection",
                      caller->connection);
    if (ktr->chain == 0)
        add_statements(ktr, "before", &caller->before);
    if (ktr->chain + 1 == ktr->chain_count)
        add_statements(ktr, "after", &caller->after);
}

static void add_filters(rs_ktr *ktr)
{
    rs_element *root = rs_job_root(ktr->job);
    const char *filter = ktr->filter ? ktr->filter : ktr->row_limit;
    if (ktr->filter && ktr->row_limit)
        filter = rs_ktr_format(ktr, "%s AND (%s)", ktr->row_limit, ktr->filter);
    if (filter)
        rs_ktr_set(ktr, rs_element_add(root, "filter"), RS_CONTENT, filter);
    if (ktr->late_filter)
        rs_ktr_set(ktr, rs_element_add(rs_element_add(root, "target"), "flow"), RS_CONTENT,
                   rs_ktr_format(ktr, "IF(%s, \"upsert\", \"skip\")", ktr->late_filter));
}

static void limit_rejects(rs_ktr *ktr)
{
    rs_element *root = rs_job_root(ktr->job);
    const char *mode = rs_element_get(rs_element_child(root, "target"), "mode");
    if (!ktr->allows_rejects) {
        rs_element *rejects = rs_element_add(root, "rejects");
        rs_ktr_set(ktr, rejects, "limit", "0");
        rs_element_set_comment(rejects, "As in the pipeline, one bad row stops the run.");
    } else if (mode && strcmp(mode, "replace") == 0 &&
               !rs_element_get(rs_element_child(root, "rejects"), "limit")) {
        rs_ktr_set(ktr, rs_element_add(root, "rejects"), "limit", "100%");
    }
}

static void note_log_tables(rs_ktr *ktr)
{
    const xmlNode *log = rs_ktr_find(ktr->root, "info/log");
    for (const xmlNode *node = log ? log->children : NULL; node; node = node->next) {
        const char *table = rs_ktr_text(ktr, node, "table");
        if (*table && *rs_ktr_text(ktr, node, "connection"))
            rs_ktr_note(ktr, "the log table %s is not written; see `rowsmith status`", table);
    }
}

static void convert_chain(rs_ktr *ktr, rs_ktr_step *first)
{
    rs_ktr_step *last = first;
    while (last->next)
        last = last->next;
    ktr->step = last;
    ktr->target_connection = rs_ktr_text(ktr, last->node, "connection");
    rs_ktr_connection(ktr, ktr->target_connection);
    add_callers_sql(ktr);
    ktr->step = first;
    if (first->conversion && first->conversion->role == RS_KTR_ADDS_FIELDS)
        rs_ktr_one_row(ktr);
    for (; ktr->step; ktr->step = ktr->step->next) {
        if (ktr->step->conversion)
            ktr->step->conversion->convert(ktr, ktr->step->node);
        ktr->after_refusal |= ktr->step->refusal != NULL;
    }
    note_log_tables(ktr);
    rs_ktr_finish_unique(ktr);
    ktr->step = last;
    add_filters(ktr);
    limit_rejects(ktr);
    rs_ktr_set(ktr, rs_element_add(rs_job_root(ktr->job), "description"), RS_CONTENT,
               rs_ktr_text(ktr, ktr->root, "info/description"));
    if (ktr->chain_count > 1)
        rs_ktr_note(ktr,
                    "its chain is number %zu of %zu that ran at once; each is a job of its own",
                    ktr->chain + 1, ktr->chain_count);
    rs_ktr_declare_variables(ktr);
}

/* Check the job with a likely value for each variable that has none. */
static rs_status validate(rs_ktr *ktr, rs_error *err)
{
    rs_job *trial = rs_job_copy(ktr->job);
    const rs_element *root = rs_job_root(trial);
    int count = 0;
    for (const rs_element *e = rs_element_child(root, "variable"); e;
         e = rs_element_next(e, "variable"))
        if (!rs_element_get(e, "default") && !rs_element_get(e, RS_CONTENT))
            rs_job_define(trial, rs_element_get(e, "name"),
                          rs_ktr_format(ktr, "%d", count++ % 9 + 1));
    rs_status status = RS_OK;
    for (rs_element *e = rs_element_child(root, "connection"); e && status == RS_OK;
         e = rs_element_next(e, "connection"))
        status = rs_element_set(e, "url", "sqlite:trial", err);
    if (status == RS_OK)
        status = rs_job_validate(trial, err);
    rs_job_free(trial);
    if (status == RS_OK)
        return RS_OK;
    return rs_fail(err, RS_EJOB, ktr->path, NULL, "the pipeline does not make a valid job: %s",
                   err->message);
}

/* Hand the job to the import, with its notes. */
static void keep_job(rs_ktr *ktr)
{
    rs_import *import = ktr->import;
    const char *file = ktr->caller ? rs_ktr_format(ktr, "%s: ", basename(ktr->path)) : "";
    rs_buffer comment = {0};
    rs_buffer_format(&comment, "Imported from %s.", basename(ktr->path));
    for (size_t i = 0; i < ktr->notes.count; i++) {
        rs_buffer_format(&comment, "\n     * %s", ktr->notes.items[i]);
        rs_ktr_push(&import->arena, &import->notes,
                    rs_ktr_format(ktr, "%s%s", file, ktr->notes.items[i]));
    }
    rs_element_set_comment(rs_job_root(ktr->job), rs_ktr_take_buffer(ktr, &comment));
    rs_job_move(ktr->job, "./job");
    ktr->job->path = NULL;
    import->jobs =
        rs_arena_append(&import->arena, import->jobs, import->job_count, sizeof(rs_job *));
    import->jobs[import->job_count++] = ktr->job;
    ktr->job = NULL;
}

static rs_status convert(rs_ktr *ktr, rs_error *err)
{
    /* While it is made, the job's paths start where the pipeline's do. */
    rs_job_move(ktr->job, ktr->path);
    rs_ktr_step *first = rs_ktr_chain(ktr);
    if (first)
        convert_chain(ktr, first);
    if (rs_ktr_collect_refusals(ktr))
        return RS_OK;
    if (!first)
        return rs_fail(err, RS_EJOB, ktr->path, "give a Kettle .ktr or .kjb, or a Hop .hpl file",
                       "there is no chain of steps in this file");
    const rs_status status = validate(ktr, err);
    if (status == RS_OK)
        keep_job(ktr);
    return status;
}

rs_status rs_ktr_convert_pipeline(rs_import *import, const char *path, const xmlNode *root,
                                  const rs_ktr_caller *caller, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t chain = 0, count = 1; status == RS_OK && chain < count; chain++) {
        rs_ktr ktr = {.path = path,
                      .import = import,
                      .caller = caller,
                      .root = root,
                      .chain = chain,
                      .job = rs_job_new()};
        status = convert(&ktr, err);
        count = ktr.chain_count;
        rs_job_free(ktr.job);
        rs_arena_free(&ktr.arena);
    }
    return status;
}

/* Convert a pipeline's chain of steps, and give the job or say why there is none. */
#include "advise/import/ktr.h"

void rs_ktr_refuse(rs_ktr *ktr, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!ktr->step->refusal)
        ktr->step->refusal = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
}

void rs_ktr_refuse_any(rs_ktr *ktr, const xmlNode *node, const rs_ktr_obstacle *obstacles)
{
    static const char *const off[] = {"", "N", "no", "false", "0", "none"};
    for (; obstacles->path; obstacles++) {
        bool on = true;
        for (size_t i = 0; i < RS_COUNT(off); i++)
            on &= !rs_ktr_is(ktr, node, obstacles->path, off[i]);
        if (on)
            rs_ktr_refuse(ktr, "it %s (%s)", obstacles->does, obstacles->path);
    }
}

void rs_ktr_note(rs_ktr *ktr, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
    if (ktr->step)
        note = rs_ktr_format(ktr, "\"%s\": %s", ktr->step->name, note);
    if (ktr->note_count && strcmp(ktr->notes[ktr->note_count - 1], note) == 0)
        return;
    ktr->notes = rs_arena_append(&ktr->arena, ktr->notes, ktr->note_count, sizeof note);
    ktr->notes[ktr->note_count++] = note;
}

void rs_ktr_set(rs_ktr *ktr, rs_element *element, const char *setting, const char *value)
{
    rs_error err;
    if (value && *value && rs_element_set(element, setting, value, &err) != RS_OK)
        rs_ktr_refuse(ktr, "%s", err.message);
}

static void report(const rs_ktr *ktr, const char *text)
{
    if (ktr->options->on_note)
        ktr->options->on_note(ktr->options->context, text);
}

static void convert_chain(rs_ktr *ktr, rs_ktr_step *first)
{
    rs_ktr_step *last = first;
    while (last->next)
        last = last->next;
    ktr->step = last;
    ktr->target_connection = rs_ktr_text(ktr, last->node, "connection");
    rs_ktr_connection(ktr, ktr->target_connection);
    for (ktr->step = first; ktr->step; ktr->step = ktr->step->next) {
        if (ktr->step->conversion)
            ktr->step->conversion->convert(ktr, ktr->step->node);
        ktr->lost |= ktr->step->refusal != NULL;
    }
    rs_ktr_finish_unique(ktr);
    ktr->step = last;
    rs_element *root = rs_job_root(ktr->job);
    if (ktr->filter)
        rs_ktr_set(ktr, rs_element_add(root, "filter"), RS_CONTENT, ktr->filter);
    if (ktr->late_filter)
        rs_ktr_set(ktr, rs_element_add(rs_element_add(root, "target"), "flow"), RS_CONTENT,
                   rs_ktr_format(ktr, "IF(%s, \"upsert\", \"skip\")", ktr->late_filter));
    if (!ktr->bears_errors) {
        rs_element *rejects = rs_element_add(root, "rejects");
        rs_ktr_set(ktr, rejects, "limit", "0");
        rs_element_set_comment(rejects, "As in the pipeline, one bad row stops the run.");
    }
    rs_ktr_set(ktr, rs_element_add(root, "description"), RS_CONTENT,
               rs_ktr_text(ktr, ktr->root, "info/description"));
    rs_ktr_declare_variables(ktr);
}

static rs_status report_refusals(rs_ktr *ktr, rs_error *err)
{
    rs_buffer lines = {0};
    size_t count = 0;
    for (size_t i = 0; i < ktr->step_count; i++) {
        const rs_ktr_step *step = &ktr->steps[i];
        if (!step->refusal)
            continue;
        const char *line =
            rs_ktr_format(ktr, "\"%s\" (%s): %s", step->name, step->type, step->refusal);
        if (lines.length + strlen(line) + 100 < sizeof err->message)
            rs_buffer_format(&lines, "\n  %s", line);
        else
            report(ktr, line);
        count++;
    }
    const char *text = rs_ktr_keep(ktr, &lines);
    if (count == 0)
        return RS_OK;
    return rs_fail(err, RS_EJOB, ktr->path,
                   "change or remove each in a copy of the pipeline, and import that",
                   "%zu step%s cannot be converted:%s", count, count == 1 ? "" : "s", text);
}

/* Check the job with a likely value for each variable that has none. */
static rs_status validate(rs_ktr *ktr, rs_error *err)
{
    rs_job *trial = rs_job_copy(ktr->job);
    const rs_element *root = rs_job_root(trial);
    int count = 0;
    for (const rs_element *e = rs_element_child(root, "variable"); e;
         e = rs_element_next(e, "variable"))
        if (!rs_element_get(e, "default"))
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

static void publish_notes(rs_ktr *ktr)
{
    rs_buffer comment = {0};
    rs_buffer_format(&comment, "Imported from %s.", basename(ktr->path));
    for (size_t i = 0; i < ktr->note_count; i++) {
        rs_buffer_format(&comment, "\n     * %s", ktr->notes[i]);
        report(ktr, ktr->notes[i]);
    }
    rs_element_set_comment(rs_job_root(ktr->job), rs_ktr_keep(ktr, &comment));
}

static rs_status convert(rs_ktr *ktr, rs_error *err)
{
    /* While it is made, the job's paths start where the pipeline's do. */
    rs_job_move(ktr->job, ktr->path);
    rs_ktr_step *first = rs_ktr_chain(ktr);
    if (first)
        convert_chain(ktr, first);
    rs_status status = report_refusals(ktr, err);
    if (status == RS_OK && !first)
        return rs_fail(err, RS_EJOB, ktr->path, "give a Kettle .ktr or a Hop .hpl file",
                       "there is no chain of steps in this file");
    if (status == RS_OK)
        status = validate(ktr, err);
    if (status != RS_OK)
        return status;
    publish_notes(ktr);
    rs_job_move(ktr->job, "./job");
    ktr->job->path = NULL;
    return RS_OK;
}

bool rs_import_takes(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (rs_name_alike(dot, ".ktr") || rs_name_alike(dot, ".hpl"));
}

rs_status rs_job_import(rs_job **out, const char *path, const rs_import_options *options,
                        rs_error *err)
{
    xmlDoc *document = NULL;
    *out = NULL;
    rs_status status = rs_xml_load(&document, path, err);
    if (status != RS_OK)
        return status;
    rs_ktr ktr = {.path = path,
                  .options = options,
                  .root = xmlDocGetRootElement(document),
                  .job = rs_job_new()};
    status = convert(&ktr, err);
    if (status == RS_OK)
        *out = ktr.job;
    else
        rs_job_free(ktr.job);
    rs_arena_free(&ktr.arena);
    xmlFreeDoc(document);
    return status;
}

/* Convert a file, and give or save its jobs, or say why there are none. */
#include "advise/import/ktr.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && rs_name_alike(dot, suffix);
}

static bool is_workflow(const char *path)
{
    return has_suffix(path, ".kjb");
}

bool rs_import_takes(const char *path)
{
    return has_suffix(path, ".ktr") || has_suffix(path, ".hpl") || is_workflow(path);
}

static void report(const rs_import *import, const char *text)
{
    if (import->options->on_note)
        import->options->on_note(import->options->context, text);
}

static void report_notes(const rs_import *import)
{
    for (size_t i = 0; i < import->notes.count; i++)
        report(import, import->notes.items[i]);
}

static rs_status fail_for_refusals(const rs_import *import, const char *path, rs_error *err)
{
    rs_buffer lines = {0};
    const size_t count = import->refusals.count;
    for (size_t i = 0; i < count; i++) {
        const char *line = import->refusals.items[i];
        if (lines.length + strlen(line) + 100 < sizeof err->message)
            rs_buffer_format(&lines, "\n  %s", line);
        else
            report(import, line);
    }
    rs_error_set(err, RS_EJOB, path, "change or remove each in a copy of the file, and import that",
                 "%zu step%s cannot be converted:%s", count, count == 1 ? "" : "s",
                 rs_buffer_string(&lines));
    rs_buffer_free(&lines);
    return RS_EJOB;
}

static rs_status convert(rs_import *import, const char *path, rs_error *err)
{
    xmlDoc *document = NULL;
    rs_status status = rs_xml_load(&document, path, err);
    if (status != RS_OK)
        return status;
    const xmlNode *root = xmlDocGetRootElement(document);
    status = is_workflow(path) ? rs_ktr_convert_workflow(import, path, root, err)
                               : rs_ktr_convert_pipeline(import, path, root, NULL, err);
    xmlFreeDoc(document);
    return import->refusals.count ? fail_for_refusals(import, path, err) : status;
}

static void release(rs_import *import)
{
    for (size_t i = 0; i < import->job_count; i++)
        rs_job_free(import->jobs[i]);
    rs_arena_free(&import->arena);
}

rs_status rs_job_import(rs_job **out, const char *path, const rs_import_options *options,
                        rs_error *err)
{
    rs_import import = {.options = options};
    *out = NULL;
    rs_status status = convert(&import, path, err);
    if (status == RS_OK && (import.job_count > 1 || is_workflow(path)))
        status = rs_fail(err, RS_EJOB, path, "convert it with `rowsmith import`",
                         "this becomes several files, not one job");
    if (status == RS_OK) {
        report_notes(&import);
        *out = import.jobs[--import.job_count];
    }
    release(&import);
    return status;
}

/* "stock.xml" and 2 give "stock.2.xml". */
static const char *numbered(rs_arena *arena, const char *path, size_t number)
{
    const char *dot = strrchr(basename(path), '.');
    const size_t stem = dot ? (size_t)(dot - path) : strlen(path);
    return rs_arena_format(arena, "%.*s.%zu%s", (int)stem, path, number, path + stem);
}

static rs_status make_folders(rs_arena *arena, const char *file, rs_error *err)
{
    char *path = rs_arena_strdup(arena, file);
    for (char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return rs_fail_errno(err, RS_EIO, path, "make the folder");
        *slash = '/';
    }
    return RS_OK;
}

/* Refuse a file that is there and holds anything but this job, since someone may have edited it. */
static rs_status check_unedited(const rs_job *job, const char *path, rs_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno == ENOENT ? RS_OK : rs_fail_errno(err, RS_EIO, path, "read the file");
    rs_job *moved = rs_job_copy(job);
    rs_job_move(moved, path);
    char *text = rs_job_text(moved);
    const char *at = text;
    while (*at && getc(file) == (unsigned char)*at)
        at++;
    const bool is_same = !*at && getc(file) == EOF;
    free(text);
    rs_job_free(moved);
    fclose(file);
    if (is_same)
        return RS_OK;
    return rs_fail(err, RS_EJOB, path, "move or delete it, or import to another place",
                   "%s exists and differs from what the import would write, so it is kept", path);
}

/* Save all the jobs, or none if one would replace an edited file. */
static rs_status save_all(rs_import *import, const char *const *paths,
                          const rs_import_listener *listener, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < import->job_count; i++)
        status = check_unedited(import->jobs[i], paths[i], err);
    for (size_t i = 0; status == RS_OK && i < import->job_count; i++) {
        status = rs_job_save(import->jobs[i], paths[i], err);
        if (status == RS_OK && listener->on_saved)
            listener->on_saved(import->options->context, paths[i]);
    }
    return status;
}

/* List the jobs in a sequence, which becomes the last of them. */
static rs_status add_sequence(rs_import *import, const char *path, const char *output,
                              rs_error *err)
{
    rs_job *sequence = rs_job_new_as(rs_element_entry_find("sequence"));
    rs_element *root = rs_job_root(sequence);
    rs_job_move(sequence, output);
    rs_buffer comment = {0};
    rs_buffer_format(&comment, "Imported from %s.", basename(path));
    for (size_t i = 0; i < import->notes.count; i++)
        rs_buffer_format(&comment, "\n     * %s", import->notes.items[i]);
    rs_element_set_comment(root, rs_buffer_string(&comment));
    rs_buffer_free(&comment);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < import->job_count; i++)
        status = rs_element_set(rs_element_add(root, "job"), "path",
                                numbered(&import->arena, basename(output), i + 1), err);
    import->jobs =
        rs_arena_append(&import->arena, import->jobs, import->job_count, sizeof(rs_job *));
    import->jobs[import->job_count++] = sequence;
    return status;
}

rs_status rs_import_save(const char *path, const char *output, const rs_import_options *options,
                         const rs_import_listener *listener, rs_error *err)
{
    rs_import import = {.options = options};
    rs_status status = convert(&import, path, err);
    for (size_t i = 0; listener->on_refused && i < import.refused_types.count; i++)
        listener->on_refused(options->context, import.refused_types.items[i]);
    if (status == RS_OK) {
        report_notes(&import);
        status = make_folders(&import.arena, output, err);
    }
    const char **paths = rs_arena_array(&import.arena, import.job_count + 1, sizeof(char *));
    for (size_t i = 0; i < import.job_count; i++)
        paths[i] = i || is_workflow(path) ? numbered(&import.arena, output, i + 1) : output;
    paths[import.job_count] = output;
    if (status == RS_OK && is_workflow(path))
        status = add_sequence(&import, path, output, err);
    if (status == RS_OK)
        status = save_all(&import, paths, listener, err);
    release(&import);
    return status;
}

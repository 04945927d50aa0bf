/* `rowsmith import`: convert a Kettle or Hop file, or a folder of them, into jobs. */
#include "commands/command.h"
#include "commands/output.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A type of step that kept files from being converted. */
struct blocker {
    char *type;
    size_t files;
    size_t last_file; /* So that a file counts once. */
};

struct import {
    struct call *call;
    rs_import_options options;
    char **saved; /* From the file in hand. */
    size_t saved_count;
    struct blocker *blockers;
    size_t blocker_count;
    size_t files, converted;
    bool has_blocker; /* The file in hand. */
};

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static void show_note(void *context, const char *text)
{
    const struct import *import = context;
    json_string(&import->call->json, NULL, text);
    remark(import->call, "note: %s", text);
}

static void keep_saved(void *context, const char *path)
{
    struct import *import = context;
    import->saved = checked(reallocarray(import->saved, import->saved_count + 1, sizeof(char *)));
    import->saved[import->saved_count++] = checked(strdup(path));
}

static void count_blocker(void *context, const char *type)
{
    struct import *import = context;
    size_t i = 0;
    while (i < import->blocker_count && strcmp(import->blockers[i].type, type) != 0)
        i++;
    if (i == import->blocker_count) {
        import->blockers = checked(reallocarray(import->blockers, i + 1, sizeof(struct blocker)));
        import->blockers[import->blocker_count++] = (struct blocker){.type = checked(strdup(type))};
    }
    import->blockers[i].files += import->blockers[i].last_file != import->files;
    import->blockers[i].last_file = import->files;
    import->has_blocker = true;
}

static rs_status import_file(struct import *import, const char *path, const char *output,
                             rs_error *err)
{
    static const rs_import_listener listener = {.on_saved = keep_saved,
                                                .on_refused = count_blocker};
    struct call *call = import->call;
    import->files++;
    import->has_blocker = false;
    json_array(&call->json, "notes");
    const rs_status status = rs_import_save(path, output, &import->options, &listener, err);
    json_end(&call->json);
    json_string(&call->json, "job", status == RS_OK ? output : NULL);
    json_array(&call->json, "written");
    for (size_t i = 0; i < import->saved_count; i++) {
        const char *saved = import->saved[i];
        json_string(&call->json, NULL, saved);
        say(call, "Wrote %s. To see what it would do: rowsmith preview %s", saved, saved);
        free(import->saved[i]);
    }
    json_end(&call->json);
    import->saved_count = 0;
    import->converted += status == RS_OK;
    return status;
}

/* Whether a file of another kind has the same name, as load.kjb beside load.ktr. */
static bool has_namesake(const char *path)
{
    static const char *const suffixes[] = {".ktr", ".kjb", ".hpl"};
    const char *dot = strrchr(path, '.');
    bool found = false;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *other = checked(strdup(path));
        memcpy(other + (dot - path), suffixes[i], strlen(suffixes[i]) + 1);
        found |= same_file(other, other) && !same_file(other, path);
        free(other);
    }
    return found;
}

/* `name` is the end of `path` that is below the folder. Only a failure to write is passed on. */
static rs_status import_member(struct import *import, const char *path, const char *name,
                               rs_error *err)
{
    struct call *call = import->call;
    const size_t stem = has_namesake(path) ? strlen(name) : (size_t)(strrchr(name, '.') - name);
    char *output = NULL;
    if (asprintf(&output, "%s/%.*s.xml", option_value(&call->args, OPT_OUTPUT), (int)stem, name) <
        0)
        abort();
    remark(call, "%s:", path);
    json_object(&call->json, NULL);
    json_string(&call->json, "path", path);
    const rs_status status = import_file(import, path, output, err);
    json_string(&call->json, "error", status == RS_OK ? NULL : err->message);
    json_end(&call->json);
    free(output);
    if (status != RS_EJOB)
        return status;
    if (!import->has_blocker)
        count_blocker(import, "(no one step)");
    for (char *rest = err->message; rest;)
        remark(call, "%s", strsep(&rest, "\n"));
    return RS_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int most_files_first(const void *left, const void *right)
{
    const struct blocker *a = left, *b = right;
    return a->files == b->files ? strcmp(a->type, b->type) : a->files > b->files ? -1 : 1;
}

static void show_table(const struct import *import)
{
    struct call *call = import->call;
    json_count(&call->json, "converted", import->converted);
    json_count(&call->json, "not_converted", import->files - import->converted);
    say(call, "Converted %zu of %zu file%s.", import->converted, import->files,
        plural(import->files));
    if (import->blocker_count) {
        qsort(import->blockers, import->blocker_count, sizeof(struct blocker), most_files_first);
        say(call, "Files  Blocked by");
    }
    json_array(&call->json, "blocked_by");
    for (size_t i = 0; i < import->blocker_count; i++) {
        say(call, "%5zu  %s", import->blockers[i].files, import->blockers[i].type);
        json_object(&call->json, NULL);
        json_string(&call->json, "step", import->blockers[i].type);
        json_count(&call->json, "files", import->blockers[i].files);
        json_end(&call->json);
    }
    json_end(&call->json);
}

static rs_status import_folder(struct import *import, const char *folder, rs_error *err)
{
    struct call *call = import->call;
    char *roots[] = {checked(strdup(folder)), NULL};
    FTS *tree = checked(fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name));
    rs_status status = RS_OK;
    json_array(&call->json, "files");
    for (const FTSENT *entry; status == RS_OK && (entry = fts_read(tree));) {
        const char *name = entry->fts_path + strlen(folder);
        if (entry->fts_info == FTS_DNR)
            remark(call, "warning: %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && rs_import_takes(entry->fts_name))
            status = import_member(import, entry->fts_path, name + (*name == '/'), err);
    }
    json_end(&call->json);
    fts_close(tree);
    free(roots[0]);
    if (status != RS_OK)
        return status;
    if (!import->files)
        return usage_error(err, NULL, "%s holds no .ktr, .kjb or .hpl file", folder);
    show_table(import);
    if (import->converted < import->files)
        call->exit = import->converted ? EXIT_FLAGGED : EXIT_WRONG;
    return RS_OK;
}

/* A pipeline that becomes one job replaces the file that -o names; rs_import_save() replaces none.
 * Why any other cannot be converted is for that function to say. */
static rs_status replace_single_job(const char *path, const char *output, const char *database,
                                    rs_error *err)
{
    rs_job *job = NULL;
    const rs_import_options options = {.database = database};
    if (rs_job_import(&job, path, &options, &(rs_error){0}) != RS_OK)
        return RS_OK;
    const rs_status status = rs_job_save(job, output, err);
    rs_job_free(job);
    return status;
}

static rs_status run_import(struct call *call, rs_error *err)
{
    const char *path = call->args.operands[0];
    const char *output = option_value(&call->args, OPT_OUTPUT);
    const char *database = option_value(&call->args, OPT_DATABASE);
    struct stat about;
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    if ((!is_folder && same_file(path, output)) || (database && same_file(database, output)))
        return usage_error(err, "choose another name for the job", "the job would replace %s",
                           output);
    if (!is_folder && stat(output, &about) == 0 &&
        replace_single_job(path, output, database, err) != RS_OK)
        return err->status;

    struct import import = {.call = call};
    import.options =
        (rs_import_options){.database = database, .on_note = show_note, .context = &import};
    const rs_status status =
        is_folder ? import_folder(&import, path, err) : import_file(&import, path, output, err);
    for (size_t i = 0; i < import.blocker_count; i++)
        free(import.blockers[i].type);
    free(import.blockers);
    free(import.saved);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE|FOLDER",
    .summary = "Convert Kettle or Hop files into jobs",
    .details = "If any step cannot be converted, each such step is named and nothing is written.\n"
               "Where the job will behave differently, a note says so, here and in the job.\n"
               "For a folder, -o names the folder for the jobs, and a table ends the output.",
    .options = TAKES(OPT_OUTPUT) | TAKES(OPT_DATABASE),
    .required = TAKES(OPT_OUTPUT),
    .run = run_import,
};

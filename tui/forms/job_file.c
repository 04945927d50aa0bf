/* Opening, saving and recovering the job's file. */
#include "forms/job_file.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/runner.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"
#include "shell/screen.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define EDITOR_COMMAND "exec ${EDITOR:-${VISUAL:-vi}} \"$1\""

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Empty for a file that is not there. */
static struct phrase stamp(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return phrase("%s", "");
    return phrase("%jd %jd.%ld", (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                  file.st_mtim.tv_nsec);
}

static bool has_changed_elsewhere(const struct bench *bench, const char *path)
{
    return text_same(path, bench->path) && exists(path) &&
           !text_same(stamp(path).text, bench->stamp.text);
}

/* An XML file may be a source just as well: the root element tells. */
bool files_is_job(const char *path)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char head[8192] = "";
    bool is_read = fread(head, 1, sizeof head - 1, file) > 0;
    fclose(file);
    bool is_markup = head[strspn(head, "\xEF\xBB\xBF \t\r\n")] == '<';
    return rs_import_takes(path) || (is_read && is_markup && strstr(head, "<transformation"));
}

static void begin(struct bench *bench, rs_job *job, const char *path)
{
    passes_drop(bench);
    notes_clear(bench);
    edits_begin(bench, job, path);
    screen_show(bench, job_target(job) ? SCREEN_FIELDS : SCREEN_START);
}

void files_new(struct bench *bench)
{
    text_replace(&bench->source, NULL);
    text_replace(&bench->database, NULL);
    screens_close(bench);
    screens_open(bench);
    facts_close(bench);
    bench->facts = allocate(sizeof *bench->facts);
    begin(bench, rs_job_new(), NULL);
}

static struct phrase recovery_path(const char *path)
{
    return phrase("%s.recovered", path);
}

static void mend_file(struct bench *bench, void *context)
{
    terminal_lend(bench->terminal, EDITOR_COMMAND, context);
    files_open(bench, context);
}

static void keep_note(void *lines, const char *text)
{
    lines_split(lines, STYLE_WARNING, text);
}

static void import_pipeline(struct bench *bench, const char *path)
{
    struct lines notes = {0};
    rs_import_options options = {.on_note = keep_note, .context = &notes};
    rs_job *job = NULL;
    rs_error err;
    if (rs_job_import(&job, path, &options, &err) != RS_OK) {
        lines_error(&notes, &err);
        dialog_show(bench, "This pipeline cannot be converted", &notes);
        return;
    }
    notify(bench, STYLE_GOOD, "Converted %s. s saves it as a job.", path);
    begin(bench, job, NULL);
    if (notes.count)
        dialog_show(bench, "How the job differs from the pipeline", &notes);
}

void files_open(struct bench *bench, const char *path)
{
    static const struct answer answers[] = {{'E', "Edit it", mend_file}, {0}};
    rs_job *job = NULL;
    rs_error err;
    if (rs_import_takes(path)) {
        import_pipeline(bench, path);
    } else if (rs_job_load(&job, path, &err) == RS_OK) {
        bench->stamp = stamp(path);
        begin(bench, job, path);
        if (exists(recovery_path(bench->path).text))
            notify(bench, STYLE_WARNING, "Edits that were never saved are in %s.",
                   recovery_path(bench->path).text);
    } else {
        struct lines lines = {0};
        lines_error(&lines, &err);
        dialog_ask(bench, "This job cannot be opened", &lines, answers, text_copy(path));
    }
}

/* A variable that goes into a connection's URL may be a password. */
static bool is_secret(const rs_job *job, const char *reference)
{
    const rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    for (; connection; connection = rs_element_next(connection, "connection"))
        if (strstr(text_or(rs_element_get(connection, "url"), ""), reference))
            return true;
    return false;
}

char *files_replay_command(const struct bench *bench)
{
    const struct workbench_options *options = bench->options;
    char *command = text_format("rowsmith run %s", shell_word(bench->path).text);
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        struct phrase name = phrase("%.*s", (int)strcspn(define, "="), define);
        if (is_secret(bench->job, phrase("${%s}", name.text).text))
            text_append(&command, " -D %s=...", name.text);
        else
            text_append(&command, " -D %s", shell_word(define).text);
    }
    if (bench->source)
        text_append(&command, " --source %s", shell_word(bench->source).text);
    if (bench->database && text_same(bench->database, options->database))
        text_append(&command, " --database %s",
                    shell_word(database_name(job_connection(bench->job)).text).text);
    return command;
}

struct phrase files_destination(const struct bench *bench)
{
    if (bench->path)
        return phrase("%s", bench->path);
    struct phrase stem = source_stem(bench->job);
    struct phrase path = phrase("%s.xml", stem.text);
    for (int n = 2; exists(path.text); n++)
        path = phrase("%s-%d.xml", stem.text, n);
    return path;
}

rs_status files_write(struct bench *bench, const char *path, rs_error *err)
{
    if (has_changed_elsewhere(bench, path))
        return refuse(err, "%s has been changed elsewhere. s asks before replacing it.", path);
    rs_status status = rs_job_save(bench->job, path, err);
    if (status != RS_OK)
        return status;
    bench->stamp = stamp(path);
    edits_saved(bench, path);
    char *command = files_replay_command(bench);
    notify(bench, STYLE_GOOD, "Saved. Replay it with: %s", command);
    if (bench->facts->job_error.status != RS_OK)
        notify(bench, STYLE_WARNING, "Saved, but it cannot run yet: %s",
               bench->facts->job_error.message);
    free(command);
    return RS_OK;
}

static void write_to(struct bench *bench, void *path)
{
    rs_error err;
    if (files_write(bench, path, &err) != RS_OK)
        notify_error(bench, &err);
}

static void replace(struct bench *bench, void *path)
{
    if (text_same(path, bench->path))
        bench->stamp = stamp(path);
    write_to(bench, path);
}

static void ask_to_replace(struct bench *bench, const char *path)
{
    static const struct answer answers[] = {{'y', "Replace", replace}, {0}};
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "%s %s.", path,
              text_same(path, bench->path) ? "has been changed elsewhere; :save-as keeps both"
                                           : "is there already");
    dialog_ask(bench, "Replace the file?", &lines, answers, text_copy(path));
}

static rs_status accept_name(struct bench *bench, const char *path, void *context, rs_error *err)
{
    (void)context;
    if (!*path)
        return refuse(err, "Type a name for the file.");
    if (!exists(path) || (text_same(path, bench->path) && !has_changed_elsewhere(bench, path)))
        return files_write(bench, path, err);
    if (!files_is_job(path) || rs_import_takes(path))
        return refuse(err, "%s is there already, and is not a job.", path);
    ask_to_replace(bench, path);
    return RS_OK;
}

static void offer_files(struct bench *bench, struct picker *picker, void *context)
{
    (void)bench, (void)context;
    if (picker->touched)
        picker_offer_files(picker, files_is_job);
}

void files_save_as(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Save the job as",
                                          .text = files_destination(bench).text,
                                          .offer = offer_files,
                                          .accept = accept_name});
}

void files_save(struct bench *bench)
{
    if (!bench->path)
        files_save_as(bench);
    else if (has_changed_elsewhere(bench, bench->path))
        ask_to_replace(bench, bench->path);
    else
        write_to(bench, files_destination(bench).text);
}

struct sequel {
    void (*then)(struct bench *bench);
};

static void go_on(struct bench *bench, void *context)
{
    const struct sequel *sequel = context;
    sequel->then(bench);
}

static void save_and_go_on(struct bench *bench, void *context)
{
    write_to(bench, files_destination(bench).text);
    if (!edits_unsaved(bench))
        go_on(bench, context);
}

void files_unless_unsaved(struct bench *bench, void (*then)(struct bench *bench))
{
    static const struct answer answers[] = {
        {'s', "Save", save_and_go_on}, {'d', "Discard", go_on}, {0}};
    if (!edits_unsaved(bench)) {
        then(bench);
        return;
    }
    struct sequel *sequel = allocate(sizeof *sequel);
    sequel->then = then;
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "The job has unsaved changes. Save them as %s?",
              files_destination(bench).text);
    dialog_ask(bench, "Unsaved job", &lines, answers, sequel);
}

static rs_status save_copy(const struct bench *bench, const char *path, rs_error *err)
{
    rs_job *copy = rs_job_copy(bench->job);
    rs_status status = rs_job_save(copy, path, err);
    rs_job_free(copy);
    return status;
}

/* Text that does not parse stays in its file, so that Cancel loses nothing either. */
static void edit_copy(struct bench *bench, void *path)
{
    static const struct answer answers[] = {{'E', "Edit again", edit_copy}, {0}};
    bool succeeded = terminal_lend(bench->terminal, EDITOR_COMMAND, path);
    rs_job *job = NULL;
    rs_error err;
    if (rs_job_load(&job, path, &err) != RS_OK) {
        struct lines lines = {0};
        lines_error(&lines, &err);
        lines_add(&lines, STYLE_PLAIN, "The job is as it was; your text stays in that file.");
        dialog_ask(bench, "The edited job cannot be read", &lines, answers, text_copy(path));
        return;
    }
    unlink(path);
    rs_job_move(job, files_destination(bench).text);
    edits_replace(bench, job);
    if (!succeeded)
        notify(bench, STYLE_WARNING, "The editor failed. Set $EDITOR to the one that you use.");
}

/* The copy is beside the job, so that its relative paths read the same. */
void files_edit(struct bench *bench)
{
    struct phrase path = phrase("%s.XXXXXX.xml", files_destination(bench).text);
    int file = mkstemps(path.text, strlen(".xml"));
    if (file < 0) {
        notify(bench, STYLE_BAD, "Cannot write %s: %s", path.text, strerror(errno));
        return;
    }
    close(file);
    rs_error err;
    if (save_copy(bench, path.text, &err) == RS_OK) {
        edit_copy(bench, path.text);
    } else {
        unlink(path.text);
        notify_error(bench, &err);
    }
}

void files_keep_recovery(struct bench *bench)
{
    if (!edits_unsaved(bench))
        return;
    struct phrase path = recovery_path(files_destination(bench).text);
    rs_error err;
    if (save_copy(bench, path.text, &err) == RS_OK)
        lines_add(&bench->farewell, STYLE_PLAIN, "Unsaved edits are kept in %s.", path.text);
    else
        lines_error(&bench->farewell, &err);
}

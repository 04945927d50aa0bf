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

static bool has_changed_elsewhere(const struct app *app, const char *path)
{
    return text_same(path, app->open_job->path) && exists(path) &&
           !text_same(stamp(path).text, app->open_job->stamp.text);
}

/* An XML file may be a job or a source: the root element decides. */
bool job_file_is_job(const char *path)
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

static void begin(struct app *app, rs_job *job, const char *path)
{
    runner_drop(app);
    notes_clear(app->open_job);
    undo_stack_begin(app->open_job, job, path);
    screen_show(app, job_target(job) ? SCREEN_FIELDS : SCREEN_START);
}

void job_file_new(struct app *app)
{
    text_replace(&app->open_job->source, NULL);
    text_replace(&app->open_job->database, NULL);
    screens_forget_job(app->ui);
    metadata_close(app);
    app->metadata = allocate(sizeof *app->metadata);
    begin(app, rs_job_new(), NULL);
}

static struct phrase recovery_path(const char *path)
{
    return phrase("%s.recovered", path);
}

static void edit_and_reopen(struct app *app, void *context)
{
    terminal_run_command(app->ui->terminal, EDITOR_COMMAND, context);
    job_file_open(app, context);
}

static void keep_note(void *lines, const char *text)
{
    lines_split(lines, STYLE_WARNING, text);
}

static void import_pipeline(struct app *app, const char *path)
{
    struct lines notes = {0};
    rs_import_options options = {.on_note = keep_note, .context = &notes};
    rs_job *job = NULL;
    rs_error err;
    if (rs_job_import(&job, path, &options, &err) != RS_OK) {
        lines_error(&notes, &err);
        dialog_show(app->ui, "This pipeline cannot be converted", &notes);
        return;
    }
    notify(app->messages, STYLE_GOOD, "Converted %s. s saves it as a job.", path);
    begin(app, job, NULL);
    if (notes.count)
        dialog_show(app->ui, "How the job differs from the pipeline", &notes);
}

void job_file_open(struct app *app, const char *path)
{
    static const struct answer answers[] = {{'E', "Edit it", edit_and_reopen}, {0}};
    rs_job *job = NULL;
    rs_error err;
    if (rs_import_takes(path)) {
        import_pipeline(app, path);
    } else if (rs_job_load(&job, path, &err) == RS_OK) {
        app->open_job->stamp = stamp(path);
        begin(app, job, path);
        if (exists(recovery_path(app->open_job->path).text))
            notify(app->messages, STYLE_WARNING, "Edits that were never saved are in %s.",
                   recovery_path(app->open_job->path).text);
    } else {
        struct lines lines = {0};
        lines_error(&lines, &err);
        dialog_ask(app->ui, "This job cannot be opened", &lines, answers, text_copy(path));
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

char *job_file_replay_command(const struct app *app)
{
    const struct workbench_options *options = app->options;
    char *command = text_format("rowsmith run %s", shell_word(app->open_job->path).text);
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        struct phrase name = phrase("%.*s", (int)strcspn(define, "="), define);
        if (is_secret(app->open_job->job, phrase("${%s}", name.text).text))
            text_append(&command, " -D %s=...", name.text);
        else
            text_append(&command, " -D %s", shell_word(define).text);
    }
    if (app->open_job->source)
        text_append(&command, " --source %s", shell_word(app->open_job->source).text);
    if (app->open_job->database && text_same(app->open_job->database, options->database))
        text_append(&command, " --database %s",
                    shell_word(database_name(job_connection(app->open_job->job)).text).text);
    return command;
}

struct phrase job_file_destination(const struct app *app)
{
    if (app->open_job->path)
        return phrase("%s", app->open_job->path);
    struct phrase stem = source_stem(app->open_job->job);
    struct phrase path = phrase("%s.xml", stem.text);
    for (int n = 2; exists(path.text); n++)
        path = phrase("%s-%d.xml", stem.text, n);
    return path;
}

rs_status job_file_write(struct app *app, const char *path, rs_error *err)
{
    if (has_changed_elsewhere(app, path))
        return refuse(err, "%s has been changed elsewhere. s asks before replacing it.", path);
    rs_status status = rs_job_save(app->open_job->job, path, err);
    if (status != RS_OK)
        return status;
    app->open_job->stamp = stamp(path);
    undo_stack_mark_saved(app->open_job, path);
    char *command = job_file_replay_command(app);
    notify(app->messages, STYLE_GOOD, "Saved. Replay it with: %s", command);
    if (app->metadata->job_error.status != RS_OK)
        notify(app->messages, STYLE_WARNING, "Saved, but it cannot run yet: %s",
               app->metadata->job_error.message);
    free(command);
    return RS_OK;
}

static void write_to(struct app *app, void *path)
{
    rs_error err;
    if (job_file_write(app, path, &err) != RS_OK)
        notify_error(app->messages, &err);
}

static void replace(struct app *app, void *path)
{
    if (text_same(path, app->open_job->path))
        app->open_job->stamp = stamp(path);
    write_to(app, path);
}

static void ask_to_replace(struct app *app, const char *path)
{
    static const struct answer answers[] = {{'y', "Replace", replace}, {0}};
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "%s %s.", path,
              text_same(path, app->open_job->path)
                  ? "has been changed elsewhere; :save-as keeps both"
                  : "already exists");
    dialog_ask(app->ui, "Replace the file?", &lines, answers, text_copy(path));
}

static rs_status accept_name(struct app *app, const char *path, void *context, rs_error *err)
{
    (void)context;
    if (!*path)
        return refuse(err, "Type a name for the file.");
    if (!exists(path) ||
        (text_same(path, app->open_job->path) && !has_changed_elsewhere(app, path)))
        return job_file_write(app, path, err);
    if (!job_file_is_job(path) || rs_import_takes(path))
        return refuse(err, "%s already exists, and is not a job.", path);
    ask_to_replace(app, path);
    return RS_OK;
}

static void offer_files(struct app *app, struct picker *picker, void *context)
{
    (void)app, (void)context;
    if (picker->touched)
        picker_offer_files(picker, job_file_is_job);
}

void job_file_save_as(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Save the job as",
                                        .text = job_file_destination(app).text,
                                        .offer = offer_files,
                                        .accept = accept_name});
}

void job_file_save(struct app *app)
{
    if (!app->open_job->path)
        job_file_save_as(app);
    else if (has_changed_elsewhere(app, app->open_job->path))
        ask_to_replace(app, app->open_job->path);
    else
        write_to(app, job_file_destination(app).text);
}

struct continuation {
    void (*then)(struct app *app);
};

static void proceed(struct app *app, void *context)
{
    const struct continuation *continuation = context;
    continuation->then(app);
}

static void save_and_proceed(struct app *app, void *context)
{
    write_to(app, job_file_destination(app).text);
    if (!undo_stack_has_unsaved(app->open_job))
        proceed(app, context);
}

void job_file_ask_if_unsaved(struct app *app, void (*then)(struct app *app))
{
    static const struct answer answers[] = {
        {'s', "Save", save_and_proceed}, {'d', "Discard", proceed}, {0}};
    if (!undo_stack_has_unsaved(app->open_job)) {
        then(app);
        return;
    }
    struct continuation *continuation = allocate(sizeof *continuation);
    continuation->then = then;
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "The job has unsaved changes. Save them as %s?",
              job_file_destination(app).text);
    dialog_ask(app->ui, "Unsaved job", &lines, answers, continuation);
}

static rs_status save_copy(const struct app *app, const char *path, rs_error *err)
{
    rs_job *copy = rs_job_copy(app->open_job->job);
    rs_status status = rs_job_save(copy, path, err);
    rs_job_free(copy);
    return status;
}

/* Text that does not parse stays in its file, so that Cancel loses nothing either. */
static void edit_copy(struct app *app, void *path)
{
    static const struct answer answers[] = {{'E', "Edit again", edit_copy}, {0}};
    bool succeeded = terminal_run_command(app->ui->terminal, EDITOR_COMMAND, path);
    rs_job *job = NULL;
    rs_error err;
    if (rs_job_load(&job, path, &err) != RS_OK) {
        struct lines lines = {0};
        lines_error(&lines, &err);
        lines_add(&lines, STYLE_PLAIN, "The job is unchanged; your text is kept in that file.");
        dialog_ask(app->ui, "The edited job cannot be read", &lines, answers, text_copy(path));
        return;
    }
    unlink(path);
    rs_job_move(job, job_file_destination(app).text);
    undo_stack_replace_job(app->open_job, job);
    if (!succeeded)
        notify(app->messages, STYLE_WARNING,
               "The editor failed. Set $EDITOR to the one that you use.");
}

/* The copy is beside the job, so that its relative paths read the same. */
void job_file_edit(struct app *app)
{
    struct phrase path = phrase("%s.XXXXXX.xml", job_file_destination(app).text);
    int file = mkstemps(path.text, strlen(".xml"));
    if (file < 0) {
        notify(app->messages, STYLE_BAD, "Cannot write %s: %s", path.text, strerror(errno));
        return;
    }
    close(file);
    rs_error err;
    if (save_copy(app, path.text, &err) == RS_OK) {
        edit_copy(app, path.text);
    } else {
        unlink(path.text);
        notify_error(app->messages, &err);
    }
}

void job_file_write_recovery(struct app *app)
{
    if (!undo_stack_has_unsaved(app->open_job))
        return;
    struct phrase path = recovery_path(job_file_destination(app).text);
    rs_error err;
    if (save_copy(app, path.text, &err) == RS_OK)
        lines_add(&app->messages->exit_summary, STYLE_PLAIN, "Unsaved edits are kept in %s.",
                  path.text);
    else
        lines_error(&app->messages->exit_summary, &err);
}

static void leave(struct app *app)
{
    app->ui->quitting = true;
}

static void stop_and_quit(struct app *app, void *context)
{
    (void)context;
    pass_stop(app->runner->run);
    job_file_ask_if_unsaved(app, leave);
}

void job_file_quit(struct app *app)
{
    static const struct answer answers[] = {{'y', "Stop and quit", stop_and_quit}, {0}};
    if (!pass_is_active(app->runner->run)) {
        job_file_ask_if_unsaved(app, leave);
        return;
    }
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "Stopping keeps committed batches and rolls back the open one.");
    dialog_ask(app->ui, "Stop the run?", &lines, answers, NULL);
}

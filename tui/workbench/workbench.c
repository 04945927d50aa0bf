/* The workbench's main loop. */
#include "workbench/workbench.h"

#include "forms/completion.h"
#include "forms/job_file.h"
#include "forms/lookup.h"
#include "forms/qualification.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/runner.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/history.h"
#include "screens/home.h"
#include "screens/rejects.h"
#include "screens/ruler.h"
#include "screens/run_confirm.h"
#include "screens/screens.h"
#include "screens/sequence.h"
#include "screens/start.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "shell/screen.h"
#include "widgets/safe.h"
#include "workbench/global_actions.h"

#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>

enum { TICK_MS = 100, BURST_MS = 30, EXIT_USAGE = 2 };

static const struct screen *const screens[SCREEN_COUNT] = {
    [SCREEN_QUALIFICATION] = &qualification_screen,
    [SCREEN_REJECTS] = &rejects_screen,
    [SCREEN_SOURCE] = &source_screen,
    [SCREEN_FIELDS] = &fields_screen,
    [SCREEN_RULES] = &rules_screen,
    [SCREEN_PREVIEW] = &preview_screen,
    [SCREEN_RUN] = &run_screen,
    [SCREEN_START] = &start_screen,
    [SCREEN_EDITOR] = &settings_screen,
    [SCREEN_CONNECTIONS] = &connections_screen,
    [SCREEN_HISTORY] = &history_screen,
    [SCREEN_CHANGES] = &changes_screen,
    [SCREEN_LOOKUP] = &lookup_screen,
    [SCREEN_PROPOSALS] = &proposals_screen,
    [SCREEN_HOME] = &home_screen,
    [SCREEN_SEQUENCE] = &sequence_screen,
    [SCREEN_RULER] = &ruler_screen,
};

static bool keys_must_wait(const struct app *app)
{
    return app->tasks->awaited || metadata_is_imminent(app->metadata) || history_is_imminent(app);
}

static void record_edits(struct app *app)
{
    if (undo_stack_record(app->open_job, app->ui->dialog != NULL))
        metadata_refresh(app, true);
}

static void update_all(struct app *app)
{
    record_edits(app);
    if (needs_job(app) && app->ui->tab != SCREEN_START)
        screen_show(app, SCREEN_START);
    run_confirm_update(app);
    frame_update(app);
}

/* Keys that come in a burst are all handled before anything is drawn. False if some may be left. */
static bool handle_keys(struct app *app)
{
    int64_t until_ms = clock_ms() + BURST_MS;
    struct key key;
    while (!keys_must_wait(app) && !app->ui->quitting && input_read(&key, &app->ui->input)) {
        screen_key(app, key);
        update_all(app);
        if (app->runner->when_paused || clock_ms() > until_ms)
            return false;
    }
    if (keys_must_wait(app) && input_hold(&app->ui->input, app->tasks->awaited != NULL))
        task_interrupt(app);
    return true;
}

static bool is_working(struct app *app)
{
    struct pass *run = app->runner->run;
    for (const struct task *task = app->tasks->first; task; task = task->next)
        if (task->kind && !(run && task == run->task && pass_is_paused(run)))
            return true;
    return false;
}

/* How long to wait for a key; -1 for ever. */
static int idle_ms(struct app *app)
{
    int refresh_ms = screen_current(app->ui)->refresh_ms;
    return is_working(app) ? TICK_MS : refresh_ms ? refresh_ms : -1;
}

static void loop(struct app *app)
{
    while (!terminal_ending()) {
        if (terminal_wants_suspend())
            global_actions_suspend(app);
        tasks_collect(app);
        runner_update(app);
        update_all(app);
        bool is_drained = handle_keys(app);
        if (app->ui->quitting)
            return;
        metadata_set_trial(app, screen_current(app->ui)->shows_trial &&
                                    !pass_is_active(app->runner->run));
        frame_draw(app);
        terminal_wait(app->ui->terminal, is_drained ? idle_ms(app) : 0);
    }
}

static bool names_database(const char *argument)
{
    return looks_like_database(argument) || strstr(argument, "://");
}

static bool is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* The folder's jobs are listed behind it, for Esc. */
static void open_sequence(struct app *app, const char *path)
{
    const struct workbench_options *options = app->options;
    if (options->source || options->argument_count > 1) {
        notify(app->messages, STYLE_BAD, "A sequence takes only -D and --database.");
        return;
    }
    struct phrase copy = phrase("%s", path);
    home_open_folder(app, dirname(copy.text));
    sequence_show(app, path, 0);
}

static void open_arguments(struct app *app)
{
    const struct workbench_options *options = app->options;
    const char *first = options->argument_count > 0 ? options->arguments[0] : NULL;
    const char *second = options->argument_count > 1 ? options->arguments[1] : NULL;
    bool is_job = first && job_file_is_job(first);
    app->open_job->source = text_copy(options->source);
    app->open_job->database =
        text_copy(is_job ? text_or(second, options->database) : options->database);
    undo_stack_begin(app->open_job, rs_job_new(), NULL);
    screen_show(app, SCREEN_START);
    bool may_be_folder =
        !second && !options->source && !options->database && (!first || is_folder(first));
    if (may_be_folder && home_open_folder(app, text_or(first, ".")))
        return;
    if (first && rs_sequence_takes(first))
        open_sequence(app, first);
    else if (is_job)
        job_file_open(app, first);
    else if (first && !second && !options->database && names_database(first))
        start_with(app, options->source, first);
    else
        start_with(app, text_or(first, options->source), text_or(second, options->database));
}

/* Wait for the run to stop, so that the exit summary can say what it committed. */
static void finish_work(struct app *app)
{
    pass_stop(app->runner->run);
    while (pass_is_active(app->runner->run)) {
        input_discard(&app->ui->input);
        terminal_wait(app->ui->terminal, TICK_MS);
        tasks_collect(app);
    }
    if (terminal_ending())
        job_file_write_recovery(app);
    if (app->open_job->path) {
        char *command = job_file_replay_command(app);
        lines_add(&app->messages->exit_summary, STYLE_PLAIN, "Replay this job with: %s", command);
        free(command);
    }
}

static void close_app(struct app *app)
{
    dialog_close(app->ui);
    screens_close(app->ui);
    runner_drop(app);
    metadata_close(app);
    tasks_close(app);
    runner_free(app->runner);
    notes_clear(app->open_job);
    undo_stack_close(app->open_job);
    free(app->open_job->source);
    free(app->open_job->database);
    lines_clear(&app->messages->notice);
    terminal_close(app->ui->terminal);
}

static void print_exit_summary(struct lines *exit_summary)
{
    for (size_t i = 0; i < exit_summary->count; i++) {
        const char *text = exit_summary->items[i].cells[0];
        safe_print(stdout, text, strlen(text));
        putchar('\n');
    }
    fflush(stdout);
    lines_clear(exit_summary);
}

static bool wants_color(enum workbench_color color)
{
    if (color == WORKBENCH_COLOR_AUTO)
        return !*text_or(getenv("NO_COLOR"), "");
    return color == WORKBENCH_COLOR_ALWAYS;
}

int workbench_main(const struct workbench_options *options)
{
    const char *why;
    struct ui ui = {.screens = screens, .global_actions = global_actions};
    ui.terminal = terminal_open(wants_color(options->color), options->mouse, &why);
    if (!ui.terminal) {
        fprintf(stderr,
                "rowsmith: %s\nTo run a job without the workbench, use `rowsmith run JOB`.\n", why);
        return EXIT_USAGE;
    }
    input_start(&ui.input);
    struct app app = {
        .options = options,
        .open_job =
            &(struct open_job){.defines = options->defines, .define_count = options->define_count},
        .metadata = allocate(sizeof *app.metadata),
        .runner = runner_new(),
        .tasks = &(struct tasks){.terminal = ui.terminal},
        .messages = &(struct messages){.height = 1},
        .ui = &ui,
    };
    screens_open(app.ui);
    open_arguments(&app);
    loop(&app);
    finish_work(&app);
    close_app(&app);
    print_exit_summary(&app.messages->exit_summary);
    if (terminal_ending())
        raise(terminal_ending());
    return terminal_ending() ? 128 + terminal_ending() : EXIT_SUCCESS;
}

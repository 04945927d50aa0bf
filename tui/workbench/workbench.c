/* The workbench's main loop. */
#include "workbench/workbench.h"

#include "forms/completion.h"
#include "forms/job_file.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "model/runner.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/run_confirm.h"
#include "screens/start.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "shell/screen.h"
#include "widgets/safe.h"

#include <signal.h>

enum { TICK_MS = 100, BURST_MS = 30, EXIT_USAGE = 2 };

static bool keys_must_wait(const struct bench *bench)
{
    return bench->awaited || facts_imminent(bench->facts);
}

static void notice_edits(struct bench *bench)
{
    if (edits_notice(bench))
        facts_review(bench, true);
}

static void catch_up(struct bench *bench)
{
    notice_edits(bench);
    if (needs_job(bench) && bench->tab != SCREEN_START)
        screen_show(bench, SCREEN_START);
    confirm_update(bench);
    frame_update(bench);
}

/* Keys that come in a burst are all handled before anything is drawn. False if some may be left. */
static bool handle_keys(struct bench *bench)
{
    int64_t until_ms = clock_ms() + BURST_MS;
    struct key key;
    while (!keys_must_wait(bench) && !bench->quitting && input_read(&key, &bench->input)) {
        screen_key(bench, key);
        catch_up(bench);
        if (bench->passes->when_parked || clock_ms() > until_ms)
            return false;
    }
    if (keys_must_wait(bench) && input_hold(&bench->input, bench->awaited != NULL))
        rs_monitor_cancel(bench->awaited->monitor);
    return true;
}

static bool is_working(struct bench *bench)
{
    struct pass *run = bench->passes->run;
    for (const struct task *task = bench->tasks; task; task = task->next)
        if (task->kind && !(run && task == run->task && pass_is_parked(run)))
            return true;
    return false;
}

static void loop(struct bench *bench)
{
    while (!terminal_ending()) {
        if (terminal_wants_suspend())
            screen_suspend(bench);
        tasks_collect(bench);
        passes_update(bench);
        catch_up(bench);
        bool is_drained = handle_keys(bench);
        if (bench->quitting)
            return;
        facts_try(bench,
                  screen_of(bench->screen)->shows_trial && !pass_is_active(bench->passes->run));
        frame_draw(bench);
        terminal_wait(bench->terminal, !is_drained ? 0 : is_working(bench) ? TICK_MS : -1);
    }
}

static bool names_database(const char *argument)
{
    return looks_like_database(argument) || strstr(argument, "://");
}

static void open_arguments(struct bench *bench)
{
    const struct workbench_options *options = bench->options;
    const char *first = options->argument_count > 0 ? options->arguments[0] : NULL;
    const char *second = options->argument_count > 1 ? options->arguments[1] : NULL;
    bool is_job = first && files_is_job(first);
    bench->source = text_copy(options->source);
    bench->database = text_copy(is_job ? text_or(second, options->database) : options->database);
    edits_begin(bench, rs_job_new(), NULL);
    screen_show(bench, SCREEN_START);
    if (is_job)
        files_open(bench, first);
    else if (first && !second && !options->database && names_database(first))
        start_with(bench, options->source, first);
    else
        start_with(bench, text_or(first, options->source), text_or(second, options->database));
}

/* A run is waited for, so that the farewell can say what it committed. */
static void wind_down(struct bench *bench)
{
    pass_stop(bench->passes->run);
    while (pass_is_active(bench->passes->run)) {
        input_discard(&bench->input);
        terminal_wait(bench->terminal, TICK_MS);
        tasks_collect(bench);
    }
    if (terminal_ending())
        files_keep_recovery(bench);
    if (bench->path) {
        char *command = files_replay_command(bench);
        lines_add(&bench->farewell, STYLE_PLAIN, "Replay this job with: %s", command);
        free(command);
    }
}

static void close_bench(struct bench *bench)
{
    dialog_close(bench);
    confirm_drop(bench);
    screens_close(bench);
    passes_drop(bench);
    facts_close(bench);
    tasks_close(bench);
    passes_free(bench->passes);
    notes_clear(bench);
    edits_close(bench);
    free(bench->source);
    free(bench->database);
    lines_clear(&bench->notice);
    terminal_close(bench->terminal);
}

static void say_farewell(struct lines *farewell)
{
    for (size_t i = 0; i < farewell->count; i++) {
        const char *text = farewell->items[i].cells[0];
        safe_print(stdout, text, strlen(text));
        putchar('\n');
    }
    fflush(stdout);
    lines_clear(farewell);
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
    struct bench bench = {.options = options, .message_height = 1};
    bench.terminal = terminal_open(wants_color(options->color), options->mouse, &why);
    if (!bench.terminal) {
        fprintf(stderr, "rowsmith: %s\nTo run a job with no screen, use `rowsmith run JOB`.\n",
                why);
        return EXIT_USAGE;
    }
    input_start(&bench.input);
    bench.facts = allocate(sizeof *bench.facts);
    bench.passes = passes_new();
    screens_open(&bench);
    open_arguments(&bench);
    loop(&bench);
    wind_down(&bench);
    close_bench(&bench);
    say_farewell(&bench.farewell);
    if (terminal_ending())
        raise(terminal_ending());
    return terminal_ending() ? 128 + terminal_ending() : EXIT_SUCCESS;
}

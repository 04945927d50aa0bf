/* The actions that every screen has, and the help that is made from the tables. */
#include "forms/job_file.h"
#include "model/metadata.h"
#include "model/runner.h"
#include "model/undo_stack.h"
#include "screens/preview.h"
#include "screens/run_confirm.h"
#include "shell/dialog.h"
#include "shell/screen.h"

static void show_source(struct bench *bench)
{
    screen_show(bench, SCREEN_SOURCE);
}

static void show_fields(struct bench *bench)
{
    screen_show(bench, SCREEN_FIELDS);
}

static void show_rules(struct bench *bench)
{
    screen_show(bench, SCREEN_RULES);
}

static void show_preview(struct bench *bench)
{
    screen_show(bench, SCREEN_PREVIEW);
}

static void show_run(struct bench *bench)
{
    screen_show(bench, SCREEN_RUN);
}

static void show_connections(struct bench *bench)
{
    screen_show(bench, SCREEN_CONNECTIONS);
}

static void show_history(struct bench *bench)
{
    screen_show(bench, SCREEN_HISTORY);
}

static const char *needs_past(const struct bench *bench)
{
    return edits_can_undo(bench) ? NULL : "There is no edit to undo. H lists runs to undo.";
}

static const char *needs_future(const struct bench *bench)
{
    return edits_can_redo(bench) ? NULL : "There is no edit to redo.";
}

static const char *needs_detail(const struct bench *bench)
{
    return screen_of(bench->screen)->describe ? NULL : "This screen has no detail pane.";
}

static void undo(struct bench *bench)
{
    edits_undo(bench);
    notify(bench, STYLE_PLAIN, "Undid the last edit; U redoes it.");
}

static void redo(struct bench *bench)
{
    edits_redo(bench);
    notify(bench, STYLE_PLAIN, "Redid the edit.");
}

static void redraw(struct bench *bench)
{
    canvas_forget();
    if (!bench->dialog) /* Its answer may need the facts that it was asked from. */
        screen_show(bench, bench->screen);
}

static void stop_process(struct bench *bench)
{
    terminal_suspend(bench->terminal);
}

void screen_suspend(struct bench *bench)
{
    passes_park(bench, stop_process);
}

static void edit_as_text(struct bench *bench)
{
    passes_park(bench, files_edit);
}

static void leave(struct bench *bench)
{
    bench->quitting = true;
}

static void stop_and_quit(struct bench *bench, void *context)
{
    (void)context;
    pass_stop(bench->passes->run);
    files_unless_unsaved(bench, leave);
}

void screen_quit(struct bench *bench)
{
    static const struct answer answers[] = {{'y', "Stop and quit", stop_and_quit}, {0}};
    if (!pass_is_active(bench->passes->run)) {
        files_unless_unsaved(bench, leave);
        return;
    }
    struct lines lines = {0};
    lines_add(&lines, STYLE_PLAIN, "Stopping keeps committed batches and rolls back the open one.");
    dialog_ask(bench, "Stop the run?", &lines, answers, NULL);
}

static void interrupt(struct bench *bench)
{
    if (pass_is_active(bench->passes->run))
        pass_stop(bench->passes->run);
    else if (pass_is_active(bench->passes->preview))
        pass_stop(bench->passes->preview);
    else
        notify(bench, STYLE_PLAIN, "Nothing is running. q quits.");
}

static void start_over(struct bench *bench)
{
    files_unless_unsaved(bench, files_new);
}

static void add_help(struct lines *lines, const char *heading, const struct action *actions)
{
    lines_row(lines, STYLE_KEY, "", heading, "", NULL);
    for (const struct action *action = actions; action->name; action++)
        lines_row(lines, STYLE_PLAIN, action->key ? key_label(action->key).text : "",
                  *action->name ? phrase(":%s", action->name).text : "", action->help, NULL);
    lines_row(lines, STYLE_PLAIN, "", "", "", NULL);
}

void screen_help(struct bench *bench)
{
    static const char *const widget_keys[][2] = {
        {"In lists", "Arrows or h j k l move; PgUp and PgDn turn a page; Home, End, g and G go to "
                     "the ends."},
        {"In text", "Ctrl-A and Ctrl-E go to the ends; Ctrl-U, Ctrl-K and Ctrl-W delete to the "
                    "start, to the end and a word; Tab completes; Esc restores the old value."},
    };
    const struct screen *screen = screen_of(bench->screen);
    struct lines lines = {0};
    add_help(&lines, screen->title, screen->actions);
    add_help(&lines, "Everywhere", common_actions);
    for (size_t i = 0; i < COUNT(widget_keys); i++)
        lines_row(&lines, STYLE_PLAIN, widget_keys[i][0], widget_keys[i][1], NULL);
    dialog_show(bench, "Help", &lines);
}

static void offer_commands(struct bench *bench, struct picker *picker, void *context)
{
    (void)context;
    const struct action *tables[] = {screen_of(bench->screen)->actions, common_actions};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const struct action *action = tables[i]; action->name; action++)
            picker_offer(picker, action->name, NULL, action->help);
}

static rs_status run_command(struct bench *bench, const char *name, void *context, rs_error *err)
{
    (void)context;
    const struct action *tables[] = {screen_of(bench->screen)->actions, common_actions};
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct action *action = tables[i]; action->name; action++) {
            if (text_same(action->name, name)) {
                action_run(bench, action);
                return RS_OK;
            }
        }
    }
    return refuse(err, "There is no such command.");
}

static void ask_command(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Command",
                                          .strict = true,
                                          .offer = offer_commands,
                                          .accept = run_command});
}

const struct action common_actions[] = {
    {"preview", 'p', "Preview", "See what a run would do, writing nothing", needs_engine,
     preview_start},
    {"save", 's', "Save", "Save the job", needs_job, files_save},
    {"run", 'R', "Run", "Run the job, after a confirmation", needs_engine, confirm_start},
    {"show-source", '1', NULL, "Source: the rows as they are read", needs_job, show_source},
    {"show-fields", '2', NULL, "Fields: what fills each column", needs_job, show_fields},
    {"show-rules", '3', NULL, "Rules: how rows are matched and written", needs_job, show_rules},
    {"show-preview", '4', NULL, "Preview: each row's outcome", needs_job, show_preview},
    {"show-run", '5', NULL, "Run: progress and the result", needs_job, show_run},
    {"undo", 'u', "Undo", "Undo the last edit", needs_past, undo},
    {"redo", 'U', NULL, "Redo the edit that was undone", needs_future, redo},
    {"connections", 'C', NULL, "Add, edit, test and browse databases", needs_job, show_connections},
    {"history", 'H', NULL, "List past runs, and undo the newest", needs_no_run, show_history},
    {"detail", 'v', NULL, "View the detail pane at full size", needs_detail, screen_enlarge_detail},
    {"edit", 'E', NULL, "Edit the job as XML in $EDITOR", needs_job, edit_as_text},
    {"save-as", 0, NULL, "Save the job under another name", needs_job, files_save_as},
    {"new", 0, NULL, "Start or open another job", needs_no_run, start_over},
    {"command", ':', NULL, "Pick any of these by name", NULL, ask_command},
    {"back", KEYS_ESCAPE, NULL, "Go back; this never quits", NULL, screen_back},
    {"stop", KEYS_CONTROL('C'), NULL, "Stop the run or the preview", NULL, interrupt},
    {"redraw", KEYS_CONTROL('L'), NULL, "Repaint, and notice changed files", NULL, redraw},
    {"suspend", KEYS_CONTROL('Z'), NULL, "Go to the shell until fg", NULL, screen_suspend},
    {"help", '?', "Help", "Show these keys; F1 does too", NULL, screen_help},
    {"quit", 'q', "Quit", "Quit, asking first if the job is unsaved", NULL, screen_quit},
    {0},
};

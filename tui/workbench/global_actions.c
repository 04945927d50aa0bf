/* The actions that work on every screen. */
#include "workbench/global_actions.h"

#include "forms/job_file.h"
#include "forms/other_source.h"
#include "model/metadata.h"
#include "model/runner.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/history.h"
#include "screens/home.h"
#include "screens/preview.h"
#include "screens/rejects.h"
#include "screens/run_confirm.h"
#include "shell/dialog.h"
#include "shell/help.h"
#include "shell/screen.h"

static void show_source(struct app *app)
{
    screen_show(app, SCREEN_SOURCE);
}

static void show_fields(struct app *app)
{
    screen_show(app, SCREEN_FIELDS);
}

static void show_rules(struct app *app)
{
    screen_show(app, SCREEN_RULES);
}

static void show_preview(struct app *app)
{
    screen_show(app, SCREEN_PREVIEW);
}

static void show_run(struct app *app)
{
    screen_show(app, SCREEN_RUN);
}

static void show_connections(struct app *app)
{
    screen_show(app, SCREEN_CONNECTIONS);
}

static void show_history(struct app *app)
{
    history_show(app, false);
}

static void show_rejects(struct app *app)
{
    rejects_show(app, NULL);
}

/* Jobs and Sequence are about other files than the open job, whose name they do not show. */
static const char *needs_job_in_view(const struct app *app)
{
    bool is_hidden = app->ui->screen == SCREEN_HOME || app->ui->screen == SCREEN_SEQUENCE;
    return is_hidden ? "Open a job first." : needs_job(app);
}

static const char *needs_idle_job_in_view(const struct app *app)
{
    return text_or(needs_job_in_view(app), needs_no_run(app));
}

static const char *needs_runnable_job_in_view(const struct app *app)
{
    return text_or(needs_job_in_view(app), needs_engine(app));
}

/* On a screen about runs, "Undo" would be taken to mean the run. */
static const char *needs_editing_screen(const struct app *app)
{
    if (app->ui->screen == SCREEN_RUN)
        return "H lists runs to undo. To undo or redo an edit, go to Fields first.";
    if (app->ui->screen == SCREEN_HOME || app->ui->screen == SCREEN_SEQUENCE)
        return "Open a job first.";
    if (app->ui->screen == SCREEN_REJECTS)
        return "Enter changes a cell back. To undo or redo an edit of the job, go to Fields first.";
    if (app->ui->screen == SCREEN_HISTORY || app->ui->screen == SCREEN_CHANGES)
        return "z in History undoes a run. To undo or redo an edit, go to Fields first.";
    return NULL;
}

static const char *needs_undo_step(const struct app *app)
{
    if (needs_editing_screen(app))
        return needs_editing_screen(app);
    return undo_stack_can_undo(app->open_job) ? NULL
                                              : "There is no edit to undo. H lists runs to undo.";
}

static const char *needs_redo_step(const struct app *app)
{
    if (needs_editing_screen(app))
        return needs_editing_screen(app);
    return undo_stack_can_redo(app->open_job) ? NULL : "There is no edit to redo.";
}

static const char *needs_detail(const struct app *app)
{
    return screen_current(app->ui)->describe ? NULL : "This screen has no detail pane.";
}

static void undo(struct app *app)
{
    undo_stack_undo(app->open_job);
    notify(app->messages, STYLE_PLAIN, "Undid the last edit; U redoes it.");
}

static void redo(struct app *app)
{
    undo_stack_redo(app->open_job);
    notify(app->messages, STYLE_PLAIN, "Redid the edit.");
}

static void redraw(struct app *app)
{
    canvas_invalidate();
    if (!app->ui->dialog) /* An open dialog may point into the metadata. */
        screen_show(app, app->ui->screen);
}

static void stop_process(struct app *app)
{
    terminal_suspend(app->ui->terminal);
}

void global_actions_suspend(struct app *app)
{
    runner_pause_then(app, stop_process);
}

static void edit_as_text(struct app *app)
{
    runner_pause_then(app, job_file_edit);
}

static void interrupt(struct app *app)
{
    if (pass_is_active(app->runner->run))
        pass_stop(app->runner->run);
    else if (pass_is_active(app->runner->preview))
        pass_stop(app->runner->preview);
    else
        notify(app->messages, STYLE_PLAIN, "Nothing is running. q quits.");
}

static bool is_connecting(const struct pass *pass)
{
    return pass_is_active(pass) &&
           text_same(rs_monitor_read(pass->task->monitor).activity, RS_ACTIVITY_CONNECTING);
}

static const char *needs_connecting(const struct app *app)
{
    bool waits = is_connecting(app->runner->run) || is_connecting(app->runner->preview);
    return waits ? NULL : "No run or preview is waiting for a server.";
}

static void start_over(struct app *app)
{
    job_file_ask_if_unsaved(app, job_file_new);
}

static void offer_commands(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const struct action *tables[] = {screen_current(app->ui)->actions, global_actions};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const struct action *action = tables[i]; action->name; action++)
            picker_offer(picker, action->name, NULL, action->help);
}

static rs_status run_command(struct app *app, const char *name, void *context, rs_error *err)
{
    (void)context;
    const struct action *tables[] = {screen_current(app->ui)->actions, global_actions};
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct action *action = tables[i]; action->name; action++) {
            if (text_same(action->name, name)) {
                action_run(app, action);
                return RS_OK;
            }
        }
    }
    return refuse(err, "There is no such command.");
}

static void ask_command(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Command",
                                        .strict = true,
                                        .offer = offer_commands,
                                        .accept = run_command});
}

const struct action global_actions[] = {
    {"preview", 'p', "Preview", "See what a run would do, writing nothing",
     needs_runnable_job_in_view, preview_start},
    {"save", 's', "Save", "Save the job", needs_job_in_view, job_file_save},
    {"run", 'R', "Run", "Run the job, after a confirmation", needs_runnable_job_in_view,
     run_confirm_start},
    {"show-source", '1', NULL, "Source: the rows as they are read", needs_job, show_source},
    {"show-fields", '2', NULL, "Fields: what fills each column", needs_job, show_fields},
    {"show-rules", '3', NULL, "Rules: how rows are matched and written", needs_job, show_rules},
    {"show-preview", '4', NULL, "Preview: each row's outcome", needs_job, show_preview},
    {"show-run", '5', NULL, "Run: progress and the result", needs_job, show_run},
    {"undo", 'u', "Undo", "Undo the last edit", needs_undo_step, undo},
    {"redo", 'U', NULL, "Redo the edit that was undone", needs_redo_step, redo},
    {"connections", 'C', NULL, "Add, edit, test and browse databases", needs_job, show_connections},
    {"history", 'H', NULL, "List past runs and what they changed; undo one", needs_idle_job_in_view,
     show_history},
    {"rejects-to-fix", 'r', NULL, "Fix the rows that runs have rejected, and load them",
     needs_idle_job_in_view, show_rejects},
    {"other-file", 'o', NULL, "Try the job on another file", needs_idle_job_in_view,
     other_source_ask},
    {"jobs", 'J', NULL, "List this folder's jobs, and how each last ran", NULL, home_show},
    {"detail", 'v', NULL, "View the detail pane at full size", needs_detail, screen_enlarge_detail},
    {"edit", 'E', NULL, "Edit the job as XML in $EDITOR", needs_job_in_view, edit_as_text},
    {"save-as", 0, NULL, "Save the job under another name", needs_job_in_view, job_file_save_as},
    {"new", 0, NULL, "Start or open another job", needs_no_run, start_over},
    {"command", ':', NULL, "Run a command by name", NULL, ask_command},
    {"stop-connecting", KEYS_ESCAPE, "Stop", "Stop waiting for a server that does not answer",
     needs_connecting, interrupt},
    {"back", KEYS_ESCAPE, NULL, "Go back; this never quits", NULL, screen_back},
    {"stop", KEYS_CONTROL('C'), NULL, "Stop the run or the preview", NULL, interrupt},
    {"redraw", KEYS_CONTROL('L'), NULL, "Redraw the screen and check for changed files", NULL,
     redraw},
    {"suspend", KEYS_CONTROL('Z'), NULL, "Go to the shell until fg", NULL, global_actions_suspend},
    {"help", '?', "Help", "Show these keys; F1 does too", NULL, help_show},
    {"quit", 'q', "Quit", "Quit, asking first if the job is unsaved", NULL, job_file_quit},
    {0},
};

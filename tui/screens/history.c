/* History: the job's past runs, undoing the newest, and verifying checksums. */
#include "screens/history.h"

#include "forms/logged_run.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/run_history.h"
#include "model/runner.h"
#include "model/task.h"
#include "screens/changes.h"
#include "screens/history_list.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"

enum { FINDINGS_SHOWN = 200 };

/* What a worker is asked to do, and what it finds. */
struct request {
    rs_run_options options;
    bool repairs;
    struct phrase started; /* Of the run that is undone. */
    struct lines findings;
    uint64_t kinds[RS_FINDING_DRIFTED + 1];
    rs_verification verification;
    rs_error error;
};

struct history {
    struct run_history past;
    bool is_from_home;
    unsigned epoch;
    struct list list;
};

static struct history *self(const struct app *app)
{
    return app->ui->states[SCREEN_HISTORY];
}

static struct request *new_request(const struct app *app, bool dry_run)
{
    struct request *request = allocate(sizeof *request);
    request->options = (rs_run_options){
        .dry_run = dry_run, .memory_bytes = app->options->memory_bytes, .context = request};
    return request;
}

static void free_request(void *data)
{
    struct request *request = data;
    lines_clear(&request->findings);
    free(request);
}

static struct request *request_of(const struct task *task)
{
    struct request *request = task->data;
    request->options.monitor = task->monitor;
    return request;
}

static void keep_run(void *context, const rs_past_run *run)
{
    struct request *request = context;
    request->started = phrase("%s", run->started);
}

static void keep_finding(void *context, const rs_finding *finding)
{
    struct request *request = context;
    request->kinds[finding->kind]++;
    if (finding->reason && request->findings.count < FINDINGS_SHOWN)
        lines_row(&request->findings, STYLE_PLAIN, finding->table, finding->key, finding->reason,
                  NULL);
}

void history_show(struct app *app, bool from_home)
{
    self(app)->is_from_home = from_home;
    self(app)->epoch = 0;
    screen_show(app, SCREEN_HISTORY);
}

bool history_is_imminent(const struct app *app)
{
    const struct run_history *past = &self(app)->past;
    return app->ui->screen == SCREEN_HISTORY &&
           (task_is_imminent(past->reading_log) || task_is_imminent(past->reading_journal));
}

static void update(struct app *app, struct area area)
{
    struct history *history = self(app);
    if (history->epoch != app->metadata->epoch && app->open_job->path)
        run_history_read(app, &history->past);
    history->epoch = app->open_job->path ? app->metadata->epoch : 0;
    list_fit(&history->list, history->past.count, area.height - 2);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static struct past_run current(const struct app *app)
{
    const struct history *history = self(app);
    return history->list.cursor < history->past.count ? history->past.runs[history->list.cursor]
                                                      : (struct past_run){0};
}

static void draw(const struct app *app, struct area area)
{
    history_list_draw(&self(app)->past, &self(app)->list, area);
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct past_run run = current(app);
    if (run.logged)
        logged_run_detail(detail, run.logged);
    else if (run.journalled)
        lines_row(detail, STYLE_PLAIN, "Source", run.journalled->source, NULL);
    if (run.journalled && run.journalled->undone)
        lines_add(detail, STYLE_STRONG, "This run has been undone.");
}

static bool keeps(const struct app *app, const char *element)
{
    return rs_element_child(rs_job_root(app->open_job->job), element) != NULL;
}

static const char *needs_journal(const struct app *app)
{
    const struct run_history *past = &self(app)->past;
    if (past->undoable || keeps(app, "journal"))
        return NULL;
    return past->reading_journal ? "The journal is still being read."
                                 : "This job keeps no journal. Turn it on in Rules.";
}

static const char *needs_journalled_run(const struct app *app)
{
    if (current(app).journalled)
        return NULL;
    if (self(app)->past.reading_journal)
        return "The journal is still being read.";
    if (self(app)->past.journal_error)
        return "The journal cannot be read.";
    return text_or(needs_journal(app),
                   current(app).logged ? "This run wrote nothing, or is too old for the journal."
                                       : "There is no run under the cursor.");
}

static const char *needs_run_to_undo(const struct app *app)
{
    const rs_past_run *run = current(app).journalled;
    if (!run)
        return needs_journalled_run(app);
    if (run != self(app)->past.undoable)
        return run->undone ? "This run has been undone." : "Undo the later runs first.";
    return needs_no_run(app);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct run_history *past = &self(app)->past;
    const struct past_run run = current(app);
    if (run.logged)
        logged_run_describe(message, "This run", run.logged);
    else if (run.journalled)
        lines_add(message, STYLE_PLAIN, "This run read %s.", run.journalled->source);
    else if (!past->reading_log && !past->reading_journal)
        lines_add(message, STYLE_PLAIN, "No run is recorded.");
    if (past->log_error)
        lines_split(message, STYLE_BAD, past->log_error);
    if (past->reading_journal && !past->count)
        describe_progress(message, past->reading_journal, "Reading the journal");
    else if (past->journal_error)
        lines_error(message, past->journal_error);
    else if (!past->count && needs_journal(app))
        lines_add(message, STYLE_WARNING, "%s", needs_journal(app));
}

/* Conflicting rows are a result to show, not a failure. */
static rs_status undo(struct task *task, rs_error *err)
{
    struct request *request = request_of(task);
    rs_status status = rs_job_undo(task->job, &request->options, keep_run, keep_finding, err);
    if (status != RS_EDATA || !request->findings.count)
        return status;
    request->error = *err;
    return RS_OK;
}

static void take_undo(struct app *app, struct task *task);

static const struct task_kind undoing = {"Undoing", undo, take_undo, free_request};

static void undo_confirmed(struct app *app, void *context)
{
    (void)context;
    task_await(app, &undoing, new_request(app, false));
}

static void ask_to_undo(struct app *app, struct lines *lines)
{
    static const struct answer answers[] = {{'y', "Undo", undo_confirmed}, {0}};
    lines_add(lines, STYLE_PLAIN, "Changes made by triggers are not undone.");
    dialog_ask(app->ui, "Undo the newest run?", lines, answers, NULL);
}

static void take_undo(struct app *app, struct task *task)
{
    const struct request *request = task->data;
    struct lines lines = {0};
    struct phrase effect = phrase("%s removed, %s reverted, %s restored",
                                  counted(request->kinds[RS_FINDING_REMOVED], "row").text,
                                  number(request->kinds[RS_FINDING_REVERTED]).text,
                                  number(request->kinds[RS_FINDING_RESTORED]).text);
    const char *started = request->started.text;
    if (request->error.status != RS_OK) {
        lines_error(&lines, &request->error);
        lines_append(&lines, &request->findings);
        dialog_show(app->ui, "The run cannot be undone", &lines);
    } else if (request->options.dry_run) {
        lines_add(&lines, STYLE_STRONG, "The run of %s: %s.", started, effect.text);
        ask_to_undo(app, &lines);
    } else {
        notify(app->messages, STYLE_GOOD, "Undone: %s.", effect.text);
        lines_add(&app->messages->exit_summary, STYLE_PLAIN, "Undid the run of %s: %s.", started,
                  effect.text);
        if (app->runner->run)
            app->runner->run->has_undo_after = true;
        metadata_invalidate_database(app);
    }
}

/* On a server a dry run takes locks, so the question comes before any work. */
void history_undo(struct app *app)
{
    static const struct task_kind checking = {"Checking what an undo would change", undo, take_undo,
                                              free_request};
    if (is_server(job_connection(app->open_job->job)))
        ask_to_undo(app, &(struct lines){0});
    else
        task_await(app, &checking, new_request(app, true));
}

static rs_status verify(struct task *task, rs_error *err)
{
    struct request *request = request_of(task);
    return rs_job_verify(&request->verification, task->job, &request->options, request->repairs,
                         keep_finding, err);
}

static void take_verification(struct app *app, struct task *task);

static void start_verifying(struct app *app, bool repairs)
{
    static const struct task_kind kind = {"Verifying", verify, take_verification, free_request};
    struct request *request = new_request(app, false);
    request->repairs = repairs;
    if (repairs)
        task_await(app, &kind, request);
    else
        task_await_read_only(app, &kind, request);
}

static void repair(struct app *app, void *context)
{
    (void)context;
    start_verifying(app, true);
}

static void take_verification(struct app *app, struct task *task)
{
    static const struct answer answers[] = {{'y', "Clear their checksums", repair}, {0}};
    struct request *request = task->data;
    const rs_verification *found = &request->verification;
    if (request->repairs) {
        notify(app->messages, STYLE_GOOD, "The next run will write %s again.",
               counted(found->repaired, "row").text);
        metadata_invalidate_database(app);
    } else if (found->drifted) {
        dialog_ask(app->ui,
                   phrase("%s changed outside Rowsmith", counted(found->drifted, "row").text).text,
                   &request->findings, answers, NULL);
    } else {
        notify(app->messages, STYLE_GOOD, "Checked %s: none has drifted.",
               counted(found->checked, "row").text);
    }
}

static void look_for_drift(struct app *app)
{
    start_verifying(app, false);
}

static void show_changes(struct app *app)
{
    changes_show_run(app, current(app).journalled);
}

static void leave(struct app *app)
{
    screen_show(app, self(app)->is_from_home ? SCREEN_HOME : app->ui->tab);
}

static const struct action actions[] = {
    {"changes", KEYS_ENTER, "Changes", "List the rows that this run wrote", needs_journalled_run,
     show_changes},
    {"find-key", '/', "Find a key", "List what every run did to one key", needs_journal,
     changes_ask_key},
    {"undo-run", 'z', "Undo run", "Undo this run, after a confirmation", needs_run_to_undo,
     history_undo},
    {"verify", 'V', "Verify", "Find stored rows that do not match their checksum", needs_no_run,
     look_for_drift},
    {"done", KEYS_ESCAPE, "Back", "Go back", NULL, leave},
    {0},
};

static void release(void *state)
{
    run_history_clear(&((struct history *)state)->past);
}

const struct screen history_screen = {
    .title = "History",
    .is_outside_tabs = true,
    .detail_is_extra = true,
    .actions = actions,
    .state_size = sizeof(struct history),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

/* History: the runs in the journal, undoing the newest, and verifying checksums. */
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"

enum { FINDINGS_SHOWN = 200, NUMBER_WIDTH = 9 };

struct past_run {
    char *started, *source;
    rs_past_run about; /* Without its texts. */
};

/* What a worker is asked to do, and what it finds. */
struct request {
    rs_run_options options;
    bool repairs;
    struct past_run *runs;
    size_t run_count;
    struct lines findings;
    uint64_t kinds[RS_FINDING_DRIFTED + 1];
    rs_verification verification;
    rs_error error;
};

struct history {
    struct request *listed;
    struct task *reading;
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
    if (!request)
        return;
    for (size_t i = 0; i < request->run_count; i++) {
        free(request->runs[i].started);
        free(request->runs[i].source);
    }
    free(request->runs);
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
    request->runs = extend(request->runs, request->run_count, sizeof *request->runs);
    request->runs[request->run_count++] =
        (struct past_run){text_copy(run->started), text_copy(text_or(run->source, "")), *run};
}

static void keep_finding(void *context, const rs_finding *finding)
{
    struct request *request = context;
    request->kinds[finding->kind]++;
    if (finding->reason && request->findings.count < FINDINGS_SHOWN)
        lines_row(&request->findings, STYLE_PLAIN, finding->table, finding->key, finding->reason,
                  NULL);
}

static rs_status read_history(struct task *task, rs_error *err)
{
    return rs_job_history(task->job, &request_of(task)->options, keep_run, err);
}

static void take_history(struct app *app, struct task *task)
{
    struct history *history = self(app);
    free_request(history->listed);
    history->listed = task->data;
    task->data = NULL;
    if (task->status != RS_OK)
        history->listed->error = task->err;
}

static void update(struct app *app, struct area area)
{
    static const struct task_kind kind = {
        .work = read_history, .finish = take_history, .release = free_request};
    struct history *history = self(app);
    if (history->epoch != app->metadata->epoch && app->open_job->path)
        task_start(app, &history->reading, &kind, new_request(app, false));
    history->epoch = app->open_job->path ? app->metadata->epoch : 0;
    list_fit(&history->list, history->listed ? history->listed->run_count : 0, area.height - 2);
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void draw_columns(struct pen pen, enum style style, const char *const cells[6])
{
    pen_cell(&pen, 19, style, cells[0]);
    for (size_t i = 1; i <= 3; i++)
        pen_cell_right(&pen, NUMBER_WIDTH, style, cells[i]);
    pen_cell(&pen, 10, style, cells[4]);
    pen_text(&pen, style, cells[5]);
}

static void draw(const struct app *app, struct area area)
{
    const struct history *history = self(app);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_STRONG, "History");
    draw_columns(
        area_line(&area), STYLE_FAINT,
        (const char *[]){"Started (UTC)", "Inserted", "Updated", "Deleted", "State", "Source"});
    for (size_t i = history->list.top; i < list_end(&history->list); i++) {
        const struct past_run *run = &history->listed->runs[i];
        const rs_past_run *about = &run->about;
        draw_columns(list_line(&history->list, i, &area), about->undone ? STYLE_FAINT : STYLE_PLAIN,
                     (const char *[]){run->started, number(about->inserted).text,
                                      number(about->updated).text, number(about->deleted).text,
                                      about->undone     ? "undone"
                                      : about->finished ? "finished"
                                                        : "stopped",
                                      path_name(run->source)});
    }
}

static const char *needs_run_to_undo(const struct app *app)
{
    const struct request *listed = self(app)->listed;
    for (size_t i = 0; listed && i < listed->run_count; i++)
        if (!listed->runs[i].about.undone)
            return needs_no_run(app);
    return "There is no run to undo.";
}

static void hint(const struct app *app, struct lines *message)
{
    const struct history *history = self(app);
    if (history->reading)
        describe_progress(message, history->reading, "Reading the journal");
    else if (history->listed && history->listed->error.status != RS_OK)
        lines_error(message, &history->listed->error);
    else if (!needs_run_to_undo(app))
        lines_add(message, STYLE_PLAIN, "Runs are undone newest first. You are asked to confirm.");
    else if (!rs_element_child(rs_job_root(app->open_job->job), "journal"))
        lines_add(message, STYLE_WARNING, "This job keeps no journal. Turn it on in Rules.");
    else
        lines_add(message, STYLE_PLAIN, "There is no run to undo.");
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
    const char *started = request->run_count ? request->runs[0].started : "";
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
        metadata_invalidate_database(app);
    }
}

/* On a server a dry run takes locks, so the question comes before any work. */
static void start_undo(struct app *app)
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

static const struct action actions[] = {
    {"undo-run", KEYS_ENTER, "Undo the newest run", "Undo the newest run, after a confirmation",
     needs_run_to_undo, start_undo},
    {"verify", 'V', "Verify", "Find stored rows that do not match their checksum", needs_no_run,
     look_for_drift},
    {"done", KEYS_ESCAPE, "Back", "Go back", NULL, screen_back},
    {0},
};

static void release(void *state)
{
    struct history *history = state;
    task_cancel(&history->reading);
    free_request(history->listed);
}

const struct screen history_screen = {
    .title = "History",
    .actions = actions,
    .state_size = sizeof(struct history),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .hint = hint,
};

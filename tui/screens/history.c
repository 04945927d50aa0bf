/* History: the runs that the journal remembers, undoing the newest, and looking for drift. */
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "shell/screen.h"

enum { FINDINGS_SHOWN = 200, NUMBER_WIDTH = 9 };

struct past_run {
    char *started, *source;
    rs_past_run about; /* Without its texts. */
};

/* What a worker is asked to do, and what it finds. */
struct inquiry {
    rs_run_options options;
    bool repairs;
    struct past_run *runs;
    size_t run_count;
    struct lines findings;
    uint64_t kinds[RS_FINDING_DRIFTED + 1];
    rs_verification verification;
    rs_error refusal;
};

struct history {
    struct inquiry *listed;
    struct task *listing;
    unsigned epoch;
    struct list list;
};

static struct history *self(const struct bench *bench)
{
    return bench->states[SCREEN_HISTORY];
}

static struct inquiry *new_inquiry(const struct bench *bench, bool dry_run)
{
    struct inquiry *inquiry = allocate(sizeof *inquiry);
    inquiry->options = (rs_run_options){
        .dry_run = dry_run, .memory_bytes = bench->options->memory_bytes, .context = inquiry};
    return inquiry;
}

static void free_inquiry(void *data)
{
    struct inquiry *inquiry = data;
    if (!inquiry)
        return;
    for (size_t i = 0; i < inquiry->run_count; i++) {
        free(inquiry->runs[i].started);
        free(inquiry->runs[i].source);
    }
    free(inquiry->runs);
    lines_clear(&inquiry->findings);
    free(inquiry);
}

static struct inquiry *inquiry_of(const struct task *task)
{
    struct inquiry *inquiry = task->data;
    inquiry->options.monitor = task->monitor;
    return inquiry;
}

static void keep_run(void *context, const rs_past_run *run)
{
    struct inquiry *inquiry = context;
    inquiry->runs = extend(inquiry->runs, inquiry->run_count, sizeof *inquiry->runs);
    inquiry->runs[inquiry->run_count++] =
        (struct past_run){text_copy(run->started), text_copy(text_or(run->source, "")), *run};
}

static void keep_finding(void *context, const rs_finding *finding)
{
    struct inquiry *inquiry = context;
    inquiry->kinds[finding->kind]++;
    if (finding->reason && inquiry->findings.count < FINDINGS_SHOWN)
        lines_row(&inquiry->findings, STYLE_PLAIN, finding->table, finding->key, finding->reason,
                  NULL);
}

static rs_status read_history(struct task *task, rs_error *err)
{
    return rs_job_history(task->job, &inquiry_of(task)->options, keep_run, err);
}

static void take_history(struct bench *bench, struct task *task)
{
    struct history *history = self(bench);
    free_inquiry(history->listed);
    history->listed = task->data;
    task->data = NULL;
    if (task->status != RS_OK)
        history->listed->refusal = task->err;
}

static void update(struct bench *bench, struct area area)
{
    static const struct task_kind kind = {
        .work = read_history, .finish = take_history, .release = free_inquiry};
    struct history *history = self(bench);
    if (history->epoch != bench->facts->epoch && bench->path)
        task_start(bench, &history->listing, &kind, new_inquiry(bench, false));
    history->epoch = bench->path ? bench->facts->epoch : 0;
    list_fit(&history->list, history->listed ? history->listed->run_count : 0, area.height - 2);
}

static bool key(struct bench *bench, struct key pressed)
{
    return list_key(&self(bench)->list, pressed.code);
}

static void draw_columns(struct pen pen, enum style style, const char *const cells[6])
{
    pen_cell(&pen, 19, style, cells[0]);
    for (size_t i = 1; i <= 3; i++)
        pen_cell_right(&pen, NUMBER_WIDTH, style, cells[i]);
    pen_cell(&pen, 10, style, cells[4]);
    pen_text(&pen, style, cells[5]);
}

static void draw(const struct bench *bench, struct area area)
{
    const struct history *history = self(bench);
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

static const char *needs_run_to_undo(const struct bench *bench)
{
    const struct inquiry *listed = self(bench)->listed;
    for (size_t i = 0; listed && i < listed->run_count; i++)
        if (!listed->runs[i].about.undone)
            return needs_no_run(bench);
    return "There is no run to undo.";
}

static void hint(const struct bench *bench, struct lines *message)
{
    const struct history *history = self(bench);
    if (history->listing)
        describe_progress(message, history->listing, "Reading the journal");
    else if (history->listed && history->listed->refusal.status != RS_OK)
        lines_error(message, &history->listed->refusal);
    else if (!needs_run_to_undo(bench))
        lines_add(message, STYLE_PLAIN,
                  "Runs are undone newest first. You see the effect and are asked.");
    else if (!rs_element_child(rs_job_root(bench->job), "journal"))
        lines_add(message, STYLE_WARNING, "This job keeps no journal. Turn it on in Rules.");
    else
        lines_add(message, STYLE_PLAIN, "There is no run to undo.");
}

/* Rows that stand in the way are a finding to show, not a failure. */
static rs_status undo(struct task *task, rs_error *err)
{
    struct inquiry *inquiry = inquiry_of(task);
    rs_status status = rs_job_undo(task->job, &inquiry->options, keep_run, keep_finding, err);
    if (status != RS_EDATA || !inquiry->findings.count)
        return status;
    inquiry->refusal = *err;
    return RS_OK;
}

static void take_undo(struct bench *bench, struct task *task);

static const struct task_kind undoing = {"Undoing", undo, take_undo, free_inquiry};

static void undo_for_real(struct bench *bench, void *context)
{
    (void)context;
    task_await(bench, &undoing, new_inquiry(bench, false));
}

static void ask_to_undo(struct bench *bench, struct lines *lines)
{
    static const struct answer answers[] = {{'y', "Undo", undo_for_real}, {0}};
    lines_add(lines, STYLE_PLAIN, "What triggers did is not undone.");
    dialog_ask(bench, "Undo the newest run?", lines, answers, NULL);
}

static void take_undo(struct bench *bench, struct task *task)
{
    const struct inquiry *inquiry = task->data;
    struct lines lines = {0};
    struct phrase effect = phrase("%s removed, %s reverted, %s restored",
                                  counted(inquiry->kinds[RS_FINDING_REMOVED], "row").text,
                                  number(inquiry->kinds[RS_FINDING_REVERTED]).text,
                                  number(inquiry->kinds[RS_FINDING_RESTORED]).text);
    const char *started = inquiry->run_count ? inquiry->runs[0].started : "";
    if (inquiry->refusal.status != RS_OK) {
        lines_error(&lines, &inquiry->refusal);
        lines_append(&lines, &inquiry->findings);
        dialog_show(bench, "The run cannot be undone", &lines);
    } else if (inquiry->options.dry_run) {
        lines_add(&lines, STYLE_STRONG, "The run of %s: %s.", started, effect.text);
        ask_to_undo(bench, &lines);
    } else {
        notify(bench, STYLE_GOOD, "Undone: %s.", effect.text);
        lines_add(&bench->farewell, STYLE_PLAIN, "Undid the run of %s: %s.", started, effect.text);
        facts_forget_database(bench);
    }
}

/* On a server a rehearsal is a preview, which takes locks, so there the question comes first. */
static void start_undo(struct bench *bench)
{
    if (is_server(job_connection(bench->job)))
        ask_to_undo(bench, &(struct lines){0});
    else
        task_await(bench, &undoing, new_inquiry(bench, true));
}

static rs_status verify(struct task *task, rs_error *err)
{
    struct inquiry *inquiry = inquiry_of(task);
    return rs_job_verify(&inquiry->verification, task->job, &inquiry->options, inquiry->repairs,
                         keep_finding, err);
}

static void take_verification(struct bench *bench, struct task *task);

static void start_verifying(struct bench *bench, bool repairs)
{
    static const struct task_kind kind = {"Verifying", verify, take_verification, free_inquiry};
    struct inquiry *inquiry = new_inquiry(bench, false);
    inquiry->repairs = repairs;
    task_await(bench, &kind, inquiry);
}

static void repair(struct bench *bench, void *context)
{
    (void)context;
    start_verifying(bench, true);
}

static void take_verification(struct bench *bench, struct task *task)
{
    static const struct answer answers[] = {{'y', "Clear their checksums", repair}, {0}};
    struct inquiry *inquiry = task->data;
    const rs_verification *found = &inquiry->verification;
    if (inquiry->repairs) {
        notify(bench, STYLE_GOOD, "The next run will write %s again.",
               counted(found->repaired, "row").text);
        facts_forget_database(bench);
    } else if (found->drifted) {
        dialog_ask(
            bench,
            phrase("%s changed behind the checksum", counted(found->drifted, "row").text).text,
            &inquiry->findings, answers, NULL);
    } else {
        notify(bench, STYLE_GOOD, "Checked %s: none has drifted.",
               counted(found->checked, "row").text);
    }
}

static void look_for_drift(struct bench *bench)
{
    start_verifying(bench, false);
}

static const struct action actions[] = {
    {"undo-run", KEYS_ENTER, "Undo the newest run", "Take back the newest run, after asking",
     needs_run_to_undo, start_undo},
    {"verify", 'V', "Verify", "Find stored rows that no longer fit their checksum", needs_no_run,
     look_for_drift},
    {"done", KEYS_ESCAPE, "Back", "Go back", NULL, screen_back},
    {0},
};

static void release(void *state)
{
    struct history *history = state;
    task_abandon(&history->listing);
    free_inquiry(history->listed);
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

/* Start: choose a source, a database and a table, or a job that is already there. */
#include "screens/start.h"

#include "forms/completion.h"
#include "forms/descriptions.h"
#include "forms/draft.h"
#include "forms/editor.h"
#include "forms/job_file.h"
#include "forms/server_prompt.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "screens/home.h"
#include "screens/screens.h"
#include "screens/start_choices.h"
#include "screens/start_sample.h"
#include "shell/frame.h"
#include "shell/help.h"

#include <unistd.h>

enum step { STEP_SOURCE, STEP_DATABASE, STEP_TABLE, STEP_COUNT };

enum { LABEL_WIDTH = 12 };

struct start {
    enum step step;
    struct picker picker;      /* Of the current step. */
    char *answers[STEP_TABLE]; /* Of the earlier ones. */
    const void *ranked[2];     /* The profile and the catalog that the tables were ranked by. */
    char *table;               /* Chosen, and waiting until the whole source is read. */
};

static struct start *self(const struct app *app)
{
    return app->ui->states[SCREEN_START];
}

static void offer(struct app *app)
{
    struct start *start = self(app);
    picker_begin(&start->picker);
    if (start->step == STEP_SOURCE)
        start_offer_sources(&start->picker);
    else if (start->step == STEP_DATABASE)
        start_offer_databases(app, &start->picker);
    else
        completion_add_ranked_tables(app, &start->picker);
    start->picker.choosing |= !*start->picker.entry.text;
    start->ranked[0] = app->metadata->profile;
    start->ranked[1] = app->metadata->catalog;
}

static void go_to(struct app *app, enum step step)
{
    struct start *start = self(app);
    picker_clear(&start->picker);
    text_replace(&start->table, NULL);
    start->step = step;
    start->picker.strict = step == STEP_TABLE;
    entry_set(&start->picker.entry, step < STEP_TABLE ? start->answers[step] : NULL);
    offer(app);
    start->picker.choosing &= step == STEP_TABLE || !start->answers[step];
}

static const rs_note *weightiest(const rs_advice *advice)
{
    for (size_t i = 0; i < advice->count; i++)
        if (advice->notes[i].kind == RS_NOTE_WARNING)
            return &advice->notes[i];
    return &advice->notes[0];
}

/* A password stays in the override, where it is used but never saved or shown. */
static void take_database(struct app *app, const char *path_or_url)
{
    struct start *start = self(app);
    rs_error err;
    if (!text_same(path_or_url, start->answers[STEP_DATABASE])) {
        if (rs_draft_database(app->open_job->job, path_or_url, &err) != RS_OK) {
            notify_error(app->messages, &err);
            return;
        }
        char *bare = rs_url_without_password(path_or_url);
        if (start->answers[STEP_DATABASE] || !app->open_job->database)
            text_replace(&app->open_job->database,
                         text_same(bare, path_or_url) ? NULL : text_copy(path_or_url));
        rs_job_use_database(app->open_job->job, app->open_job->database);
        text_replace(&start->answers[STEP_DATABASE], bare);
    }
    go_to(app, STEP_TABLE);
    if (element_says(job_source(app->open_job->job), "type", "sql") && !app->metadata->profile)
        editor_open(app, job_source(app->open_job->job), "table");
}

/* Finding a source's layout may read many rows, or wait for a server. */
struct source_draft {
    char *path;
    char *database; /* The next step's answer, or NULL to ask for it. */
    bool wants_default_database;
    rs_advice *layout;
};

static void free_source_draft(void *data)
{
    struct source_draft *draft = data;
    free(draft->path);
    free(draft->database);
    rs_advice_free(draft->layout);
    free(draft);
}

static rs_status draft_source(struct task *task, rs_error *err)
{
    enum { ROWS_EXAMINED = 50000 };
    struct source_draft *draft = task->data;
    const char *why_not = why_once_only(draft->path);
    if (why_not)
        return refuse(err, "%s", why_not);
    rs_status status = rs_draft_source(task->job, draft->path, task->monitor, err);
    if (status == RS_OK)
        status = rs_draft_layout(&draft->layout, task->job, ROWS_EXAMINED, task->monitor, err);
    return status;
}

static void take_drafted_source(struct app *app, struct task *task)
{
    const struct source_draft *draft = task->data;
    undo_stack_replace_job(app->open_job, rs_job_copy(task->job));
    if (draft->layout->count)
        notify(app->messages, STYLE_WARNING, "%s", weightiest(draft->layout)->text);
    text_replace(&self(app)->answers[STEP_SOURCE], text_copy(draft->path));
    go_to(app, STEP_DATABASE);
    if (draft->database)
        take_database(app, draft->database);
    else if (draft->wants_default_database)
        take_database(app, phrase("%s.db", source_stem(app->open_job->job).text).text);
}

/* The path stays as typed text, so that it can be corrected after a failure or Esc. */
static void take_source(struct app *app, const char *path, const char *database,
                        bool wants_default_database)
{
    static const struct task_kind kind = {"Finding the source's layout", draft_source,
                                          take_drafted_source, free_source_draft};
    struct source_draft *draft = allocate(sizeof *draft);
    *draft = (struct source_draft){.path = text_copy(path),
                                   .database = text_copy(database),
                                   .wants_default_database = wants_default_database};
    entry_set(&self(app)->picker.entry, path);
    offer(app);
    task_await_read_only(app, &kind, draft);
}

void start_with(struct app *app, const char *source, const char *database)
{
    if (database)
        take_database(app, database);
    go_to(app, STEP_SOURCE);
    if (source)
        take_source(app, source, database, true);
}

static void take_sample(struct app *app)
{
    rs_error err;
    if (start_sample_create(&err) != RS_OK) {
        notify_error(app->messages, &err);
        return;
    }
    start_with(app, SAMPLE_SOURCE, SAMPLE_DATABASE);
    char *folder = getcwd(NULL, 0);
    lines_add(&app->messages->exit_summary, STYLE_PLAIN, "The sample's files are in %s.",
              text_or(folder, "."));
    free(folder);
}

static void take_query(struct app *app)
{
    rs_element_remove(job_source(app->open_job->job));
    setting_put(app, rs_element_add(rs_job_root(app->open_job->job), "source"), "type", "sql");
    text_replace(&self(app)->answers[STEP_SOURCE], text_copy(CHOICE_QUERY));
    go_to(app, STEP_DATABASE);
}

static void accept_source(struct app *app, const char *text)
{
    if (text_same(text, CHOICE_SAMPLE))
        take_sample(app);
    else if (text_same(text, CHOICE_QUERY))
        take_query(app);
    else if (job_file_is_job(text))
        job_file_open(app, text);
    else if (text_same(text, self(app)->answers[STEP_SOURCE]))
        go_to(app, STEP_DATABASE);
    else
        take_source(app, text, NULL, false);
}

static void accept_table(struct app *app, const char *text)
{
    struct start *start = self(app);
    if (start->table && !needs_metadata(app))
        draft_target(app, start->table);
    text_replace(&start->table, start->table ? NULL : text_copy(text));
}

static void open_source_settings(struct app *app)
{
    editor_open(app, job_source(app->open_job->job), NULL);
}

/* A source must exist, so text that names no file means the one file that it completes to. */
static void choose_only_match(struct picker *picker)
{
    if (picker->count == 1 && access(picker->entry.text, F_OK) != 0)
        picker->choosing = true;
}

static void accept(struct app *app)
{
    struct start *start = self(app);
    if (start->step == STEP_SOURCE)
        choose_only_match(&start->picker);
    const struct choice *choice = picker_choice(&start->picker);
    struct phrase text = phrase("%s", choice ? choice->value : start->picker.entry.text);
    for (size_t end = strlen(text.text); end > 0 && text.text[end - 1] == ' '; end--)
        text.text[end - 1] = '\0';
    if (start->step == STEP_TABLE && choice) {
        accept_table(app, choice->value);
    } else if (start->step == STEP_TABLE) {
        if (app->metadata->source_error.status != RS_OK)
            open_source_settings(app);
        else if (app->metadata->database_error.status != RS_OK)
            go_to(app, STEP_DATABASE);
    } else if (!*path_name(text.text) && !strstr(text.text, "://")) {
        picker_take(&start->picker);
        offer(app);
    } else if (start->step == STEP_SOURCE) {
        accept_source(app, text.text);
    } else if (is_server_choice(text.text)) {
        server_prompt_open(app, text.text, true, take_database);
    } else {
        take_database(app, text.text);
    }
}

static void update(struct app *app, struct area area)
{
    struct start *start = self(app);
    const struct metadata *metadata = app->metadata;
    if (!start->picker.entry.text)
        go_to(app, STEP_SOURCE);
    start->picker.list.height = (size_t)clamp(area.height - 8, 1, area.height);
    bool is_stale = start->ranked[0] != metadata->profile || start->ranked[1] != metadata->catalog;
    if (start->step == STEP_TABLE && is_stale) {
        size_t cursor = start->picker.list.cursor;
        offer(app);
        start->picker.list.cursor = cursor < start->picker.count ? cursor : 0;
    }
    if (start->table && !metadata->profiling)
        accept_table(app, NULL);
}

static bool key(struct app *app, struct key pressed)
{
    enum picker_effect effect = picker_key(&self(app)->picker, pressed);
    if (effect == PICKER_EDITED)
        offer(app);
    if (effect != PICKER_IGNORED)
        text_replace(&self(app)->table, NULL);
    return effect != PICKER_IGNORED;
}

static void draw_status(const struct app *app, struct area *area, enum step step)
{
    struct lines lines = {0};
    if (step == STEP_SOURCE && self(app)->answers[step])
        describe_source(app->metadata, &lines);
    else if (self(app)->answers[step])
        describe_database(app->metadata, &lines);
    const char *member = rs_element_get(job_source(app->open_job->job), "member");
    if (step == STEP_SOURCE && self(app)->answers[step] && member)
        lines_add(&lines, STYLE_PLAIN, "zip member %s; Ctrl-O chooses another", member);
    int width = area->width - LABEL_WIDTH - 2;
    struct area status =
        area_take_top(area, clamp(lines_height(&lines, width), 1, 5) + (area->height > 12));
    lines_draw(&lines, area_take_right(&status, width), 0);
    lines_clear(&lines);
}

static void draw(const struct app *app, struct area area)
{
    static const char *const labels[] = {"Source file", "Database", "Load into"};
    const struct start *start = self(app);
    struct pen typing = {0};
    for (enum step step = 0; step < STEP_COUNT; step++) {
        struct pen pen = area_line(&area);
        pen_cell(&pen, LABEL_WIDTH, step == start->step ? STYLE_KEY : STYLE_PLAIN, labels[step]);
        if (step == start->step)
            typing = pen;
        else if (step < STEP_TABLE)
            pen_text(&pen, STYLE_STRONG, text_or(start->answers[step], ""));
        if (step < STEP_TABLE)
            draw_status(app, &area, step);
    }
    area_rule(area_take_top(&area, 1));
    picker_draw_choices(&start->picker, area);
    entry_draw(&start->picker.entry, typing);
}

static void hint(const struct app *app, struct lines *message)
{
    static const char *const hints[] = {
        "Choose a file to load, or a job to open. Tab completes a path.",
        "Choose a database, or type a SQLite path or a server's URL.",
        "Choose a table. Type to narrow the list, or to name a new one."};
    const struct start *start = self(app);
    if (start->table) {
        describe_progress(message, app->metadata->profiling, "Reading the whole source");
        lines_add(message, STYLE_PLAIN, "Enter drafts from its first rows instead.");
    } else if (start->step == STEP_TABLE && app->metadata->source_error.status != RS_OK) {
        lines_add(message, STYLE_WARNING, "Ctrl-O opens the source's settings; Esc goes back.");
    } else if (start->step == STEP_TABLE && app->metadata->database_error.status != RS_OK) {
        lines_add(message, STYLE_WARNING, "Esc goes back to choose another database.");
    } else if (start->step == STEP_TABLE && metadata_is_of_forms(app->metadata)) {
        lines_add(message, STYLE_PLAIN, "Type the form's name: the server does not list them.");
    } else {
        lines_add(message, STYLE_PLAIN, "%s", hints[start->step]);
    }
}

static bool has_mistyped_url(const struct app *app)
{
    return app->metadata->database_error.status != RS_OK &&
           is_server(job_connection(app->open_job->job));
}

static void step_back(struct app *app)
{
    const struct start *start = self(app);
    enum step step = start->table || start->step == STEP_SOURCE ? start->step : start->step - 1;
    go_to(app, step);
    if (step == STEP_DATABASE && !has_mistyped_url(app)) {
        entry_set(&self(app)->picker.entry, NULL);
        offer(app);
    }
}

static const char *needs_source(const struct app *app)
{
    return job_source(app->open_job->job) ? NULL : "Choose a source first.";
}

static const char *needs_way_home(const struct app *app)
{
    return self(app)->step == STEP_SOURCE && needs_job(app) && home_has_jobs(app)
               ? NULL
               : "Esc goes to the previous field first.";
}

static const struct action actions[] = {
    {"continue", KEYS_ENTER, "Continue", "Accept this and continue", NULL, accept},
    {"back-to-jobs", KEYS_ESCAPE, "Jobs", "Go back to the list of jobs", needs_way_home, home_show},
    {"back", KEYS_ESCAPE, "Back", "Go to the previous field", NULL, step_back},
    {"previous", KEYS_BACK_TAB, NULL, "The same", NULL, step_back},
    {"settings", KEYS_CONTROL('O'), "Source settings",
     "Set the encoding, header row and other source settings", needs_source, open_source_settings},
    {"help", KEYS_F1, "Help", "Show these keys", NULL, help_show},
    {"quit", KEYS_CONTROL('C'), "Quit", "Quit", NULL, job_file_quit},
    {0},
};

static void release(void *state)
{
    struct start *start = state;
    picker_clear(&start->picker);
    for (size_t i = 0; i < COUNT(start->answers); i++)
        free(start->answers[i]);
    free(start->table);
}

const struct screen start_screen = {
    .title = "Start",
    .actions = actions,
    .state_size = sizeof(struct start),
    .release = release,
    .takes_text = true,
    .update = update,
    .key = key,
    .draw = draw,
    .hint = hint,
};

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
#include "screens/start_sample.h"
#include "shell/frame.h"
#include "shell/screen.h"

#include <unistd.h>

#define CHOICE_SAMPLE "(a sample)"
#define CHOICE_QUERY  "(a table or query)"

enum step { STEP_SOURCE, STEP_DATABASE, STEP_TABLE, STEP_COUNT };

enum { LABEL_WIDTH = 12 };

struct start {
    enum step step;
    struct picker picker;      /* Of the current step. */
    char *answers[STEP_TABLE]; /* Of the earlier ones. */
    const void *ranked[2];     /* The profile and the catalog that the tables were ranked by. */
    char *table;               /* Chosen, and waiting until the whole source is read. */
};

static struct start *self(const struct bench *bench)
{
    return bench->states[SCREEN_START];
}

static void offer_sources(struct picker *picker)
{
    picker_offer_files(picker, looks_like_source);
    for (size_t i = 0; i < picker->count; i++)
        if (looks_like_source(picker->choices[i].value) && files_is_job(picker->choices[i].value))
            text_replace(&picker->choices[i].help, text_copy("a job: open it"));
    if (*picker->entry.text)
        return;
    picker_insist(picker, CHOICE_QUERY, NULL, "read from a database");
    picker_insist(picker, CHOICE_SAMPLE, NULL, "try Rowsmith on made-up data");
}

/* The databases that the jobs in this folder use. */
static void offer_known_servers(struct picker *picker)
{
    struct picker files = {0};
    entry_set(&files.entry, "");
    picker_offer_files(&files, files_is_job);
    for (size_t i = 0; i < files.count; i++) {
        rs_job *job = NULL;
        rs_error err;
        if (rs_job_load(&job, files.choices[i].value, &err) == RS_OK &&
            is_server(job_connection(job)))
            picker_insist(picker, database_name(job_connection(job)).text, NULL,
                          phrase("as in %s", files.choices[i].value).text);
        rs_job_free(job);
    }
    picker_clear(&files);
}

static void offer_databases(const struct bench *bench, struct picker *picker)
{
    picker_offer_files(picker, looks_like_database);
    if (*picker->entry.text)
        return;
    size_t files = 0;
    while (files < picker->count && *path_name(picker->choices[files].value))
        files++;
    picker->list.cursor = files ? 0 : picker->count; /* A new file is likelier than a folder. */
    struct phrase fresh = phrase("%s.db", source_stem(bench->job).text);
    if (access(fresh.text, F_OK) != 0)
        picker_insist(picker, fresh.text, NULL, "a new SQLite file, made when you run");
    offer_known_servers(picker);
    picker_insist(picker, CHOICE_SERVER, NULL, "add a connection step by step");
}

static void offer(struct bench *bench)
{
    struct start *start = self(bench);
    picker_begin(&start->picker);
    if (start->step == STEP_SOURCE)
        offer_sources(&start->picker);
    else if (start->step == STEP_DATABASE)
        offer_databases(bench, &start->picker);
    else
        offer_ranked_tables(bench, &start->picker);
    start->picker.choosing |= !*start->picker.entry.text;
    start->ranked[0] = bench->facts->profile;
    start->ranked[1] = bench->facts->catalog;
}

static void go_to(struct bench *bench, enum step step)
{
    struct start *start = self(bench);
    picker_clear(&start->picker);
    text_replace(&start->table, NULL);
    start->step = step;
    start->picker.strict = step == STEP_TABLE;
    entry_set(&start->picker.entry, step < STEP_TABLE ? start->answers[step] : NULL);
    offer(bench);
    start->picker.choosing &= step == STEP_TABLE || !start->answers[step];
}

static rs_status draft_source(struct bench *bench, const char *path, rs_error *err)
{
    const char *why_not = why_once_only(path);
    return why_not ? refuse(err, "%s", why_not) : rs_draft_source(bench->job, path, NULL, err);
}

static void take_source(struct bench *bench, const char *path)
{
    struct start *start = self(bench);
    rs_error err;
    if (!text_same(path, start->answers[STEP_SOURCE]) && draft_source(bench, path, &err) != RS_OK) {
        entry_set(&start->picker.entry, path);
        offer(bench);
        notify_error(bench, &err);
        return;
    }
    text_replace(&start->answers[STEP_SOURCE], text_copy(path));
    go_to(bench, STEP_DATABASE);
}

/* A password stays in the stand-in, where it is used but never saved or shown. */
static void take_database(struct bench *bench, const char *path_or_url)
{
    struct start *start = self(bench);
    rs_error err;
    if (!text_same(path_or_url, start->answers[STEP_DATABASE])) {
        if (rs_draft_database(bench->job, path_or_url, &err) != RS_OK) {
            notify_error(bench, &err);
            return;
        }
        char *bare = rs_url_without_password(path_or_url);
        if (start->answers[STEP_DATABASE] || !bench->database)
            text_replace(&bench->database,
                         text_same(bare, path_or_url) ? NULL : text_copy(path_or_url));
        rs_job_use_database(bench->job, bench->database);
        text_replace(&start->answers[STEP_DATABASE], bare);
    }
    go_to(bench, STEP_TABLE);
    if (element_says(job_source(bench->job), "type", "sql") && !bench->facts->profile)
        editor_open(bench, job_source(bench->job), "table");
}

void start_with(struct bench *bench, const char *source, const char *database)
{
    go_to(bench, STEP_SOURCE);
    if (source)
        take_source(bench, source);
    if (self(bench)->step == STEP_DATABASE) {
        take_database(bench, text_or(database, phrase("%s.db", source_stem(bench->job).text).text));
    } else if (database) {
        struct phrase typed = phrase("%s", self(bench)->picker.entry.text);
        take_database(bench, database);
        go_to(bench, STEP_SOURCE);
        entry_set(&self(bench)->picker.entry, typed.text);
        offer(bench);
    }
}

static void take_sample(struct bench *bench)
{
    rs_error err;
    if (sample_enter(&err) != RS_OK) {
        notify_error(bench, &err);
        return;
    }
    start_with(bench, SAMPLE_SOURCE, SAMPLE_DATABASE);
    char *folder = getcwd(NULL, 0);
    lines_add(&bench->farewell, STYLE_PLAIN, "The sample's files are in %s.", text_or(folder, "."));
    free(folder);
}

static void take_query(struct bench *bench)
{
    rs_element_remove(job_source(bench->job));
    setting_put(bench, rs_element_add(rs_job_root(bench->job), "source"), "type", "sql");
    text_replace(&self(bench)->answers[STEP_SOURCE], text_copy(CHOICE_QUERY));
    go_to(bench, STEP_DATABASE);
}

static void accept_source(struct bench *bench, const char *text)
{
    if (text_same(text, CHOICE_SAMPLE))
        take_sample(bench);
    else if (text_same(text, CHOICE_QUERY))
        take_query(bench);
    else if (files_is_job(text))
        files_open(bench, text);
    else
        take_source(bench, text);
}

static void accept_table(struct bench *bench, const char *text)
{
    struct start *start = self(bench);
    if (start->table && !needs_facts(bench))
        draft_target(bench, start->table);
    text_replace(&start->table, start->table ? NULL : text_copy(text));
}

static void open_source_settings(struct bench *bench)
{
    editor_open(bench, job_source(bench->job), NULL);
}

static void accept(struct bench *bench)
{
    struct start *start = self(bench);
    const struct choice *choice = picker_choice(&start->picker);
    struct phrase text = phrase("%s", choice ? choice->value : start->picker.entry.text);
    for (size_t end = strlen(text.text); end > 0 && text.text[end - 1] == ' '; end--)
        text.text[end - 1] = '\0';
    if (start->step == STEP_TABLE && choice) {
        accept_table(bench, choice->value);
    } else if (start->step == STEP_TABLE) {
        if (bench->facts->source_error.status != RS_OK)
            open_source_settings(bench);
        else if (bench->facts->database_error.status != RS_OK)
            go_to(bench, STEP_DATABASE);
    } else if (!*path_name(text.text) && !strstr(text.text, "://")) {
        picker_take(&start->picker);
        offer(bench);
    } else if (start->step == STEP_SOURCE) {
        accept_source(bench, text.text);
    } else if (text_same(text.text, CHOICE_SERVER)) {
        server_ask(bench, true, take_database);
    } else {
        take_database(bench, text.text);
    }
}

static void update(struct bench *bench, struct area area)
{
    struct start *start = self(bench);
    const struct facts *facts = bench->facts;
    if (!start->picker.entry.text)
        go_to(bench, STEP_SOURCE);
    start->picker.list.height = (size_t)clamp(area.height - 8, 1, area.height);
    bool is_stale = start->ranked[0] != facts->profile || start->ranked[1] != facts->catalog;
    if (start->step == STEP_TABLE && is_stale) {
        size_t cursor = start->picker.list.cursor;
        offer(bench);
        start->picker.list.cursor = cursor < start->picker.count ? cursor : 0;
    }
    if (start->table && !facts->profiling)
        accept_table(bench, NULL);
}

static bool key(struct bench *bench, struct key pressed)
{
    enum picker_effect effect = picker_key(&self(bench)->picker, pressed);
    if (effect == PICKER_EDITED)
        offer(bench);
    if (effect != PICKER_IGNORED)
        text_replace(&self(bench)->table, NULL);
    return effect != PICKER_IGNORED;
}

static void describe_database(const struct bench *bench, struct lines *lines)
{
    const struct facts *facts = bench->facts;
    if (facts->cataloguing)
        describe_progress(lines, facts->cataloguing, "Opening");
    else if (facts->database_error.status != RS_OK)
        lines_error(lines, &facts->database_error);
    else if (facts->catalog && !facts->catalog->exists)
        lines_add(lines, STYLE_PLAIN, "a new file, made when you run the job");
    else if (facts->catalog)
        lines_add(lines, STYLE_PLAIN, "%s; only read until you run the job",
                  counted(facts->catalog->table_count, "table").text);
}

static void draw_status(const struct bench *bench, struct area *area, enum step step)
{
    struct lines lines = {0};
    if (step == STEP_SOURCE && self(bench)->answers[step])
        describe_source(bench, &lines);
    else if (self(bench)->answers[step])
        describe_database(bench, &lines);
    int width = area->width - LABEL_WIDTH - 2;
    struct area status =
        area_take_top(area, clamp(lines_height(&lines, width), 1, 5) + (area->height > 12));
    lines_draw(&lines, area_take_right(&status, width), 0);
    lines_clear(&lines);
}

static void draw(const struct bench *bench, struct area area)
{
    static const char *const labels[] = {"Source file", "Database", "Load into"};
    const struct start *start = self(bench);
    struct pen typing = {0};
    for (enum step step = 0; step < STEP_COUNT; step++) {
        struct pen pen = area_line(&area);
        pen_cell(&pen, LABEL_WIDTH, step == start->step ? STYLE_KEY : STYLE_PLAIN, labels[step]);
        if (step == start->step)
            typing = pen;
        else if (step < STEP_TABLE)
            pen_text(&pen, STYLE_STRONG, text_or(start->answers[step], ""));
        if (step < STEP_TABLE)
            draw_status(bench, &area, step);
    }
    area_rule(area_take_top(&area, 1));
    picker_draw_choices(&start->picker, area);
    entry_draw(&start->picker.entry, typing);
}

static void hint(const struct bench *bench, struct lines *message)
{
    static const char *const hints[] = {
        "Choose a file to load, or a job to open. Tab completes a path.",
        "Choose a database, or type a SQLite path or a postgresql:// URL.",
        "Choose a table. Type to narrow the list, or to name a new one."};
    const struct start *start = self(bench);
    if (start->table) {
        describe_progress(message, bench->facts->profiling, "Reading the whole source");
        lines_add(message, STYLE_PLAIN, "Enter drafts from its first rows instead.");
    } else if (start->step == STEP_TABLE && bench->facts->source_error.status != RS_OK) {
        lines_add(message, STYLE_WARNING, "Ctrl-O opens the source's settings; Esc goes back.");
    } else if (start->step == STEP_TABLE && bench->facts->database_error.status != RS_OK) {
        lines_add(message, STYLE_WARNING, "Esc goes back to choose another database.");
    } else {
        lines_add(message, STYLE_PLAIN, "%s", hints[start->step]);
    }
}

static bool has_mistyped_url(const struct bench *bench)
{
    return bench->facts->database_error.status != RS_OK && is_server(job_connection(bench->job));
}

static void step_back(struct bench *bench)
{
    const struct start *start = self(bench);
    enum step step = start->table || start->step == STEP_SOURCE ? start->step : start->step - 1;
    go_to(bench, step);
    if (step == STEP_DATABASE && !has_mistyped_url(bench)) {
        entry_set(&self(bench)->picker.entry, NULL);
        offer(bench);
    }
}

static const char *needs_source(const struct bench *bench)
{
    return job_source(bench->job) ? NULL : "Choose a source first.";
}

static const struct action actions[] = {
    {"continue", KEYS_ENTER, "Continue", "Take this, and go on", NULL, accept},
    {"back", KEYS_ESCAPE, "Back", "Go to the previous field", NULL, step_back},
    {"previous", KEYS_BACK_TAB, NULL, "The same", NULL, step_back},
    {"settings", KEYS_CONTROL('O'), "Source settings", "Set the encoding, header row and the like",
     needs_source, open_source_settings},
    {"help", KEYS_F1, "Help", "Show these keys", NULL, screen_help},
    {"quit", KEYS_CONTROL('C'), "Quit", "Quit", NULL, screen_quit},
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

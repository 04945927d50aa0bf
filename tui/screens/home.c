/* Jobs: how each job in a folder last ran, from the run logs alone. Trouble comes first. */
#include "screens/home.h"

#include "forms/job_file.h"
#include "forms/logged_run.h"
#include "model/runner.h"
#include "screens/history.h"
#include "screens/home_list.h"
#include "screens/rejects.h"
#include "screens/screens.h"
#include "screens/sequence.h"
#include "shell/frame.h"

#include <libgen.h>

enum { REFRESH_MS = 1000 };

struct listing {
    char *folder, *title;
    rs_overview *overview;
    const rs_job_status **jobs;
    size_t count;
    rs_error error;
};

struct home {
    char *folder; /* The one that the workbench was opened on, or NULL. */
    struct listing *listing;
    struct task *reading;
    int64_t read_at_ms;
    struct list list;
    bool is_on_sequence, is_on_broken_job;

    /* What to do once any unsaved edits are dealt with. */
    char *path_to_open;
    int key_to_press;
};

static struct home *self(const struct app *app)
{
    return app->ui->states[SCREEN_HOME];
}

static const rs_job_status *current(const struct app *app)
{
    const struct home *home = self(app);
    bool has_one = home->listing && home->list.cursor < home->listing->count;
    return has_one ? home->listing->jobs[home->list.cursor] : NULL;
}

static void free_listing(void *data)
{
    struct listing *listing = data;
    if (!listing)
        return;
    rs_overview_free(listing->overview);
    free((void *)listing->jobs);
    free(listing->folder);
    free(listing->title);
    free(listing);
}

static struct listing *new_listing(const char *folder)
{
    struct listing *listing = allocate(sizeof *listing);
    listing->folder = text_copy(folder);
    return listing;
}

static void fill_listing(struct listing *listing)
{
    listing->title = realpath(listing->folder, NULL);
    listing->overview = rs_overview_new(RUNS_CHARTED);
    rs_overview_add_path(listing->overview, listing->folder, &listing->error);
    const rs_job_status *job = NULL;
    for (rs_job_state state = 0; state <= RS_JOB_UNLOGGED; state++) {
        for (size_t i = 0; (job = rs_overview_at(listing->overview, i)); i++) {
            if (job->state != state)
                continue;
            listing->jobs = extend((void *)listing->jobs, listing->count, sizeof(rs_job_status *));
            listing->jobs[listing->count++] = job;
        }
    }
}

static rs_status read_listing(struct task *task, rs_error *err)
{
    (void)err;
    fill_listing(task->data);
    return RS_OK;
}

/* The cursor stays on its job, wherever that sorts. */
static void take_listing(struct app *app, struct task *task)
{
    struct home *home = self(app);
    struct listing *listing = task->data;
    const char *path = current(app) ? current(app)->path : app->open_job->path;
    for (size_t i = 0; i < listing->count; i++)
        if (text_same(listing->jobs[i]->path, path))
            home->list.cursor = i;
    task->data = home->listing;
    home->listing = listing;
    home->read_at_ms = clock_ms();
}

static const struct task_kind reading = {"Reading the run log", read_listing, take_listing,
                                         free_listing};

bool home_open_folder(struct app *app, const char *folder)
{
    struct listing *listing = new_listing(folder);
    fill_listing(listing);
    if (!listing->count) {
        free_listing(listing);
        return false;
    }
    *self(app) =
        (struct home){.folder = text_copy(folder), .listing = listing, .read_at_ms = clock_ms()};
    screen_show(app, SCREEN_HOME);
    return true;
}

void home_show(struct app *app)
{
    struct home *home = self(app);
    struct phrase path = phrase("%s", text_or(app->open_job->path, "."));
    screen_show(app, SCREEN_HOME);
    task_cancel(&home->reading);
    home->read_at_ms = clock_ms();
    task_await_read_only(app, &reading,
                         new_listing(home->folder ? home->folder : dirname(path.text)));
}

bool home_has_jobs(const struct app *app)
{
    return self(app)->listing && self(app)->listing->count;
}

/* A status's error may be only its log's. */
static bool is_broken(const rs_job_status *status)
{
    rs_job *job = NULL;
    rs_error err;
    bool fails = status->error && rs_job_load(&job, status->path, &err) != RS_OK;
    rs_job_free(job);
    return fails;
}

static void update(struct app *app, struct area area)
{
    struct home *home = self(app);
    if (home->listing && !home->reading && clock_ms() - home->read_at_ms >= REFRESH_MS)
        task_start(app, &home->reading, &reading, new_listing(home->listing->folder));
    list_fit(&home->list, home->listing ? home->listing->count : 0, area.height - 1);
    home->is_on_sequence = current(app) && rs_sequence_takes(current(app)->path);
    home->is_on_broken_job = current(app) && !home->is_on_sequence && is_broken(current(app));
}

static bool key(struct app *app, struct key pressed)
{
    return list_key(&self(app)->list, pressed.code);
}

static void draw_title(const struct app *app, struct pen pen)
{
    const struct listing *listing = self(app)->listing;
    if (!listing)
        return;
    uint64_t counts[RS_JOB_UNLOGGED + 1] = {0};
    for (size_t i = 0; i < listing->count; i++)
        counts[listing->jobs[i]->state]++;
    struct phrase summary = counted(listing->count, "job");
    const char *joint = ":";
    for (rs_job_state state = 0; state <= RS_JOB_RUNNING; state++) {
        if (!counts[state])
            continue;
        summary = phrase("%s%s %s %s%s%s", summary.text, joint, number(counts[state]).text,
                         state == RS_JOB_REJECTS ? "with " : "", rs_job_state_name(state),
                         state == RS_JOB_NEVER ? " run" : "");
        joint = ",";
    }
    const char *folder = text_or(listing->title, listing->folder);
    bool fits = text_width(folder) + 3 + text_width(summary.text) <= pen.right - pen.x;
    pen_text(&pen, STYLE_STRONG, fits ? folder : path_name(folder));
    pen_format(&pen, STYLE_PLAIN, "   %s", summary.text);
}

static void draw(const struct app *app, struct area area)
{
    if (home_has_jobs(app))
        home_list_draw(self(app)->listing->jobs, &self(app)->list, area);
}

static void describe(const struct app *app, struct lines *detail)
{
    const rs_job_status *job = current(app);
    if (!job)
        return;
    lines_add(detail, STYLE_STRONG, "%s", path_name(job->path));
    if (job->last)
        logged_run_detail(detail, job->last);
    lines_blank(detail);
    logged_run_list(detail, job);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct listing *listing = self(app)->listing;
    const rs_job_status *job = current(app);
    if (listing && listing->error.status != RS_OK)
        lines_error(message, &listing->error);
    else if (listing && !job)
        lines_add(message, STYLE_PLAIN, "No job is saved in this folder. + starts one.");
    else if (job && job->error)
        lines_split(message, STYLE_BAD, job->error);
    else if (job && job->last)
        logged_run_describe(
            message, phrase("%s, %s", job->name, logged_run_when(job->last).text).text, job->last);
    else if (job && job->state == RS_JOB_NEVER)
        lines_add(message, STYLE_PLAIN, "%s has no run in its log.", job->name);
    else if (job)
        lines_add(message, STYLE_PLAIN, "%s keeps no run log. Turn it on in Rules.", job->name);
    if (job && job->state == RS_JOB_LATE)
        lines_add(message, STYLE_WARNING, "No run has loaded its source within \"Late after\".");
}

static bool is_open(const struct app *app, const char *path)
{
    return text_same(path, app->open_job->path);
}

static const char *needs_idle(const struct app *app)
{
    return pass_is_active(app->runner->run) ? needs_no_run(app) : NULL;
}

static const char *needs_choice(const struct app *app)
{
    return current(app) ? needs_idle(app) : "There is no job under the cursor.";
}

static const char *needs_sound_choice(const struct app *app)
{
    return self(app)->is_on_broken_job ? "This job's file has an error; Enter shows it."
                                       : needs_choice(app);
}

static const char *needs_single_job(const struct app *app)
{
    return current(app) && self(app)->is_on_sequence
               ? "A sequence has none of its own; choose one of its jobs."
               : needs_sound_choice(app);
}

static void open_chosen(struct app *app)
{
    const struct home *home = self(app);
    if (!is_open(app, home->path_to_open)) {
        job_file_new(app);
        job_file_open(app, home->path_to_open);
    }
    if (!is_open(app, home->path_to_open)) {
        screen_show(app, SCREEN_HOME);
        return;
    }
    screen_show(app, app->ui->tab);
    if (home->key_to_press == 'H' && !needs_job(app))
        history_show(app, true);
    else if (home->key_to_press == 'r' && !needs_job(app))
        rejects_show(app, home_show);
    else if (home->key_to_press)
        action_run(app, action_for_key(app, home->key_to_press));
}

/* Open the job under the cursor, and then do what the global `code` does, unless that is 0. */
static void open_and_press(struct app *app, int code)
{
    struct home *home = self(app);
    text_replace(&home->path_to_open, text_copy(current(app)->path));
    home->key_to_press = code;
    if (rs_sequence_takes(home->path_to_open))
        sequence_show(app, home->path_to_open, code);
    else if (is_open(app, home->path_to_open))
        open_chosen(app);
    else
        job_file_ask_if_unsaved(app, open_chosen);
}

static void open_job(struct app *app)
{
    open_and_press(app, 0);
}

static void open_history(struct app *app)
{
    open_and_press(app, 'H');
}

static void open_rejects(struct app *app)
{
    open_and_press(app, 'r');
}

static void open_preview(struct app *app)
{
    open_and_press(app, 'p');
}

static void open_run(struct app *app)
{
    open_and_press(app, 'R');
}

static void new_job(struct app *app)
{
    job_file_ask_if_unsaved(app, job_file_new);
}

static void leave(struct app *app)
{
    if (!needs_job(app))
        screen_back(app);
}

static const struct action actions[] = {
    {"open", KEYS_ENTER, "Open", "Open this job", needs_choice, open_job},
    {"job-history", 'H', "History", "List this job's runs, and what they changed", needs_single_job,
     open_history},
    {"job-rejects", 'r', "Rejects", "Fix the rows that this job has rejected", needs_single_job,
     open_rejects},
    {"preview-job", 'p', "Preview", "Open this job and preview it", needs_sound_choice,
     open_preview},
    {"run-job", 'R', "Run", "Open this job and run it, after a confirmation", needs_sound_choice,
     open_run},
    {"new-job", '+', "New job", "Start a job from a file", needs_idle, new_job},
    {"leave", KEYS_ESCAPE, NULL, "Go back to the open job", NULL, leave},
    {0},
};

static void release(void *state)
{
    struct home *home = state;
    task_cancel(&home->reading);
    free_listing(home->listing);
    free(home->folder);
    free(home->path_to_open);
}

const struct screen home_screen = {
    .title = "Jobs",
    .actions = actions,
    .state_size = sizeof(struct home),
    .release = release,
    .outlives_job = true,
    .detail_is_extra = true,
    .own_keys_first = true,
    .refresh_ms = REFRESH_MS,
    .update = update,
    .key = key,
    .draw_title = draw_title,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

/* Moves between screens, and turns keys into their actions. */
#include "shell/screen.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/runner.h"
#include "shell/dialog.h"

const struct screen *screen_of(const struct ui *ui, enum screen_id id)
{
    return ui->screens[id];
}

const struct screen *screen_current(const struct ui *ui)
{
    return screen_of(ui, ui->screen);
}

void screen_show(struct app *app, enum screen_id id)
{
    app->ui->screen = id;
    app->runner->run_is_shown = id == SCREEN_RUN;
    if (id <= SCREEN_START)
        app->ui->tab = id;
    if (!pass_is_active(app->runner->run))
        metadata_refresh(app, false);
}

void screen_back(struct app *app)
{
    if (app->ui->screen != app->ui->tab)
        screen_show(app, app->ui->tab);
    else if (app->ui->screen != SCREEN_START)
        screen_show(app, SCREEN_FIELDS);
}

const char *action_why_disabled(const struct app *app, const struct action *action)
{
    return action->why_disabled ? action->why_disabled(app) : NULL;
}

void action_run(struct app *app, const struct action *action)
{
    const char *why = action_why_disabled(app, action);
    if (why)
        notify(app->messages, STYLE_WARNING, "%s", why);
    else
        action->run(app);
}

const struct action *action_for_key(const struct app *app, int code)
{
    const struct action *tables[] = {screen_current(app->ui)->actions, app->ui->global_actions};
    const struct action *disabled = NULL;
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct action *action = tables[i]; action->name; action++) {
            if (action->key == code && !action_why_disabled(app, action))
                return action;
            if (action->key == code && !disabled)
                disabled = action;
        }
    }
    return disabled;
}

/* These work even while a dialog is open. */
static bool is_for_terminal(int code)
{
    return code == KEYS_CONTROL('L') || code == KEYS_CONTROL('Z');
}

void screen_key(struct app *app, struct key key)
{
    const struct screen *screen = screen_current(app->ui);
    lines_clear(&app->messages->notice);
    if (app->ui->dialog && !is_for_terminal(key.code)) {
        dialog_key(app, key);
    } else if (key.pasted && !screen->takes_text) {
        notify(app->messages, STYLE_WARNING, "Text can be pasted only into a text field.");
    } else if (!(screen->key && screen->key(app, key)) && !key.pasted) {
        const struct action *action = action_for_key(app, key.code == KEYS_F1 ? '?' : key.code);
        if (action)
            action_run(app, action);
    }
}

void screen_next_problem(struct app *app)
{
    screen_current(app->ui)->go_to_problem(app, true);
}

void screen_previous_problem(struct app *app)
{
    screen_current(app->ui)->go_to_problem(app, false);
}

void screen_enlarge_detail(struct app *app)
{
    struct lines detail = {0};
    screen_current(app->ui)->describe(app, &detail);
    if (detail.count)
        dialog_show(app->ui, "Detail", &detail);
    else
        notify(app->messages, STYLE_WARNING, "The detail pane is empty.");
}

void screens_open(struct ui *ui)
{
    for (int id = 0; id < SCREEN_COUNT; id++)
        ui->states[id] = allocate(screen_of(ui, (enum screen_id)id)->state_size);
}

void screens_close(struct ui *ui)
{
    for (int id = 0; id < SCREEN_COUNT; id++) {
        const struct screen *screen = screen_of(ui, (enum screen_id)id);
        if (screen->release)
            screen->release(ui->states[id]);
        free(ui->states[id]);
    }
}

void screens_forget_job(struct ui *ui)
{
    for (int id = 0; id < SCREEN_COUNT; id++) {
        const struct screen *screen = screen_of(ui, (enum screen_id)id);
        if (screen->outlives_job)
            continue;
        if (screen->release)
            screen->release(ui->states[id]);
        memset(ui->states[id], 0, screen->state_size);
    }
}

const char *needs_job(const struct app *app)
{
    return job_target(app->open_job->job) ? NULL
                                          : "There is no job yet: choose a table to load into.";
}

const char *needs_no_run(const struct app *app)
{
    return pass_is_active(app->runner->run) ? "A run is under way: 5 shows it, Ctrl-C stops it."
                                            : needs_job(app);
}

const char *needs_engine(const struct app *app)
{
    return text_or(needs_no_run(app), needs_rereadable_source(app->metadata));
}

/* Moves between screens, and turns keys into their actions. */
#include "shell/screen.h"

#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/runner.h"
#include "shell/dialog.h"

const struct screen *screen_of(enum screen_id id)
{
    static const struct screen *const screens[SCREEN_COUNT] = {
        [SCREEN_SOURCE] = &source_screen,   [SCREEN_FIELDS] = &fields_screen,
        [SCREEN_RULES] = &rules_screen,     [SCREEN_PREVIEW] = &preview_screen,
        [SCREEN_RUN] = &run_screen,         [SCREEN_START] = &start_screen,
        [SCREEN_EDITOR] = &editor_screen,   [SCREEN_CONNECTIONS] = &connections_screen,
        [SCREEN_HISTORY] = &history_screen,
    };
    return screens[id];
}

void screen_show(struct bench *bench, enum screen_id id)
{
    bench->screen = id;
    if (id <= SCREEN_START)
        bench->tab = id;
    if (!pass_is_active(bench->passes->run))
        facts_review(bench, false);
}

void screen_back(struct bench *bench)
{
    if (bench->screen != bench->tab)
        screen_show(bench, bench->tab);
    else if (bench->screen != SCREEN_START)
        screen_show(bench, SCREEN_FIELDS);
}

const char *action_why_disabled(const struct bench *bench, const struct action *action)
{
    return action->why_disabled ? action->why_disabled(bench) : NULL;
}

void action_run(struct bench *bench, const struct action *action)
{
    const char *why = action_why_disabled(bench, action);
    if (why)
        notify(bench, STYLE_WARNING, "%s", why);
    else
        action->run(bench);
}

const struct action *action_for_key(const struct bench *bench, int code)
{
    const struct action *tables[] = {screen_of(bench->screen)->actions, common_actions};
    const struct action *disabled = NULL;
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct action *action = tables[i]; action->name; action++) {
            if (action->key == code && !action_why_disabled(bench, action))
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

void screen_key(struct bench *bench, struct key key)
{
    const struct screen *screen = screen_of(bench->screen);
    lines_clear(&bench->notice);
    if (bench->dialog && !is_for_terminal(key.code)) {
        dialog_key(bench, key);
    } else if (key.pasted && !screen->takes_text) {
        notify(bench, STYLE_WARNING, "Pasted text is taken only by text fields.");
    } else if (!(screen->key && screen->key(bench, key)) && !key.pasted) {
        const struct action *action = action_for_key(bench, key.code == KEYS_F1 ? '?' : key.code);
        if (action)
            action_run(bench, action);
    }
}

void screen_enlarge_detail(struct bench *bench)
{
    struct lines detail = {0};
    screen_of(bench->screen)->describe(bench, &detail);
    if (detail.count)
        dialog_show(bench, "Detail", &detail);
    else
        notify(bench, STYLE_WARNING, "The detail pane is empty.");
}

void screens_open(struct bench *bench)
{
    for (int id = 0; id < SCREEN_COUNT; id++)
        bench->states[id] = allocate(screen_of((enum screen_id)id)->state_size);
}

void screens_close(struct bench *bench)
{
    for (int id = 0; id < SCREEN_COUNT; id++) {
        const struct screen *screen = screen_of((enum screen_id)id);
        if (screen->release)
            screen->release(bench->states[id]);
        free(bench->states[id]);
    }
}

const char *needs_job(const struct bench *bench)
{
    return job_target(bench->job) ? NULL : "There is no job yet: choose a table to load into.";
}

const char *needs_no_run(const struct bench *bench)
{
    return pass_is_active(bench->passes->run) ? "A run is under way: 5 shows it, Ctrl-C stops it."
                                              : needs_job(bench);
}

const char *needs_engine(const struct bench *bench)
{
    return text_or(needs_no_run(bench), needs_rereadable_source(bench));
}

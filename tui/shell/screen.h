/* The interface of a screen: its actions and its drawing. Keys run actions, actions change the
 * job, `update` rebuilds the screen's state, and drawing only reads. */
#ifndef SHELL_SCREEN_H
#define SHELL_SCREEN_H

#include "shell/ui.h"

/* A table of these ends with a zeroed one. Where two have one key, the first that is enabled runs.
 */
struct action {
    const char *name;
    int key;           /* 0 if it has only its name. */
    const char *label; /* NULL keeps it out of the key bar. */
    const char *help;
    const char *(*why_disabled)(const struct app *app); /* NULL when it is enabled. */
    void (*run)(struct app *app);
};

/* Only `title`, `actions`, `update` and `draw` are needed. */
struct screen {
    const char *title;
    const struct action *actions;
    size_t state_size; /* Its state starts zeroed. */
    void (*release)(void *state);
    bool outlives_job; /* Its state is kept when another job is opened. */
    int refresh_ms;    /* Unless it is 0, `update` is called at least this often. */
    bool shows_trial;
    bool takes_text;
    bool is_outside_tabs; /* It belongs to no tab, so its title is shown after them. */
    bool detail_is_extra; /* Its detail pane is shown only where there is room beside the list. */
    bool own_keys_first;  /* It has Preview, Save and Run only if there is room to spare. */

    void (*update)(struct app *app, struct area area);
    /* Sees each key first, to move a cursor or take text, and says whether it did. */
    bool (*key)(struct app *app, struct key key);

    /* Move the cursor to the next or previous problem, for the two actions below. */
    void (*go_to_problem)(struct app *app, bool forward);

    void (*draw_title)(const struct app *app, struct pen pen); /* In place of the job and tabs. */
    void (*draw)(const struct app *app, struct area area);
    void (*describe)(const struct app *app, struct lines *detail);
    void (*hint)(const struct app *app, struct lines *message);
};

const struct screen *screen_of(const struct ui *ui, enum screen_id id);
const struct screen *screen_current(const struct ui *ui);

void screen_show(struct app *app, enum screen_id id);

/* Leave a screen that covers a tab. */
void screen_back(struct app *app);

void screen_key(struct app *app, struct key key);

void screen_next_problem(struct app *app);
void screen_previous_problem(struct app *app);

/* Show the detail pane at full size. */
void screen_enlarge_detail(struct app *app);

void screens_open(struct ui *ui);
void screens_close(struct ui *ui);

/* Empty the state of each screen that is about the open job. */
void screens_forget_job(struct ui *ui);

/* The action that a key would run, or NULL. */
const struct action *action_for_key(const struct app *app, int code);

/* NULL if the action is enabled. */
const char *action_why_disabled(const struct app *app, const struct action *action);

/* Run it, or say why not. */
void action_run(struct app *app, const struct action *action);

/* Reasons that several actions share. */
const char *needs_job(const struct app *app);
const char *needs_no_run(const struct app *app);
const char *needs_engine(const struct app *app); /* To preview or run. */

#endif

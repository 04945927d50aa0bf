/* What a screen gives the frame: its actions and its drawing. Keys become actions, actions change
 * the job, `update` catches up with it, and drawing only reads. */
#ifndef SHELL_SCREEN_H
#define SHELL_SCREEN_H

#include "model/app.h"

/* A table of these ends with a zeroed one. Where two have one key, the first that is enabled runs.
 */
struct action {
    const char *name;
    int key;           /* 0 if it has only its name. */
    const char *label; /* NULL keeps it out of the key bar. */
    const char *help;
    const char *(*why_disabled)(const struct bench *bench); /* NULL when it is enabled. */
    void (*run)(struct bench *bench);
};

/* Only `title`, `actions`, `update` and `draw` are needed. */
struct screen {
    const char *title;
    const struct action *actions;
    size_t state_size; /* Its state starts zeroed. */
    void (*release)(void *state);
    bool shows_trial;
    bool takes_text;
    bool fluid_keys; /* The key bar keeps no place for a disabled action. */

    void (*update)(struct bench *bench, struct area area);
    /* Sees each key first, to move a cursor or take text, and says whether it did. */
    bool (*key)(struct bench *bench, struct key key);
    void (*draw)(const struct bench *bench, struct area area);
    void (*describe)(const struct bench *bench, struct lines *detail);
    void (*hint)(const struct bench *bench, struct lines *message);
};

extern const struct screen start_screen, source_screen, fields_screen, rules_screen, preview_screen,
    run_screen, editor_screen, connections_screen, history_screen;

/* The actions of every screen. */
extern const struct action common_actions[];

const struct screen *screen_of(enum screen_id id);
void screen_show(struct bench *bench, enum screen_id id);

/* Leave a screen that covers a tab. */
void screen_back(struct bench *bench);

void screen_key(struct bench *bench, struct key key);

/* Show the detail pane at full size. */
void screen_enlarge_detail(struct bench *bench);

/* Stop the process, once it holds no lock in the database. */
void screen_suspend(struct bench *bench);

void screen_help(struct bench *bench);
void screen_quit(struct bench *bench);

void screens_open(struct bench *bench);
void screens_close(struct bench *bench);

/* The action that a key stands for just now, or NULL. */
const struct action *action_for_key(const struct bench *bench, int code);

/* NULL if the action is enabled. */
const char *action_why_disabled(const struct bench *bench, const struct action *action);

/* Run it, or say why not. */
void action_run(struct bench *bench, const struct action *action);

/* Reasons that several actions share. */
const char *needs_job(const struct bench *bench);
const char *needs_no_run(const struct bench *bench);
const char *needs_engine(const struct bench *bench); /* To preview or run. */

#endif

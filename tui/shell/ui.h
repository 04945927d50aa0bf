/* The terminal, and what is shown on it. */
#ifndef SHELL_UI_H
#define SHELL_UI_H

#include "model/app.h"
#include "widgets/input.h"
#include "widgets/terminal.h"

/* The first five are the tabs. Each of the others is shown over a tab until Esc is pressed. */
enum screen_id {
    SCREEN_SOURCE,
    SCREEN_FIELDS,
    SCREEN_RULES,
    SCREEN_PREVIEW,
    SCREEN_RUN,
    SCREEN_START,
    SCREEN_EDITOR,
    SCREEN_LOOKUP,
    SCREEN_PROPOSALS,
    SCREEN_QUALIFICATION,
    SCREEN_REJECTS,
    SCREEN_CONNECTIONS,
    SCREEN_RULER,
    SCREEN_HOME,
    SCREEN_SEQUENCE,
    SCREEN_CHANGES,
    SCREEN_HISTORY
};

enum { TAB_COUNT = SCREEN_RUN + 1, SCREEN_COUNT = SCREEN_HISTORY + 1 };

struct ui {
    struct terminal *terminal;
    struct input input;

    const struct screen *const *screens; /* By screen_id. */
    const struct action *global_actions; /* Those that work on every screen. */

    enum screen_id screen, tab;
    void *states[SCREEN_COUNT]; /* One for each screen. */
    struct dialog *dialog;      /* Or NULL. */
    struct area detail_area;    /* Of the current screen; it has no height if it is not shown. */
    bool quitting;
};

/* The cells that ui_draw_key() takes. */
int ui_key_width(int code, const char *label);

/* Draw a key and what it does, where a click will press it. */
void ui_draw_key(struct ui *ui, struct pen *pen, int code, const char *label);

#endif

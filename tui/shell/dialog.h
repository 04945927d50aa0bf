/* Modal dialogs. One is open at a time, and its callbacks may open the next. A `context` is NULL
 * or one allocation, which the dialog frees. */
#ifndef SHELL_DIALOG_H
#define SHELL_DIALOG_H

#include "shell/ui.h"
#include "widgets/picker.h"

/* Only `title` and `accept` are needed. */
struct prompt {
    const char *title, *help, *text;
    bool strict; /* The answer must be one of the choices. */
    bool secret;
    void (*offer)(struct app *app, struct picker *picker, void *context);
    /* Comment on the text as it is typed. */
    void (*review)(struct app *app, struct lines *remarks, const char *text, void *context);
    /* A failure is shown in the prompt, which stays open. */
    rs_status (*accept)(struct app *app, const char *text, void *context, rs_error *err);
    void (*cancel)(struct app *app);
    void *context;
};

/* Ask for a line of text. */
void dialog_prompt(struct app *app, const struct prompt *prompt);

/* A list of these ends with a zeroed one. Cancel is added to it. */
struct answer {
    int key;
    const char *label;
    void (*run)(struct app *app, void *context);
};

/* Ask for one key, ignoring any that were typed ahead. Takes ownership of `lines`. */
void dialog_ask(struct ui *ui, const char *title, struct lines *lines, const struct answer *answers,
                void *context);

/* Show text that scrolls. Takes ownership of `lines`. */
void dialog_show(struct ui *ui, const char *title, struct lines *lines);

void dialog_key(struct app *app, struct key key);

/* Draw it over `body`, and its keys in the key bar. A prompt or a question keeps to `list`, the
 * part of the body that is not the detail pane, where that is high enough. */
void dialog_draw(struct ui *ui, struct area body, struct area list, struct pen key_bar);

void dialog_close(struct ui *ui);

#endif

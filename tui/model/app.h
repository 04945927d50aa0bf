/* What every part of the workbench shares. Only the main thread touches it. */
#ifndef MODEL_APP_H
#define MODEL_APP_H

#include "widgets/input.h"
#include "widgets/lines.h"
#include "widgets/terminal.h"

#include <rowsmith.h>

enum workbench_color { WORKBENCH_COLOR_AUTO, WORKBENCH_COLOR_ALWAYS, WORKBENCH_COLOR_NEVER };

struct workbench_options {
    const char *const *arguments; /* None, JOB, a Kettle or Hop file, or SOURCE [DATABASE]. */
    size_t argument_count;
    const char *const *defines; /* Each is NAME=VALUE. */
    size_t define_count;
    const char *source, *database; /* These stand in for the job's own, or are NULL. */
    enum workbench_color color;    /* Automatic colour gives way to NO_COLOR. */
    bool mouse;
    size_t memory_bytes; /* 0 for the engine's default. */
};

/* The first five are the tabs. Each of the others covers one until Esc is pressed. */
enum screen_id {
    SCREEN_SOURCE,
    SCREEN_FIELDS,
    SCREEN_RULES,
    SCREEN_PREVIEW,
    SCREEN_RUN,
    SCREEN_START,
    SCREEN_EDITOR,
    SCREEN_CONNECTIONS,
    SCREEN_HISTORY
};

enum { TAB_COUNT = SCREEN_RUN + 1, SCREEN_COUNT = SCREEN_HISTORY + 1 };

struct bench {
    const struct workbench_options *options;
    struct terminal *terminal;
    struct input input;

    rs_job *job;             /* Undo replaces it, so keep no element from one key to the next. */
    char *path;              /* Its file; NULL until it is first saved. */
    struct phrase stamp;     /* Tells that file, as it was opened or saved, from a later one. */
    char *source, *database; /* These stand in for the job's own and are never saved; or NULL. */
    struct edits *edits;
    struct facts *facts;
    struct passes *passes;
    struct confirmation *confirmation;
    struct note *notes;
    size_t note_count;

    struct task *tasks;   /* The oldest first. */
    struct task *awaited; /* Keys wait for this one. */

    enum screen_id screen, tab;
    void *states[SCREEN_COUNT]; /* Each screen's own. */
    struct dialog *dialog;
    struct lines notice;   /* Stands in for the screen's hint until the next key. */
    struct lines farewell; /* Left in the scrollback. */
    int message_height;    /* Lines that the notice or the hint takes. */
    bool quitting;
};

/* Replace the notice. */
void notify(struct bench *bench, enum style style, const char *format, ...) FORMATS(3, 4);
void notify_error(struct bench *bench, const rs_error *err);

/* Describe a mistake of the operator's, and return RS_EJOB. */
rs_status refuse(rs_error *err, const char *format, ...) FORMATS(2, 3);

#endif

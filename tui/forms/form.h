/* A form that the table of settings lays out, so that no element or setting needs code of its own.
 * A screen that is a form has one as the first member of its state. */
#ifndef FORMS_FORM_H
#define FORMS_FORM_H

#include "shell/screen.h"
#include "widgets/list.h"

enum form_row_kind {
    FORM_SETTING,
    FORM_SWITCH, /* An element that is either there or not. */
    FORM_ITEM,   /* One of several, opened in the editor. */
    FORM_ADD,
    FORM_VALUE,  /* A value in the source that is none of a mapping's labels. */
    FORM_HEADING /* Of a section, which folds. */
};

struct form_row {
    enum form_row_kind kind;
    rs_element *parent;
    rs_element *element; /* NULL if it is absent. */
    const rs_element_type *type;
    const rs_setting *setting;
    const char *why_not;
    const char *text; /* A heading's text, or a setting's effective value while it is not set. */
    const rs_example *value;
    int depth;
    unsigned section; /* From 1; 0 for a row that is always shown. */
};

/* Its rows point into the job, so build it again in every update. */
struct form {
    struct form_row *rows;
    size_t count;
    struct form_row *folded; /* The rows of the sections that are folded. */
    size_t folded_count;
    unsigned open_sections; /* Each as 1u << section. */
    const char *sought;     /* The label of a row for the cursor to go to, or NULL. */
    bool reveals_section;   /* The next form_fit() scrolls to show the section of the cursor. */
    struct list list;
    rs_job *before_toggling; /* The job before a series of presses of Space, or NULL. */
};

/* The form of the current screen, which must be one. */
struct form *form_of(const struct app *app);

void form_clear(struct form *form);

/* Add an element's settings, and those of its children that no other screen has. */
void form_add(struct form *form, rs_element *element);

void form_append(struct form *form, struct form_row row);

bool form_is_open(const struct form *form, unsigned section);

/* Every row, folded or not; NULL after the last. */
const struct form_row *form_any_row(const struct form *form, size_t index);

/* Fold the finished form, and give it its height on screen. A section opens if it has the row that
 * is sought, or a setting that is needed. */
void form_fit(struct form *form, int height);

const char *form_row_label(const struct form_row *row);

/* The name of the element that a row is about; NULL for a heading or a value. */
const char *form_row_element(const struct form_row *row);

/* A setting's value or default, or NULL. */
const char *form_row_value(const struct form_row *row);

/* Whether the job states it. */
bool form_row_is_set(const struct form_row *row);

/* Whether it is a required setting that is not set. */
bool form_row_is_needed(const struct form_row *row);

/* The row under the cursor, or NULL. */
const struct form_row *form_current(const struct app *app);

/* For a screen's table. */
void form_release(void *state);
bool form_key(struct app *app, struct key key);

#endif

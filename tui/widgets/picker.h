/* A text field over a list of choices, which typing narrows and Tab completes. */
#ifndef WIDGETS_PICKER_H
#define WIDGETS_PICKER_H

#include "widgets/entry.h"
#include "widgets/list.h"

struct choice {
    char *value, *label, *help;
};

/* Zero it and set the entry. Whenever that changes: picker_begin(), then offer each choice. */
struct picker {
    struct entry entry;
    bool touched;   /* Until the text is edited, it narrows nothing. */
    bool is_preset; /* The text starts as a value, even if that is empty. */
    bool strict;    /* The answer must be a choice, so one is always under the cursor. */
    bool choosing;  /* The cursor is in the list. */
    size_t start;   /* A choice replaces the text from here to the entry's cursor. */
    bool whole;     /* Or all of it. */
    struct choice *choices;
    size_t count;
    struct list list;
};

/* Drop the choices. The new ones stand for the whole text, or for the word that is at `start`. */
void picker_begin(struct picker *picker);
void picker_begin_word(struct picker *picker, size_t start);

/* Add a choice if it contains the typed text. A NULL label is the value. */
void picker_offer(struct picker *picker, const char *value, const char *label, const char *help);

/* Add a choice whatever is typed. */
void picker_add(struct picker *picker, const char *value, const char *label, const char *help);

/* Offer the files that start with what is typed. Until a name is begun, `wanted`, if not NULL,
 * chooses among them. */
void picker_offer_files(struct picker *picker, bool (*wanted)(const char *path));

enum picker_effect { PICKER_IGNORED, PICKER_MOVED, PICKER_EDITED };

enum picker_effect picker_key(struct picker *picker, struct key key);

/* The choice under the cursor, or NULL. */
const struct choice *picker_choice(const struct picker *picker);

/* Put that choice into the text, if there is one. */
void picker_take(struct picker *picker);

/* Draw the choices. The terminal's cursor is left for the entry. */
void picker_draw_choices(const struct picker *picker, struct area area);

void picker_clear(struct picker *picker);

#endif

/* A line of text that is being typed. */
#ifndef WIDGETS_ENTRY_H
#define WIDGETS_ENTRY_H

#include "widgets/canvas.h"
#include "widgets/keys.h"

struct entry {
    char *text;    /* Never NULL once entry_set() has been called. */
    size_t cursor; /* A byte offset. */
    bool secret;   /* Shown as stars. */
};

/* Replace the text, and put the cursor at its end. NULL is empty. */
void entry_set(struct entry *entry, const char *text);

/* Replace the bytes from `start` up to the cursor. */
void entry_splice(struct entry *entry, size_t start, const char *text);

/* Edit or move if that is what the key is for, and say whether it is. */
bool entry_key(struct entry *entry, struct key key);

/* Draw it with the terminal's cursor in it, scrolled to keep that in view. */
void entry_draw(const struct entry *entry, struct pen pen);

void entry_clear(struct entry *entry);

#endif

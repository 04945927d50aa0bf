/* The keys that the workbench knows, whatever bytes a terminal sends for them. */
#ifndef WIDGETS_KEYS_H
#define WIDGETS_KEYS_H

#include "widgets/words.h"

#define KEYS_CONTROL(letter) ((letter) - 'A' + 1)

/* Any other key is the byte that it sends. */
enum {
    KEYS_TAB = '\t',
    KEYS_ENTER = '\r',
    KEYS_ESCAPE = 27,
    KEYS_BACKSPACE = 127,
    KEYS_UP = 256,
    KEYS_DOWN,
    KEYS_LEFT,
    KEYS_RIGHT,
    KEYS_PAGE_UP,
    KEYS_PAGE_DOWN,
    KEYS_HOME,
    KEYS_END,
    KEYS_DELETE,
    KEYS_BACK_TAB,
    KEYS_F1
};

struct key {
    int code;
    bool pasted; /* It is text, and never a command. */
};

/* "Enter", "Ctrl-C", "x". */
struct phrase key_label(int code);

#endif

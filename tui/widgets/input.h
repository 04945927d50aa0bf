/* Turns what the terminal sends into keys: pastes are marked, and clicks press what they hit. */
#ifndef WIDGETS_INPUT_H
#define WIDGETS_INPUT_H

#include "widgets/keys.h"

/* A part of one line that acts as a key when it is clicked. */
struct hotspot {
    int y, left, right;
    int code;
};

struct input {
    bool pasting;
    int64_t last_ms; /* When the last byte came. */
    struct key held[1024];
    size_t held_count;
    struct hotspot hotspots[32];
    size_t hotspot_count;
};

/* Call it once the terminal is open. */
void input_start(struct input *input);

/* Take the next key. False if none is waiting. */
bool input_read(struct key *key, struct input *input);

/* Keep the keys that are waiting for later. If `cancellable`, Esc or Ctrl-C drops them all, and
 * the result is true. */
bool input_hold(struct input *input, bool cancellable);

/* Forget what has been typed ahead. */
void input_discard(struct input *input);

void input_add_hotspot(struct input *input, struct hotspot hotspot);

#endif

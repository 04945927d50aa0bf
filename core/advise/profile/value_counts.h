/* Count how often each distinct text occurs, up to a number of them. */
#ifndef RS_ADVISE_PROFILE_VALUE_COUNTS_H
#define RS_ADVISE_PROFILE_VALUE_COUNTS_H

#include "base/arena.h"

#include <rowsmith/survey.h>

#define RS_NOT_COUNTED SIZE_MAX

/* How much of a field is shown to the operator value by value. */
enum { RS_MAX_SHOWN_VALUES = 256, RS_MAX_SHOWN_BYTES = 200 };

/* A zeroed one is empty. All its memory is in the arena that it is counted with. */
typedef struct {
    rs_frequency *items; /* In order of first appearance. Each value has a NUL after it. */
    size_t count;
    uint32_t *slots; /* An open-addressed table of places in `items`, from 1. */
    size_t slot_count;
} rs_value_counts;

/* The value's place in `items`, or RS_NOT_COUNTED. */
size_t rs_value_counts_find(const rs_value_counts *counts, rs_text value);

/* Count the value and return its place; RS_NOT_COUNTED if it is new and there are `limit` already.
 */
size_t rs_value_counts_count(rs_value_counts *counts, rs_text value, uint64_t line, size_t limit,
                             rs_arena *arena);

/* A copy of the items, the commonest first. */
rs_frequency *rs_value_counts_sorted(const rs_value_counts *counts, rs_arena *arena);

#endif

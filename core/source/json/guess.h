/* Guess where a JSON file's records are, from its start. */
#ifndef RS_SOURCE_JSON_GUESS_H
#define RS_SOURCE_JSON_GUESS_H

#include "source/json/walk.h"

enum { RS_MAX_JSON_LISTS = 64 };

/* The arrays of objects that a walk has met. A zeroed one is empty. */
typedef struct {
    struct rs_json_list {
        const char *path;
        size_t count, depth;
    } lists[RS_MAX_JSON_LISTS];
    size_t count;
    rs_arena arena, scratch;
} rs_json_lists;

/* Count the value that the walk is at, which starts with `first`, if it is an object in an array.
 */
void rs_json_lists_add(rs_json_lists *lists, const rs_walk *walk, char first);

/* The path that `typed` was likeliest meant to be, or NULL if there is no array of objects. */
const char *rs_json_lists_suggest(const rs_json_lists *lists, const char *typed);

void rs_json_lists_free(rs_json_lists *lists);

/* If the file is one object that only wraps an array of records, make its path the layout's record.
 * The input is left unconsumed, and any failure is left to be met again. */
void rs_json_guess_record(rs_reader *reader);

#endif

/* Walk through the JSON around the records, in bounded memory, a token at a time. */
#ifndef RS_SOURCE_JSON_WALK_H
#define RS_SOURCE_JSON_WALK_H

#include "base/bounds.h"
#include "source/format.h"
#include "value/json.h"

typedef enum { RS_AT_FIRST, RS_AT_ENTRY, RS_AT_COLON, RS_AT_VALUE, RS_AT_COMMA } rs_walk_state;

/* An object or array that is open. */
typedef struct {
    bool is_array;
    rs_walk_state state;
    rs_buffer name; /* Of an object's latest member. */
} rs_walk_frame;

/* Set the first three members and zero the rest. */
typedef struct {
    rs_reader *reader;
    rs_place at;
    bool consumes; /* Else all that is passed stays in the window. */
    size_t depth;
    rs_walk_frame frames[RS_MAX_DEPTH];
    rs_arena scratch;
} rs_walk;

/* After RS_EBUSY, any of these may be called again. */

/* Go to the next value, at any depth, and give its first byte. RS_DONE at the end of the file. */
rs_status rs_walk_next(char *first, rs_walk *walk, rs_error *err);

/* Go into the value if it is an object or array, and else past it. */
rs_status rs_walk_enter(rs_walk *walk, rs_error *err);

/* Parse the value and go past it. Its text is borrowed until the next call. */
rs_status rs_walk_take(rs_text *json, rs_walk *walk, rs_json_parser *parser, rs_error *err);

/* The path of the value's member, such as "/result/items"; "" at the top. */
const char *rs_walk_path(const rs_walk *walk, rs_arena *arena);

void rs_walk_free(rs_walk *walk);

/* Refuse the file for `trouble` with its syntax at `line`. */
rs_status rs_fail_json(rs_error *err, const char *name, uint64_t line, const char *trouble);

#endif

/* Parse one JSON value into a tree, keeping every digit of its numbers. */
#ifndef RS_VALUE_JSON_H
#define RS_VALUE_JSON_H

#include "value/tree.h"

typedef struct {
    rs_text rest;        /* What is left. After a failure it is empty if more text might help. */
    rs_tree *tree;       /* Or NULL, only to check the value and pass over it. */
    rs_arena *arena;     /* With a tree: takes the strings that have escapes. */
    const char *trouble; /* Why it failed. */
    bool past_limit;     /* The trouble is a limit, not the syntax. */
    size_t member_count; /* Of the outermost object. */
    size_t depth;
    const char *start;
} rs_json_parser;

/* Take white space off the front. */
void rs_json_skip_space(rs_text *text);

/* Take one value, which becomes the whole tree. Its texts may be borrowed from the JSON. */
bool rs_json_parse(rs_json_parser *parser);

/* Parse `json`, which must be one value and no more. Returns the trouble with it, or NULL. */
const char *rs_json_parse_whole(rs_json_parser *parser, rs_text json);

/* The trouble with an object that has `first` where a member's name should start. */
const char *rs_json_why_no_name(char first);

/* The functions below take only well-formed JSON, with no white space before it. */

/* The value that `json` starts with. */
rs_text rs_json_first(rs_text json);

/* A member of an object, or an item of an array, which has no name. Both are as written. */
typedef struct {
    rs_text name, value;
} rs_json_entry;

/* Take the next entry off the front of an object or array. False when there are no more. */
bool rs_json_next(rs_json_entry *out, rs_text *rest);

/* The text of a string, which may borrow from it; RS_FAULT if it has a NUL or half a character. */
rs_value rs_json_string(rs_text json, rs_arena *arena);

#endif

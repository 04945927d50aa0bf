/* Parse one JSON value into a tree, keeping every digit of its numbers. */
#ifndef RS_SOURCE_JSON_PARSE_H
#define RS_SOURCE_JSON_PARSE_H

#include "source/document/tree.h"

typedef struct {
    rs_text rest;        /* What is left. After a failure it is empty if more text might help. */
    rs_tree *tree;       /* Or NULL, only to check the value and pass over it. */
    rs_arena *arena;     /* With a tree: takes the strings that have escapes. */
    const char *trouble; /* Why it failed. */
    bool past_limit;     /* The trouble is a limit, not the syntax. */
    size_t depth;
} rs_json_parser;

/* Take white space off the front. */
void rs_json_skip_space(rs_text *text);

/* Take one value, which becomes the whole tree. Its texts may be borrowed from the JSON. */
bool rs_json_parse(rs_json_parser *parser);

#endif

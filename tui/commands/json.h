/* Write one JSON object, member by member. */
#ifndef TUI_COMMANDS_JSON_H
#define TUI_COMMANDS_JSON_H

#include <rowsmith.h>
#include <stdio.h>

/* With no stream every call does nothing, so a command need not ask whether --json was given.
 * `name` is NULL for an item of an array. */
struct json {
    FILE *stream;
    char closers[16]; /* The bracket that will end each open object and array. */
    size_t depth;
    bool after_value;
};

void json_object(struct json *json, const char *name);
void json_array(struct json *json, const char *name);

/* End the innermost object or array. */
void json_end(struct json *json);

/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void json_string(struct json *json, const char *name, const char *value);
void json_text(struct json *json, const char *name, rs_text value);

void json_count(struct json *json, const char *name, uint64_t value);
void json_real(struct json *json, const char *name, double value); /* To three places. */
void json_bool(struct json *json, const char *name, bool value);

#endif

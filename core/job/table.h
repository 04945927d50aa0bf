/* The table of elements and settings, which drives reading, checking, writing, the forms, the
 * schema and the reference pages. */
#ifndef RS_JOB_TABLE_H
#define RS_JOB_TABLE_H

#include "base/buffer.h"

#include <rowsmith/job.h>

/* When a setting or an element means something. */
typedef struct rs_condition {
    const char *element; /* Whose setting decides: this one, one around it, or one in the root. */
    const char *setting; /* NULL asks only whether there is such an element. */
    const char *values;  /* Words split by spaces, "-" for no value. NULL: any value at all. */
    unsigned traits;     /* In place of `values`, for the source's type: those with any of these. */
    bool unless;         /* Turns the answer round. */
    bool harmless;       /* A job may state the setting all the same. */
    const char *why;
    const struct rs_condition *also;
} rs_condition;

typedef struct {
    rs_setting about;
    const rs_condition *when;
    /* The default, where it depends on the rest of the element. */
    const char *(*implied)(const rs_element *element);
    int64_t least, most; /* For a number. `most` is INT32_MAX unless it is given. */
    bool always_saved;   /* Even when it is the default, for the reader's sake. */
    bool is_sql;         /* Its variables are written as SQL values, and may come from queries. */
    bool is_secret;      /* Only variables may give it, and it is never shown. */
    bool may_be_empty;   /* Although it is required. */
} rs_setting_entry;

typedef struct {
    rs_element_type about;
    const rs_setting_entry *settings;
    size_t setting_count;
    const char *const *children; /* In their usual order, and then NULL. */
    const rs_condition *when;
    bool unbounded;     /* A parent may hold more than RS_MAX_FIELDS of them. */
    bool on_one_line;   /* Saved with its children. */
    bool only_settings; /* Says nothing by being there, so it is not saved empty. */
} rs_element_entry;

/* Every element, the root first; NULL after the last. */
const rs_element_entry *rs_element_entry_at(size_t index);

/* These give NULL for a name that the table lacks. */
const rs_element_entry *rs_element_entry_find(const char *name);
const rs_setting_entry *rs_setting_entry_find(const rs_element_entry *element, const char *name);

/* The place of `child` among the children that `parent` may have, or -1. */
int rs_child_rank(const rs_element_entry *parent, const char *child);

/* The place of `value` among the setting's choices, or -1. */
int rs_choice_rank(const rs_setting *setting, const char *value);

bool rs_setting_is_content(const rs_setting_entry *setting);
bool rs_setting_is_expression(const rs_setting_entry *setting);

/* The largest value of a number. */
int64_t rs_setting_most(const rs_setting_entry *setting);

/* Fail with RS_EJOB unless `value`, taken to hold no variable, is of the setting's kind. */
rs_status rs_setting_check(const rs_setting_entry *setting, const char *value, const char *where,
                           rs_error *err);

/* The amount of a limit that has passed that check. */
double rs_limit_amount(const char *limit);

/* The seconds in a duration such as "26h", or -1 if it is not one. */
int64_t rs_duration_seconds(const char *duration);

/* The defaults that depend on more than the table. */
const char *rs_implied_mode(const rs_element *target);
const char *rs_implied_type(const rs_element *map);
const char *rs_implied_checksum(const rs_element *map);
const char *rs_implied_update(const rs_element *map);

#endif

/* A job as it is held while it is read, edited and saved. */
#ifndef RS_JOB_TREE_H
#define RS_JOB_TREE_H

#include "expr/expr.h"
#include "job/table.h"

/* Something between elements that a save keeps: a comment, an instruction or a blank line. */
typedef struct {
    const char *markup;  /* As it is written; "" for a blank line. */
    const char *comment; /* A comment's words; NULL for the others. */
} rs_comment;

typedef struct {
    rs_comment *items;
    size_t count;
} rs_notes;

struct rs_element {
    const rs_element_entry *type;
    rs_job *job;
    rs_element *parent, *first, *last, *next;
    const char **values; /* In the order of the type's settings; NULL where one is not stated. */
    uint64_t line;
    uint64_t content_line; /* Where its text starts. */
    rs_notes above;
    rs_notes closing;   /* Inside it, after its children. */
    const char *beside; /* The markup of a comment after it on its line, or NULL. */
    rs_expr *expr;      /* Only in a resolved job: its one expression, parsed. */
    rs_expr *mark;      /* Likewise the formula of a <missing>, whose `expr` is its scope. */
    uint64_t queried;   /* Likewise: the variables with a query that its text uses, as bits. */
};

typedef struct {
    const char *name, *value;
    bool from_query; /* Else it is from -D. */
    bool is_text;    /* It is no number, whatever it looks like. */
} rs_variable_value;

struct rs_job {
    rs_arena arena; /* Holds all the rest. */
    rs_element *root;
    const char *path;
    const char *namespaces; /* The root's xmlns and xsi attributes as markup, or NULL. */
    rs_notes after;
    bool resolved; /* Its values hold no more variables, whatever they look like. */
    bool partial;  /* It was resolved as a job under edit. */

    rs_variable_value *definitions; /* A later one hides an earlier one. */
    size_t definition_count;
    const char *source, *database;
};

/* As rs_job_new(), with another root: a sequence file is read into the same kind of tree. */
rs_job *rs_job_new_as(const rs_element_entry *root);

/* Give a variable its value. The definition is copied. */
void rs_job_bind(rs_job *job, const rs_variable_value *definition);

/* Add a child after all the others. */
rs_element *rs_element_append(rs_element *parent, const rs_element_entry *type);

bool rs_element_is(const rs_element *element, const char *name);

/* The element after this one in the file, at any depth; NULL after the last. */
rs_element *rs_element_following(const rs_element *element);

/* Where a setting's value is kept. */
const char **rs_element_slot(const rs_element *element, const rs_setting_entry *setting);

/* A setting as it is written, password and all; NULL if it, or the element, is not there. */
const char *rs_element_raw(const rs_element *element, const char *setting);

/* The element's "file:line", in its job's arena. */
const char *rs_element_where(const rs_element *element);

/* Add a note, which is borrowed, to one of the job's lists. */
void rs_notes_add(rs_job *job, rs_notes *notes, rs_comment note);

/* The <connection> without a name, or NULL. */
rs_element *rs_job_target_connection(const rs_job *job);

/* Whether the setting is stated, with a value that it would not have anyway. */
bool rs_element_departs(const rs_element *element, const rs_setting_entry *setting);

/* The first of `when` and its further conditions that does not hold for `element`, or NULL.
 * A condition that a variable decides is taken to hold. */
const rs_condition *rs_condition_failed(const rs_condition *when, const rs_element *element);

/* Check and store a value, which is copied. One with a variable is checked once it is resolved. */
rs_status rs_element_store(rs_element *element, const rs_setting_entry *setting, const char *value,
                           rs_error *err);

#endif

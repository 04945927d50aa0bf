/* Load, edit and save a job.
 *
 * A job is a tree of elements, as in its file. Each element has settings: its attributes and its
 * text. One table describes them all, so an editor needs to know none by name. A job may be
 * incomplete or contradict itself; that is found by rs_job_validate(), or when it is used. */
#ifndef ROWSMITH_JOB_H
#define ROWSMITH_JOB_H

#include <rowsmith/common.h>

typedef struct rs_job rs_job;

/* Owned by its job, and valid until it is removed. */
typedef struct rs_element rs_element;

/* A job with only a root. Until it has a path, its relative paths start at the current folder. */
RS_API rs_job *rs_job_new(void);

/* Read a job file. On failure *out is NULL. */
RS_API rs_status rs_job_load(rs_job **out, const char *path, rs_error *err);

/* A job that shares nothing with `job`, and has its path and what holds for this process. */
RS_API rs_job *rs_job_copy(const rs_job *job);

/* NULL is allowed. */
RS_API void rs_job_free(rs_job *job);

/* These three hold for this process only, and are never saved. Paths start at the current
 * folder. A NULL value, path or URL takes the earlier one back. */
RS_API void rs_job_define(rs_job *job, const char *variable, const char *value);

/* The variable in the job of which `name` may be a misspelling, for you to free; or NULL. */
RS_API char *rs_job_variable_like(const rs_job *job, const char *name);
RS_API void rs_job_use_source(rs_job *job, const char *path);
RS_API void rs_job_use_database(rs_job *job, const char *path_or_url);

/* Where the job's file is, or NULL. */
RS_API const char *rs_job_path(const rs_job *job);

/* Give the job a path, and rewrite its relative paths so that they name the same files from
 * there. Nothing is written. */
RS_API void rs_job_move(rs_job *job, const char *path);

/* Move the job to `path` and write it there, all or nothing. A job that holds a password is
 * refused. After a failure the job and the file are as they were. */
RS_API rs_status rs_job_save(rs_job *job, const char *path, rs_error *err);

/* The XML that a save writes, less any password. Release it with free(). */
RS_API char *rs_job_text(const rs_job *job);

/* Check all that can be checked without the job's source and databases. */
RS_API rs_status rs_job_validate(const rs_job *job, rs_error *err);

/* The table of settings. Later releases add kinds, and members at the end of these structures. */

/* The name of the setting that is an element's text. */
#define RS_CONTENT "#text"

typedef enum {
    RS_SETTING_TEXT,
    RS_SETTING_FLAG,      /* "yes" or "no", which are its choices. */
    RS_SETTING_CHOICE,    /* One of its choices. */
    RS_SETTING_NUMBER,    /* A whole number, or one of its choices. */
    RS_SETTING_LIMIT,     /* A number of rows, or a percentage such as "10%". */
    RS_SETTING_CHARACTER, /* One character, or one of its choices. */
    RS_SETTING_PATH,      /* Starts at the job's folder. */
    RS_SETTING_URL,       /* "sqlite:PATH" or "postgresql://...". */
    RS_SETTING_FIELD,     /* Names a source field. */
    RS_SETTING_TABLE,
    RS_SETTING_COLUMN,
    RS_SETTING_EXPRESSION,    /* May use source fields. */
    RS_SETTING_QUALIFICATION, /* An expression that may use 'columns' too. */
    RS_SETTING_DURATION       /* A whole number and s, m, h or d, such as "26h". */
} rs_setting_kind;

typedef struct {
    const char *value, *label, *help;
} rs_choice;

typedef struct {
    const char *name; /* The attribute's, or RS_CONTENT. */
    rs_setting_kind kind;
    const rs_choice *choices; /* Ends with a NULL `value`. NULL if there are none. */
    const char *fallback; /* The default; NULL if there is none, or it is found from the data. */
    bool required;        /* Wherever it applies. */
    const char *label, *help;
} rs_setting;

typedef struct {
    const char *name, *label, *help;
    bool repeats; /* A parent may have several. */
} rs_element_type;

/* The settings of the element called `element`, in the order of a form; NULL after the last. */
RS_API const rs_setting *rs_setting_at(const char *element, size_t index);

/* One of them by name, or NULL. */
RS_API const rs_setting *rs_setting_find(const char *element, const char *name);

/* The elements that one called `parent` may hold, in the usual order; NULL after the last. */
RS_API const rs_element_type *rs_element_type_at(const char *parent, size_t index);

/* The tree. Naming an element or a setting that the table lacks is a programming error.
 * The functions that only read take NULL for an element, as one that has nothing. */

/* The <transformation> element. */
RS_API rs_element *rs_job_root(const rs_job *job);

RS_API const char *rs_element_name(const rs_element *element);
RS_API rs_element *rs_element_parent(const rs_element *element);

/* Its line when the job was last loaded or saved; 0 if it was added since. */
RS_API uint64_t rs_element_line(const rs_element *element);

/* The first child, or the next sibling, called `name`; any if that is NULL. NULL if none is. */
RS_API rs_element *rs_element_child(const rs_element *parent, const char *name);
RS_API rs_element *rs_element_next(const rs_element *element, const char *name);

/* Add a child in its usual place, after others of its name. Where a parent can have only one
 * and has it, that one is returned. */
RS_API rs_element *rs_element_add(rs_element *parent, const char *name);

/* Remove an element, but not the root, with its children and its comment. NULL is allowed. */
RS_API void rs_element_remove(rs_element *element);

/* A setting as it is written, but without any password; NULL if it is not there. This and the
 * other texts of an element are borrowed until the job changes. */
RS_API const char *rs_element_get(const rs_element *element, const char *setting);

/* The same, or else the default that holds for this element (a <map> with update="no" has
 * checksum "no"), or else NULL. */
RS_API const char *rs_element_value(const rs_element *element, const char *setting);

/* The value as a run would take it: with variables replaced, with rs_job_use_source() and
 * rs_job_use_database() applied, and with paths that start at the current folder; but without any
 * password. NULL if there is none or a variable has no value. Release it with free(). */
RS_API char *rs_element_resolve(const rs_element *element, const char *setting);

/* Change a setting; NULL removes it. A value that is not of the setting's kind, or that holds a
 * password, is RS_EJOB and changes nothing. An expression is taken as it is. Any value may use
 * ${NAME}; write $${ for the two characters themselves. */
RS_API rs_status rs_element_set(rs_element *element, const char *setting, const char *value,
                                rs_error *err);

/* The same for a path, or a database's path or URL, as typed in the current folder. */
RS_API rs_status rs_element_set_path(rs_element *element, const char *setting, const char *path,
                                     rs_error *err);

/* Why a setting, or a kind of child, means nothing to this element as the job now stands:
 * "applies only to xlsx sources". NULL if it applies. A job that states it anyway is invalid,
 * except that any mode may have a `compare`. */
RS_API const char *rs_element_why_not(const rs_element *element, const char *setting_or_child);

/* Remove each setting and child, in the whole job, that no longer applies. */
RS_API void rs_job_prune(rs_job *job);

/* The comment above an element, or NULL. Setting it replaces all that are there. */
RS_API const char *rs_element_comment(const rs_element *element);
RS_API void rs_element_set_comment(rs_element *element, const char *comment);

/* For editors. */

/* Check the syntax of `text`, with the job's variables; `columns` allows 'column'. A mistake is
 * RS_EJOB, with its byte offset in *offset. */
RS_API rs_status rs_expression_check(size_t *offset, const rs_job *job, const char *text,
                                     bool columns, rs_error *err);

/* The name of each function of the expression language; NULL after the last. */
RS_API const char *rs_expression_function_at(size_t index);

/* How that function is called, such as "LEFT(text, n)"; NULL if there is none of the name. */
RS_API const char *rs_expression_signature(const char *name);

/* Whether the name ends as that of a file that can be a source: in a format's suffix, or .zip. */
RS_API bool rs_name_is_source(const char *path);

/* The PATH of "sqlite:PATH", which points into `url`; NULL for any other URL. */
RS_API const char *rs_url_file(const char *url);

/* A database's path or URL, fit to show or save. Release it with free(). */
RS_API char *rs_url_without_password(const char *url);

#endif

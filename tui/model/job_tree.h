/* Navigating a job's elements. Each function accepts NULL for an element. */
#ifndef MODEL_JOB_TREE_H
#define MODEL_JOB_TREE_H

#include "widgets/words.h"

#include <rowsmith/job.h>

rs_element *job_source(const rs_job *job);
rs_element *job_target(const rs_job *job);

/* The target's <connection>. */
rs_element *job_connection(const rs_job *job);

bool element_is(const rs_element *element, const char *name);

/* Whether a setting, or its default, has this value. */
bool element_says(const rs_element *element, const char *setting, const char *value);

/* Whether it has neither settings nor children. */
bool element_is_blank(const rs_element *element);

/* A setting with its variables and path resolved, or empty. */
struct phrase element_resolved(const rs_element *element, const char *setting);

/* The settings that are set, on one line. */
struct phrase element_summary(const rs_element *element);

/* An element's number in document order. Unlike a pointer, it stays valid after an undo. */
size_t element_ordinal(const rs_job *job, const rs_element *element);
rs_element *element_at(const rs_job *job, size_t ordinal);

/* The <target> or <child> that is, or holds, the element. */
rs_element *enclosing_table(rs_element *element);

/* The tables in document order, starting from the target. A table's place is its number. */
rs_element *next_table(const rs_element *table);
size_t table_place(const rs_job *job, const rs_element *table);
rs_element *table_map(const rs_element *table, const char *column);

/* The <derive> called `name`, or NULL. */
rs_element *job_derive(const rs_job *job, const char *name);

/* The path from the record to the repeated part that fills a table; empty for the record. */
struct phrase table_part(const rs_element *table);
bool part_has_table(const rs_job *job, const char *part);

/* The source's file or table, and the target database, as they are named on screen. */
struct phrase source_name(const rs_job *job);
struct phrase database_name(const rs_element *connection);

/* The source's name with no folder or extension. */
struct phrase source_stem(const rs_job *job);

bool is_server(const rs_element *connection);

/* The choice that a value is, or NULL. */
const rs_choice *setting_choice(const rs_setting *setting, const char *value);

bool map_uses_lookup(const rs_element *map);

/* Step past one character of an expression, or past the whole "text", 'column', $field$ or
 * ${variable} that starts there. `at` must not be at the end. */
const char *expression_skip_token(const char *at);

/* A name quoted for an expression, with any quote marks in it doubled. */
struct phrase quoted_name(const char *name, const char *mark);

bool source_is_document(const rs_job *job);

#endif

/* Descriptions of the job that several screens share. */
#ifndef FORMS_DESCRIPTIONS_H
#define FORMS_DESCRIPTIONS_H

#include "model/app.h"

/* The source's size and dialect, or why it cannot be read. */
void describe_source(const struct metadata *metadata, struct lines *lines);

/* How many tables the database has, or why it cannot be opened. */
void describe_database(const struct metadata *metadata, struct lines *lines);

/* A mapping's values before and after, with those that fail first. */
void describe_mapping(const struct app *app, struct lines *lines, const rs_element *map);

/* What the qualification finds, and whether an index serves it. */
void describe_match(const struct app *app, struct lines *lines);

/* "3 rows break it", for a <require>; empty until that is known. */
struct phrase rule_breaches(const struct app *app, const rs_element *rule);

/* The same with the first such row, or why the rule cannot be tried. */
void describe_rule(const struct app *app, struct lines *lines, const rs_element *rule);

/* Describe the error that prevents a run, or an interrupted run. False if there is neither. */
bool describe_problem(const struct app *app, struct lines *lines);

/* Where a mapping's value comes from. */
struct phrase mapping_origin(const rs_element *map);

/* Whether the trial, which may be NULL, found an error. A lookup, which a trial skips, is none. */
bool mapping_fails(const rs_map_trial *trial);

#endif

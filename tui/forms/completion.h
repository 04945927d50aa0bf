/* The choices that complete what is being typed: fields, columns, tables and functions. */
#ifndef FORMS_COMPLETION_H
#define FORMS_COMPLETION_H

#include "model/app.h"
#include "widgets/picker.h"

/* Judged by name: the files to offer before anything is typed. A job counts as a source. */
bool looks_like_source(const char *path);
bool looks_like_database(const char *path);

/* The fields that can fill `column`, which may be NULL, of a <target> or <child>. Those that no
 * mapping reads come first, starting after the field of the column before. */
void completion_add_fields(const struct app *app, struct picker *picker, const rs_element *table,
                           const char *column);

/* A job may name a field that only later files have. This choice follows the real fields. */
void completion_add_typed_field(struct picker *picker);

/* The target database's tables, each between two of `mark`. */
void completion_add_tables(const struct metadata *metadata, struct picker *picker,
                           const char *mark);

/* The repeated parts within the one that fills `table`, as paths from there. */
void completion_add_parts(const struct metadata *metadata, struct picker *picker,
                          const rs_element *table);

/* A table that the database lacks, named by what is typed. */
void completion_add_new_table(const struct metadata *metadata, struct picker *picker,
                              const char *untyped_name);

/* The target database's tables, the most likely for the source first. */
void completion_add_ranked_tables(const struct app *app, struct picker *picker);

/* The choices for a setting of `element`. */
void completion_add_for_setting(const struct app *app, struct picker *picker, rs_element *element,
                                const rs_setting *setting);

/* A few of its most common values. */
struct phrase field_samples(const rs_field_info *field);

/* "3 rows", or "about 2,500 rows" where they were not all counted. */
struct phrase table_size(const rs_catalog *catalog, const rs_table_info *table);

#endif

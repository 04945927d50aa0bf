/* One chain of a pipeline, while it is converted into a job.
 *
 * The steps are converted in order. Each changes the fields that the next step sees, and each field
 * is an expression over the source's. A step that cannot be converted is refused and the work goes
 * on, so that all such steps are named at once; so the conversions return no status.
 * Every text lives in the arena, and none is NULL unless its comment says so. */
#ifndef RS_ADVISE_IMPORT_KTR_H
#define RS_ADVISE_IMPORT_KTR_H

#include "base/text.h"
#include "job/tree.h"
#include "job/xml.h"
#include "value/convert.h"

#include <rowsmith/import.h>
#include <stdarg.h>

/* A step may use a formula several times, so a chain of them grows fast. */
enum { RS_KTR_LONGEST_FORMULA = 32 * 1024 };

typedef struct rs_ktr rs_ktr;

typedef enum {
    RS_KTR_INPUT,
    RS_KTR_BETWEEN,
    RS_KTR_ADDS_FIELDS, /* Stands between two steps, or else makes one row. */
    RS_KTR_PASSES_ON,   /* Changes no data. */
    RS_KTR_OUTPUT
} rs_ktr_role;

typedef struct {
    const char *type;
    rs_ktr_role role;
    void (*convert)(rs_ktr *ktr, const xmlNode *step);
} rs_ktr_conversion;

typedef struct rs_ktr_step {
    const xmlNode *node;
    const char *name, *type;
    const rs_ktr_conversion *conversion; /* Or NULL. */
    const char *refusal;                 /* Or NULL. */
    struct rs_ktr_step *next;            /* On the chain. */
    size_t group;                        /* Steps that hops connect have the same. */
    bool runs, on_chain;
    bool feeds_query; /* Its row fills the ? marks of a later TableInput. */
} rs_ktr_step;

typedef struct {
    const char *name;
    const char *formula;
    const char *source;                      /* The source field that it simply is, or NULL. */
    rs_type type;                            /* RS_TYPE_AUTO if only the database knows. */
    const char *format, *decimal, *grouping; /* How the formula spells the value; each or NULL. */
    bool may_be_empty;                       /* It can give "", which Kettle takes for NULL. */
    const char *constant_text;               /* The text, with variables, that it is; or NULL. */
    size_t column;                           /* Its place in a query's result, from 1; or 0. */
    bool looks_up, varies, constant;
    bool from_position; /* It uses the row's file or line. */
    const char *reason; /* Or NULL. If the field is used, `made_by` is refused for this. */
    rs_ktr_step *made_by;
} rs_ktr_field;

typedef struct {
    rs_ktr_field *items;
    size_t count;
} rs_ktr_fields;

typedef struct {
    const char **items;
    size_t count;
} rs_ktr_texts;

/* What the conversion of one file has come to. */
typedef struct {
    rs_arena arena;
    const rs_import_options *options;
    rs_job **jobs;
    size_t job_count;
    rs_ktr_texts notes;
    rs_ktr_texts refusals, refused_types; /* One of each for every step that was refused. */
} rs_import;

/* What a workflow gives to a pipeline that it runs. */
typedef struct {
    rs_ktr_texts names, values; /* Variables. A later one hides an earlier one. */
    size_t first_parameter;     /* Those before this one give way to the pipeline's parameters. */
    rs_ktr_texts before, after; /* SQL for the target's database. */
    const char *connection;     /* The name of the connection of that SQL, or NULL. */
} rs_ktr_caller;

/* The query whose one row fills the ? marks of the next. */
typedef struct {
    const char *sql; /* Or NULL. */
    const char *connection;
    size_t width; /* 0 if only the database knows. */
} rs_ktr_query;

struct rs_ktr {
    rs_arena arena;
    const char *path;
    rs_import *import;
    const rs_ktr_caller *caller; /* Or NULL. */
    const xmlNode *root;
    rs_ktr_step *steps;
    size_t step_count;
    rs_ktr_step *step; /* The one in hand, or NULL. */
    rs_ktr_texts notes;
    size_t chain, chain_count; /* Which of the pipeline's chains this is, from 0. */

    rs_job *job;
    const char *target_connection;
    rs_ktr_fields fields;     /* As the next step sees them. */
    bool has_unknown_fields;  /* There are also whatever others a query gives. */
    bool after_refusal;       /* A step was refused, so there may be any field. */
    rs_ktr_texts taken_names; /* Of the source's fields and the derived ones. */
    rs_ktr_query feeder;
    bool has_query_variables;
    const char *rows_before;       /* A formula: how many source rows precede this one; or NULL. */
    const char *row_limit;         /* A condition, or NULL. */
    const char *filter;            /* Or NULL. */
    const char *late_filter;       /* What is filtered after `unique`; or NULL. */
    rs_ktr_step *sort, *unique;    /* Each or NULL. */
    rs_ktr_fields sort_keys, keys; /* `keys` are those of `unique`. */
    rs_ktr_fields match_keys;      /* Empty unless the match is all equalities. */
    bool allows_rejects;
};

/* text.c: the pipeline's XML, and its texts as a job spells them. A `path` is names split by
 * slashes. A NULL node has nothing. */
const xmlNode *rs_ktr_find(const xmlNode *node, const char *path);
const xmlNode *rs_ktr_next(const xmlNode *node);                             /* Of the same name. */
const char *rs_ktr_text(rs_ktr *ktr, const xmlNode *node, const char *path); /* "" if absent. */
bool rs_ktr_is(rs_ktr *ktr, const xmlNode *node, const char *path, const char *word);
bool rs_ktr_yes(rs_ktr *ktr, const xmlNode *node, const char *path);
long rs_ktr_number(rs_ktr *ktr, const xmlNode *node, const char *path);

/* A text in which Kettle puts variables, with them all as ${NAME}, and its $[0D,0A] decoded. */
const char *rs_ktr_with_variables(rs_ktr *ktr, const xmlNode *node, const char *path);

/* A text in which it does not, escaped so that a job does not either. */
const char *rs_ktr_literal(rs_ktr *ktr, const xmlNode *node, const char *path);

const char *rs_ktr_quote(rs_ktr *ktr, const char *text, char quote);
const char *rs_ktr_format(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);
const char *rs_ktr_vformat(rs_ktr *ktr, const char *format, va_list arguments) RS_PRINTF(2, 0);

/* The buffer's text. The buffer is released. */
const char *rs_ktr_take_buffer(rs_ktr *ktr, rs_buffer *buffer);

/* Add a copy of `text` to a list in the same arena. */
void rs_ktr_push(rs_arena *arena, rs_ktr_texts *texts, const char *text);

/* `text` in capitals, with _ for all else that is no letter or digit. */
const char *rs_ktr_variable_name(rs_ktr *ktr, const char *text);

bool rs_ktr_starts_with(const char *text, const char *start);

/* Whether `text` is ${NAME} and nothing more. */
bool rs_ktr_is_variable(const char *text);

/* pipeline.c: add a job for each chain, or the steps that were refused. `caller` may be NULL. */
rs_status rs_ktr_convert_pipeline(rs_import *import, const char *path, const xmlNode *root,
                                  const rs_ktr_caller *caller, rs_error *err);

/* workflow.c: add a job for each chain of each pipeline that a workflow runs. */
rs_status rs_ktr_convert_workflow(rs_import *import, const char *path, const xmlNode *root,
                                  rs_error *err);

/* notes.c: add the refusals of all the steps to the import, and give their number. */
size_t rs_ktr_collect_refusals(rs_ktr *ktr);

/* These three are about the step in hand. Only its first refusal is kept. */
void rs_ktr_refuse(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);
void rs_ktr_note(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);

/* Change a setting of the job, or refuse the step. "" and NULL change nothing. */
void rs_ktr_set(rs_ktr *ktr, rs_element *element, const char *setting, const char *value);

/* A setting that has no counterpart, and what it does. */
typedef struct {
    const char *path, *does;
} rs_ktr_unsupported;

/* Refuse the step for the first that is on. The list ends with a NULL path. */
void rs_ktr_refuse_any(rs_ktr *ktr, const xmlNode *node, const rs_ktr_unsupported *unsupported);

/* chain.c: read the steps, follow the hops, count the chains, and give the first step of the one
 * that `ktr->chain` numbers, or NULL. */
rs_ktr_step *rs_ktr_chain(rs_ktr *ktr);

/* steps/table.c: NULL for a type that is not converted. */
const rs_ktr_conversion *rs_ktr_conversion_for(const char *type);

/* fields.c */
void rs_ktr_append(rs_ktr *ktr, rs_ktr_fields *fields, rs_ktr_field field);
bool rs_ktr_contains(const rs_ktr_fields *fields, const rs_ktr_field *field); /* By its formula. */
rs_ktr_field rs_ktr_source_field(rs_ktr *ktr, const char *name);

/* What a job's source calls one of the columns that have these names, which may repeat. */
const char *rs_ktr_source_name(rs_ktr *ktr, const rs_ktr_texts *names, size_t index);

/* A field that reaches this step: only to pass it on, or to use its value. */
rs_ktr_field rs_ktr_field_called(rs_ktr *ktr, const char *name);
rs_ktr_field rs_ktr_use(rs_ktr *ktr, const char *name);

/* Put `field` in the place of the one called `name`, or else at the end. */
void rs_ktr_put(rs_ktr *ktr, const char *name, rs_ktr_field field);

/* Add a step's new field. Kettle renames one whose name is taken. */
void rs_ktr_add(rs_ktr *ktr, const char *name, rs_ktr_field field);
void rs_ktr_drop(rs_ktr *ktr, const char *name);

/* Add the field as `new_name`; or, if that is "", put it back in its place. */
void rs_ktr_store(rs_ktr *ktr, const char *new_name, rs_ktr_field field);

/* Give the field's formula a <derive>, so that later formulas name it instead of repeating it. */
void rs_ktr_derive(rs_ktr *ktr, const char *name, rs_ktr_field *field);

/* The field's value as a function takes it: a number without marks, a date in ISO form. */
const char *rs_ktr_argument(rs_ktr *ktr, const rs_ktr_field *field);

/* Record that `part` has gone into the formula of `whole`. */
void rs_ktr_merge_flags(rs_ktr_field *whole, const rs_ktr_field *part);

/* Give the field a new formula. */
void rs_ktr_set_formula(rs_ktr *ktr, rs_ktr_field *field, const char *format, ...) RS_PRINTF(3, 4);

/* The field's formula, with NULL for empty text. */
const char *rs_ktr_value(rs_ktr *ktr, const rs_ktr_field *field);

/* The same with a number's marks undone, so that it reads as a number anywhere. */
const char *rs_ktr_plain_number(rs_ktr *ktr, const rs_ktr_field *field);

bool rs_ktr_is_number(const rs_ktr_field *field);
bool rs_ktr_is_date(const rs_ktr_field *field);

/* masks.c: give a field that is text the Kettle type, the mask and the marks in `node`. */
void rs_ktr_type(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node);

/* The same, with the type given. */
void rs_ktr_read_as(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, const char *type);

/* Give it only the type, as its value is no text. */
void rs_ktr_set_type(rs_ktr_field *field, const char *type);

/* Make a typed field text, as Kettle would write it with `mask`, which may be "". */
void rs_ktr_as_text(rs_ktr *ktr, rs_ktr_field *field, const char *mask);

/* A Java date mask as a strptime format; NULL if it has no such form. */
const char *rs_ktr_date_format(rs_ktr *ktr, const char *mask);

/* Whether the type, named as Kettle names it, is the field's. */
bool rs_ktr_has_type(const rs_ktr_field *field, const char *type);

/* connections.c: the <connection> for a name, made at its first use. Gives the job's name for it.
 */
const char *rs_ktr_connection(rs_ktr *ktr, const char *name);

/* Whether the job's connection of this name is known to take LIMIT in a query. */
bool rs_ktr_takes_limit(const rs_ktr *ktr, const char *connection);

/* The table that `node`'s schema and table name, as that connection knows it. */
const char *rs_ktr_table(rs_ktr *ktr, const char *connection, const xmlNode *node);

/* A file's name as a path from the pipeline's folder. */
const char *rs_ktr_path(rs_ktr *ktr, const char *name);

/* sql.c: make the fields those that a query names. Gives the number of its columns, or 0 if only
 * the database can tell. */
size_t rs_ktr_read_select_list(rs_ktr *ktr, const char *sql);

/* Kettle's SQL as a job's, with each variable that is plainly a name in a name's quotes. */
const char *rs_ktr_quote_names(rs_ktr *ktr, const char *sql);

/* The `sql` in `node`, as a job's on the connection of the step in hand. */
const char *rs_ktr_sql(rs_ktr *ktr, const xmlNode *node, bool has_variables);

/* variables.c: declare each variable that the job uses. */
void rs_ktr_declare_variables(rs_ktr *ktr);

/* Declare the one that `text` is, with `fallback` if the pipeline has no default for it. */
void rs_ktr_declare_optional(rs_ktr *ktr, const char *text, const char *fallback);

/* Declare a variable with a query, under a free name like `name`. Gives ${NAME}. */
const char *rs_ktr_query_variable(rs_ktr *ktr, const char *name, const char *connection,
                                  const char *sql);

/* steps/files.c: add a source that reads the step's list of files. */
rs_element *rs_ktr_file_source(rs_ktr *ktr, const xmlNode *step, const char *type);

/* Add the field that `node` describes, which the job's source calls `in_file`. */
void rs_ktr_add_file_field(rs_ktr *ktr, const xmlNode *node, const char *in_file, bool is_text);

/* steps/file_names.c: the path or glob of the step's list of files. */
const char *rs_ktr_listed_path(rs_ktr *ktr, const xmlNode *step);

/* Add the fields that say where a row came from. */
void rs_ktr_add_file_names(rs_ktr *ktr, const xmlNode *step);

/* steps/inputs.c: add a source of one row, for a step that makes fields from nothing. */
void rs_ktr_one_row(rs_ktr *ktr);

/* steps/patterns.c: a Java regular expression as a string in a job's expression. `flags` are
 * letters as in (?i). With `whole` it must match all of a text. */
const char *rs_ktr_pattern(rs_ktr *ktr, const char *java, const char *flags, bool whole);

/* A Java replacement text as REGEXREPLACE takes it. */
const char *rs_ktr_replacement(rs_ktr *ktr, const char *java);

/* steps/calculator.c: convert a result to the Kettle type called `type`. */
void rs_ktr_cast(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, const char *type);

/* steps/outputs.c: add the <target>. `place` holds the schema and the table. */
rs_element *rs_ktr_add_target(rs_ktr *ktr, const xmlNode *step, const xmlNode *place,
                              const char *mode);
void rs_ktr_add_map(rs_ktr *ktr, rs_element *target, const char *column, const char *name,
                    bool updated);

/* steps/strings.c: apply the `trim_type` in `node`. */
void rs_ktr_trim(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node);

/* steps/values.c: apply the `nullif` in `node`, which matches in any case, and its `ifnull`. */
void rs_ktr_read_nulls(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node);

/* Where the field is NULL make it `text`. */
void rs_ktr_if_null(rs_ktr *ktr, rs_ktr_field *field, const char *text, const char *mask);

/* steps/filter.c: let only the rows for which `condition` holds go on. */
void rs_ktr_add_filter(rs_ktr *ktr, const char *condition);

/* steps/unique.c: write what the sorts and unique steps come to, once the match is known. */
void rs_ktr_finish_unique(rs_ktr *ktr);

/* The conversions, each in a file of steps/. */
typedef void rs_ktr_convert(rs_ktr *ktr, const xmlNode *step);
rs_ktr_convert rs_ktr_csv_input, rs_ktr_text_input, rs_ktr_excel_input, rs_ktr_xml_input;
rs_ktr_convert rs_ktr_table_input, rs_ktr_data_grid, rs_ktr_generate_rows;
rs_ktr_convert rs_ktr_select, rs_ktr_constants, rs_ktr_system_info, rs_ktr_get_variables,
    rs_ktr_replace_nulls, rs_ktr_make_nulls, rs_ktr_map_values, rs_ktr_look_up;
rs_ktr_convert rs_ktr_string_operations, rs_ktr_replace, rs_ktr_cut, rs_ktr_concat;
rs_ktr_convert rs_ktr_regex_eval, rs_ktr_calculator, rs_ktr_formula, rs_ktr_sequence;
rs_ktr_convert rs_ktr_filter, rs_ktr_sort, rs_ktr_unique_sorted, rs_ktr_unique_hashed;
rs_ktr_convert rs_ktr_insert_update, rs_ktr_update, rs_ktr_table_output, rs_ktr_bulk_loader,
    rs_ktr_dimension;

#endif

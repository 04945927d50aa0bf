/* One pipeline on its way to becoming a job.
 *
 * The steps of its chain are converted in order. Each changes the stream: the fields as the next
 * step sees them, each an expression over the source's. A step that cannot be converted is refused
 * and the work goes on, so that all such steps are named at once; so nothing here returns a status.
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

typedef enum { RS_KTR_INPUT, RS_KTR_BETWEEN, RS_KTR_OUTPUT } rs_ktr_role;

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
    bool runs, on_chain;
} rs_ktr_step;

typedef struct {
    const char *name;
    const char *formula;
    const char *source;                      /* The source field that it simply is, or NULL. */
    rs_type type;                            /* RS_TYPE_AUTO if only the database knows. */
    const char *format, *decimal, *grouping; /* How the formula spells the value; each or NULL. */
    bool may_be_empty;                       /* It can give "", which Kettle takes for NULL. */
    bool looks_up, varies, constant;
    const char *reason; /* Or NULL. If the field is used, `maker` is refused for this. */
    rs_ktr_step *maker;
} rs_ktr_field;

typedef struct {
    rs_ktr_field *items;
    size_t count;
} rs_ktr_fields;

struct rs_ktr {
    rs_arena arena;
    const char *path;
    const rs_import_options *options;
    const xmlNode *root;
    rs_ktr_step *steps;
    size_t step_count;
    rs_ktr_step *step; /* The one in hand, or NULL. */
    const char **notes;
    size_t note_count;

    rs_job *job;
    const char *target_connection;
    rs_ktr_fields stream;
    bool open;                     /* The stream also has whatever fields a query gives. */
    bool lost;                     /* A step was refused, so the stream may have any field. */
    const char *filter;            /* Or NULL. */
    const char *late_filter;       /* What is filtered after `unique`; or NULL. */
    rs_ktr_step *sort, *unique;    /* Each or NULL. */
    rs_ktr_fields sort_keys, keys; /* `keys` are those of `unique`. */
    rs_ktr_fields match_keys;      /* Empty unless the match is all equalities. */
    bool bears_errors;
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
const char *rs_ktr_live(rs_ktr *ktr, const xmlNode *node, const char *path);

/* A text in which it does not, escaped so that a job does not either. */
const char *rs_ktr_fixed(rs_ktr *ktr, const xmlNode *node, const char *path);

const char *rs_ktr_quote(rs_ktr *ktr, const char *text, char quote);
const char *rs_ktr_format(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);
const char *rs_ktr_vformat(rs_ktr *ktr, const char *format, va_list arguments) RS_PRINTF(2, 0);

/* The buffer's text. The buffer is released. */
const char *rs_ktr_keep(rs_ktr *ktr, rs_buffer *buffer);

/* import.c: these three are about the step in hand. Only its first refusal is kept. */
void rs_ktr_refuse(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);
void rs_ktr_note(rs_ktr *ktr, const char *format, ...) RS_PRINTF(2, 3);

/* Change a setting of the job, or refuse the step. "" and NULL change nothing. */
void rs_ktr_set(rs_ktr *ktr, rs_element *element, const char *setting, const char *value);

/* A setting that has no counterpart, and what it does. */
typedef struct {
    const char *path, *does;
} rs_ktr_obstacle;

/* Refuse the step for the first that is on. The list ends with a NULL path. */
void rs_ktr_refuse_any(rs_ktr *ktr, const xmlNode *node, const rs_ktr_obstacle *obstacles);

/* chain.c: read the steps, follow the hops, and give the first step of the chain, or NULL. */
rs_ktr_step *rs_ktr_chain(rs_ktr *ktr);

/* steps.c: NULL for a type that is not converted. */
const rs_ktr_conversion *rs_ktr_conversion_for(const char *type);

/* stream.c */
void rs_ktr_append(rs_ktr *ktr, rs_ktr_fields *fields, rs_ktr_field field);
bool rs_ktr_among(const rs_ktr_fields *fields, const rs_ktr_field *field); /* By its formula. */
rs_ktr_field rs_ktr_source_field(rs_ktr *ktr, const char *name);

/* A field of the stream: only to pass it on, or to use its value. */
rs_ktr_field rs_ktr_peek(rs_ktr *ktr, const char *name);
rs_ktr_field rs_ktr_use(rs_ktr *ktr, const char *name);

/* Put `field` in the place of the one called `name`, or else at the end. */
void rs_ktr_put(rs_ktr *ktr, const char *name, rs_ktr_field field);

/* Add a step's new field. Kettle renames one whose name is taken. */
void rs_ktr_add(rs_ktr *ktr, const char *name, rs_ktr_field field);
void rs_ktr_drop(rs_ktr *ktr, const char *name);

/* Add the field as `new_name`; or, if that is "", put it back in its place. */
void rs_ktr_store(rs_ktr *ktr, const char *new_name, rs_ktr_field field);

/* Record that `part` has gone into the formula of `whole`. */
void rs_ktr_absorb(rs_ktr_field *whole, const rs_ktr_field *part);

/* Give the field a new formula. */
void rs_ktr_become(rs_ktr *ktr, rs_ktr_field *field, const char *format, ...) RS_PRINTF(3, 4);

/* The field's formula, with NULL for empty text. */
const char *rs_ktr_value(rs_ktr *ktr, const rs_ktr_field *field);

/* The same with a number's marks undone, so that it reads as a number anywhere. */
const char *rs_ktr_plain(rs_ktr *ktr, const rs_ktr_field *field);

bool rs_ktr_is_number(const rs_ktr_field *field);
bool rs_ktr_is_date(const rs_ktr_field *field);

/* masks.c: give a field that is text the Kettle type, the mask and the marks in `node`. */
void rs_ktr_type(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node);

/* Give it only the type, as its value is no text. */
void rs_ktr_bare_type(rs_ktr_field *field, const char *type);

/* Make a typed field text, as Kettle would write it with `mask`, which may be "". */
void rs_ktr_as_text(rs_ktr *ktr, rs_ktr_field *field, const char *mask);

/* A Java date mask as a strptime format; NULL if it has no such form. */
const char *rs_ktr_date_format(rs_ktr *ktr, const char *mask);

/* Whether the type, named as Kettle names it, is the field's. */
bool rs_ktr_has_type(const rs_ktr_field *field, const char *type);

/* places.c: the <connection> for a name, made at its first use. Gives the job's name for it. */
const char *rs_ktr_connection(rs_ktr *ktr, const char *name);

/* The table that `node`'s schema and table name, as that connection knows it. */
const char *rs_ktr_table(rs_ktr *ktr, const char *connection, const xmlNode *node);

/* A file's name as a path from the pipeline's folder. */
const char *rs_ktr_path(rs_ktr *ktr, const char *name);

/* select.c: the fields that a query gives; none if only the database can tell. */
rs_ktr_fields rs_ktr_selected(rs_ktr *ktr, const char *sql);

/* inputs.c: whether an ASCII character can be part of a bare name in SQL. */
bool rs_ktr_in_name(char c);

/* variables.c: declare each variable that the job uses. */
void rs_ktr_declare_variables(rs_ktr *ktr);

/* strings.c: apply the `trim_type` in `node`. */
void rs_ktr_trim(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node);

/* values.c: where the field is `text` make it NULL, and where it is NULL make it `text`. */
void rs_ktr_null_if(rs_ktr *ktr, rs_ktr_field *field, const char *text);
void rs_ktr_if_null(rs_ktr *ktr, rs_ktr_field *field, const char *text, const char *mask);

/* filter.c: let only the rows for which `condition` holds go on. */
void rs_ktr_narrow(rs_ktr *ktr, const char *condition);

/* unique.c: write what the sorts and unique steps come to, once the match is known. */
void rs_ktr_finish_unique(rs_ktr *ktr);

/* The conversions, by file. */
typedef void rs_ktr_convert(rs_ktr *ktr, const xmlNode *step);
rs_ktr_convert rs_ktr_csv_input, rs_ktr_text_input, rs_ktr_excel_input; /* files.c */
rs_ktr_convert rs_ktr_table_input, rs_ktr_data_grid;                    /* inputs.c */
rs_ktr_convert rs_ktr_select, rs_ktr_constants, rs_ktr_system_info, rs_ktr_get_variables,
    rs_ktr_replace_nulls, rs_ktr_make_nulls, rs_ktr_map_values, rs_ktr_look_up;     /* values.c */
rs_ktr_convert rs_ktr_string_operations, rs_ktr_replace, rs_ktr_cut, rs_ktr_concat; /* strings.c */
rs_ktr_convert rs_ktr_filter;                                                       /* filter.c */
rs_ktr_convert rs_ktr_sort, rs_ktr_unique_sorted, rs_ktr_unique_hashed;             /* unique.c */
rs_ktr_convert rs_ktr_insert_update, rs_ktr_update, rs_ktr_table_output;            /* outputs.c */

#endif

/* What the files of a reject list share. */
#ifndef RS_ADVISE_REJECTS_LIST_H
#define RS_ADVISE_REJECTS_LIST_H

#include "advise/rejects/cells.h"
#include "advise/rejects/edits.h"
#include "engine/transform/convert.h"

#include <rowsmith/rejects.h>

/* Rows from files with the same columns, which can be read as one file. */
typedef struct rs_reject_group {
    rs_entry_layout layout;
    rs_text head, tail;
    struct rs_reject_group *next;
} rs_reject_group;

typedef struct {
    rs_reject public;
    const rs_reject_group *group;
    rs_reject_id id;
    rs_text entry;  /* As a rejects file has it, with any edits; a NUL follows. */
    uint64_t fault; /* A hash of the cell at fault and its value, or 0. */
    size_t fault_cell;
    bool is_loaded;
} rs_reject_row;

typedef struct {
    rs_reject_row **at;
    size_t count;
} rs_reject_rows;

struct rs_reject_list {
    rs_arena arena;
    rs_arena passing; /* For one call. */
    rs_arena scratch; /* For one row. */
    rs_job *job;
    rs_context *context;
    rs_converter converter;
    rs_reject_edits *edits;
    rs_reject_group *groups;
    rs_reject_rows rows;
    uint64_t last_fault;   /* What the last change replaced, */
    const char *last_text; /* and with what. */
};

/* find.c: fill the list from the job's rejects files and its edits. */
rs_status rs_reject_list_find(rs_reject_list *list, rs_error *err);

/* entries.c. */

/* ".csv", ".jsonl" or ".xml". */
const char *rs_reject_list_extension(const rs_reject_list *list);

typedef rs_status rs_reject_visit_fn(void *context, const rs_source *source,
                                     const rs_record *record, rs_error *err);

/* Visit each record of a rejects file. */
rs_status rs_reject_list_read(rs_reject_list *list, const char *path, rs_monitor *monitor,
                              rs_reject_visit_fn *visit, void *context, rs_error *err);

/* Those of `rows` that are in `group`, and not dropped; in the list's passing arena. */
rs_reject_rows rs_reject_list_pick(rs_reject_list *list, rs_reject_rows rows,
                                   const rs_reject_group *group);

/* Write rows of one group as a temporary rejects file, which the caller removes. */
rs_status rs_reject_list_write(const char **path, rs_reject_list *list, rs_reject_rows rows,
                               rs_error *err);

/* convert.c. */

/* Say why the row is rejected; with no `reason`, that it is not. The texts are copied. */
void rs_reject_list_blame(rs_reject_list *list, rs_reject_row *row, const rs_report *report);

/* Convert the rows as far as that can be done without the database, and blame each. Unless
 * `field` is NULL, *converted is what the last row makes of that field, in the passing arena. */
rs_status rs_reject_list_convert(rs_text *converted, rs_reject_list *list, rs_reject_rows rows,
                                 const char *field, rs_monitor *monitor, rs_error *err);

#endif

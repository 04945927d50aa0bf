/* Follow a job's paths through XML and JSON records. */
#ifndef RS_SOURCE_DOCUMENT_DOCUMENT_H
#define RS_SOURCE_DOCUMENT_DOCUMENT_H

#include "source/format.h"
#include "value/tree.h"

/* The part of a record that stands for the element or object around it. */
#define RS_OUTER_FIELD "rowsmith_outer"

/* A path that leaves the record, goes up some levels, and there looks for `name`. */
typedef struct rs_reach {
    const char *path, *where;
    size_t levels;
    rs_text name;
    const struct rs_reach *next;
} rs_reach;

typedef struct {
    rs_tree tree; /* The format builds each record here. */
    rs_text json; /* In JSON, the text that it was built from. */
    const rs_reach *reaches;
    const struct rs_routes *routes;
    uint32_t *found; /* A stack of the nodes that paths have led to. */
    size_t found_count, found_capacity;
    bool finds_voids; /* A null or an empty array counts as found. */

    /* Most records are built like the one before, so that each field is in the same place. */
    rs_buffer build;    /* That record's names and nesting. */
    uint32_t *places;   /* By slot: the one node that the field's path led to there, or 0. */
    bool is_built_anew; /* The latest record was not. */
} rs_document;

/* Take the paths of the reader's shape; one that can lead nowhere is RS_EJOB. */
rs_status rs_document_open(rs_document *document, const rs_reader *reader, rs_error *err);

/* RS_EJOB if a path climbs more than `levels` of the record's `steps`, or into other records. */
rs_status rs_document_check_reaches(const rs_document *document, const rs_names *steps,
                                    size_t levels, rs_error *err);

/* What the shape takes from the tree, whose values it borrows. */
rs_item rs_document_item(rs_document *document, rs_arena *arena);

/* Give the record that item, and add the tree to the reader's outlines. */
void rs_document_take(rs_record *record, rs_document *document, const rs_reader *reader,
                      rs_arena *arena);

/* If the record has none of the job's fields, but the items of one of its arrays have some, that
 * array's path; else NULL. */
const char *rs_document_wrapper(rs_document *document, rs_arena *arena);

/* A zeroed one is allowed. */
void rs_document_close(rs_document *document);

/* What follows the namespace prefix, if there is one. */
rs_text rs_name_local(rs_text name);

#endif

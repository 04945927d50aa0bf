/* The one list of source formats. Other code asks for a format's traits, not for its name. */
#ifndef RS_JOB_FORMATS_H
#define RS_JOB_FORMATS_H

#include <stdbool.h>

enum {
    RS_IS_FILE = 1 << 0,      /* It has a path. */
    RS_IS_DOCUMENT = 1 << 1,  /* Its records are trees, and its fields are paths. */
    RS_HAS_HEADER = 1 << 2,   /* A row of the file may name its columns. */
    RS_HAS_ENCODING = 1 << 3, /* It is text that does not state its own encoding. */
    RS_HAS_LINES = 1 << 4,    /* Its rows are lines of text. */
    RS_HAS_FIELDS = 1 << 5    /* The job names its columns, with <field>. */
};

/* The constant, the job's `type`, a label, help, its files' suffixes, and its traits. The reader
 * of `type` is rs_TYPE_format, in core/source/. */
#define RS_FORMATS(X)                                                                              \
    X(CSV, csv, "CSV", "Delimited text", "csv|tsv|txt",                                            \
      RS_IS_FILE | RS_HAS_HEADER | RS_HAS_ENCODING | RS_HAS_LINES)                                 \
    X(XLSX, xlsx, "Excel", "A sheet of an .xlsx workbook", "xlsx|xlsm|xls",                        \
      RS_IS_FILE | RS_HAS_HEADER)                                                                  \
    X(JSON, json, "JSON", "JSON Lines, or one array of objects", "json|jsonl|ndjson|geojson",      \
      RS_IS_FILE | RS_IS_DOCUMENT | RS_HAS_ENCODING)                                               \
    X(XML, xml, "XML", "A repeated element of an XML file", "xml", RS_IS_FILE | RS_IS_DOCUMENT)    \
    X(SQL, sql, "SQL", "A table or a query", "", 0)                                                \
    X(ROWS, rows, "Rows", "Rows kept in the job", "", RS_HAS_FIELDS)                               \
    X(FIXED, fixed, "Fixed width", "Text in columns of fixed width", "fwf",                        \
      RS_IS_FILE | RS_HAS_ENCODING | RS_HAS_LINES | RS_HAS_FIELDS)

#define RS_FORMAT_CONSTANT(constant, ...) RS_SOURCE_##constant,
typedef enum { RS_FORMATS(RS_FORMAT_CONSTANT) } rs_source_type;

/* As a job names it. */
const char *rs_source_type_name(rs_source_type type);

/* Whether the format has any of `traits`. */
bool rs_source_has(rs_source_type type, unsigned traits);

/* The same for the format that a job names; false if there is none of that name. */
bool rs_source_named_has(const char *name, unsigned traits);

/* Set *type if the path ends like a format's files, with or without ".gz". */
bool rs_source_type_of(rs_source_type *type, const char *path);

bool rs_name_is_zip(const char *path);

#endif

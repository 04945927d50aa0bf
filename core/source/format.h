/* What a source format provides, and what it is given. The formats are listed in job/formats.h. */
#ifndef RS_SOURCE_FORMAT_H
#define RS_SOURCE_FORMAT_H

#include "source/input.h"
#include "source/names.h"
#include "source/source.h"

/* What rejects carry beside the source's own fields, and are known by. */
#define RS_LINE_FIELD   "rowsmith_line"
#define RS_REASON_FIELD "rowsmith_reason"
#define RS_FILE_FIELD   "rowsmith_file"

/* A layout's doubt, given the path that was guessed and another. */
#define RS_OTHER_RECORDS "The records are taken from %s. Those at %s are not loaded."

typedef struct rs_format rs_format;

/* What opening one file found out. */
typedef struct rs_layout {
    const rs_format *format;
    const rs_source_spec *spec;
    bool is_rejects;
    const char *description; /* For people. */

    /* For tables. */
    uint64_t header_line;
    const char **headings; /* Of each column, as they are written; "" for none. */
    const char **names;    /* The same, but that a blank or repeated one is given a number. */
    size_t width;
    size_t headed;       /* The columns up to the last that has a heading. */
    size_t own_columns;  /* Those at the start that are Rowsmith's, in a rejects file. */
    const size_t *picks; /* The column of each field of the shape, and then of its parts. */
    size_t pick_count;
    const char *separator;

    /* For workbooks. */
    const char *sheet;
    size_t sheet_count;
    rs_names visible_sheets;
    size_t
        padded_column; /* One, from 1, whose first rows show numbers with zeros in front; or 0. */

    /* For XML and wrapped JSON: the path of the records, and its names without prefixes. */
    const char *record;
    rs_names record_steps;
    const char *doubt; /* A sentence on what a guessed `record` may have got wrong; or NULL. */

    /* Only where the format's parse() can do for this file: the shape's paths. */
    const struct rs_routes *routes;
} rs_layout;

/* One file, or one query, being read. */
typedef struct {
    const rs_source_options *options;
    const rs_shape *shape; /* NULL only for a table, to take every field. */
    const char *name;
    rs_input input;             /* For a format that reads files; not yet decoded. */
    rs_arena *arena;            /* Outlives the reader. */
    struct rs_outline *outline; /* If set, documents are added to it. */
    rs_layout layout;           /* Its format and spec are given; open() fills in the rest. */
    rs_warnings *warnings;      /* The source's. */
    uint64_t footer_line;       /* Where a table has ended, or 0. */
    uint64_t shuffled_line;     /* Where its header has come again in another order, or 0. */
    uint64_t total_line;        /* Of the latest row, if it is known to look like a total; or 0. */
    bool only_cuts;             /* next() may give a record no more than its line and raw text. */
    void *state;                /* The format's own. */
} rs_reader;

/* Add to the source's warnings, after the name of the file. None is given twice. */
void rs_reader_warn(const rs_reader *reader, const char *format, ...) RS_PRINTF(2, 3);

/* One row of a table, with all its cells. */
typedef struct {
    const rs_value *cells;
    size_t count;
    uint64_t line;
} rs_cells;

/* How rejected records are written: the head, each entry, and the tail. */
typedef struct {
    const char *extension;
    void (*head)(rs_buffer *out, const rs_source *source); /* Or NULL. */
    void (*entry)(rs_buffer *out, const rs_source *source, const rs_record *record,
                  const char *reason, rs_arena *scratch);
    void (*tail)(rs_buffer *out, const rs_source *source); /* Or NULL. */
    /* The text of one of the three fields above in a record that is fed back; else RS_NULL. */
    rs_value (*own_field)(const rs_record *record, const char *name, rs_arena *arena);
} rs_rejects_format;

/* The place that a reject is written with. It has a file only if the source keeps places. */
rs_record_place rs_reject_place(const rs_source *source, const rs_record *record, rs_arena *arena);

struct rs_format {
    bool needs_seeking; /* A pipe has to be kept in a file. */
    const rs_rejects_format *rejects;

    /* Read as far as it takes to fill in the layout. close() is called even after a failure. */
    rs_status (*open)(rs_reader *reader, rs_error *err);

    /* Fill in the zeroed record, but for its origin and, in a table, its parts; all that it
     * points to goes in `arena`. RS_DONE at the end. After RS_EBUSY from the input, the next
     * call carries on. */
    rs_status (*next)(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err);

    void (*close)(rs_reader *reader);

    /* Only where records can be cut apart for much less than it costs to parse them. Any thread
     * may parse() a block of these; outline() then takes the blocks in order. */
    void (*parse)(rs_block *block, const rs_shape *shape);
    void (*outline)(struct rs_outline *outline, rs_block *block);

    /* Only where there is no file to open again. */
    rs_status (*rewind)(rs_reader *reader, rs_error *err);

    /* Only where the place in the input does not show it. Negative if it is not known. */
    double (*fraction)(const rs_reader *reader);

    /* These look only at the record and its origin, since any thread may call them. A table has
     * row(), and a document has not. show() is left out if the raw record will do. */
    rs_cells (*row)(const rs_record *record, rs_arena *arena);
    void (*show)(rs_buffer *out, const rs_record *record, rs_arena *scratch);
};

#define RS_FORMAT_DECLARATION(constant, type, ...) extern const rs_format rs_##type##_format;
RS_FORMATS(RS_FORMAT_DECLARATION)

const rs_format *rs_format_of(rs_source_type type);

/* Refuse a file whose first bytes show it to be something other than the spec says. */
rs_status rs_format_check(rs_input *input, const rs_source_spec *spec, rs_error *err);

/* The columns of all the source's files together, each once. */
const rs_names *rs_source_columns(const rs_source *source);

#endif

/* Read any source as blocks of records, each cut down to the fields that the job uses. */
#ifndef RS_SOURCE_SOURCE_H
#define RS_SOURCE_SOURCE_H

#include "job/spec.h"
#include "store/store.h"

#include <rowsmith/monitor.h>
#include <time.h>

/* What one shape takes from a record, or from one repeated part of it. */
typedef struct rs_item {
    const rs_value *cells;       /* By the shape's slots. */
    const struct rs_part *parts; /* One for each of the shape's parts. */
} rs_item;

typedef struct rs_part {
    const rs_item *items; /* In document order. */
    size_t count;
} rs_part;

/* One file of a source. It lives as long as the source, and does not change. */
typedef struct {
    const char *name;   /* As messages name it. */
    const char *path;   /* Of its file, which for a member is the zip file; NULL if it has none. */
    size_t file;        /* The place of that among the files that the source's path names. */
    time_t modified;    /* That file's time; 0 if it is not known. */
    const char *folder; /* Where its attachments are. */
    const struct rs_layout *layout; /* What it takes to write its records as rejects. */
} rs_origin;

typedef struct {
    rs_item item; /* All NULL, and no parts, if the record is malformed. */
    uint64_t line;
    const rs_origin *origin;
    rs_text raw; /* The whole record, unused fields too, in the format's own form. */
    const rs_reject_reason *malformed; /* Why the record cannot be read, or NULL. */
} rs_record;

/* All that the records point to, but their origins, is in the arena. A zeroed block is empty. */
typedef struct {
    rs_arena arena;
    rs_record *records;
    size_t count;
    size_t finished_files; /* Those of which no record is still to come, as far as is known. */
    double fraction;       /* How much of the source lies behind; negative if that is not known. */
    bool silence;          /* A pipe has said nothing for a second since the last record. */
    bool is_unparsed;      /* It awaits rs_source_parse(). */
    bool *adds_paths;      /* After that, by record: it may have something new for an outline. */
} rs_block;

typedef struct {
    /* NULL takes every field that the source has, in its order; then the header is the first
     * line that looks like one, and a document's fields are the paths in its first records. */
    const rs_shape *shape;
    rs_store *store;  /* Where a SQL source reads. Borrowed. */
    bool read_whole;  /* Read a SQL source to its end when opening, and close the store. */
    bool rewindable;  /* rs_source_rewind() will be called, so a pipe has to be kept. */
    bool keeps_place; /* Rejects name their file, to have the same place when they are fed back. */
    bool report_silence; /* End a block, even an empty one, after a second's silence on a pipe. */
    rs_monitor *monitor; /* Cancelling it ends any wait. */
    uint64_t survey;     /* With no shape: the documents to read for their paths; 0 for 1,000. */
    bool finds_record;   /* Guess the path of JSON records, if they are inside a wrapper. */
    struct rs_outline *outline; /* If set, each document that is read is added to it. */
} rs_source_options;

/* An element, attribute or member that a source's documents have. */
typedef struct {
    const char *path;      /* From the record: "Line/Item/@id". */
    const char *name;      /* Its last step. */
    size_t depth;          /* 0 directly under the record. */
    bool repeats;          /* It is an array, or some parent has it twice: it suits `each`. */
    bool has_value;        /* Somewhere it holds a value, or it never has parts. */
    uint64_t first_record; /* The first that has it, from 1. */
} rs_path;

/* What was found when the source was opened. */
typedef struct {
    const char *const *fields; /* Every field, used or not, as the (first) file writes it. */
    size_t field_count;
    bool lists_only_used;    /* Documents have no header, so `fields` are just the shape's. */
    const rs_origin *origin; /* The first file. */
    const char *identity;    /* Its absolute path or glob, or its query; NULL for a pipe. */
    bool is_rejects;         /* It is a rejects file, given back. */
    uint64_t header_line;    /* 0 if there is none. */
    const char *dialect;     /* For people: "comma, UTF-8 with BOM, CRLF". */
    /* Only for documents opened with no shape, whose `fields` are then the paths that have a
     * value and neither repeat nor lie in a part that does. */
    const rs_path *paths; /* Each is followed by those under it. */
    size_t path_count;
    uint64_t documents; /* Those that the paths were taken from. */
    const char *record; /* The spec's, or else the likeliest, if that was looked for. */
    bool keeps_place;   /* As the options say. */
} rs_source_properties;

typedef struct rs_source rs_source;

/* Open the source and find the shape's fields in it. No file, no header, and a field that is
 * missing or ambiguous (in any file of a glob) are RS_EJOB. `spec` and all in `options` must
 * outlive the source. On failure *out is NULL. One thread at a time may use it. */
rs_status rs_source_open(rs_source **out, const rs_source_spec *spec,
                         const rs_source_options *options, rs_error *err);

const rs_source_properties *rs_source_describe(const rs_source *source);

/* The name of each of its files, or of its table; NULL after the last. */
const char *rs_source_name_at(const rs_source *source, size_t index);

/* Empty `block`, then fill it with up to `max_rows` records; fewer if they are large, or if a
 * pipe has no more ready. RS_DONE, with none, at the end. The good records before a damaged
 * place are all delivered before the call that fails there with RS_EDATA. None is delivered that
 * was read after its file was written to. */
rs_status rs_source_next(rs_source *source, rs_block *block, size_t max_rows, rs_error *err);

/* rs_source_next() in three steps, of which any number of threads may take the second at once.
 * One thread may read while another accepts blocks, in the order in which they were read. */
rs_status rs_source_read(rs_source *source, rs_block *block, size_t max_rows, rs_error *err);
void rs_source_parse(const rs_source *source, rs_block *block);
void rs_source_accept(const rs_source *source, rs_block *block);

/* RS_EDATA if one of the files has been written to since the source was opened. A file that was
 * only renamed, removed or replaced by another was read whole, and is no failure. RS_EDATA too
 * if the options' outline has documents, and none of them has any path of the shape. */
rs_status rs_source_check(const rs_source *source, rs_error *err);

/* What was odd about the records that have been read, though they could be. */
typedef struct {
    rs_arena arena;
    const char **texts;
    size_t count;
} rs_warnings;

const rs_warnings *rs_source_warnings(rs_source *source);

/* A field with a value like 4.00638E+12 has been taken for an integer. If the source is one that a
 * spreadsheet could have saved, the first such gets a warning. Any thread may call this. */
void rs_source_note_shortened(rs_source *source, const rs_record *record, const char *field,
                              rs_text value);

/* Start again from the first record. Origins stay valid. */
rs_status rs_source_rewind(rs_source *source, rs_error *err);

/* Whether `path` is one of the source's files. */
bool rs_source_reads(const rs_source *source, const char *path);

/* NULL is allowed. */
void rs_source_close(rs_source *source);

typedef struct {
    const char *file; /* Without its folder. */
    uint64_t line;
} rs_record_place;

/* Where the record was first read: for a reject that is fed back, what it says of that. */
rs_record_place rs_record_first_place(const rs_record *record, rs_arena *arena);

/* The record as a person would see it in the source. */
rs_text rs_record_show(rs_arena *arena, const rs_record *record);

/* Add the record to `out` in a form that only this process can read back, with rs_record_unpack,
 * which borrows from `packed` and takes the rest from `arena`. */
void rs_record_pack(rs_buffer *out, const rs_record *record, const rs_shape *shape);
void rs_record_unpack(rs_record *out, rs_text packed, const rs_shape *shape, rs_arena *arena);

#endif

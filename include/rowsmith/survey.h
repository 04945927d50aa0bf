/* Look at a job's source and databases. The job may be unfinished, and is not needed afterwards.
 * Each result is a snapshot that owns all it points to: make it on a worker thread, then read it
 * on any. On failure *out is NULL. A monitor may be NULL, and so may what is freed. */
#ifndef ROWSMITH_SURVEY_H
#define ROWSMITH_SURVEY_H

#include <rowsmith/run.h>

/* For `max_rows`: read the whole source. */
#define RS_ALL_ROWS UINT64_MAX

/* A list of rows of any length, kept on disk. One thread at a time may use it, and what it was
 * taken from must outlive it. */
typedef struct rs_rows rs_rows;

typedef struct {
    uint64_t position; /* From 0, in the list that no filter has narrowed. */
    /* Of a source row: `file`, `line`, `reason` if malformed, `record` if that or a document. */
    rs_report report;
    const rs_text *cells; /* A source row's values, by the profile's fields; else NULL. */
} rs_listed;

RS_API uint64_t rs_rows_count(const rs_rows *rows);

/* Fetch up to `wanted` rows from the `first` on, borrowed until the next fetch. It is quick. */
RS_API rs_status rs_rows_fetch(const rs_listed **page, size_t *count, rs_rows *rows, uint64_t first,
                               size_t wanted, rs_error *err);
RS_API void rs_rows_free(rs_rows *rows);

/* One way to read a field, as the <map> settings of the same names. Unneeded ones are NULL. */
typedef struct {
    const char *type, *format, *decimal, *grouping;
    const char *label; /* For people: "date DD/MM/YYYY". */
    uint64_t fits;     /* How many of the field's values it reads. */
} rs_reading;

typedef struct {
    rs_text value;
    uint64_t rows, first_line;
} rs_frequency;

typedef struct {
    const char *name; /* As `from` takes it. */
    const char *part; /* The repeated part of a document that `name` starts at, or NULL. */
    uint64_t filled, empty;
    const rs_frequency *values; /* The commonest first. */
    size_t value_count;
    bool more_values;           /* There were too many to keep them all. */
    const rs_reading *readings; /* Those that read any value, the likeliest first. Text is one. */
    size_t reading_count;
    bool ambiguous;       /* The first two fit as well, and disagree: ask which is meant. */
    const char *evidence; /* A sentence on why the first is first. */
} rs_field_info;

typedef struct {
    const char *dialect; /* "comma, UTF-8 with BOM, CRLF". */
    uint64_t header_line;
    uint64_t rows, malformed;    /* `rows` includes the malformed. */
    bool complete;               /* The source was read to its end. */
    const rs_error *damage;      /* What ended the reading early, or NULL. */
    const rs_field_info *fields; /* Those outside any repeated part come first. */
    size_t field_count;
    /* What repeats in a document, or fills a child table: paths from the record, parents first. */
    const char *const *parts;
    size_t part_count;
} rs_profile;

/* Read up to `max_rows` rows in bounded memory; a thousand take a few milliseconds. With
 * `keep_rows` they can be listed afterwards. */
RS_API rs_status rs_profile_read(rs_profile **out, const rs_job *job, uint64_t max_rows,
                                 bool keep_rows, rs_monitor *monitor, rs_error *err);

/* Have drafts from this profile use the disk beyond `memory_bytes`; 0 for the default. */
RS_API void rs_profile_limit_memory(rs_profile *profile, size_t memory_bytes);
RS_API void rs_profile_free(rs_profile *profile);

/* List the kept rows, or the malformed ones, that hold `text` in any case. With `text` NULL it
 * lists them all, at once; otherwise it reads them all. */
RS_API rs_status rs_profile_rows(rs_rows **out, const rs_profile *profile, bool malformed,
                                 const char *text, rs_monitor *monitor, rs_error *err);

typedef struct {
    const char *name;
    const char *declared; /* Its type as the database writes it. */
    const char *type;     /* What a <map> with no `type` converts to. */
    bool required;        /* An insert must give it a value. */
    bool automatic;       /* The database numbers or computes it. */
    bool computed;        /* It cannot be mapped. */
    bool primary, unique; /* It is part of the primary key; of any unique index. */
    bool checksum;        /* It has a name that checksums are kept under by default. */
    const char *parent_table, *parent_column; /* What its foreign key points at, or NULL. */
} rs_column_info;

typedef struct {
    const char *name;
    bool is_view;
    uint64_t rows; /* An estimate. */
    const rs_column_info *columns;
    size_t column_count;
    const rs_text *sample; /* Its first rows, one after another. */
    size_t sample_rows;
} rs_table_info;

typedef struct {
    const char *name;            /* The path, or the URL without its password. */
    bool exists;                 /* False for a SQLite file that has yet to be made. */
    const rs_table_info *tables; /* In name order. */
    size_t table_count;
} rs_catalog;

/* Read the catalog of the job's connection called `connection` (NULL for the target's), taking no
 * write lock. This is also how to test a connection. Given `only`, it holds no more than that
 * table and those that it points at. */
RS_API rs_status rs_catalog_read(rs_catalog **out, const rs_job *job, const char *connection,
                                 const char *only, rs_monitor *monitor, rs_error *err);
RS_API void rs_catalog_free(rs_catalog *catalog);

/* The table that a job would mean by `name`, or NULL. */
RS_API const rs_table_info *rs_catalog_table(const rs_catalog *catalog, const char *name);

#endif

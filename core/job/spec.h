/* A job resolved for one run: variables replaced, defaults filled in, paths made usable from the
 * current folder, expressions parsed and each field given its slot. It is never changed. */
#ifndef RS_JOB_SPEC_H
#define RS_JOB_SPEC_H

#include "expr/expr.h"
#include "job/formats.h"
#include "value/checksum.h"
#include "value/convert.h"

#include <rowsmith/job.h>

/* Each `where` below is the element's "file:line". */

typedef struct {
    const char *where;
    const char *name; /* NULL for the target. */
    const char *url;  /* "sqlite:PATH" or a libpq URL. May hold a password: never show it. */
    size_t max_active, max_idle;
} rs_connection_spec;

/* How a field is taken from a JSON source. */
typedef enum {
    RS_TAKE_VALUE,
    RS_TAKE_JSON,       /* Whole, as it is written. */
    RS_TAKE_JSON_GROUP, /* An array or object whole, and anything else as a value. */
    RS_TAKE_JSON_TEXT   /* As a value, for a column that will parse it as JSON. */
} rs_taking;

/* The fields that the job takes from each record, or from each repeated part of one. */
typedef struct rs_shape {
    const char *each;    /* The part's path from its parent; NULL for the parent itself. */
    const char **fields; /* By slot. */
    const char **wheres; /* Where each is first used. */
    rs_taking *takings;  /* By slot; or NULL, for values. */
    size_t field_count;
    struct rs_shape *parts; /* One for each <child>, in the same order. */
    size_t part_count;
} rs_shape;

/* One column of a fixed-width file, in characters from 0. */
typedef struct {
    const char *where;
    const char *name;
    size_t start, width;
} rs_fixed_field;

/* How a source whose path is a URL is fetched. Never show the first three. */
typedef struct {
    const char *query; /* What followed the URL's path, or "". */
    const char *password, *token;
    const char *user, *token_header;
    const char *ca_file, *key_file, *known_hosts;
    size_t retries, timeout_s;
} rs_remote_spec;

/* The one part of a spec that changes: the files that core/source/transport/ has fetched, so that
 * all who read the source see the same bytes. */
typedef struct {
    rs_arena arena;
    struct rs_client *client;
    struct rs_download *newest;
} rs_downloads;

typedef enum { RS_FILES_UNSAID, RS_FILES_ALL, RS_FILES_LAST } rs_files;

enum { RS_HEADER_FIND = 0, RS_HEADER_NONE = -1 };

/* A zeroed one is a CSV source with every default. */
typedef struct {
    const char *where;
    rs_source_type type;
    const char *path; /* "-", a file, a glob, or a URL without its query. */
    bool is_replaced; /* `path` is not the job's own. */
    const char *home; /* If `path` replaces the job's own, the folder of that; else NULL. */
    rs_files files;
    const char *member; /* A glob over the members of a zip file, or NULL. */
    rs_remote_spec remote;
    rs_downloads *downloads; /* NULL unless `path` is a URL. */
    bool once;
    const char *archive; /* A folder, or NULL. */
    const char **chosen; /* If set, just these of the files that `path` names, in this order. */
    size_t chosen_count;
    const char *separator; /* One character (a real tab for "tab"), or NULL to find it. */
    const char *quote;     /* One character, "" for none, or NULL for '"'. */
    int64_t header;        /* A line number, RS_HEADER_FIND or RS_HEADER_NONE. */
    const char *encoding;
    bool keep_spaces;
    const char **nulls;
    size_t null_count;
    const char *ignore, *footer;
    size_t columns; /* 0 for as many as the header names. */
    bool pads_short_rows, skips_repeated_header;
    const rs_fixed_field *fixed; /* In the order of their places. */
    size_t fixed_count, skip_lines;
    const char *sheet;
    const char *record;
    const rs_connection_spec *connection; /* For SQL: one of the spec's connections. */
    const char *table, *query;
    const rs_expr *qualification; /* Of a form; or NULL. */
    bool uses_queried;            /* The query has a variable from a query. */
    const char **names;           /* For rows kept in the job: the fields' names, */
    const rs_value *cells;        /* their values row by row, */
    const uint64_t *lines;        /* and each row's line in the job file, which is `path`. */
    size_t name_count, row_count;
} rs_source_spec;

typedef struct {
    const char *where;
    const char *name;
    rs_expr *value; /* Shared by each RS_OP_DERIVED that names it. Its fields are the record's. */
} rs_derive_spec;

typedef enum { RS_ELSE_REJECT, RS_ELSE_WARN, RS_ELSE_STOP } rs_else;

typedef struct {
    const char *where;
    const char *name;
    rs_expr *test;
    rs_else otherwise;
} rs_rule_spec;

typedef enum { RS_EMPTY_NULL, RS_EMPTY_KEEP, RS_EMPTY_REJECT } rs_empty;

typedef struct {
    const char *where;
    const char *to;
    const char *alternate; /* `to`, unless the job says otherwise. */
    rs_expr *value;        /* from="X" is the formula $X$. */
    rs_conversion conversion;
    const char *fallback; /* The `default` attribute, or NULL. */
    rs_empty empty;
    bool checksum, update; /* With what a formula or update="no" implies. */
    bool must_find;
    bool creates; /* Preparing adds the column to a table that lacks it. */
} rs_map_spec;

typedef struct {
    const char *where;
    const char *parent, *to;
} rs_link_spec;

/* What <target> and <child> have in common. */
typedef struct rs_table_spec {
    const char *where;
    const char *table;
    const char *match_where;
    rs_expr *match; /* NULL for none, and for a match by request ID. */
    bool match_empty_key;
    rs_map_spec *maps;
    size_t map_count;
    rs_link_spec *links;
    size_t link_count;
    bool history;
    struct rs_table_spec *children;
    size_t child_count;
} rs_table_spec;

typedef enum {
    RS_MODE_UPDATE,
    RS_MODE_INSERT_ONLY,
    RS_MODE_UPDATE_ONLY,
    RS_MODE_APPEND,
    RS_MODE_DELSERT
} rs_mode;

typedef enum { RS_COMPARE_CHECKSUM, RS_COMPARE_FIELDS, RS_COMPARE_NONE } rs_compare;
typedef enum { RS_MULTI_ERROR, RS_MULTI_SKIP, RS_MULTI_FIRST, RS_MULTI_ALL } rs_multi_match;
typedef enum { RS_SIDE_ONE_WAY, RS_SIDE_A, RS_SIDE_B } rs_side;

typedef struct {
    const char *where;
    const char *label;
    rs_expr *from;
    rs_side side;
} rs_xref_spec;

typedef struct {
    bool given;
    bool is_percent;
    double amount;
} rs_limit;

typedef struct {
    const char *where;
    bool mark, close; /* With neither, delete. */
    const char *column, *value;
    rs_expr *formula; /* Gives the mark in place of `value`; or NULL. It has no fields. */
    rs_expr *scope;   /* Or NULL. It has no fields. */
    rs_limit limit;
} rs_missing_spec;

typedef struct {
    const char *where;
    const char *start_column, *end_column;
    const char *current_column; /* Or NULL. */
    const char *open_end;       /* Or NULL. */
    rs_expr *at;                /* NULL for the run's time. */
} rs_versions_spec;

/* One <before> or <after>. */
typedef struct rs_script_spec {
    const char *where;
    const char *sql;
    const struct rs_script_spec *next;
} rs_script_spec;

typedef struct {
    const char *where;
    bool keep_last;
    rs_expr **keys; /* Fields; with none, the qualification's. */
    size_t key_count;
    rs_expr *per; /* A field, or NULL. */
} rs_unique_spec;

typedef struct {
    const char *where;
    uint64_t size; /* 0: the run is one transaction. */
    bool fallback, two_phase;
    size_t threads, queue;
    unsigned timeout_minutes;
} rs_commit_spec;

/* A <variable> with a query. */
typedef struct {
    const char *where;
    const char *name, *query;
    const char *fallback;  /* Or NULL. */
    const char *arguments; /* The values of the plain variables in the query; or NULL. */
    const rs_connection_spec *connection;
    bool is_given; /* By -D or the environment, so that the query is not run. */
} rs_variable_spec;

/* A zeroed one lets everything pass. */
typedef struct {
    const char *where; /* NULL if the job has none. */
    uint64_t min_rows;
    const char *max_age; /* A duration, or NULL. */
    rs_limit max_updated;
} rs_guard_spec;

typedef struct {
    rs_arena arena;
    const char *name;   /* The job's, else its file's without the extension. */
    const char *path;   /* Of the job file; NULL if it has never been saved. */
    const char *folder; /* Where the job file is. */
    rs_digest digest;   /* Of the resolved job less commit, rejects and connections. */

    rs_connection_spec *connections; /* The target's is first. */
    size_t connection_count;
    rs_variable_spec *variables;
    size_t variable_count;
    rs_source_spec source;
    rs_shape shape;
    rs_derive_spec *derives;
    size_t derive_count;
    rs_rule_spec *rules;
    size_t rule_count;
    rs_expr *filter;              /* Or NULL. */
    const rs_unique_spec *unique; /* Or NULL. */

    rs_table_spec target;
    rs_mode mode;
    bool replaces; /* The table is emptied first, and `mode` is RS_MODE_APPEND. */
    rs_compare compare;
    rs_multi_match multi_match;
    const char *checksum_column; /* NULL for the default. */
    bool no_checksum_column;
    const char *alternate_table; /* Or NULL. */
    bool reuse_pending;
    bool by_request_id;
    const char *id_prefix; /* "" for none. */
    rs_expr *flow;         /* Or NULL. */
    rs_xref_spec *xrefs;
    size_t xref_count;
    const rs_missing_spec *missing;       /* Or NULL. */
    const rs_versions_spec *versions;     /* Or NULL. */
    const rs_script_spec *before, *after; /* The first of each, or NULL. */

    rs_guard_spec guard;
    rs_commit_spec commit;
    const char *rejects_path; /* Or NULL. */
    rs_limit rejects_limit;
    const char *state_path;  /* For a target that cannot hold Rowsmith's tables. */
    const char *state_where; /* NULL if the job has no <state>. */
    size_t journal_keep;     /* 0 without a journal. */
} rs_spec;

/* Resolve the job, and check all that can be checked without its source and databases.
 * The spec does not depend on `job` afterwards. On failure *out is NULL. */
rs_status rs_spec_new(rs_spec **out, const rs_job *job, rs_error *err);

/* The same for a job that is still being written: whatever is missing or wrong outside the
 * connections and the source is left out, rather than failing. So is a source, or a target's
 * connection, that the job lacks altogether: then its `path` or `url` is NULL. */
rs_status rs_spec_new_partial(rs_spec **out, const rs_job *job, rs_error *err);

/* NULL is allowed. */
void rs_spec_free(rs_spec *spec);

/* The connection called `name` ("" for the target's), or NULL. */
const rs_connection_spec *rs_spec_connection(const rs_spec *spec, const char *name);

#endif

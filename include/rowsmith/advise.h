/* Draft a job from what a survey found, try it on the source, and create what it lacks.
 * A `table` element is a job's <target> or one of its <child>ren.
 * On failure *out is NULL. A monitor may be NULL, and so may what is freed. */
#ifndef ROWSMITH_ADVISE_H
#define ROWSMITH_ADVISE_H

#include <rowsmith/survey.h>

/* Drafting. Only the functions that take a monitor do any I/O. */

/* Make the file at `path` the job's source, of the type that its name suggests. This reads the
 * start of the file to find a document's record, a zip file's member, or fixed-width columns.
 * Paths start at the current folder. */
RS_API rs_status rs_draft_source(rs_job *job, const char *path, rs_monitor *monitor, rs_error *err);

/* A drafted fixed-width source's last field is this much wider than its longest value so far. */
enum { RS_LAST_FIELD_ROOM = 100 };

/* What a source's file holds to choose from: a zip file's members, a workbook's sheets, or the
 * first lines that a fixed-width source would take as rows. */
typedef enum { RS_CONTENTS_MEMBERS, RS_CONTENTS_SHEETS, RS_CONTENTS_LINES } rs_contents_kind;

typedef struct {
    const char *const *texts;
    size_t count;
} rs_contents;

/* A source that is not a file has none. On failure *out is NULL. */
RS_API rs_status rs_contents_read(rs_contents **out, const rs_job *job, rs_contents_kind kind,
                                  rs_monitor *monitor, rs_error *err);

/* NULL is allowed. */
RS_API void rs_contents_free(rs_contents *contents);

/* Make a SQLite path or a URL the job's target. A password in it is used but never saved. */
RS_API rs_status rs_draft_database(rs_job *job, const char *path_or_url, rs_error *err);

/* A name for a new table or column: lower case, with `_` for other characters. Free it. */
RS_API char *rs_draft_name(const char *text);

typedef struct {
    const rs_table_info *table;
    size_t matched; /* Fields with a likely column in it. */
    char reason[96];
} rs_rank;

/* Fill `ranks`, which has room for each of the catalog's tables, with the likeliest target first.
 * Returns how many there are: views are left out. */
RS_API size_t rs_draft_rank(rs_rank *ranks, const rs_profile *profile, const rs_catalog *catalog);

typedef enum {
    RS_NOTE_REASON,     /* Why a plain choice was made. */
    RS_NOTE_GUESS,      /* Why a choice was made that the operator should look over. */
    RS_NOTE_WARNING,    /* Something was left out, or will be rejected. */
    RS_NOTE_ASK_FORMAT, /* The field is ambiguous, so it has no format: ask for a reading. */
    RS_NOTE_ASK_KEY     /* No key was found, so there is no <match>: ask for one, or append. */
} rs_note_kind;

typedef struct {
    rs_note_kind kind;
    const char *table;
    const char *column, *field; /* Either may be NULL. */
    const char *text;
} rs_note;

typedef struct {
    const rs_note *notes;
    size_t count;
} rs_advice;

/* Read up to `max_rows` of a CSV or workbook source to find its table: the sheet, whether there is
 * a header, untidy rows and a footer, or else fields of fixed width. For JSON and XML, set a
 * missing `record`. Only settings that the <source> lacks are set. A pipe, a source that is no
 * file and a file that cannot be read are left as they are. */
RS_API rs_status rs_draft_layout(rs_advice **out, rs_job *job, uint64_t max_rows,
                                 rs_monitor *monitor, rs_error *err);

/* Zero this, then set what you need. */
typedef struct {
    const rs_profile *profile;
    const rs_catalog *catalog;
    const char *table;       /* One that is not in the catalog is drafted as a new one. */
    const char *const *keys; /* Fields; with none, a key is looked for. */
    size_t key_count;
    bool append;   /* No key: every row is inserted. */
    bool sure_key; /* Look for one only among the table's unique indexes. */
    bool journal;  /* Add one if the table allows it. */
    rs_monitor *monitor;
} rs_draft_options;

/* Set a <map> to read `field`, which is one of the profile's, by one of its readings. */
RS_API rs_status rs_draft_reading(rs_element *map, const rs_profile *profile,
                                  const rs_field_info *field, const rs_reading *reading,
                                  rs_error *err);

/* Replace the job's <target>, <unique> and <journal> with guesses. To see whether keys repeat, it
 * reads as much of the source again as the profile did. */
RS_API rs_status rs_draft_target(rs_advice **out, rs_job *job, const rs_draft_options *options,
                                 rs_error *err);

/* Add `options->table` as a <child> of `parent`, filled from `part` (one of the profile's, or NULL
 * for one row a record), and linked as its foreign key says. No I/O. */
RS_API rs_status rs_draft_child(rs_advice **out, rs_element *parent, const char *part,
                                const rs_draft_options *options, rs_error *err);

/* Guess one column's <map> afresh: from `field`, or with NULL from the likeliest. Of the options
 * only the profile and the catalog count. No I/O. */
RS_API rs_status rs_draft_column(rs_advice **out, rs_element *table, const char *column,
                                 const char *field, const rs_draft_options *options, rs_error *err);
RS_API void rs_advice_free(rs_advice *advice);

/* Whether the qualification names the column. */
RS_API bool rs_draft_is_key(const rs_element *table, const char *column);

/* Add a mapped column to the qualification and leave it out of the checksum, or the reverse.
 * RS_EJOB, changing nothing, unless the qualification is absent or ANDed equalities. */
RS_API rs_status rs_draft_key(rs_element *table, const char *column, bool is_key, rs_error *err);

/* Trying. Nothing is written or locked, and the table need not exist yet. */

typedef struct {
    rs_text before, after;
    const char *reason; /* Why it is rejected, or NULL. */
    uint64_t line;      /* Where it first occurs. */
    uint64_t rows;      /* How often it does. */
} rs_example;

typedef struct {
    const rs_example *items;
    size_t count;
} rs_examples;

typedef struct {
    size_t place; /* 0 for the target, then each <child> in document order. */
    const char *column;
    const char *type;    /* As stated, or as the column implies. */
    const char *problem; /* Why it could not be tried, or NULL. */
    uint64_t converted, failed;
    rs_examples first;    /* The first rows. */
    rs_examples failures; /* The first distinct values that fail. */
    rs_examples values;   /* The first distinct values, the commonest first. */
    bool more_values;
} rs_map_trial;

/* What the target's qualification finds in the table as it is now. */
typedef struct {
    const char *problem;         /* Why it could not be tried, or NULL. */
    const char *index;           /* That serves it, or NULL. */
    uint64_t none, one, several; /* Distinct keys that find so many rows. */
    uint64_t keyless;            /* Rows whose key is empty or cannot be read. */
    uint64_t repeated;           /* Keys that more than one source row has, */
    const char *repeats;         /* and the first few of them: "00020, 00161". */
} rs_match_trial;

typedef struct {
    const char *problem;         /* Why it could not be tried, or NULL. */
    uint64_t broken, first_line; /* The rows that break it, or cannot be checked. */
} rs_rule_trial;

typedef struct {
    uint64_t rows;
    bool complete;            /* The source was read to its end. */
    const rs_map_trial *maps; /* In the job's order. */
    size_t map_count;
    const rs_match_trial *match; /* NULL if there is no <match>. */
    const rs_map_trial *derives; /* Each <derive>, as text, with its name for a column. */
    size_t derive_count;
    const rs_rule_trial *rules; /* One for each <require>, in order. */
    size_t rule_count;
} rs_trial;

/* Put up to `max_rows` source rows through each mapping and the qualification. One that is wrong
 * gets a `problem`, and the others are still tried. The result is a snapshot, like a survey's. */
RS_API rs_status rs_trial_run(rs_trial **out, const rs_job *job, uint64_t max_rows,
                              rs_monitor *monitor, rs_error *err);
RS_API void rs_trial_free(rs_trial *trial);

/* Preparing. */

typedef enum { RS_LACKS_FILE, RS_LACKS_TABLE, RS_LACKS_COLUMN, RS_LACKS_INDEX } rs_lack_kind;

typedef struct {
    rs_lack_kind kind;
    const char *what; /* "column row_checksum in person". */
    const char *sql;  /* With no semicolon; NULL for the file. */
} rs_lack;

typedef struct {
    const rs_lack *items;
    size_t count;
} rs_lacks;

/* List what the job needs and its database lacks. With `create`, also make it all, in one
 * transaction. */
RS_API rs_status rs_job_prepare(rs_lacks **out, const rs_job *job, bool create, rs_monitor *monitor,
                                rs_error *err);

/* As rs_job_prepare() with `create`, and also make all of Rowsmith's own tables, so that a user who
 * may not create tables can run any job. Their items have no `sql`. */
RS_API rs_status rs_job_prepare_own_tables(rs_lacks **out, const rs_job *job, rs_monitor *monitor,
                                           rs_error *err);
RS_API void rs_lacks_free(rs_lacks *lacks);

#endif

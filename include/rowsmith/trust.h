/* Account for a job's rows outside a run: its history, undo, drift, and one row's outcome.
 * Each call takes `monitor`, `memory_bytes`, `on_notice` and `context` from its options, and hands
 * that context to its callbacks. What a callback is given is borrowed for the length of the call.
 */
#ifndef ROWSMITH_TRUST_H
#define ROWSMITH_TRUST_H

#include <rowsmith/run.h>

/* A run that the journal remembers. One that wrote nothing is not among them. */
typedef struct {
    const char *started; /* In UTC: "2024-01-31 09:30:00". */
    const char *source;
    uint64_t inserted, updated, deleted; /* Writes, in all of the job's tables. */
    bool finished;                       /* Else it was interrupted, or is still going. */
    bool undone;
    uint32_t id; /* Unique among the job's runs. Never 0. */
} rs_past_run;

typedef void rs_past_run_fn(void *context, const rs_past_run *run);

typedef enum {
    RS_FINDING_REMOVED,  /* Undo takes away a row that the run inserted. */
    RS_FINDING_REVERTED, /* Undo gives an updated row its old values. */
    RS_FINDING_RESTORED, /* Undo brings back a deleted row. */
    RS_FINDING_CONFLICT, /* The row stands in the way of the undo. */
    RS_FINDING_DRIFTED   /* The row no longer fits its checksum. */
} rs_finding_kind;

/* Something about one stored row. */
typedef struct {
    rs_finding_kind kind;
    const char *table;
    const char *key;    /* Its match columns, as in "sku = A1, site = Leeds". */
    const char *reason; /* For a conflict or a drifted row; else NULL. */
} rs_finding;

typedef void rs_finding_fn(void *context, const rs_finding *finding);

/* Visit the job's journalled runs, the newest first. Takes no write lock. */
RS_API rs_status rs_job_history(const rs_job *job, const rs_run_options *options,
                                rs_past_run_fn *on_run, rs_error *err);

/* One write of a journalled run. */
typedef struct {
    size_t run; /* The run's place in the history, from 1 for the newest. */
    const char *started, *table;
    /* Inserted, updated or deleted, with no line. If the new values are in doubt, its `reason` says
     * why; if they are not known at all, it has no `changes`. */
    rs_report report;
} rs_past_change;

typedef void rs_past_change_fn(void *context, const rs_past_change *change);

/* Visit the writes of the run with this `id`, or with 0 of every run, the last first. `key`, unless
 * it is NULL, picks the rows that have it, in any case, as one match column or as all of them
 * joined by ", ". The options' `changes_path` gets a JSON line for each. Takes no write lock. */
RS_API rs_status rs_job_changes(const rs_job *job, const rs_run_options *options, uint32_t id,
                                const char *key, rs_past_change_fn *on_change, rs_error *err);

/* Take back the newest run that is not yet undone, all or nothing. `on_run` is called with that
 * run, and `on_row` with each row as it is handled; either may be NULL. With `dry_run` (and
 * `sandbox`) in the options nothing is kept. RS_EDATA if there is no such run, or if any row is a
 * conflict. */
RS_API rs_status rs_job_undo(const rs_job *job, const rs_run_options *options,
                             rs_past_run_fn *on_run, rs_finding_fn *on_row, rs_error *err);

typedef struct {
    uint64_t checked;  /* Rows that have a checksum. */
    uint64_t unsummed; /* Rows that have none, which a run updates in any case. */
    uint64_t drifted, repaired;
} rs_verification;

/* Call `on_row` for each stored row that does not fit its checksum. With `repair`, clear those
 * checksums in one transaction, so that the next run writes the rows again. */
RS_API rs_status rs_job_verify(rs_verification *out, const rs_job *job,
                               const rs_run_options *options, bool repair, rs_finding_fn *on_row,
                               rs_error *err);

typedef struct {
    const char *name;
    rs_text value;
} rs_explained_field;

typedef struct {
    const char *column;
    const char *formula; /* What is mapped to it, such as "$Hire Date$". */
    const char *type;
    rs_text converted;
    rs_text stored;      /* In the first matched row. */
    const char *problem; /* Why there is no converted value, or NULL. */
    bool differs;
    bool compared; /* False when it is left out of the checksum. */
} rs_explained_column;

typedef struct {
    const char *key;  /* As in a finding, but by its primary key or its place. */
    rs_text checksum; /* The stored one. */
} rs_explained_match;

typedef struct {
    const char *name;
    const char *formula;
    rs_text value;
    const char *problem; /* Why it has no value, or NULL. */
} rs_explained_derive;

typedef struct {
    const char *name;
    const char *condition;
    const char *otherwise; /* What breaking it does: "reject", "warn" or "stop". */
    bool holds;
    const char *problem; /* Why it cannot be worked out, or NULL. */
} rs_explained_rule;

/* What a run would make of one source row, once it had handled the rows before it. */
typedef struct {
    const char *file;
    uint64_t line;
    rs_text record;                   /* As the source writes it. */
    const rs_explained_field *fields; /* Those that the job uses. */
    size_t field_count;
    const rs_explained_column *columns;
    size_t column_count;
    const char *qualification; /* With this row's values filled in; or NULL. */
    const char *checksum;      /* NULL if the row does not convert. */
    const rs_explained_match *matches;
    size_t match_count;
    rs_outcome outcome;
    const char *reason;
    const rs_explained_derive *derives; /* All of the job's, whether this row needs them or not. */
    size_t derive_count;
    const rs_explained_rule *rules; /* Likewise. */
    size_t rule_count;
} rs_explanation;

/* Explain each row that starts on `line`: one, unless the source is several files or
 * has several records on a line. It is a dry run up to there, and takes a dry run's options.
 * RS_EJOB if no row starts on that line. */
RS_API rs_status rs_job_explain(const rs_job *job, const rs_run_options *options, uint64_t line,
                                void (*on_explanation)(void *context,
                                                       const rs_explanation *explanation),
                                rs_error *err);

#endif

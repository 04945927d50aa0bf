/* Propose changes to a job's <target>, for the operator to accept or strike. Nothing here does any
 * I/O. Of the options, only the profile and the catalog count. */
#ifndef ROWSMITH_PROPOSE_H
#define ROWSMITH_PROPOSE_H

#include <rowsmith/advise.h>

/* A lookup in the target's database: the `result` of the row of `table` whose `search` column
 * holds a field's value. */
typedef struct {
    const char *table, *search, *result;
} rs_lookup;

typedef enum {
    RS_PROPOSE_RENAME,  /* The job uses `missing`, which the source lacks: use `field` instead. */
    RS_PROPOSE_FORMAT,  /* The dates for `column` do not fit its format: read them by `format`. */
    RS_PROPOSE_MAPPING, /* Fill `column`, which nothing fills, from `field`. */
    RS_PROPOSE_LOOKUP   /* Fill `column` by looking up the words of `field`. */
} rs_proposal_kind;

typedef struct {
    rs_proposal_kind kind;
    const char *column; /* NULL for a missing field that no <map> reads directly. */
    const char *field;  /* NULL for a missing field that no other can stand for. */
    const char *missing, *format;
    rs_lookup lookup;
    const char *reason; /* A sentence. */
    bool likely;        /* It should be accepted unless the operator strikes it. */
} rs_proposal;

typedef struct {
    const rs_proposal *items; /* Renames, then formats, then the rest in the table's order. */
    size_t count;
    size_t unused_fields; /* Those that the job would still not use after all of them. */
} rs_proposals;

/* The result owns all that it points to. */
RS_API rs_proposals *rs_propose(const rs_job *job, const rs_draft_options *options);

/* Carry out each proposal i for which accepted[i] holds. After a failure, some may have been. */
RS_API rs_status rs_proposals_apply(rs_advice **out, rs_job *job, const rs_proposals *proposals,
                                    const bool *accepted, const rs_draft_options *options,
                                    rs_error *err);

/* NULL is allowed. */
RS_API void rs_proposals_free(rs_proposals *proposals);

/* Have the job use the source field `to` wherever it uses `from`. The <source> is left as it is. */
RS_API rs_status rs_rename_field(rs_job *job, const char *from, const char *to, rs_error *err);

/* The first sampled row of `table` whose column number `search` holds `value`, or NULL. */
RS_API const rs_text *rs_lookup_row(const rs_table_info *table, size_t search, rs_text value);

/* How many source rows have a value of `field` for which there is such a row. */
RS_API uint64_t rs_lookup_matches(const rs_table_info *table, size_t search,
                                  const rs_field_info *field);

/* Whether `field` has words, `column` of `target` takes integers, and another table holds most of
 * those words. If so, *out names it, borrowing from the catalog. */
RS_API bool rs_lookup_guess(rs_lookup *out, const rs_catalog *catalog, const rs_table_info *target,
                            const rs_column_info *column, const rs_field_info *field);

/* The formula that looks up the field called `field`. Release it with free(). */
RS_API char *rs_lookup_formula(const rs_lookup *lookup, const char *field);

#endif

/* The job's rules: judge a row by them, and count the rows that break each. */
#ifndef RS_ENGINE_TRANSFORM_VALIDATE_H
#define RS_ENGINE_TRANSFORM_VALIDATE_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

/* Judge the scope's row by one rule. The scope's reason says why a rule is RS_RULE_UNKNOWN.
 * Only a lookup can fail. */
rs_status rs_rule_judge(rs_verdict *out, const rs_rule_spec *rule, rs_scope *scope);

/* Judge the scope's row by every rule, and set its `verdicts`. RS_EROW, with the scope's reason, if
 * that rejects it. */
rs_status rs_row_validate(rs_row *row, const rs_spec *spec, rs_scope *scope);

/* How many rows have broken each rule, by the spec's rules. */
typedef struct {
    rs_rule_count *committed;
    uint64_t *seen; /* With the rows of the open batch. */
} rs_rule_counts;

void rs_rule_counts_init(rs_rule_counts *counts, rs_context *context);

/* Count a decided row that has `verdicts`, and warn of the first to break each rule that warns.
 * RS_EDATA if it breaks a rule that stops the run. */
rs_status rs_rule_counts_add(rs_rule_counts *counts, const rs_row *row, rs_context *context,
                             rs_error *err);

void rs_rule_counts_commit(rs_rule_counts *counts, const rs_spec *spec);

#endif

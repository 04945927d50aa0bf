/* The state of a trial, which bind.c sets up and trial.c puts rows through. */
#ifndef RS_ADVISE_TRIAL_TESTER_H
#define RS_ADVISE_TRIAL_TESTER_H

#include "advise/profile/sampler.h"
#include "advise/trial/map_examples.h"
#include "advise/trial/match_counts.h"

typedef struct {
    rs_trial public;
    rs_arena arena;
    rs_match_trial match;
} rs_trial_snapshot;

/* One of the job's tables. */
typedef struct rs_table_test {
    rs_map_test *maps;
    size_t map_count;
    struct rs_table_test **children; /* By the spec's. */
    size_t child_count;
    struct rs_table_test *next; /* In document order. */
} rs_table_test;

typedef struct {
    rs_trial_snapshot *result;
    const rs_job *job;
    rs_monitor *monitor;
    rs_error *err;
    rs_context context; /* Has only the spec, the keywords, and the store if there is a database. */
    rs_store *blank;    /* Holds the tables that have yet to be made; or NULL. */
    rs_sampler sampler;
    const char **lost_fields; /* By slot: the name of each that the source lacks; or NULL. */
    rs_table_test *root, **last;
    size_t places;
    rs_map_test *derives; /* In the job's order. */
    size_t derive_count;
    rs_rule_trial *rules;            /* In the job's order, */
    const rs_rule_spec **rule_specs; /* each with its spec or NULL. */
    size_t rule_count;
    rs_match_counts *match_counts;
    rs_arena scratch;
} rs_tester;

/* Open the source, and bind each part of the job that can be tried on up to `max_rows` rows. */
rs_status rs_tester_bind(rs_tester *self, uint64_t max_rows);

/* Record a job error as the part's problem; pass any other status on. */
rs_status rs_tester_set_aside(const char **problem, rs_tester *self, rs_status status);

#endif

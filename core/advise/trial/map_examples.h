/* Put source rows through one mapping, and keep examples of what it makes of them. */
#ifndef RS_ADVISE_TRIAL_MAP_EXAMPLES_H
#define RS_ADVISE_TRIAL_MAP_EXAMPLES_H

#include "advise/profile/value_counts.h"
#include "engine/transform/convert.h"

#include <rowsmith/advise.h>

/* Examples with different `before`s. */
typedef struct {
    rs_value_counts keys;
    rs_example *items; /* By key. */
} rs_example_set;

/* Zero it, then set the mapping and the result's names. */
typedef struct {
    rs_mapping mapping;
    rs_map_trial result;
    rs_example *first;
    rs_example_set failures, values;
} rs_map_test;

/* Try the scope's row, keeping examples in `arena`. */
void rs_map_test_add(rs_map_test *test, rs_scope *scope, uint64_t line, rs_arena *arena);

/* The result, with its examples in order. */
rs_map_trial rs_map_test_finish(rs_map_test *test);

#endif

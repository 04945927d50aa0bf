/* Count what a job's qualification finds for each of the source's keys. */
#ifndef RS_ADVISE_TRIAL_MATCH_COUNTS_H
#define RS_ADVISE_TRIAL_MATCH_COUNTS_H

#include "engine/bind/context.h"

#include <rowsmith/advise.h>

typedef struct rs_match_counts rs_match_counts;

/* `keywords` has the job's spec and clock, and `store` its table. Figures go to `out`, and their
 * texts to `arena`. A qualification that does not fit the table is RS_EJOB. Close the account
 * whatever the result. */
rs_status rs_match_counts_open(rs_match_counts **match_counts, rs_match_trial *out,
                               const rs_context *keywords, rs_store *store, uint64_t max_rows,
                               rs_arena *arena, rs_error *err);

rs_status rs_match_counts_add(rs_match_counts *match_counts, const rs_record *record,
                              rs_error *err);

/* NULL is allowed. */
void rs_match_counts_close(rs_match_counts *match_counts);

#endif

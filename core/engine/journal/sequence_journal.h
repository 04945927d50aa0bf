/* A sequence's runs in the journal. Each is one record, under the sequence's name and no table,
 * that lists the runs of its jobs. */
#ifndef RS_ENGINE_JOURNAL_SEQUENCE_JOURNAL_H
#define RS_ENGINE_JOURNAL_SEQUENCE_JOURNAL_H

#include "engine/bind/sequence_binding.h"

/* What one job did in a run of its sequence. */
typedef struct {
    int64_t number; /* In the journal; 0 if the job keeps none. */
    bool wrote;
} rs_sequence_part;

/* Record a run in the open transaction, unless it wrote nothing. `parts` go by job. */
rs_status rs_sequence_journal_add(const rs_sequence_binding *binding, const rs_sequence_part *parts,
                                  rs_error *err);

#endif

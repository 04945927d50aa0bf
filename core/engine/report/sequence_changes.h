/* The changes of all a sequence's jobs: written to one file, held to a reviewed one, or both. */
#ifndef RS_ENGINE_REPORT_SEQUENCE_CHANGES_H
#define RS_ENGINE_REPORT_SEQUENCE_CHANGES_H

#include "engine/bind/sequence_binding.h"

typedef struct rs_sequence_changes rs_sequence_changes;

/* Have the binding's runs send their lines here. `reviewed_path` may be NULL, and so may the
 * options' `changes_path`. On failure *out is NULL. */
rs_status rs_sequence_changes_open(rs_sequence_changes **out, rs_sequence_binding *binding,
                                   const char *reviewed_path, rs_error *err);

/* Every job has ended: finish the review, and write the file. */
rs_status rs_sequence_changes_finish(rs_sequence_changes *changes, rs_error *err);

/* The transaction has committed. Without this, closing empties the file. Both allow NULL. */
void rs_sequence_changes_keep(rs_sequence_changes *changes);
void rs_sequence_changes_close(rs_sequence_changes *changes);

#endif

/* Work out which tables, checksum columns and indexes a job needs and its database lacks. */
#ifndef RS_ENGINE_BIND_SCHEMA_DIFF_H
#define RS_ENGINE_BIND_SCHEMA_DIFF_H

#include "job/spec.h"
#include "store/define.h"

#define RS_USUAL_CHECKSUM_COLUMN "row_checksum"
#define RS_AR_CHECKSUM_COLUMN    "C304412001"

typedef struct {
    rs_definition definition;
    bool only_for_speed; /* An index that changes no outcome. */
} rs_preparation;

/* List the steps, in order, in `arena`; they borrow from the spec and the store. A NULL store
 * stands for a database that does not exist yet. */
rs_status rs_prepare_plan(const rs_preparation **steps, size_t *count, rs_store *store,
                          const rs_spec *spec, rs_arena *arena, rs_error *err);

/* For a dry run: take, in the open transaction, each step that affects outcomes. */
rs_status rs_prepare_apply(rs_store *store, const rs_spec *spec, rs_error *err);

#endif

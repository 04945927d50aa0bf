/* What missing.c, which watches the source, shares with vanished.c, which treats the rows. */
#ifndef RS_ENGINE_MISSING_MISSING_STATE_H
#define RS_ENGINE_MISSING_MISSING_STATE_H

#include "engine/missing/cascade.h"
#include "engine/missing/missing.h"
#include "engine/missing/seen_rows.h"
#include "engine/transform/compare.h"

struct rs_missing {
    rs_arena arena;
    rs_context *context;
    const rs_missing_spec *spec;
    size_t memory_bytes;
    rs_qualification scope;
    const rs_expr *condition; /* The scope's, narrowed to open versions; or NULL. */
    const rs_value *operands;
    size_t operand_count;
    rs_binding marking; /* The root, writing only the mark and the checksum. */
    rs_value mark[2];   /* What that writes. */
    rs_seen_rows *seen_rows;
    uint64_t in_scope; /* When the run began, before any interruption. */
    rs_missing_log *log;
    bool keys_stay;
    bool saves_rows; /* The seen rows go in the checkpoint. */
    bool restored;   /* They came from there. */
    bool saw_a_row;
    const char *doubt; /* Why nothing may be treated, or NULL. */

    /* While treating. */
    rs_writer *writer;
    rs_outcome_log *outcome_log;
    rs_statement *recheck, *refind;
    rs_target *marker;
    const rs_self_reference *self_reference;
    size_t group_rows; /* How many are checked and treated together. */
    rs_arena passing;  /* For one such group. */
    rs_buffer scratch;
};

static inline const char *rs_missing_verb(const rs_missing *missing)
{
    return missing->spec->mark ? "marked" : missing->spec->close ? "closed" : "deleted";
}

/* The mark's column, if the job marks. */
static inline rs_columns rs_missing_mark_column(const rs_missing *missing)
{
    return (rs_columns){missing->marking.written.at, missing->spec->mark};
}

static inline bool rs_missing_is_mark(rs_missing *missing, const rs_value *stored)
{
    const rs_column *column =
        &missing->marking.table->columns[rs_missing_mark_column(missing).at[0]];
    if (missing->spec->formula)
        return stored->kind != RS_NULL;
    return rs_column_holds(column, stored, missing->mark, &missing->scratch);
}

static inline rs_query rs_missing_select(const rs_missing *missing, rs_columns returns)
{
    return (rs_query){.verb = RS_SELECT,
                      .table = missing->context->root->table,
                      .condition = missing->condition,
                      .operand_count = missing->operand_count,
                      .returns = returns};
}

#endif

/* One connection's share of a run: it matches, decides and writes rows, a batch at a time. */
#ifndef RS_ENGINE_WRITE_WRITER_H
#define RS_ENGINE_WRITE_WRITER_H

#include "engine/access/plan.h"
#include "engine/access/table_io.h"
#include "engine/transform/convert.h"
#include "scratch/spool.h"

/* Outcomes, and rows written in each table. */
typedef struct {
    uint64_t counts[RS_OUTCOME_COUNT];
    rs_table_count *tables; /* By the bindings' numbers. */
} rs_tally;

typedef struct {
    rs_context *context;
    const rs_plan *plan;
    unsigned number; /* From 0. */
    rs_converter converter;
    rs_arena arena; /* What the rows being applied point to. */
    rs_buffer scratch;
    struct rs_match_index *index; /* Or NULL. */
    struct rs_journal *journal;   /* Or NULL. */

    /* These go when the connection does. */
    rs_store *store;
    rs_arena connected;
    rs_target *target;
    struct rs_matcher *matcher;
    struct rs_lookups *lookups; /* Or NULL. */
    rs_state *state;

    bool in_batch;
    bool wrote;     /* In this batch. */
    bool abandoned; /* The last transaction was rolled back. */
    bool retrying;
    bool has_pairs;     /* Cross references may name the rows that it deletes. */
    rs_tally tally;     /* Of the run so far. */
    rs_tally begun;     /* What that was when the transaction began, */
    rs_tally committed; /* and at the last commit. */
    rs_spool *kept;     /* The rows that wrote in it, if it may have to be done again. */
    uint64_t amends[RS_OUTCOME_COUNT]; /* What its last replay added to the counts, modulo 2^64. */
    uint64_t last_id;                  /* The highest request ID, */
    bool knows_id;                     /* if that has been asked. */
} rs_writer;

/* The first writer uses the context's store; each other one connects when it first begins. */
rs_status rs_writer_open(rs_writer **out, rs_context *context, const rs_plan *plan, unsigned number,
                         rs_error *err);

/* Roll back and release. NULL is allowed. */
void rs_writer_close(rs_writer *writer);

/* Open a transaction, unless one is open. */
rs_status rs_writer_begin(rs_writer *writer, rs_error *err);

/* Give each of the undecided `rows` its outcome, as if one at a time. What they then point to
 * lasts until the writer's arena is reset. */
rs_status rs_writer_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

/* Delete a root row, fetched whole, with its children and cross references; count and journal it.
 * RS_EROW, with *refusal and no trace, if the database refuses. */
rs_status rs_writer_delete(const rs_reject_reason **refusal, rs_writer *writer,
                           const rs_value *stored, rs_error *err);

/* A row's writes stand: count and journal them, and keep the index and the lookups in step. */
rs_status rs_writer_record_row(rs_writer *writer, const rs_row *row, rs_error *err);

/* Count and journal a list of writes that stand. */
rs_status rs_writer_note(rs_writer *writer, const rs_write *writes, rs_error *err);

/* Write what is still held back for the open transaction. */
rs_status rs_writer_flush(rs_writer *writer, rs_error *err);

/* The batch is committed, or in a dry run counts as if it were. */
void rs_writer_committed(rs_writer *writer);

/* Roll back, and forget all that rested on the transaction. */
void rs_writer_abandon(rs_writer *writer);

/* Match by asking the database from now on. */
void rs_writer_drop_index(rs_writer *writer);

/* Close the connection of any writer but the first, between batches. */
void rs_writer_disconnect(rs_writer *writer);

#endif

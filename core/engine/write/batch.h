/* The state of a writer's current batch, and the counts of what the writer has done. */
#ifndef RS_ENGINE_WRITE_BATCH_H
#define RS_ENGINE_WRITE_BATCH_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

typedef struct {
    uint64_t outcomes[RS_OUTCOME_COUNT];
    rs_table_count *tables; /* Rows written, by the bindings' numbers. */
} rs_write_counts;

typedef struct {
    bool open;      /* A transaction is open. */
    bool wrote;     /* It has something to commit. */
    bool abandoned; /* The last transaction was rolled back, and no other has begun. */
    bool has_pairs; /* Cross references may name the rows that it deletes. */
    size_t table_count;
    uint64_t rows;             /* Source rows that have been counted in the run. */
    rs_write_counts counts;    /* Of the run so far. */
    rs_write_counts begun;     /* What they were when the transaction began, */
    rs_write_counts committed; /* and at the last commit. */
} rs_batch;

/* Its memory is the context's. */
void rs_batch_init(rs_batch *batch, rs_context *context);

/* A transaction has begun. */
void rs_batch_begin(rs_batch *batch);

/* Find out whether cross references name rows of the job's table. */
rs_status rs_batch_find_pairs(rs_batch *batch, const rs_context *context, rs_state *state,
                              rs_error *err);

/* The batch is committed. A preview's transaction `stays_open`. */
void rs_batch_commit(rs_batch *batch, bool stays_open);

/* The transaction was rolled back, and the rows that it wrote no longer count. */
void rs_batch_abandon(rs_batch *batch);

void rs_batch_count_write(rs_batch *batch, const rs_write *write);

static inline void rs_batch_count_row(rs_batch *batch, rs_outcome outcome)
{
    assert(outcome != RS_VANISHED && outcome != RS_RESUMED);
    batch->counts.outcomes[outcome]++;
    batch->rows++;
}

/* `change` is added modulo 2^64, so it can subtract. */
static inline void rs_batch_count_outcome(rs_batch *batch, rs_outcome outcome, uint64_t change)
{
    batch->counts.outcomes[outcome] += change;
}

/* One statement has deleted that many rows of the job's table. */
static inline void rs_batch_count_deletes(rs_batch *batch, uint64_t count)
{
    batch->counts.tables[0].deleted += count;
    batch->wrote |= count > 0;
}

/* Something other than a row was written, such as a checkpoint. */
static inline void rs_batch_note_write(rs_batch *batch)
{
    assert(batch->open);
    batch->wrote = true;
}

#endif

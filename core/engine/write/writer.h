/* One connection's share of a run: it matches, decides and writes rows, a batch at a time. */
#ifndef RS_ENGINE_WRITE_WRITER_H
#define RS_ENGINE_WRITE_WRITER_H

#include "engine/transform/convert.h"
#include "engine/write/batch.h"
#include "engine/write/connection.h"
#include "engine/write/request_id.h"
#include "engine/write/retry.h"

typedef struct rs_writer {
    rs_context *context;
    const rs_plan *plan;
    char transaction_name[64]; /* What its batch would be prepared as; or empty. */
    unsigned number;           /* From 0. */
    rs_converter converter;
    rs_arena arena; /* What the rows being applied point to. */
    rs_buffer scratch;
    size_t group_limit;           /* The most rows in its next row group. */
    struct rs_match_index *index; /* Or NULL. */
    struct rs_journal *journal;   /* Or NULL. */

    /* Anyone may read these parts; only a part's own file changes it. */
    rs_connection connection;
    rs_batch batch;
    rs_retry retry;
    rs_request_ids request_ids;
} rs_writer;

/* The first writer uses the context's store; each other one connects when it first begins. */
rs_status rs_writer_open(rs_writer **out, rs_context *context, const rs_plan *plan, unsigned number,
                         rs_error *err);

/* Roll back and release. NULL is allowed. */
void rs_writer_close(rs_writer *writer);

/* Open a transaction, unless one is open. */
rs_status rs_writer_begin(rs_writer *writer, rs_error *err);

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

#endif

/* A job made ready: resolved, connected, bound to its tables and its source open. Runs, checks
 * and explanations all start from one. */
#ifndef RS_ENGINE_BIND_CONTEXT_H
#define RS_ENGINE_BIND_CONTEXT_H

#include "engine/bind/binding.h"
#include "expr/eval.h"
#include "job/sequence.h"
#include "source/source.h"

#include <pthread.h>
#include <time.h>

/* The connection and the open transaction that a sequence lends to each of its jobs. */
typedef struct {
    rs_store *store;
    /* Takes each line of the changes file, in place of that file; or NULL. */
    rs_status (*on_change)(void *context, rs_text line, rs_error *err);
    void *context;
    rs_turn turn;
    bool job_returns; /* A later job has the name and table of the one whose turn it is. */
} rs_outer_transaction;

typedef struct {
    rs_arena arena;
    rs_run_options options; /* With `memory_bytes` and `shards` filled in. */
    rs_spec *spec;
    rs_store *store;                   /* The target's. */
    rs_store **stores;                 /* By the spec's connections; NULL until needed. */
    unsigned capabilities;             /* The RS_CAN_ bits that hold for all the tables written. */
    const rs_outer_transaction *outer; /* The owner of `store`, in a sequence; else NULL. */
    rs_binding *root;
    size_t binding_count;
    rs_source *source;          /* NULL until rs_context_open_source(). */
    struct rs_outline *outline; /* The paths that a JSON or XML source has shown; else NULL. */
    unsigned uses;              /* rs_expr_uses() of everything that is evaluated for a row. */
    bool in_transaction;        /* A sequence or a dry run as if prepared has begun one. */
    uint64_t rows_before; /* Positions count on from the files that an interrupted run finished. */
    bool holds_before;    /* The open transaction has run <before>. */
    const char *mark;     /* What <missing> sets, as people read it; or NULL. */
    time_t started;
    rs_value user, date, timestamp;
    pthread_mutex_t callback_lock;
    const char *shared_lock; /* The run's, which each further writer holds too; or NULL. */
} rs_context;

/* Resolve the job, connect to its target and bind it. On failure *out is NULL. */
rs_status rs_context_open(rs_context **out, const rs_job *job, const rs_run_options *options,
                          rs_access access, rs_error *err);

/* The same, but through `outer` unless that is NULL. */
rs_status rs_context_open_within(rs_context **out, const rs_job *job, const rs_run_options *options,
                                 rs_access access, const rs_outer_transaction *outer,
                                 rs_error *err);

/* Resolve and bind `job`, which differs only in its variables' values, before the source is open.
 * What points into the old spec and binding stays valid. */
rs_status rs_context_rebind(rs_context *context, const rs_job *job, rs_error *err);

rs_status rs_context_open_source(rs_context *context, rs_error *err);

/* NULL is allowed. */
void rs_context_close(rs_context *context);

/* The store of one of the spec's connections, opened once. Any that leads to the target's
 * database is the target's store, and so sees the run's own writes. */
rs_status rs_context_store(rs_store **out, rs_context *context,
                           const rs_connection_spec *connection, rs_error *err);

/* The share of the run's memory that a database's own cache gets. */
size_t rs_context_cache_bytes(const rs_context *context);

/* A further connection to the target, which the caller closes. */
rs_status rs_context_connect(rs_store **out, rs_context *context, rs_error *err);

/* After a rollback: if the context had begun a transaction, begin and prepare it anew. */
rs_status rs_context_begin_again(rs_context *context, rs_error *err);

/* Fix $USER$, and $TIMESTAMP$ and $DATE$ at the present. */
void rs_context_set_keywords(rs_context *context);

/* Set those two to another time. */
void rs_context_set_clock(rs_context *context, time_t started);

/* A scope with the run's keywords, and as yet no row and no lookups. */
rs_scope rs_context_scope(const rs_context *context, rs_arena *arena, rs_error *err);

/* Call `visit` on each node of each expression that is evaluated for a row. */
void rs_context_walk(const rs_context *context, void (*visit)(rs_expr *node, void *user_data),
                     void *user_data);

/* Whether the job can delete rows of its target table. */
bool rs_context_deletes(const rs_context *context);

/* Whether the run empties its table first. One that loads a rejects file does not. */
bool rs_context_replaces(const rs_context *context);

/* Whether it can insert without matching, so that running it twice is not as running it once. */
bool rs_context_inserts_blindly(const rs_context *context);

/* Send the caller a notice, from any thread. */
void rs_context_notice(rs_context *context, rs_notice kind, const char *format, ...)
    RS_PRINTF(3, 4);

#endif

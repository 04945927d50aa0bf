/* Answer DBLOOKUP and the XREFLOOKUP functions, and remember the answers while they hold. */
#ifndef RS_ENGINE_TRANSFORM_LOOKUP_H
#define RS_ENGINE_TRANSFORM_LOOKUP_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

typedef struct rs_lookups rs_lookups;

/* Where a lookup searches: columns of a table, or with `table` NULL the cross references. */
typedef struct {
    const rs_table *table;
    rs_columns columns;
    rs_statement *statement; /* Takes the key, and gives the result column. */
    bool may_show_writes;    /* It is one of the job's tables, or may share their rows. */
    const char *label;
    rs_side side;
} rs_lookup_source;

/* One answer that a row has used. */
typedef struct rs_lookup_use {
    const rs_lookup_source *source;
    const rs_value *key; /* A value for each of the columns; or one, of a cross reference. */
    rs_value answer;
    size_t found; /* 0, 1, or 2 for several. */
    const struct rs_lookup_use *next;
} rs_lookup_use;

/* Bind each lookup of the job; one that does not fit its table is RS_EJOB. `state` is that of the
 * context's store. *out is NULL if the job has none. */
rs_status rs_lookups_open(rs_lookups **out, rs_context *context, rs_state *state, rs_error *err);

/* NULL is allowed. */
void rs_lookups_close(rs_lookups *lookups);

/* Have `scope` answer its lookups from these. NULL is allowed. */
void rs_lookups_serve(rs_lookups *lookups, rs_scope *scope);

/* Until rs_lookups_end_row(), list the answers that come from the target database. With `queue`,
 * a key whose answer is not remembered finds nothing, and waits for rs_lookups_send(). NULL is
 * allowed. */
void rs_lookups_start_row(rs_lookups *lookups, bool queue);

/* False if a key was queued, so that the row must be converted again. NULL is allowed. */
bool rs_lookups_end_row(const rs_lookup_use **uses, rs_lookups *lookups);

/* Ask for all the queued keys together, and remember the answers. RS_DONE if there are none. */
rs_status rs_lookups_send(rs_lookups *lookups, rs_error *err);

/* Whether one reads a table that the job writes, so that writes need their whole rows. */
bool rs_lookups_read_back(const rs_lookups *lookups);

/* Give a warning for each that has no index to use. */
rs_status rs_lookups_warn(rs_lookups *lookups, rs_error *err);

/* A transaction has begun on the target: keys can be locked, and those locked before are not.
 * `changed_by_others` says that the target may not be as the last one left it. */
rs_status rs_lookups_begin(rs_lookups *lookups, bool changed_by_others, rs_error *err);

/* Forget the answers that these writes, or a change of the cross references, may have changed. */
rs_status rs_lookups_follow(rs_lookups *lookups, const rs_write *writes, rs_error *err);
rs_status rs_lookups_follow_pairs(rs_lookups *lookups, const rs_edits *pairs, rs_error *err);

/* Whether the node is a lookup that locks its key. */
bool rs_lookup_locks(const rs_expr *node);

#endif

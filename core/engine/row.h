/* One source row on its way through the engine. Each stage fills in its own members. */
#ifndef RS_ENGINE_ROW_H
#define RS_ENGINE_ROW_H

#include "engine/binding.h"
#include "scratch/keymap.h"
#include "source/source.h"

typedef enum { RS_FLOW_UPSERT, RS_FLOW_INSERT, RS_FLOW_UPDATE, RS_FLOW_DELETE } rs_flow;

typedef enum {
    RS_KEY_UNREADABLE, /* The record is malformed, or a part of the key does not convert. */
    RS_KEY_EMPTY,      /* It names no row; so too when the job has no match. */
    RS_KEY_READ
} rs_key_state;

/* What one table gets from a record or from a repeated part of it, converted. */
typedef struct rs_entry {
    rs_value *values;         /* By the binding's `written`. */
    rs_value *operands;       /* By its qualification's. */
    struct rs_entries *parts; /* By its children. */
} rs_entry;

typedef struct rs_entries {
    rs_entry *at;
    size_t count;
} rs_entries;

/* A stored row that a source row matches. */
typedef struct {
    const rs_search *search;  /* Where it was found. */
    const rs_value *identity; /* By that table's `identity`. NULL if the row is `same`, perhaps. */
    const rs_value *stored;   /* All its columns, once they have been fetched. */
    bool same;                /* Unchanged, as the job compares. */
} rs_hit;

/* One row of one table, to be written or just written. */
typedef struct rs_write {
    const rs_binding *binding;
    rs_verb verb;
    const rs_value *values; /* By the binding's `written`; NULL for a delete. */
    const rs_value
        *identity;         /* Of the row to change; afterwards of the row as written, if known. */
    const rs_value *guard; /* The key that it should still have, or NULL. */
    const rs_value *before, *after; /* All its columns, where someone has asked for them. */
    const rs_flaw *refusal;
    struct rs_write *next; /* The source row's next write. */
} rs_write;

/* Stands for all that the job compares of a row, in the match index. */
typedef struct {
    uint64_t halves[2];
} rs_gist;

typedef struct {
    const rs_record *record;
    uint64_t position; /* In the whole source, from 1. */
    uint64_t print;    /* A hash of its fields, for resume. */

    bool screened, converted;
    bool decided; /* It has its outcome. */
    bool foreign; /* It is another shard's, and has no outcome here. */
    bool filtered;
    bool refused; /* It is the database that rejected it. */
    bool has_gist;
    bool from_index; /* Its hits came from memory. */
    rs_outcome outcome;
    const rs_flaw *flaw; /* Why it is rejected, skipped or superseded. */

    rs_key_state key_state;
    const rs_flaw *key_flaw; /* Why it is unreadable. */
    /* Once read: equal for two rows just when the target finds their keys equal. For ANDed
     * equalities with no lookup it is rs_column_key() of each operand in turn. */
    rs_key key;
    rs_key unique_key; /* For <unique>; the NULL text if it has none. */

    rs_flow flow;
    rs_entry entry;
    rs_gist gist;

    rs_hit *hits; /* Lowest primary key first. Left out when several only reject or skip. */
    size_t hit_count;
    rs_write *writes; /* In the order they were made. */
    unsigned writer;
} rs_row;

static inline void rs_row_decide(rs_row *row, rs_outcome outcome, const rs_flaw *flaw)
{
    row->decided = true;
    row->outcome = outcome;
    row->flaw = flaw;
}

/* Which of `shares` the row falls in, from 0: by its key, or with none by its position. Different
 * `salt`s share out independently. */
unsigned rs_row_share(const rs_row *row, unsigned shares, unsigned salt);

/* A copy of `flaw` in `arena`. Its texts are not copied. */
const rs_flaw *rs_flaw_keep(rs_arena *arena, const rs_flaw *flaw);

/* The flaw as one sentence: field, value, cause and detail. */
const char *rs_flaw_spell(rs_arena *arena, const rs_flaw *flaw);

#endif

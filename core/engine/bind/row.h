/* One source row on its way through the engine. Each stage fills in its own members. */
#ifndef RS_ENGINE_BIND_ROW_H
#define RS_ENGINE_BIND_ROW_H

#include "engine/bind/binding.h"
#include "expr/eval.h"
#include "scratch/keymap.h"
#include "source/source.h"
#include "state/state.h"

typedef enum { RS_FLOW_UPSERT, RS_FLOW_INSERT, RS_FLOW_UPDATE, RS_FLOW_DELETE } rs_flow;

typedef enum {
    RS_KEY_UNREADABLE, /* The record is malformed, or a part of the key does not convert. */
    RS_KEY_EMPTY,      /* It names no row; so too when the job has no match. */
    RS_KEY_READ
} rs_key_state;

typedef enum {
    RS_RULE_HOLDS,
    RS_RULE_BROKEN,
    RS_RULE_UNKNOWN /* It cannot be worked out, which rejects the row. */
} rs_verdict;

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
} rs_matched_row;

typedef struct {
    rs_call *at;
    size_t count;
} rs_calls;

/* One row of one table, to be written or just written. */
typedef struct rs_write {
    const rs_binding *binding;
    rs_verb verb;
    const rs_value *values; /* By the binding's `written`; NULL for a delete. */
    const rs_value
        *identity;         /* Of the row to change; afterwards of the row as written, if known. */
    const rs_value *guard; /* The key that it should still have, or NULL. */
    const rs_value *before, *after; /* All its columns, where someone has asked for them. */
    const rs_calls *reads;          /* Selects to be made just before it, or NULL. */
    const rs_reject_reason *refusal;
    bool is_made;          /* The store made it, even if the batch that it was in then failed. */
    struct rs_write *next; /* The source row's next write. */
} rs_write;

/* Stands for all that the job compares of a row, in the match index. */
typedef struct {
    uint32_t words[3];
} rs_row_hash;

typedef struct {
    const rs_origin *origin;
    uint64_t line;
} rs_row_place;

typedef struct {
    const rs_record *record;
    uint64_t position;    /* In the whole source, from 1. */
    uint64_t fingerprint; /* A hash of its fields, for resume. */

    bool filter_applied, looked_up, converted;
    bool decided; /* It has its outcome. */
    bool foreign; /* It is another shard's, and has no outcome here. */
    bool refused; /* It is the database that rejected it. */
    bool has_row_hash;
    bool from_index;  /* Its matches came from memory. */
    bool overwritten; /* If it is an update, the next row with its key replaces all that it sets. */
    rs_outcome outcome;
    const rs_reject_reason *reason; /* Why it is rejected, skipped or superseded. */

    rs_key_state key_state;
    const rs_reject_reason *key_reason; /* Why it is unreadable. */
    /* Once read: equal for two rows just when the target finds their keys equal. For ANDed
     * equalities with no lookup it is rs_column_key() of each operand in turn. */
    rs_key key;
    rs_key unique_key;   /* For <unique>; the NULL text if it has none. */
    rs_row_place winner; /* Of the row that supersedes it, in a run with details; else zero. */

    rs_derived *derived;  /* By the spec's derived fields; NULL if it has none. */
    rs_verdict *verdicts; /* By its rules; NULL if they all hold. */

    rs_flow flow;
    rs_entry entry;
    rs_row_hash row_hash;

    rs_matched_row
        *matches; /* Lowest primary key first. Left out when several only reject or skip. */
    size_t match_count;
    size_t used_matches; /* How many of them multi-match lets it act on. */
    rs_write *writes;    /* In the order they were made. */
    rs_calls *reads;     /* Selects to be made just before its one write, or NULL. */
    rs_edits pairs;      /* What it did to the cross references. */
    unsigned writer;
} rs_row;

static inline void rs_row_decide(rs_row *row, rs_outcome outcome, const rs_reject_reason *reason)
{
    row->decided = true;
    row->outcome = outcome;
    row->reason = reason;
}

static inline bool rs_row_needs_match(const rs_row *row)
{
    return !row->decided && row->flow != RS_FLOW_INSERT && row->key_state == RS_KEY_READ;
}

static inline bool rs_row_changes_table(const rs_row *row)
{
    return row->outcome == RS_INSERTED || row->outcome == RS_UPDATED || row->outcome == RS_DELETED;
}

/* What rows are shared out by: the key's hash, or with no key the position. */
static inline uint64_t rs_row_partition_hash(const rs_row *row)
{
    return row->key_state == RS_KEY_READ ? row->key.hash : row->position - 1;
}

/* A partition hash's shard, and its writer within that, from 0. Resume records depend on both. */
static inline unsigned rs_shard_of(uint64_t partition_hash, unsigned shards)
{
    return (unsigned)(partition_hash % shards);
}

static inline unsigned rs_writer_of(uint64_t partition_hash, unsigned shards, unsigned writers)
{
    return writers == 1 ? 0 : (unsigned)(partition_hash / shards % writers);
}

static inline void rs_table_count_add(rs_table_count *count, rs_verb verb)
{
    count->inserted += verb == RS_INSERT;
    count->updated += verb == RS_UPDATE;
    count->deleted += verb == RS_DELETE;
}

/* The hash of the row's fields, by which resume recognises it. It is worked out once. */
uint64_t rs_row_fingerprint(rs_row *row, const rs_shape *shape);

/* A copy of `reason` in `arena`. Its texts are not copied. */
const rs_reject_reason *rs_reject_reason_keep(rs_arena *arena, const rs_reject_reason *reason);

/* The reason as one sentence: field, value, cause and detail. */
const char *rs_reject_reason_to_text(rs_arena *arena, const rs_reject_reason *reason);

#endif

/* The match index: each stored key with its row's identity and row hash, read in one scan and kept
 * in step with the run's own writes. What it cannot be sure of, it leaves to the database. */
#ifndef RS_ENGINE_ACCESS_MATCH_INDEX_H
#define RS_ENGINE_ACCESS_MATCH_INDEX_H

#include "engine/access/plan.h"

typedef struct rs_match_index rs_match_index;

/* Scan the searched table into one index for each of the plan's writers. If the table outgrows
 * memory and the database has an index of its own, they hold only the keys that fit. */
rs_status rs_match_index_load(rs_match_index **indexes, const rs_context *context,
                              const rs_plan *plan, uint64_t source_rows, rs_error *err);

/* NULL is allowed. */
void rs_match_index_free(rs_match_index *index);

/* Give rows their matches. Those that it cannot answer for are moved to the front, and *left is
 * how many. */
rs_status rs_match_index_find(size_t *left, rs_match_index *index, rs_row **rows, size_t count,
                              rs_arena *arena, rs_error *err);

/* Follow the writes of a row whose key has been read. */
rs_status rs_match_index_follow(rs_match_index *index, const rs_row *row, rs_error *err);

/* Start fetching the memory that these rows are about to need. */
void rs_match_index_expect(const rs_match_index *index, rs_row *const *rows, size_t count);

#endif

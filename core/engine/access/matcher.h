/* Find the stored rows that source rows match, by asking the database. It serves any
 * qualification; match_index.h answers the common kind from memory. */
#ifndef RS_ENGINE_ACCESS_MATCHER_H
#define RS_ENGINE_ACCESS_MATCHER_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

typedef struct rs_matcher rs_matcher;

/* The select that finds a row's matches in `search`. */
rs_query rs_match_query(const rs_context *context, const rs_search *search, rs_arena *arena);

/* A matcher on `store`, which lives in `arena`. */
rs_status rs_matcher_new(rs_matcher **out, const rs_context *context, rs_store *store,
                         rs_arena *arena, rs_error *err);

/* Give each row, whose key has been read, its matches. They are compared with the row if it has
 * values, which must then include its checksum. A row whose qualification the database cannot
 * evaluate is decided as rejected. */
rs_status rs_matcher_find(rs_matcher *matcher, rs_row *const *rows, size_t count, rs_arena *arena,
                          rs_error *err);

/* The select that it makes with a row's operands, in a job without reuse-pending. *width is that
 * of its rows, which a row's `matches` point into. */
rs_statement *rs_matcher_statement(size_t *width, const rs_matcher *matcher);

#endif

/* Find the stored rows that source rows match, by asking the database. */
#include "engine/access/matcher.h"

#include "engine/bind/versioning.h"
#include "engine/transform/compare.h"

struct finder {
    const rs_search *search;
    rs_statement *statement;
    size_t width; /* Of a row that it returns: the identity, then the compared columns. */
};

struct rs_matcher {
    const rs_context *context;
    rs_store *store;
    struct finder pending, stored;
};

rs_query rs_match_query(const rs_context *context, const rs_search *search, rs_arena *arena)
{
    const rs_binding *root = context->root;
    const rs_table *table = search->table;
    const rs_columns compared = rs_compared_columns(root, search, arena);
    rs_query query = {.verb = RS_SELECT,
                      .table = table,
                      .condition = search->condition,
                      .operand_count = root->match.operand_count,
                      .returns = rs_columns_join(table->identity, compared, arena),
                      .sorts = true};
    rs_versioning_narrow(&query, root->versions, true, arena);
    if (search == &root->pending) {
        /* The newest is the last that was numbered, else the last that was placed. */
        const rs_columns key = table->primary_key;
        const bool numbered = key.count == 1 && table->columns[key.at[0]].automatic;
        query.order = numbered ? key : table->identity;
        query.descending = true;
        query.limit = 1;
    } else if (context->spec->multi_match == RS_MULTI_FIRST ||
               context->spec->multi_match == RS_MULTI_ALL) {
        query.order = rs_table_order(table);
    } else {
        query.limit = 2;
    }
    return query;
}

static rs_status prepare(struct finder *finder, const rs_matcher *matcher, const rs_search *search,
                         rs_arena *arena, rs_error *err)
{
    if (!search->table || !search->condition)
        return RS_OK;
    const rs_query query = rs_match_query(matcher->context, search, arena);
    *finder = (struct finder){.search = search, .width = query.returns.count};
    return rs_store_prepare(&finder->statement, matcher->store, &query, err);
}

rs_status rs_matcher_new(rs_matcher **out, const rs_context *context, rs_store *store,
                         rs_arena *arena, rs_error *err)
{
    rs_matcher *matcher = *out = rs_arena_take(arena, sizeof *matcher);
    *matcher = (rs_matcher){.context = context, .store = store};
    const rs_status status = prepare(&matcher->stored, matcher, &context->root->search, arena, err);
    if (status != RS_OK)
        return status;
    return prepare(&matcher->pending, matcher, &context->root->pending, arena, err);
}

static void take_matches(rs_row *row, const rs_call *call, const struct finder *finder,
                         const rs_context *context, rs_buffer *scratch, rs_arena *arena)
{
    const size_t places = finder->search->table->identity.count;
    row->match_count = call->row_count;
    row->matches = rs_arena_take(arena, call->row_count * sizeof(rs_matched_row));
    for (size_t i = 0; i < call->row_count; i++) {
        const rs_value *found = call->rows + i * finder->width;
        row->matches[i] = (rs_matched_row){
            .search = finder->search,
            .identity = found,
            .same = row->entry.values && rs_stored_is_same(found + places, row->entry.values,
                                                           context->root, finder->search, scratch),
        };
    }
}

static bool is_open(const rs_row *row)
{
    return !row->decided && !row->match_count;
}

/* Ask about each row that has no match yet. */
static rs_status ask(rs_matcher *matcher, const struct finder *finder, rs_row *const *rows,
                     size_t count, rs_arena *arena, rs_error *err)
{
    const rs_binding *root = matcher->context->root;
    rs_call *calls = rs_arena_take(arena, count * sizeof *calls);
    size_t made = 0;
    for (size_t i = 0; i < count; i++)
        if (is_open(rows[i]))
            calls[made++] =
                (rs_call){finder->statement,
                          rs_versioning_operands(rows[i]->entry.operands, root->match.operand_count,
                                                 root->versions, arena),
                          0, NULL, NULL};
    const rs_status status = rs_store_call(matcher->store, calls, made, arena, err);

    rs_buffer scratch = {0};
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (!is_open(rows[i]))
            continue;
        if (calls->refusal)
            rs_row_decide(rows[i], RS_REJECTED, calls->refusal);
        else
            take_matches(rows[i], calls, finder, matcher->context, &scratch, arena);
        calls++;
    }
    rs_buffer_free(&scratch);
    return status;
}

rs_status rs_matcher_find(rs_matcher *matcher, rs_row *const *rows, size_t count, rs_arena *arena,
                          rs_error *err)
{
    for (size_t i = 0; i < count; i++) {
        rows[i]->match_count = 0;
        rows[i]->from_index = false;
    }
    rs_status status = RS_OK;
    if (count && matcher->pending.statement)
        status = ask(matcher, &matcher->pending, rows, count, arena, err);
    if (count && status == RS_OK)
        status = ask(matcher, &matcher->stored, rows, count, arena, err);
    return status;
}

rs_statement *rs_matcher_statement(size_t *width, const rs_matcher *matcher)
{
    assert(matcher->stored.statement && !matcher->pending.statement);
    *width = matcher->stored.width;
    return matcher->stored.statement;
}

/* Cross references: the one-way and two-way tables, and locks on their keys. */
#include "state/xref.h"

#include "state/query.h"

enum { PAIR_COLUMNS = TWO_WAY_B_TABLE + 1, LABEL = 0 };

/* A table of pairs as one side sees it. In every query the label or key comes before the table. */
typedef struct {
    const char *name;
    size_t source_key, target_key, table;
    rs_own_query by_source; /* Label and source key. */
    rs_own_query by_table;
    rs_own_query add, drop, drop_target;
} view;

#define SELECT(own, set, most)                                                                     \
    {                                                                                              \
        own, RS_SELECT, .keys = (set), .returns = RS_WHOLE_ROW, .limit = (most)                    \
    }
#define INSERT(own, last)                                                                          \
    {                                                                                              \
        own, RS_INSERT, .writes = RS_BITS_BELOW((last) + 1), .returns = RS_WHOLE_ROW,              \
                        .skip_if_duplicate = true                                                  \
    }
#define DELETE(own, set)                                                                           \
    {                                                                                              \
        own, RS_DELETE, .keys = (set), .returns = RS_WHOLE_ROW                                     \
    }
#define VIEW(own, last, source, target, table_name)                                                \
    .source_key = (source), .target_key = (target), .table = (table_name),                         \
    .by_source = SELECT(own, RS_BIT(LABEL) | RS_BIT(source), 0),                                   \
    .by_table = SELECT(own, RS_BIT(table_name), 1), .add = INSERT(own, last),                      \
    .drop = DELETE(own, RS_BITS_BELOW((last) + 1)),                                                \
    .drop_target = DELETE(own, RS_BIT(target) | RS_BIT(table_name))

static const view views[] = {
    [RS_SIDE_ONE_WAY] = {"", VIEW(RS_OWN_ONE_WAY, ONE_WAY_TABLE, ONE_WAY_SOURCE_KEY,
                                  ONE_WAY_TARGET_KEY, ONE_WAY_TABLE)},
    [RS_SIDE_A] = {"a", VIEW(RS_OWN_TWO_WAY, TWO_WAY_B_TABLE, TWO_WAY_A_KEY, TWO_WAY_B_KEY,
                             TWO_WAY_B_TABLE)},
    [RS_SIDE_B] = {"b", VIEW(RS_OWN_TWO_WAY, TWO_WAY_B_TABLE, TWO_WAY_B_KEY, TWO_WAY_A_KEY,
                             TWO_WAY_A_TABLE)},
};

static const rs_own_query take_lock = {
    RS_OWN_LOCK, RS_INSERT, .writes = RS_BITS_BELOW(LOCK_KEY + 1), .skip_if_duplicate = true};
static const rs_own_query drop_lock = {RS_OWN_LOCK, RS_DELETE, .keys = RS_BITS_BELOW(LOCK_KEY + 1)};

/* One attempt to store a pair. */
typedef struct {
    rs_state *state;
    const rs_pair *pair;
    const view *side;
    const rs_table *pairs;
    rs_value row[PAIR_COLUMNS]; /* The pair as it is to be stored. */
    const rs_value *stale[2];   /* The pairs that must make way for it. */
    bool is_stored;
    rs_reject_reason *reason;
    rs_arena *arena;
} attempt;

static rs_value key_text(const rs_value *key, rs_arena *arena)
{
    const rs_text text = rs_value_show(arena, key);
    return rs_value_text(text.bytes, text.length);
}

rs_status rs_xref_find(rs_value *out, size_t *found, rs_state *state, const char *label,
                       rs_side side, const rs_value *key, rs_arena *arena, rs_error *err)
{
    const rs_value wanted[] = {rs_value_string(label), key_text(key, arena)};
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &views[side].by_source, wanted, arena, err);
    *found = rs_min(call.row_count, 2);
    *out = *found ? call.rows[views[side].target_key] : (rs_value){.kind = RS_ABSENT};
    return status;
}

static const rs_value *label_and_key(const char *label, const rs_value *key, rs_arena *arena)
{
    rs_value *both = rs_arena_take(arena, 2 * sizeof *both);
    both[0] = rs_value_string(label);
    both[1] = key_text(key, arena);
    return both;
}

rs_status rs_xref_find_all(rs_call *calls, size_t count, rs_state *state, const char *label,
                           rs_side side, rs_arena *arena, rs_error *err)
{
    for (size_t i = 0; i < count; i++)
        calls[i].parameters = label_and_key(label, calls[i].parameters, arena);
    const rs_status status =
        rs_own_run_all(calls, count, state, &views[side].by_source, arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (calls[i].row_count)
            calls[i].rows += views[side].target_key;
    return status;
}

rs_status rs_xref_is_stored(bool *out, rs_state *state, const rs_pair *pair, rs_arena *arena,
                            rs_error *err)
{
    const view *side = &views[pair->side];
    const rs_value wanted[] = {rs_value_string(pair->label), key_text(&pair->source_key, arena)};
    const rs_value key = key_text(&pair->target_key, arena);
    const rs_value table = rs_value_string(pair->table->name);
    rs_call call;
    const rs_status status = rs_own_run(&call, state, &side->by_source, wanted, arena, err);
    *out = call.row_count == 1 && rs_value_identical(&call.rows[side->target_key], &key) &&
           rs_value_identical(&call.rows[side->table], &table);
    return status;
}

/* Another inserter of the row waits for this transaction even though the row is deleted again. */
rs_status rs_xref_lock(rs_state *state, const char *label, rs_side side, const rs_value *key,
                       rs_error *err)
{
    if (rs_store_about(rs_state_store(state))->one_writer)
        return RS_OK;
    rs_arena arena = {0};
    const rs_value row[] = {rs_value_string(label), rs_value_string(views[side].name),
                            key_text(key, &arena)};
    rs_status status = rs_own_run(NULL, state, &take_lock, row, NULL, err);
    if (status == RS_OK)
        status = rs_own_run(NULL, state, &drop_lock, row, NULL, err);
    rs_arena_free(&arena);
    return status;
}

static void add_edit(rs_edits *edits, rs_edit edit, rs_arena *arena)
{
    edits->items = rs_arena_append(arena, edits->items, edits->count, sizeof *edits->items);
    edits->items[edits->count++] = edit;
}

/* Make an insert or a delete, and list its rows. */
static rs_status write_pairs(rs_edits *edits, rs_state *state, const rs_own_query *query,
                             const rs_value *parameters, rs_arena *arena, rs_error *err)
{
    const rs_table *table = NULL;
    rs_call call = {0};
    rs_status status = rs_own_table(&table, state, query->table, err);
    if (status == RS_OK && table)
        status = rs_own_run(&call, state, query, parameters, arena, err);
    for (size_t i = 0; status == RS_OK && i < call.row_count; i++) {
        const rs_value *row = call.rows + i * table->column_count;
        add_edit(edits,
                 query->verb == RS_INSERT ? (rs_edit){table, .after = row}
                                          : (rs_edit){table, .before = row},
                 arena);
    }
    return status;
}

/* Whether the target row of a stored pair is still there. */
static rs_status is_live(bool *out, const attempt *at, const rs_value *stored, rs_error *err)
{
    const rs_table *table = at->pair->table;
    const rs_value *name = &stored[at->side->table];
    rs_status status = RS_OK;
    if (name->kind == RS_TEXT && !rs_value_identical(name, &at->row[at->side->table]))
        status = rs_store_describe(&table, rs_state_target(at->state),
                                   rs_own_string(at->arena, name), err);
    *out = false;
    if (status != RS_OK || !table || table->primary_key.count != 1)
        return status;
    const rs_conversion conversion = {.type = table->columns[table->primary_key.at[0]].type};
    rs_value key;
    rs_reject_reason unfit;
    if (!rs_convert(&key, &stored[at->side->target_key], &conversion, at->arena, &unfit))
        return RS_OK;
    return rs_state_has_row(out, at->state, table, &key, err);
}

static rs_status refuse(const attempt *at, const char *cause, const rs_value *holder)
{
    const rs_text key = rs_value_show(at->arena, holder);
    *at->reason =
        (rs_reject_reason){.cause = cause,
                           .detail = rs_arena_format(at->arena, "under label \"%s\", with key %.*s",
                                                     at->pair->label, (int)key.length, key.bytes),
                           .value = at->pair->source_key};
    return RS_EROW;
}

/* Judge a stored pair that has the source key. */
static rs_status judge_by_source(attempt *at, const rs_value *stored, rs_error *err)
{
    const view *side = at->side;
    const bool same_table = rs_value_identical(&stored[side->table], &at->row[side->table]);
    const bool same_key = rs_value_identical(&stored[side->target_key], &at->row[side->target_key]);
    if (!same_table && at->pair->side == RS_SIDE_ONE_WAY)
        return RS_OK;
    at->is_stored = same_key && same_table;
    at->stale[0] = stored;
    if (at->is_stored)
        return RS_OK;
    /* The other direction's job may have named the source's own table. */
    for (size_t i = TWO_WAY_A_TABLE; at->pair->side != RS_SIDE_ONE_WAY && i < PAIR_COLUMNS; i++)
        if (i != side->table)
            at->row[i] = stored[i];
    if (same_key && stored[side->table].kind == RS_NULL)
        return RS_OK;
    bool live = false;
    const rs_status status = is_live(&live, at, stored, err);
    if (status != RS_OK || !live)
        return status;
    return refuse(at, "already cross-referenced to another row", &stored[side->target_key]);
}

/* In the two-way table the target key must be free as well. */
static rs_status judge_by_target(attempt *at, rs_error *err)
{
    const view *side = at->side;
    const view *other = &views[at->pair->side == RS_SIDE_A ? RS_SIDE_B : RS_SIDE_A];
    const rs_value key[] = {at->row[LABEL], at->row[side->target_key]};
    rs_call call;
    rs_status status = rs_own_run(&call, at->state, &other->by_source, key, at->arena, err);
    if (status != RS_OK || !call.row_count ||
        rs_value_identical(&call.rows[side->source_key], &at->row[side->source_key]))
        return status;
    at->stale[1] = call.rows;
    const rs_value *table = &call.rows[side->table];
    if (at->pair->inserted &&
        (table->kind == RS_NULL || rs_value_identical(table, &at->row[side->table])))
        return RS_OK;
    bool live = false;
    status = is_live(&live, at, call.rows, err);
    if (status != RS_OK || !live)
        return status;
    return refuse(at, "its row is already cross-referenced from another source key",
                  &call.rows[side->source_key]);
}

static rs_status judge(attempt *at, rs_error *err)
{
    const rs_value key[] = {at->row[LABEL], at->row[at->side->source_key]};
    rs_call call;
    rs_status status = rs_own_run(&call, at->state, &at->side->by_source, key, at->arena, err);
    for (size_t i = 0; status == RS_OK && i < call.row_count; i++)
        status = judge_by_source(at, call.rows + i * at->pairs->column_count, err);
    if (status == RS_OK && !at->is_stored && at->pair->side != RS_SIDE_ONE_WAY)
        status = judge_by_target(at, err);
    return status;
}

/* `is_stored` stays false if another process got a pair in first. */
static rs_status make_attempt(rs_edits *edits, attempt *at, rs_error *err)
{
    rs_status status = judge(at, err);
    if (status != RS_OK || at->is_stored)
        return status;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(at->stale); i++)
        if (at->stale[i])
            status = write_pairs(edits, at->state, &at->side->drop, at->stale[i], at->arena, err);
    const size_t before = edits->count;
    if (status == RS_OK)
        status = write_pairs(edits, at->state, &at->side->add, at->row, at->arena, err);
    at->is_stored = edits->count > before;
    return status;
}

static void fill_row(rs_value row[PAIR_COLUMNS], const rs_pair *pair, rs_arena *arena)
{
    const view *side = &views[pair->side];
    row[LABEL] = rs_value_string(pair->label);
    row[side->source_key] = key_text(&pair->source_key, arena);
    row[side->target_key] = key_text(&pair->target_key, arena);
    row[side->table] = rs_value_string(pair->table->name);
}

rs_status rs_xref_store(rs_edits *edits, rs_reject_reason *reason, rs_state *state,
                        const rs_pair *pair, rs_arena *arena, rs_error *err)
{
    const view *side = &views[pair->side];
    attempt first = {.state = state, .pair = pair, .side = side, .reason = reason, .arena = arena};
    fill_row(first.row, pair, arena);
    rs_status status = rs_own_table(&first.pairs, state, side->add.table, err);
    for (int round = 0; status == RS_OK && round < 2; round++) {
        attempt at = first;
        status = make_attempt(edits, &at, err);
        if (at.is_stored)
            return status;
    }
    if (status != RS_OK)
        return status;
    return refuse(&first, "another process is changing its cross reference", &pair->target_key);
}

static bool is_among(const rs_value *row, const rs_call *found, const view *side, size_t width)
{
    for (size_t i = 0; i < found->row_count; i++) {
        const rs_value *stored = found->rows + i * width;
        if (rs_value_identical(&stored[side->target_key], &row[side->target_key]) &&
            rs_value_identical(&stored[side->table], &row[side->table]))
            return true;
    }
    return false;
}

/* The tables' unique keys turn away each pair that another is in the way of. */
static rs_status store_side(rs_state *state, const view *side, rs_pair_request **requests,
                            size_t count, rs_arena *arena, rs_error *err)
{
    rs_call *calls = rs_arena_array(arena, count, sizeof *calls);
    for (size_t i = 0; i < count; i++)
        calls[i].parameters =
            label_and_key(requests[i]->pair.label, &requests[i]->pair.source_key, arena);
    const rs_table *table = NULL;
    rs_status status = rs_own_table(&table, state, side->add.table, err);
    if (status == RS_OK)
        status = rs_own_run_all(calls, count, state, &side->by_source, arena, err);
    assert(table || status != RS_OK);

    size_t added = 0;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        rs_value *row = rs_arena_array(arena, PAIR_COLUMNS, sizeof *row);
        fill_row(row, &requests[i]->pair, arena);
        requests[i]->is_stored = is_among(row, &calls[i], side, table->column_count);
        if (requests[i]->is_stored)
            continue;
        calls[added].parameters = row;
        requests[added++] = requests[i];
    }
    if (status == RS_OK)
        status = rs_own_run_all(calls, added, state, &side->add, arena, err);
    for (size_t i = 0; status == RS_OK && i < added; i++) {
        requests[i]->is_stored = calls[i].row_count > 0;
        if (requests[i]->is_stored)
            add_edit(requests[i]->edits, (rs_edit){table, .after = calls[i].rows}, arena);
    }
    return status;
}

rs_status rs_xref_store_new(rs_state *state, rs_pair_request *requests, size_t count,
                            rs_arena *arena, rs_error *err)
{
    rs_pair_request **chosen = rs_arena_take(arena, count * sizeof *chosen);
    rs_status status = RS_OK;
    for (size_t side = 0; status == RS_OK && side < RS_COUNT(views); side++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (requests[i].pair.side == side)
                chosen[found++] = &requests[i];
        if (found)
            status = store_side(state, &views[side], chosen, found, arena, err);
    }
    return status;
}

const rs_value *rs_xref_edited_key(const rs_edit *edit, rs_side side)
{
    return &(edit->after ? edit->after : edit->before)[views[side].source_key];
}

rs_status rs_xref_mentions(bool *out, rs_state *state, const rs_table *table, rs_error *err)
{
    const rs_value name = rs_value_string(table->name);
    rs_status status = RS_OK;
    rs_call call = {0};
    for (size_t i = 0; i < RS_COUNT(views) && status == RS_OK && !call.row_count; i++)
        status = rs_own_run(&call, state, &views[i].by_table, &name, NULL, err);
    *out = call.row_count > 0;
    return status;
}

rs_status rs_xref_remove(rs_edits *edits, rs_state *state, const rs_table *table,
                         const rs_value *key, rs_arena *arena, rs_error *err)
{
    const rs_value row[] = {key_text(key, arena), rs_value_string(table->name)};
    rs_status status = RS_OK;
    for (size_t i = 0; i < RS_COUNT(views) && status == RS_OK; i++)
        status = write_pairs(edits, state, &views[i].drop_target, row, arena, err);
    return status;
}

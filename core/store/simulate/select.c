/* Lay the written rows over those that the target gives. */
#include "store/simulate/simulation.h"

#include "store/row_test.h"

/* A query with its parameters, while rows are tested against it. */
typedef struct {
    rs_written_table *table;
    rs_row_test test;
    rs_arena *arena;
    rs_row_list found;
    size_t found_before; /* By the earlier parts of an OR, which may find a row again. */
} search;

static search search_for(rs_written_table *table, const rs_query *query, const rs_value *keys,
                         rs_arena *arena)
{
    return (search){table, rs_row_test_for(query, keys), .arena = arena};
}

static void add_row(search *s, const rs_value *row)
{
    s->found.rows = rs_arena_append(s->arena, s->found.rows, s->found.count, sizeof row);
    s->found.rows[s->found.count++] = row;
}

static bool was_found(search *s, const rs_value *row)
{
    const rs_columns identity = s->test.query->table->identity;
    for (size_t i = 0; i < s->found_before; i++) {
        size_t same = 0;
        while (same < identity.count &&
               rs_value_identical(&row[identity.at[same]], &s->found.rows[i][identity.at[same]]))
            same++;
        if (same == identity.count)
            return true;
    }
    return false;
}

static rs_status consider(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    search *s = context;
    if (!rs_row_test_passes(&s->test, row) || was_found(s, row))
        return RS_OK;
    rs_value *copy = rs_arena_take(s->arena, s->test.query->table->column_count * sizeof *copy);
    for (size_t i = 0; i < s->test.query->table->column_count; i++)
        copy[i] = rs_value_copy(s->arena, &row[i]);
    add_row(s, copy);
    return RS_OK;
}

/* Values that some columns of a row must have. */
typedef struct {
    size_t *columns, count;
    rs_value *row;
    bool impossible;
} equalities;

static void require(equalities *all, size_t column, const rs_value *value, rs_arena *arena)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->columns[i] == column)
            return;
    all->columns = rs_arena_append(arena, all->columns, all->count, sizeof column);
    all->columns[all->count++] = column;
    all->row[column] = *value;
    all->impossible |= value->kind == RS_ABSENT;
}

static void gather(equalities *all, const search *s, const rs_expr *expr)
{
    size_t column = 0, operand = 0;
    if (expr->op == RS_OP_EQ &&
        rs_comparison_is_plain(&column, &operand, expr->args[0], expr->args[1]))
        require(all, column, &s->test.operands[operand], s->arena);
    for (size_t i = 0; expr->op == RS_OP_AND && i < expr->arg_count; i++)
        gather(all, s, expr->args[i]);
}

/* Search by the equalities that `expr` requires, or by those of each part of an OR. Without any,
 * every written row is tested. */
static rs_status search_written(search *s, const rs_expr *expr, rs_error *err)
{
    const rs_query *query = s->test.query;
    equalities all = {.row =
                          rs_arena_array(s->arena, query->table->column_count, sizeof(rs_value))};
    for (size_t i = 0; i < query->keys.count; i++)
        require(&all, query->keys.at[i], &s->test.keys[i], s->arena);
    if (expr)
        gather(&all, s, expr);
    rs_status status = RS_OK;
    if (!all.count && expr && expr->op == RS_OP_OR) {
        for (size_t i = 0; status == RS_OK && i < expr->arg_count; i++)
            status = search_written(s, expr->args[i], err);
        return status;
    }
    if (!all.impossible)
        status = rs_written_search(s->table, (rs_columns){all.columns, all.count}, all.row,
                                   consider, s, err);
    s->found_before = s->found.count;
    return status;
}

rs_query rs_simulation_select_for(const rs_query *query, rs_arena *arena)
{
    size_t *all = rs_arena_array(arena, query->table->column_count, sizeof *all);
    for (size_t i = 0; i < query->table->column_count; i++)
        all[i] = i;
    return (rs_query){.verb = RS_SELECT,
                      .table = query->table,
                      .keys = query->keys,
                      .condition = query->condition,
                      .operand_count = query->operand_count,
                      .returns = {all, query->table->column_count},
                      .order = query->order,
                      .descending = query->descending};
}

const rs_value *rs_simulation_identity(const rs_query *query, const rs_value *keys, rs_arena *arena)
{
    const rs_columns identity = query->table->identity;
    rs_value *row = rs_arena_array(arena, query->table->column_count, sizeof *row);
    for (size_t i = 0; i < identity.count; i++) {
        size_t key = 0;
        while (key < query->keys.count && query->keys.at[key] != identity.at[i])
            key++;
        if (key == query->keys.count || keys[key].kind == RS_ABSENT)
            return NULL;
        row[identity.at[i]] = keys[key];
    }
    return row;
}

static rs_status find_written(search *s, rs_error *err)
{
    const rs_value *identity = rs_simulation_identity(s->test.query, s->test.keys, s->arena),
                   *now = NULL;
    if (!identity)
        return search_written(s, s->test.query->condition, err);
    bool found = false;
    const rs_status status = rs_written_get(&found, &now, s->table, identity, s->arena, err);
    if (now && rs_row_test_passes(&s->test, now))
        add_row(s, now);
    return status;
}

static int by_order(const void *a, const void *b, void *context)
{
    const search *s = context;
    return rs_rows_order(s->test.query, *(const rs_value *const *)a, *(const rs_value *const *)b);
}

rs_status rs_simulation_find(rs_row_list *out, rs_written_table *table, const rs_query *query,
                             const rs_value *keys, const rs_call *stored, rs_arena *arena,
                             rs_error *err)
{
    search s = search_for(table, query, keys, arena);
    rs_status status = find_written(&s, err);
    const bool needs_sorting = s.found.count && query->order.count;
    for (size_t i = 0; status == RS_OK && i < stored->row_count; i++) {
        const rs_value *row = stored->rows + i * query->table->column_count;
        bool replaced = false;
        status = rs_written_get(&replaced, NULL, table, row, NULL, err);
        if (!replaced)
            add_row(&s, row);
    }
    if (needs_sorting)
        qsort_r(s.found.rows, s.found.count, sizeof *s.found.rows, by_order, &s);
    *out = s.found;
    if (query->limit)
        out->count = rs_min(out->count, query->limit);
    rs_row_test_free(&s.test);
    return status;
}

/* A scan of the target, merged with the written rows in order. */
typedef struct {
    search search;
    const rs_value *next; /* The first written row that has not been passed; or NULL. */
    rs_value *returned;
    size_t count;
    bool ended;
    rs_scan_fn *visit;
    void *context;
} merge;

static rs_status emit(merge *m, const rs_value *row, rs_error *err)
{
    const rs_query *query = m->search.test.query;
    for (size_t i = 0; i < query->returns.count; i++)
        m->returned[i] = row[query->returns.at[i]];
    const rs_status status = m->visit(m->context, m->returned, err);
    m->ended = status != RS_OK || ++m->count == query->limit;
    return status == RS_OK && m->ended ? RS_DONE : status;
}

/* Pass the written rows that come before `row`, or if that is NULL all that are left. */
static rs_status emit_written(merge *m, const rs_value *row, rs_error *err)
{
    rs_status status = RS_OK;
    while (status == RS_OK && m->next &&
           (!row || rs_rows_order(m->search.test.query, m->next, row) < 0)) {
        if (rs_row_test_passes(&m->search.test, m->next))
            status = emit(m, m->next, err);
        if (status == RS_OK)
            status = rs_written_next(&m->next, m->search.table, err);
    }
    return status;
}

static rs_status emit_stored(void *context, const rs_value *row, rs_error *err)
{
    merge *m = context;
    bool replaced = false;
    rs_status status = rs_written_get(&replaced, NULL, m->search.table, row, NULL, err);
    if (status == RS_OK && !replaced)
        status = emit_written(m, row, err);
    return status == RS_OK && !replaced ? emit(m, row, err) : status;
}

rs_status rs_simulation_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                             rs_scan_fn *visit, void *context, rs_error *err)
{
    const rs_simulation *simulation = rs_simulation_of(store);
    rs_store *origin = rs_simulation_origin(simulation, query->table);
    rs_written_table *table = rs_written_find(simulation->written, query->table);
    if (!table)
        return rs_store_scan(origin, query, parameters, visit, context, err);

    rs_arena arena = {0};
    merge m = {.search = search_for(table, query, parameters, &arena),
               .returned = rs_arena_array(&arena, query->returns.count, sizeof(rs_value)),
               .visit = visit,
               .context = context};
    const rs_query select = rs_simulation_select_for(query, &arena);
    rs_written_rewind(table, query);
    rs_status status = rs_written_next(&m.next, table, err);
    if (status == RS_OK)
        status = rs_store_scan(origin, &select, parameters, emit_stored, &m, err);
    if (status == RS_OK && !m.ended)
        status = emit_written(&m, NULL, err);
    rs_row_test_free(&m.search.test);
    rs_arena_free(&arena);
    return status;
}

/* A store that reads a target and keeps its writes in scratch space. */
#include "job/url.h"
#include "store/simulate/simulation.h"

rs_store *rs_simulation_origin(const rs_simulation *simulation, const rs_table *table)
{
    const rs_table *created = NULL;
    rs_error unused;
    if (simulation->created)
        rs_store_describe(&created, simulation->created, table->name, &unused);
    return created ? simulation->created : simulation->base.inner;
}

static rs_status describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    rs_store *created = rs_simulation_of(store)->created;
    const rs_status status = rs_store_describe(out, store->inner, name, err);
    return status == RS_OK && !*out && created ? rs_store_describe(out, created, name, err)
                                               : status;
}

static rs_status normalize(rs_value *out, rs_store *store, const rs_column *column,
                           const rs_value *value, rs_arena *arena, rs_error *err)
{
    return rs_store_normalize(out, store->inner, column, value, arena, err);
}

static rs_status ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                     rs_arena *arena, rs_error *err)
{
    return RS_OPS(store->inner, sql)->ask(out, store->inner, sql, argument, arena, err);
}

static rs_status estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err)
{
    return rs_store_estimate(rows, rs_simulation_origin(rs_simulation_of(store), table), table,
                             err);
}

static rs_status index_for(const char **name, rs_store *store, const rs_query *query, rs_error *err)
{
    rs_query select = *query;
    select.for_update = false;
    return rs_store_index_for(name, rs_simulation_origin(rs_simulation_of(store), query->table),
                              &select, err);
}

static rs_status define(rs_store *store, const rs_definition *definition, const char *sql,
                        rs_error *err)
{
    (void)sql;
    rs_simulation *simulation = rs_simulation_of(store);
    if (definition->what == RS_DEFINE_INDEX)
        return RS_OK;
    if (definition->what == RS_DEFINE_COLUMN)
        return rs_fail(err, RS_EJOB, store->properties.name, "run `rowsmith prepare` first",
                       "a simulated preview cannot add the column \"%s\" to \"%s\"",
                       definition->columns->name, definition->table);
    const rs_store_options options = {
        .url = RS_BLANK_DATABASE, .access = RS_ACCESS_PRIVATE, .create = true};
    const rs_status status =
        simulation->created ? RS_OK : rs_store_open(&simulation->created, &options, err);
    return status == RS_OK ? rs_store_define(simulation->created, definition, err) : status;
}

/* Scratch space is always in a transaction. */
static rs_status begin(rs_store *store, rs_error *err)
{
    (void)store, (void)err;
    return RS_OK;
}

static rs_status commit(rs_store *store, rs_error *err)
{
    return rs_written_end(rs_simulation_of(store)->written, true, err);
}

static void rollback(rs_store *store)
{
    rs_error ignored;
    rs_written_end(rs_simulation_of(store)->written, false, &ignored);
}

static rs_status savepoint(rs_store *store, rs_error *err)
{
    return rs_written_savepoint(rs_simulation_of(store)->written, err);
}

static rs_status end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                               rs_arena *arena, rs_error *err)
{
    (void)refusal, (void)arena;
    return rs_written_end_savepoint(rs_simulation_of(store)->written, keep, err);
}

static rs_status changed_by_others(bool *out, rs_store *store, rs_error *err)
{
    return rs_store_changed_by_others(out, store->inner, err);
}

/* Nobody else can see the simulation, so nobody need be kept out. */
static rs_status try_lock(bool *held, rs_store *store, int64_t lock_number, rs_error *err)
{
    (void)store, (void)lock_number, (void)err;
    *held = true;
    return RS_OK;
}

static rs_status is_locked(bool *out, rs_store *store, int64_t lock_number, rs_error *err)
{
    return RS_OPS(store->inner, locks)->is_locked(out, store->inner, lock_number, err);
}

static void close_store(rs_store *store)
{
    rs_simulation *simulation = rs_simulation_of(store);
    rs_written_close(simulation->written);
    rs_store_close(simulation->created);
    rs_arena_free(&simulation->passing);
}

static const rs_row_ops row_ops = {
    .list = rs_inner_list,
    .describe = describe,
    .call = rs_simulation_call,
    .scan = rs_simulation_scan,
    .normalize = normalize,
};

static const rs_transaction_ops transaction_ops = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .savepoint = savepoint,
    .end_savepoint = end_savepoint,
    .changed_by_others = changed_by_others,
};

static const rs_lock_ops lock_ops = {.try_lock = try_lock, .is_locked = is_locked};

rs_status rs_store_simulate(rs_store **out, rs_store *target, rs_error *err)
{
    const rs_driver *real = target->driver;
    rs_simulation *simulation = rs_alloc(1, sizeof *simulation);
    simulation->sql = (rs_sql_ops){.dialect = real->sql ? real->sql->dialect : NULL,
                                   .ask = ask,
                                   .estimate = estimate,
                                   .index_for = index_for,
                                   .define = define};
    simulation->driver = (rs_driver){.close = close_store,
                                     .rows = &row_ops,
                                     .cursors = real->cursors,
                                     .sql = real->sql ? &simulation->sql : NULL,
                                     .transactions = real->transactions ? &transaction_ops : NULL,
                                     .locks = real->locks ? &lock_ops : NULL};
    rs_store *store = &simulation->base;
    *store = (rs_store){.driver = &simulation->driver,
                        .options = target->options,
                        .properties = target->properties,
                        .inner = target};
    store->options.access = RS_ACCESS_PRIVATE;
    store->properties.is_simulated = true;
    store->properties.may_deadlock = store->properties.commit_in_doubt = false;
    store->properties.ddl_commits = false;
    const rs_status status =
        rs_written_open(&simulation->written, target->options.cache_bytes, err);
    *out = status == RS_OK ? store : NULL;
    if (status != RS_OK)
        rs_store_close(store);
    return status;
}

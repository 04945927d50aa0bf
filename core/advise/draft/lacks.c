/* List what a job's database lacks, in words and as SQL, and create it. */
#include "advise/profile/sampler.h"
#include "engine/bind/schema_diff.h"
#include "state/query.h"

#include <rowsmith/advise.h>

typedef struct {
    rs_lacks public;
    rs_arena arena;
    rs_lack *items;
} snapshot;

static void add_lack(snapshot *lacks, rs_lack lack)
{
    size_t at = lacks->public.count++;
    lacks->public.items = lacks->items =
        rs_arena_append(&lacks->arena, lacks->items, at, sizeof *lacks->items);
    lacks->items[at] = lack;
}

static rs_lack_kind describe(rs_buffer *out, const rs_definition *definition)
{
    switch (definition->what) {
    case RS_DEFINE_TABLE:
        rs_buffer_format(out, "table %s", definition->table);
        return RS_LACKS_TABLE;
    case RS_DEFINE_COLUMN:
        rs_buffer_format(out, "column %s in %s", definition->columns->name, definition->table);
        return RS_LACKS_COLUMN;
    case RS_DEFINE_INDEX:
        break;
    }
    rs_buffer_format(out, "%sindex on %s (", definition->unique ? "unique " : "",
                     definition->table);
    for (size_t i = 0; i < definition->key_count; i++)
        rs_buffer_format(out, "%s%s", i > 0 ? ", " : "", definition->key[i]);
    rs_buffer_byte(out, ')');
    return RS_LACKS_INDEX;
}

static void add_definition(snapshot *lacks, const char *url, const rs_definition *definition)
{
    rs_buffer text = {0};
    rs_lack lack = {.kind = describe(&text, definition)};
    lack.what = rs_arena_strdup(&lacks->arena, rs_buffer_string(&text));
    text.length = 0;
    rs_definition_to_text(&text, url, definition);
    lack.sql = rs_arena_strdup(&lacks->arena, rs_buffer_string(&text));
    add_lack(lacks, lack);
    rs_buffer_free(&text);
}

/* List what `store` lacks, and with `create` make it in the open transaction. */
static rs_status take_steps(snapshot *lacks, rs_store *store, const rs_spec *spec, bool create,
                            rs_error *err)
{
    const rs_preparation *steps = NULL;
    size_t count = 0;
    rs_status status = rs_prepare_plan(&steps, &count, store, spec, &lacks->arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        if (create)
            status = rs_store_define(store, &steps[i].definition, err);
        else
            add_definition(lacks, spec->connections->url, &steps[i].definition);
    }
    return status;
}

static rs_status list_lacks(snapshot *lacks, const rs_spec *spec, rs_monitor *monitor,
                            rs_error *err)
{
    rs_store *store = NULL;
    rs_status status = rs_sampler_connect(&store, spec, NULL, monitor, err);
    if (status == RS_OK && !store)
        add_lack(lacks, (rs_lack){.kind = RS_LACKS_FILE,
                                  .what = rs_arena_format(&lacks->arena, "database %s",
                                                          rs_absent_file(spec->connections))});
    if (status == RS_OK)
        status = take_steps(lacks, store, spec, false, err);
    rs_store_close(store);
    return status;
}

static rs_status make_own_tables(snapshot *lacks, rs_store *store, rs_error *err)
{
    if (!(rs_store_capabilities(store, NULL) & RS_CAN_HOLD_STATE))
        return rs_fail(err, RS_EJOB, rs_store_about(store)->name,
                       "leave out --own-tables; a run makes them in the job's <state> file",
                       "this target cannot hold Rowsmith's own tables");
    rs_state *state = rs_state_new(store);
    unsigned parts = 0;
    rs_status status = RS_OK;
    for (unsigned own = 0; own < RS_OWN_COUNT && status == RS_OK; own++) {
        const rs_own_schema *schema = rs_own_schema_of(own);
        const rs_table *table = NULL;
        status = rs_own_table(&table, state, own, err);
        if (table || schema->part == RS_STATE_INTENT)
            continue;
        parts |= schema->part;
        add_lack(lacks, (rs_lack){.kind = RS_LACKS_TABLE,
                                  .what = rs_arena_format(&lacks->arena, "table %s",
                                                          schema->table.table)});
    }
    if (status == RS_OK)
        status = rs_state_make(state, parts, err);
    rs_state_free(state);
    return status;
}

static rs_status create_lacks(snapshot *lacks, const rs_spec *spec, bool own_tables,
                              rs_monitor *monitor, rs_error *err)
{
    rs_store *store = NULL;
    rs_store_options options = {.url = spec->connections->url,
                                .where = spec->connections->where,
                                .access = RS_ACCESS_WRITE,
                                .create = true,
                                .monitor = monitor};
    rs_status status = rs_store_open(&store, &options, err);
    if (status == RS_OK)
        status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = take_steps(lacks, store, spec, true, err);
    if (status == RS_OK && own_tables)
        status = make_own_tables(lacks, store, err);
    if (status == RS_OK)
        status = rs_store_commit(store, err);
    rs_store_close(store);
    return status;
}

static rs_status prepare(rs_lacks **out, const rs_job *job, bool create, bool own_tables,
                         rs_monitor *monitor, rs_error *err)
{
    snapshot *lacks = rs_alloc(1, sizeof *lacks);
    rs_spec *spec = NULL;
    rs_status status = rs_spec_new(&spec, job, err);
    if (status == RS_OK)
        status = list_lacks(lacks, spec, monitor, err);
    if (status == RS_OK && create && (own_tables || lacks->public.count > 0))
        status = create_lacks(lacks, spec, own_tables, monitor, err);
    rs_spec_free(spec);
    *out = status == RS_OK ? &lacks->public : NULL;
    if (status != RS_OK)
        rs_lacks_free(&lacks->public);
    return status;
}

rs_status rs_job_prepare(rs_lacks **out, const rs_job *job, bool create, rs_monitor *monitor,
                         rs_error *err)
{
    return prepare(out, job, create, false, monitor, err);
}

rs_status rs_job_prepare_own_tables(rs_lacks **out, const rs_job *job, rs_monitor *monitor,
                                    rs_error *err)
{
    return prepare(out, job, true, true, monitor, err);
}

void rs_lacks_free(rs_lacks *lacks)
{
    if (lacks)
        rs_arena_free(&((snapshot *)lacks)->arena);
    free(lacks);
}

/* Copy a database's catalog, with the first rows of each table, into a snapshot. */
#include "advise/profile/catalog.h"

#include "advise/profile/sampler.h"
#include "advise/profile/value_counts.h"
#include "base/monitor.h"
#include "base/text.h"
#include "engine/bind/schema_diff.h"
#include "value/unicode.h"

/* A narrow table, or one that others point at, may be a list of codes, which is of use only whole.
 */
enum { SAMPLE_ROWS = 20, CODE_TABLE_COLUMNS = 5, CODE_TABLE_ROWS = RS_MAX_SHOWN_VALUES };

typedef struct {
    rs_catalog public;
    rs_arena arena;
    rs_table_info *tables;
    rs_table_properties *properties; /* By table. */
    bool remote;
    const char *only, *only_is; /* The name that was asked for, and the table that it means. */
} snapshot;

static bool points_from(const rs_foreign_key *key, const rs_table *table)
{
    return strcmp(key->child, table->name) == 0;
}

static bool points_to(const rs_foreign_key *key, const rs_table *table)
{
    return strcmp(key->parent, table->name) == 0;
}

static rs_column_info *copy_columns(size_t *count, const rs_table *table, rs_arena *arena)
{
    rs_column_info *columns = rs_arena_array(arena, table->column_count, sizeof *columns);
    const size_t checksum = rs_table_find(table, RS_AR_CHECKSUM_COLUMN);
    for (*count = 0; *count < table->column_count && !table->columns[*count].hidden; ++*count) {
        const rs_column *column = &table->columns[*count];
        bool automatic = column->automatic || column->computed;
        columns[*count] = (rs_column_info){
            .name = rs_arena_strdup(arena, column->name),
            .declared = rs_arena_strdup(arena, column->declared),
            .type = rs_type_name(column->type),
            .required = column->not_null && !column->has_default && !automatic,
            .automatic = automatic,
            .computed = column->computed,
            .checksum = rs_name_alike(column->name, RS_USUAL_CHECKSUM_COLUMN) || *count == checksum,
        };
    }
    return columns;
}

static void copy_references(rs_column_info *columns, const rs_table *table, rs_arena *arena)
{
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        for (size_t j = 0; points_from(key, table) && j < key->count; j++) {
            size_t at = rs_table_find(table, key->child_columns[j]);
            if (at == RS_NO_COLUMN)
                continue;
            columns[at].parent_table = rs_arena_strdup(arena, key->parent);
            columns[at].parent_column = rs_arena_strdup(arena, key->parent_columns[j]);
        }
    }
}

static bool lies_within(rs_columns key, size_t column_count)
{
    for (size_t i = 0; i < key.count; i++)
        if (key.at[i] >= column_count)
            return false;
    return key.count > 0;
}

static void copy_keys(rs_table_properties *properties, rs_column_info *columns, size_t column_count,
                      const rs_table *table, rs_arena *arena)
{
    rs_columns *keys = rs_arena_array(arena, table->index_count + 1, sizeof *keys);
    properties->unique_keys = keys;
    for (size_t i = 0; i <= table->index_count; i++) {
        bool primary = i == 0;
        rs_columns key = primary ? table->primary_key : table->indexes[i - 1].columns;
        bool usable = primary || (table->indexes[i - 1].unique && table->indexes[i - 1].exact);
        if (!usable || !lies_within(key, column_count))
            continue;
        size_t *at = rs_arena_array(arena, key.count, sizeof *at);
        for (size_t j = 0; j < key.count; j++) {
            at[j] = key.at[j];
            columns[at[j]].unique = true;
            columns[at[j]].primary |= primary;
        }
        keys[properties->unique_key_count++] = (rs_columns){at, key.count};
    }
}

static bool allows_journal(const rs_table *table)
{
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (points_to(&table->foreign_keys[i], table) && table->foreign_keys[i].cascades_delete)
            return false;
    return !table->identity_moves;
}

static const bool *find_json(const rs_table *table, rs_arena *arena)
{
    bool *holds = rs_arena_array(arena, table->column_count, sizeof *holds);
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        holds[i] =
            !column->hidden && (column->parses_json || rs_name_alike(column->declared, "json") ||
                                rs_name_alike(column->declared, "jsonb"));
    }
    return holds;
}

static size_t rows_to_sample(const rs_table *table)
{
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (points_to(&table->foreign_keys[i], table))
            return CODE_TABLE_ROWS;
    return table->column_count <= CODE_TABLE_COLUMNS ? CODE_TABLE_ROWS : SAMPLE_ROWS;
}

typedef struct {
    rs_table_info *info;
    rs_text *cells;
    rs_arena *arena;
    size_t room;   /* The rows that `cells` can hold. */
    uint64_t seen; /* One more than that shows that the table has more. */
} sampler;

static rs_status keep_row(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    sampler *self = context;
    if (self->seen++ >= self->room)
        return RS_OK;
    rs_text *cells = self->cells + self->info->sample_rows++ * self->info->column_count;
    for (size_t i = 0; i < self->info->column_count; i++) {
        cells[i] = rs_value_show(self->arena, &row[i]);
        if (!cells[i].bytes)
            continue;
        cells[i].length -= rs_text_after(cells[i], RS_MAX_SHOWN_BYTES).length;
        cells[i].bytes = rs_arena_copy(self->arena, cells[i].bytes, cells[i].length);
    }
    return RS_OK;
}

static rs_status read_rows(rs_table_info *info, rs_table_properties *properties, rs_store *store,
                           const rs_table *table, rs_arena *arena, rs_error *err)
{
    size_t *all = rs_arena_array(arena, info->column_count, sizeof *all);
    for (size_t i = 0; i < info->column_count; i++)
        all[i] = i;
    const size_t room = rows_to_sample(table);
    rs_query query = {
        .verb = RS_SELECT, .table = table, .returns = {all, info->column_count}, .limit = room + 1};
    sampler self = {info, rs_arena_array(arena, room * info->column_count, sizeof(rs_text)), arena,
                    room, 0};
    info->sample = self.cells;
    rs_status status = rs_store_scan(store, &query, NULL, keep_row, &self, err);
    properties->sample_is_whole = status == RS_OK && self.seen <= room;
    info->rows = info->sample_rows;
    if (status == RS_OK && !properties->sample_is_whole)
        status = rs_store_estimate(&info->rows, store, table, err);
    info->rows = rs_max(info->rows, self.seen);
    return status;
}

static rs_status add_table(snapshot *catalog, rs_store *store, const rs_table *table, rs_error *err)
{
    rs_arena *arena = &catalog->arena;
    size_t at = catalog->public.table_count++;
    catalog->tables = rs_arena_append(arena, catalog->tables, at, sizeof *catalog->tables);
    catalog->properties =
        rs_arena_append(arena, catalog->properties, at, sizeof *catalog->properties);
    catalog->public.tables = catalog->tables;

    rs_table_info *info = &catalog->tables[at];
    rs_column_info *columns = copy_columns(&info->column_count, table, arena);
    info->name = rs_arena_strdup(arena, table->name);
    info->is_view = table->is_view;
    info->columns = columns;
    copy_references(columns, table, arena);
    copy_keys(&catalog->properties[at], columns, info->column_count, table, arena);
    catalog->properties[at].allows_journal =
        (rs_store_capabilities(store, table) & RS_CAN_ROLL_BACK) && allows_journal(table);
    catalog->properties[at].holds_json = find_json(table, arena);
    /* Even a view's first rows may take minutes to find. */
    return table->is_view ? RS_OK
                          : read_rows(info, &catalog->properties[at], store, table, arena, err);
}

static bool is_parent(const rs_table *child, const char *name)
{
    for (size_t i = 0; child && i < child->foreign_key_count; i++)
        if (points_from(&child->foreign_keys[i], child) &&
            strcmp(child->foreign_keys[i].parent, name) == 0)
            return true;
    return false;
}

/* One table that cannot be read, for want of a right or an extension, must not hide the others. */
static rs_status add_named(snapshot *catalog, rs_store *store, const char *name, rs_error *err)
{
    const rs_table *table = NULL;
    rs_status status = rs_store_describe(&table, store, name, err);
    if (status == RS_OK && table)
        status = add_table(catalog, store, table, err);
    return status == RS_ECANCELLED || status == RS_EBUSY ? status : RS_OK;
}

static rs_status read_tables(snapshot *catalog, rs_store *store, rs_monitor *monitor, rs_error *err)
{
    const rs_table *only = NULL;
    const char *const *names = NULL;
    size_t count = 0;
    rs_status status = catalog->only ? rs_store_describe(&only, store, catalog->only, err) : RS_OK;
    if (status == RS_OK)
        status = rs_store_list(&names, &count, store, err);
    catalog->only_is = only ? rs_arena_strdup(&catalog->arena, only->name) : NULL;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        status = rs_monitor_check(monitor, err);
        bool wanted = !catalog->only || (only && strcmp(names[i], only->name) == 0);
        if (status == RS_OK && (wanted || is_parent(only, names[i])))
            status = add_named(catalog, store, names[i], err);
    }
    return status;
}

/* A server that cannot list its forms lists those that it has been asked for. */
static rs_status ask_for_forms(rs_store *store, const rs_job *job, rs_error *err)
{
    static const char *const settings[] = {"table", "alternate-table"};
    const rs_element *target = rs_element_child(rs_job_root(job), "target");
    rs_status status = RS_OK;
    for (size_t i = 0; target && status == RS_OK && i < RS_COUNT(settings); i++) {
        const rs_table *form = NULL;
        char *name = rs_element_resolve(target, settings[i]);
        status = name ? rs_store_describe(&form, store, name, err) : RS_OK;
        free(name);
    }
    return status;
}

rs_status rs_catalog_read(rs_catalog **out, const rs_job *job, const char *connection,
                          const char *only, rs_monitor *monitor, rs_error *err)
{
    snapshot *catalog = rs_alloc(1, sizeof *catalog);
    rs_spec *spec = NULL;
    rs_store *store = NULL;
    rs_status status = rs_spec_new_partial(&spec, job, err);
    if (status == RS_OK)
        status = rs_sampler_connect(&store, spec, connection, monitor, err);
    if (status == RS_OK) {
        const char *name = store ? rs_store_about(store)->name : rs_absent_file(spec->connections);
        catalog->public.name = rs_arena_strdup(&catalog->arena, name);
        catalog->public.exists = store != NULL;
        catalog->remote = store && rs_store_about(store)->coerces_values;
        catalog->only = rs_arena_strdup(&catalog->arena, only);
    }
    if (store && !connection && rs_store_about(store)->request_per_call)
        status = ask_for_forms(store, job, err);
    if (store && status == RS_OK)
        status = read_tables(catalog, store, monitor, err);
    rs_store_close(store);
    rs_spec_free(spec);
    *out = status == RS_OK ? &catalog->public : NULL;
    if (status != RS_OK)
        rs_catalog_free(&catalog->public);
    return status;
}

void rs_catalog_free(rs_catalog *catalog)
{
    if (catalog)
        rs_arena_free(&((snapshot *)catalog)->arena);
    free(catalog);
}

const rs_table_info *rs_catalog_table(const rs_catalog *catalog, const char *name)
{
    const snapshot *self = (const snapshot *)catalog;
    const rs_table_info *alike = NULL;
    if (name && self->only_is && strcmp(name, self->only) == 0)
        name = self->only_is;
    for (size_t i = 0; name && i < catalog->table_count; i++) {
        if (strcmp(catalog->tables[i].name, name) == 0)
            return &catalog->tables[i];
        if (!alike && rs_name_alike(catalog->tables[i].name, name))
            alike = &catalog->tables[i];
    }
    return alike;
}

size_t rs_table_info_find(const rs_table_info *table, const char *name)
{
    size_t alike = RS_NO_COLUMN;
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            return i;
        if (alike == RS_NO_COLUMN && rs_name_alike(table->columns[i].name, name))
            alike = i;
    }
    return alike;
}

const rs_table_properties *rs_catalog_properties(const rs_catalog *catalog,
                                                 const rs_table_info *table)
{
    return &((const snapshot *)catalog)->properties[table - catalog->tables];
}

bool rs_catalog_is_remote(const rs_catalog *catalog)
{
    return ((const snapshot *)catalog)->remote;
}

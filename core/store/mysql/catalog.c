/* Describe a MariaDB or MySQL table. Columns and indexes come from SHOW, which unlike
 * information_schema knows temporary tables. */
#include "store/mysql/driver.h"

#include <mysqld_error.h>

const char rs_my_list_sql[] =
    "SELECT table_name FROM information_schema.tables WHERE table_schema = database()"
    " AND table_type <> 'SEQUENCE' AND left(table_name, 9) <> 'rowsmith_'"
    " ORDER BY CAST(table_name AS BINARY)";

/* A table of another database is named with it. */
#define NAME_OF(schema, table)                                                                     \
    "IF(" schema " = database(), " table ", concat(" schema ", '.', " table "))"

#define TABLES_AND_ENGINES                                                                         \
    "information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine"

typedef struct {
    rs_my *my;
    rs_arena *arena;
    rs_table *table;
    rs_my_table *traits;
    const char *schema, *name; /* As SQL texts. */
} description;

/* Inside a transaction, SHOW does not wait for another session that is creating the table. */
static rs_status ask(rs_answer *out, const description *d, const char *sql, rs_error *err)
{
    enum { NAP_US = 20000 };
    rs_store *store = &d->my->base;
    const bool had_failed = d->my->failed;
    rs_status status = rs_my_ask(out, store, sql, NULL, d->arena, err);
    while (status != RS_OK && mysql_errno(d->my->conn) == ER_WARN_I_S_SKIPPED_TABLE &&
           rs_wait_continue(store) < RS_LOCK_PATIENCE_SECONDS) {
        d->my->failed = had_failed;
        rs_wait_nap(NAP_US);
        status = rs_my_ask(out, store, sql, NULL, d->arena, err);
    }
    rs_wait_end(store);
    return status;
}

static void name_table(description *d, const char *schema, const char *name)
{
    const bool is_here = strcmp(schema, d->my->database) == 0;
    d->table->name = is_here ? name : rs_arena_format(d->arena, "%s.%s", schema, name);
    d->table->schema = schema;
    d->table->bare_name = name;
    d->schema = rs_my_quoted(d->arena, schema);
    d->name = rs_my_quoted(d->arena, name);
    d->traits->base.sql =
        rs_arena_format(d->arena, "%s.%s", rs_sql_quoted(d->arena, &rs_my_dialect, schema),
                        rs_sql_quoted(d->arena, &rs_my_dialect, name));
}

static void forbid_writes(rs_table *table, const char *why, const char *remedy)
{
    table->why_unwritable = why;
    table->remedy = remedy;
}

/* The server answers at once for an exact name; one in another case takes a search. */
static rs_status find(description *d, const char *schema, const char *name, bool exactly,
                      rs_error *err)
{
    enum { SCHEMA, NAME, IS_VIEW, ENGINE, ROLLS_BACK, ROWS };
    const char *sql = rs_arena_format(
        d->arena,
        "SELECT table_schema, table_name, table_type LIKE '%%VIEW', t.engine, transactions = 'YES',"
        " table_rows FROM " TABLES_AND_ENGINES " WHERE table_schema = %s AND %s(%s) LIMIT 1",
        rs_my_quoted(d->arena, schema), exactly ? "table_name = " : "lower(table_name) = lower",
        rs_my_quoted(d->arena, name));
    rs_answer found;
    const rs_status status = ask(&found, d, sql, err);
    if (status != RS_OK || found.count == 0)
        return status;
    const char *const *row = found.cells;
    name_table(d, row[SCHEMA], row[NAME]);
    d->traits->rows = row[ROWS] ? strtoull(row[ROWS], NULL, 10) : 0;
    d->table->is_view = rs_cell_is_true(row[IS_VIEW]);
    d->table->never_rolls_back = row[ENGINE] && !rs_cell_is_true(row[ROLLS_BACK]);
    if (d->table->never_rolls_back)
        forbid_writes(d->table,
                      rs_arena_format(d->arena, "its engine, %s, cannot roll back", row[ENGINE]),
                      "convert it with ALTER TABLE ... ENGINE = InnoDB");
    return RS_OK;
}

static rs_status search(description *d, const char *name, rs_error *err)
{
    const char *dot = strchr(name, '.');
    const char *schema = dot ? rs_arena_copy(d->arena, name, (size_t)(dot - name)) : NULL;
    for (size_t i = 0; i < d->my->temporary_count; i++)
        if (strcmp(d->my->temporary[i], name) == 0)
            name_table(d, dot ? schema : d->my->database,
                       d->my->temporary[i] + (dot ? dot + 1 - name : 0));
    rs_status status = RS_OK;
    for (int exactly = 1; exactly >= 0; exactly--) {
        if (status == RS_OK && !d->name)
            status = find(d, d->my->database, name, exactly, err);
        if (status == RS_OK && !d->name && dot)
            status = find(d, schema, dot + 1, exactly, err);
    }
    return status;
}

/* The columns of SHOW FULL COLUMNS. */
enum { FIELD, TYPE, COLLATION, NULLABLE, KEY, DEFAULT, EXTRA, PRIVILEGES };

static rs_status fill_column(rs_column *column, const description *d, const char *const *row,
                             rs_error *err)
{
    const char *extra = row[EXTRA] ? row[EXTRA] : "", *may = row[PRIVILEGES];
    rs_my_column *traits = rs_arena_array(d->arena, 1, sizeof *traits);
    *column = (rs_column){
        .name = row[FIELD],
        .declared = row[TYPE],
        .not_null = strcmp(row[NULLABLE], "NO") == 0,
        .automatic = strstr(extra, "auto_increment"),
        .computed = strstr(extra, " GENERATED") || strstr(extra, "ROW "),
        .denied = (strstr(may, "select") ? 0U : RS_MAY_SELECT) |
                  (strstr(may, "insert") ? 0U : RS_MAY_INSERT) |
                  (strstr(may, "update") ? 0U : RS_MAY_UPDATE),
    };
    column->has_default = row[DEFAULT] || column->automatic;
    const rs_status status =
        row[COLLATION] ? rs_my_collation_find(&traits->collation, d->my, row[COLLATION], err)
                       : RS_OK;
    rs_my_classify(column, traits, d->arena);
    if (row[DEFAULT])
        column->default_sql =
            rs_my_default_sql(traits, row[DEFAULT], strstr(extra, "DEFAULT_GENERATED"), d->arena);
    return status;
}

/* A long unique index is a hash that serves no search, and a prefix is not its column. */
static rs_status fill_indexes(const description *d, rs_error *err)
{
    enum { NOT_UNIQUE = 1, INDEX, COLUMN = 4, PREFIX = 7, METHOD = 10, WIDTH = 5 };
    rs_answer shown;
    const char *sql = rs_arena_format(d->arena, "SHOW INDEX FROM %s", d->traits->base.sql);
    const rs_status status = ask(&shown, d, sql, err);
    const rs_answer parts = {rs_arena_array(d->arena, shown.count, WIDTH * sizeof(char *)),
                             shown.count, WIDTH};
    for (size_t i = 0; i < shown.count; i++) {
        const char *const *row = rs_answer_row(&shown, i);
        const bool unique = !rs_cell_is_true(row[NOT_UNIQUE]);
        const bool exact = strcmp(row[METHOD], "BTREE") == 0 && !(unique && row[PREFIX]);
        const char *cells[WIDTH] = {row[INDEX], row[COLUMN], unique ? "1" : "0", exact ? "1" : "0",
                                    strcmp(row[INDEX], "PRIMARY") == 0 ? "1" : "0"};
        memcpy(parts.cells + i * WIDTH, cells, sizeof cells);
    }
    rs_table_set_indexes(d->table, &parts, d->arena);
    /* Looking for a duplicate locks a gap in any unique index but the primary key's. */
    size_t unique = 0;
    for (size_t i = 0; i < d->table->index_count; i++)
        unique += d->table->indexes[i].unique;
    d->table->locks_neighbours = !d->table->primary_key.count || unique > 1;
    return status;
}

static rs_status fill_columns(const description *d, rs_error *err)
{
    rs_answer shown;
    const char *sql = rs_arena_format(d->arena, "SHOW FULL COLUMNS FROM %s", d->traits->base.sql);
    rs_status status = ask(&shown, d, sql, err);
    rs_column *columns = rs_arena_array(d->arena, shown.count + 1, sizeof *columns);
    bool *counts = rs_arena_array(d->arena, shown.count, sizeof *counts);
    d->table->columns = columns;
    d->table->column_count = shown.count;
    for (size_t i = 0; status == RS_OK && i < shown.count; i++) {
        const char *const *row = rs_answer_row(&shown, i);
        status = fill_column(&columns[i], d, row, err);
        columns[i].set_on_update = row[EXTRA] && strcasestr(row[EXTRA], "on update");
        counts[i] = !columns[i].computed && !columns[i].set_on_update;
    }
    if (status == RS_OK)
        status = fill_indexes(d, err);
    if (status == RS_OK && !d->table->is_view)
        rs_my_set_identity(d->table, columns, counts, d->arena);
    return status;
}

/* Only the table's own database is searched: MariaDB would open every table on the server. */
static rs_status fill_foreign_keys(const description *d, rs_error *err)
{
    const char *sql = rs_arena_format(
        d->arena,
        "SELECT concat(k.table_name, ' ', k.constraint_name), %s, %s, column_name,"
        " referenced_column_name, delete_rule IN ('CASCADE', 'SET NULL'), delete_rule = 'CASCADE',"
        " update_rule IN ('CASCADE', 'SET NULL'), 0 FROM information_schema.key_column_usage k"
        " JOIN information_schema.referential_constraints r"
        " ON r.constraint_name = k.constraint_name AND r.table_name = k.table_name"
        " WHERE k.table_schema = %s AND r.constraint_schema = %s"
        " AND k.referenced_table_name IS NOT NULL AND (k.table_name = %s"
        " OR k.referenced_table_name = %s AND k.referenced_table_schema = k.table_schema)"
        " ORDER BY 1, ordinal_position",
        NAME_OF("k.table_schema", "k.table_name"),
        NAME_OF("k.referenced_table_schema", "k.referenced_table_name"), d->schema, d->schema,
        d->name, d->name);
    rs_answer keys;
    const rs_status status = ask(&keys, d, sql, err);
    rs_table_set_foreign_keys(d->table, &keys, d->arena);
    return status;
}

/* The first word of the triggers that is the name of a table that cannot roll back. */
static rs_status check_trigger_targets(const description *d, const char *triggers, rs_error *err)
{
    const char *sql = rs_arena_format(
        d->arena,
        "SELECT t.table_name, t.engine FROM " TABLES_AND_ENGINES
        " WHERE table_schema = %s AND transactions <> 'YES' AND EXISTS (SELECT 1 %s"
        " AND CONVERT(action_statement USING utf8mb4) REGEXP concat('(?i)(into|update|delete"
        "\\s+from)\\s+(\\S+[.])?`?\\Q', CONVERT(t.table_name USING utf8mb4), '\\E\\b'))",
        d->schema, triggers);
    rs_answer found;
    const rs_status status = ask(&found, d, sql, err);
    if (status == RS_OK && found.count) {
        d->table->never_rolls_back = true;
        forbid_writes(
            d->table,
            rs_arena_format(d->arena,
                            "a trigger writes to \"%s\", whose engine, %s, cannot roll back",
                            found.cells[0], found.cells[1]),
            "convert that table with ALTER TABLE ... ENGINE = InnoDB");
    }
    return status;
}

static rs_status fill_triggers(const description *d, rs_error *err)
{
    const char *triggers = rs_arena_format(d->arena,
                                           "FROM information_schema.triggers WHERE"
                                           " event_object_schema = %s AND event_object_table = %s",
                                           d->schema, d->name);
    const char *sql = rs_arena_format(
        d->arena,
        "SELECT count(*), sum(action_timing = 'BEFORE' AND event_manipulation = 'UPDATE') %s",
        triggers);
    rs_answer counts;
    const rs_status status = ask(&counts, d, sql, err);
    if (status != RS_OK || !rs_cell_is_true(counts.cells[0]))
        return status;
    d->table->has_triggers = true;
    if (rs_cell_is_true(counts.cells[1]) && rs_my_is_keyless(d->table))
        forbid_writes(d->table,
                      "it has no unique key by which to find a row that its trigger changes",
                      "give it a primary key");
    return check_trigger_targets(d, triggers, err);
}

rs_status rs_my_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    description d = {.my = rs_my_of(store), .arena = &store->arena};
    d.traits = rs_arena_take(d.arena, sizeof *d.traits);
    *d.traits = (rs_my_table){.base.rowid = RS_NO_COLUMN,
                              .exact = d.my->is_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"};
    d.table = rs_arena_take(d.arena, sizeof *d.table);
    /* Any write can meet a deadlock. */
    *d.table = (rs_table){.traits = &d.traits->base, .may_lose_batch = true};
    rs_status status = search(&d, name, err);
    if (status != RS_OK || !d.name)
        return status;
    status = fill_columns(&d, err);
    const bool is_own = strncmp(d.table->bare_name, "rowsmith_", strlen("rowsmith_")) == 0;
    if (status == RS_OK && !is_own)
        status = fill_foreign_keys(&d, err);
    if (status == RS_OK && !is_own)
        status = fill_triggers(&d, err);
    if (status == RS_OK)
        *out = d.table;
    return status;
}

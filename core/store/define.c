/* Write the statements that create tables, columns and indexes. */
#include "store/driver.h"

void rs_sql_table_name(rs_buffer *out, const rs_dialect *dialect, const char *name)
{
    const char *dot = dialect->has_schemas ? strchr(name, '.') : NULL;
    if (dot) {
        rs_buffer_quoted(out, (rs_text){name, (size_t)(dot - name)}, dialect->quote);
        rs_buffer_byte(out, '.');
    }
    rs_sql_name(out, dialect, dot ? dot + 1 : name);
}

static void write_column(rs_buffer *out, const rs_dialect *dialect, const rs_new_column *column)
{
    rs_sql_name(out, dialect, column->name);
    if (column->automatic)
        rs_buffer_format(out, " %s", dialect->automatic);
    else
        rs_buffer_format(out, " %s%s", dialect->types[column->type],
                         column->not_null ? " NOT NULL" : "");
}

static void write_key(rs_buffer *out, const rs_dialect *dialect, const rs_definition *definition)
{
    for (size_t i = 0; i < definition->key_count; i++) {
        rs_buffer_text(out, i ? ", " : " (");
        rs_sql_name(out, dialect, definition->key[i]);
    }
    rs_buffer_byte(out, ')');
}

static void write_table(rs_buffer *out, const rs_dialect *dialect, const rs_definition *definition)
{
    bool has_key = false;
    rs_buffer_text(out, "CREATE TABLE IF NOT EXISTS ");
    rs_sql_table_name(out, dialect, definition->table);
    for (size_t i = 0; i < definition->column_count; i++) {
        rs_buffer_text(out, i ? ",\n    " : " (\n    ");
        write_column(out, dialect, &definition->columns[i]);
        has_key |= definition->columns[i].automatic;
    }
    if (definition->key_count && !has_key) {
        rs_buffer_text(out, ",\n    PRIMARY KEY");
        write_key(out, dialect, definition);
    }
    rs_buffer_text(out, "\n)");
}

static void write_index(rs_buffer *out, const rs_dialect *dialect, const rs_definition *definition)
{
    rs_buffer_format(out, "CREATE %sINDEX IF NOT EXISTS ", definition->unique ? "UNIQUE " : "");
    rs_sql_name(out, dialect, definition->index);
    rs_buffer_text(out, " ON ");
    rs_sql_table_name(out, dialect, definition->table);
    write_key(out, dialect, definition);
}

void rs_definition_to_text(rs_buffer *out, const char *url, const rs_definition *definition)
{
    const rs_driver *driver = rs_driver_for(url);
    const rs_dialect *dialect = (driver && driver->sql ? driver : &rs_sqlite_driver)->sql->dialect;
    if (dialect->write_definition) {
        dialect->write_definition(out, definition);
        return;
    }
    switch (definition->what) {
    case RS_DEFINE_TABLE:
        write_table(out, dialect, definition);
        break;
    case RS_DEFINE_COLUMN:
        rs_buffer_text(out, "ALTER TABLE ");
        rs_sql_table_name(out, dialect, definition->table);
        rs_buffer_text(out, " ADD COLUMN ");
        write_column(out, dialect, definition->columns);
        break;
    case RS_DEFINE_INDEX:
        write_index(out, dialect, definition);
        break;
    }
}

static rs_status check_name(const char *name, size_t longest, const char *where, rs_error *err)
{
    const size_t length = strlen(name);
    if (length <= longest)
        return RS_OK;
    return rs_fail(err, RS_EJOB, where, "give it a shorter name in the job",
                   "the name \"%s\" is too long: the database keeps %zu bytes of its %zu", name,
                   longest, length);
}

rs_status rs_definition_check(const rs_definition *definition, const char *url, const char *where,
                              rs_error *err)
{
    const rs_driver *driver = rs_driver_for(url);
    if (!driver || !driver->sql || !driver->sql->dialect->longest_name)
        return RS_OK;
    const char *dot = strchr(definition->table, '.');
    const char *table = dot ? dot + 1 : definition->table;
    rs_status status = check_name(table, driver->sql->dialect->longest_name, where, err);
    for (size_t i = 0; status == RS_OK && i < definition->column_count; i++)
        status =
            check_name(definition->columns[i].name, driver->sql->dialect->longest_name, where, err);
    return status;
}

bool rs_definition_is_met(const rs_definition *definition, const rs_table *table)
{
    if (!table || definition->what == RS_DEFINE_TABLE)
        return table != NULL;
    if (definition->what == RS_DEFINE_COLUMN)
        return rs_table_find(table, definition->columns->name) != RS_NO_COLUMN;
    for (size_t i = 0; i < table->index_count; i++)
        if (strcmp(table->indexes[i].name, definition->index) == 0)
            return true;
    return false;
}

rs_status rs_store_define(rs_store *store, const rs_definition *definition, rs_error *err)
{
    /* An existing table may have been named in another case than the database knows it by. */
    const rs_table *existing = NULL;
    rs_status status = rs_store_describe(&existing, store, definition->table, err);
    if (status != RS_OK || rs_definition_is_met(definition, existing))
        return status;
    if (!store->driver->sql)
        return rs_fail(err, RS_EJOB, store->properties.name,
                       "change it with the target's own tools",
                       "Rowsmith cannot create or alter \"%s\" there", definition->table);
    rs_definition exact = *definition;
    exact.existing = existing;
    if (existing)
        exact.table = existing->name;

    rs_buffer sql = {0};
    rs_definition_to_text(&sql, store->options.url, &exact);
    status = RS_OPS(store, sql)->define(store, &exact, rs_buffer_string(&sql), err);
    rs_buffer_free(&sql);
    store->table_count = 0;
    store->defined = true;
    return status;
}

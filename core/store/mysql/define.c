/* Create tables, columns and indexes without ending the open transaction.
 *
 * The server commits before any such statement, so another connection sends it. A preview, which
 * must leave nothing, makes temporary tables instead. */
#include "base/text.h"
#include "store/mysql/driver.h"

/* An index holds 3072 bytes, and a character takes four. */
enum { WIDEST_KEY = 255, INDEX_CHARACTERS = 765 };

/* Each server reads only its own name for the collation that tells all texts apart. */
static const char table_options[] = " ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4\n"
                                    "/*M! COLLATE utf8mb4_nopad_bin */"
                                    " /*!80017 COLLATE utf8mb4_0900_bin */";

static bool is_in_key(const rs_definition *definition, const char *column)
{
    for (size_t i = 0; definition && i < definition->key_count; i++)
        if (rs_name_alike(definition->key[i], column))
            return true;
    return false;
}

static size_t key_width(size_t columns)
{
    return columns <= 3 ? WIDEST_KEY : INDEX_CHARACTERS / columns - 2;
}

/* The most columns that one index of the table may have. */
static size_t widest_index(const rs_definition *table)
{
    size_t indexed = 0;
    for (size_t i = 0; i < table->column_count; i++)
        indexed += table->columns[i].indexed;
    return rs_max(rs_max(indexed, table->key_count),
                  table->with_index ? table->with_index->key_count : 0);
}

/* Only a column of limited length can be indexed whole. */
static void write_column(rs_buffer *out, const rs_definition *table, const rs_new_column *column)
{
    const char *type = rs_my_dialect.types[column->type];
    const bool indexed = column->indexed || is_in_key(table, column->name) ||
                         is_in_key(table->with_index, column->name);
    rs_sql_name(out, &rs_my_dialect, column->name);
    if (column->automatic)
        rs_buffer_format(out, " %s", rs_my_dialect.automatic);
    else if (indexed && strncmp(type, "LONG", strlen("LONG")) == 0)
        rs_buffer_format(out, " %s(%zu)", column->type == RS_TYPE_ATTACH ? "VARBINARY" : "VARCHAR",
                         key_width(widest_index(table)));
    else
        rs_buffer_format(out, " %s", type);
    rs_buffer_text(out, column->not_null && !column->automatic ? " NOT NULL" : "");
}

static bool needs_prefix(const rs_definition *index, const char *name)
{
    const size_t at = index->existing ? rs_table_find(index->existing, name) : RS_NO_COLUMN;
    if (at == RS_NO_COLUMN)
        return false;
    const rs_my_column *column = rs_my_column_of(&index->existing->columns[at]);
    return column->type == RS_MY_TEXT || column->type == RS_MY_BLOB ||
           (!index->unique && column->type == RS_MY_VARCHAR &&
            column->size > key_width(index->key_count));
}

static void write_key(rs_buffer *out, const rs_definition *definition)
{
    for (size_t i = 0; i < definition->key_count; i++) {
        rs_buffer_text(out, i ? ", " : " (");
        rs_sql_name(out, &rs_my_dialect, definition->key[i]);
        if (needs_prefix(definition, definition->key[i]))
            rs_buffer_format(out, "(%zu)", key_width(definition->key_count));
    }
    rs_buffer_byte(out, ')');
}

static void write_index(rs_buffer *out, const rs_definition *index)
{
    rs_buffer_text(out, index->unique ? "UNIQUE INDEX " : "INDEX ");
    rs_sql_name(out, &rs_my_dialect, index->index);
    write_key(out, index);
}

static void write_table(rs_buffer *out, const rs_definition *table)
{
    bool has_key = false;
    for (size_t i = 0; i < table->column_count; i++) {
        rs_buffer_text(out, i ? ",\n    " : " (\n    ");
        write_column(out, table, &table->columns[i]);
        has_key |= table->columns[i].automatic;
    }
    if (table->key_count && !has_key) {
        rs_buffer_text(out, ",\n    PRIMARY KEY");
        write_key(out, table);
    }
    if (table->with_index) {
        rs_buffer_text(out, ",\n    ");
        write_index(out, table->with_index);
    }
    rs_buffer_format(out, "\n)%s", table_options);
}

void rs_my_write_definition(rs_buffer *out, const rs_definition *definition)
{
    const bool creates = definition->what == RS_DEFINE_TABLE;
    rs_buffer_text(out, creates ? "CREATE TABLE IF NOT EXISTS " : "ALTER TABLE ");
    rs_sql_table_name(out, &rs_my_dialect, definition->table);
    switch (definition->what) {
    case RS_DEFINE_TABLE:
        write_table(out, definition);
        break;
    case RS_DEFINE_COLUMN:
        rs_buffer_text(out, " ADD COLUMN ");
        write_column(out, definition, definition->columns);
        break;
    case RS_DEFINE_INDEX:
        rs_buffer_text(out, " ADD ");
        write_index(out, definition);
        break;
    }
}

/* Altering even a temporary table commits, so it goes without the indexes that come later. */
static rs_status define_for_preview(rs_my *my, const rs_definition *definition, const char *sql,
                                    rs_error *err)
{
    rs_arena *arena = &my->base.arena;
    assert(definition->what != RS_DEFINE_COLUMN); /* That preview is simulated. */
    if (definition->what == RS_DEFINE_INDEX)
        return RS_OK;
    const rs_status status =
        rs_my_exec(my, rs_arena_format(arena, "CREATE TEMPORARY%s", strchr(sql, ' ')), err);
    if (status == RS_OK) {
        my->temporary = rs_arena_append(arena, my->temporary, my->temporary_count, sizeof(char *));
        my->temporary[my->temporary_count++] = rs_arena_strdup(arena, definition->table);
    }
    return status;
}

rs_status rs_my_define(rs_store *store, const rs_definition *definition, const char *sql,
                       rs_error *err)
{
    rs_my *my = rs_my_of(store);
    if (store->options.access == RS_ACCESS_PRIVATE || store->options.never_commits)
        return define_for_preview(my, definition, sql, err);
    rs_store *other = NULL;
    /* On MySQL, a transaction that has only described a table keeps others from altering it. */
    const bool is_empty = my->in_transaction && !my->called && !my->xid.length;
    rs_status status = is_empty && definition->what != RS_DEFINE_TABLE
                           ? rs_my_exec(my, "ROLLBACK; BEGIN", err)
                           : RS_OK;
    if (status == RS_OK)
        status = rs_my_open_another(&other, my, store->options.access, true, err);
    if (status == RS_OK)
        status = rs_my_exec(rs_my_of(other), sql, err);
    /* Someone else may have made it meanwhile. */
    const rs_table *table = NULL;
    if (status != RS_OK && other &&
        rs_my_describe(&table, other, definition->table, &(rs_error){0}) == RS_OK &&
        rs_definition_is_met(definition, table))
        status = RS_OK;
    rs_store_close(other);
    return status;
}

/* Describe a SQLite table, from the pragmas and from what only its CREATE statement says. */
#include "base/text.h"
#include "store/sqlite/driver.h"

#include <ctype.h>

static const char table_sql[] =
    "SELECT l.name, l.type, l.wr, l.strict, s.sql,"
    " EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'trigger'"
    "         AND tbl_name = l.name COLLATE NOCASE),"
    " (SELECT group_concat(sql, ' ') FROM sqlite_schema WHERE sql LIKE '%rollback%'),"
    " EXISTS (SELECT 1 FROM pragma_index_list(l.name) WHERE origin = 'pk')"
    " FROM pragma_table_list(?1) l LEFT JOIN sqlite_schema s"
    " ON s.name = l.name AND s.type <> 'trigger' WHERE l.schema = 'main'";

enum { NAME, KIND, WITHOUT_ROWID, STRICT, CREATION, TRIGGERS, ROLLBACKS, KEY_INDEX };

static const char columns_sql[] =
    "SELECT name, type, \"notnull\", dflt_value, pk, hidden > 1 FROM pragma_table_xinfo(?1)"
    " WHERE hidden <> 1 ORDER BY cid";

enum { COLUMN_NAME, DECLARED, NOT_NULL, DEFAULT, IN_KEY, GENERATED };

/* A rowid that is the primary key has no index, but serves as one. */
static const char indexes_sql[] =
    "SELECT l.name, x.name, l.\"unique\", NOT l.partial, l.origin = 'pk', x.coll, x.seqno"
    " FROM pragma_index_list(?1) l, pragma_index_xinfo(l.name) x WHERE x.key"
    " UNION ALL SELECT 'PRIMARY KEY', name, 1, 1, 1, NULL, 0 FROM pragma_table_info(?1)"
    " WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')"
    " ORDER BY 5 DESC, 1, 7";

enum { INDEX_COLUMN = 1, INDEX_EXACT = 3, INDEX_COLLATION = 5 };

/* Names come back as their tables write them, however the constraint does. */
static const char foreign_keys_sql[] =
    "SELECT f.id || ' ' || c.name, c.name, coalesce(p.name, f.\"table\"), f.\"from\","
    " coalesce((SELECT name FROM pragma_table_xinfo(p.name) WHERE name = f.\"to\" COLLATE NOCASE"
    "           OR f.\"to\" IS NULL AND pk = f.seq + 1), f.\"to\", 'rowid'),"
    " f.on_delete NOT IN ('NO ACTION', 'RESTRICT'), f.on_delete = 'CASCADE',"
    " f.on_update NOT IN ('NO ACTION', 'RESTRICT'),"
    " c.sql, (SELECT max(id) FROM pragma_foreign_key_list(c.name)) - f.id"
    " FROM sqlite_schema c JOIN pragma_foreign_key_list(c.name) f LEFT JOIN sqlite_schema p"
    " ON p.type = 'table' AND p.name = f.\"table\" COLLATE NOCASE"
    " WHERE c.type = 'table' AND ?1 IN (c.name, p.name) ORDER BY c.name, f.id DESC, f.seq";

enum { KEY_DEFERRED = 8, KEY_ORDINAL };

static bool is_word_byte(char c)
{
    return (c & 0x80) || isalnum((unsigned char)c) || c == '_' || c == '$';
}

/* Past the comment, string or quoted name at `sql`, or else past one byte. */
static const char *skip(const char *sql)
{
    static const char *const brackets[][2] = {{"--", "\n"}, {"/*", "*/"}, {"'", "'"},
                                              {"\"", "\""}, {"`", "`"},   {"[", "]"}};
    for (size_t i = 0; i < RS_COUNT(brackets); i++) {
        const size_t length = strlen(brackets[i][0]);
        if (strncmp(sql, brackets[i][0], length) != 0)
            continue;
        const char *end = strstr(sql + length, brackets[i][1]);
        return end ? end + strlen(brackets[i][1]) : sql + strlen(sql);
    }
    return sql + 1;
}

/* The bare words of `sql`, which may be NULL, in lower case and each between single spaces. */
static const char *words_of(const char *sql, rs_arena *arena)
{
    char *words = rs_arena_array(arena, (sql ? strlen(sql) : 0) + 3, 1);
    size_t length = 0;
    words[length++] = ' ';
    while (sql && *sql) {
        if (is_word_byte(*sql)) {
            words[length++] = rs_ascii_lower(*sql++);
            if (!is_word_byte(*sql))
                words[length++] = ' ';
        } else {
            sql = skip(sql);
        }
    }
    return words;
}

/* Whether the foreign key that comes after `earlier` others in a table's words is deferred. */
static bool is_deferred(const char *words, unsigned long earlier)
{
    static const char start[] = " references ";
    for (unsigned long i = 0; words && i <= earlier; i++)
        words = strstr(words + 1, start);
    const char *deferred = words ? strstr(words, " initially deferred ") : NULL;
    const char *next = words ? strstr(words + 1, start) : NULL;
    return deferred && (!next || deferred < next);
}

/* As a default, though nowhere else, a name with or without quotes is a string. */
static const char *default_sql(const char *text, rs_arena *arena)
{
    static const char keywords[] = " null true false current_time current_date current_timestamp ";
    if (!text)
        return "NULL";
    size_t length = 0;
    while (is_word_byte(text[length]))
        length++;
    if (!text[length] && !isdigit((unsigned char)*text) && !strstr(keywords, words_of(text, arena)))
        return rs_arena_format(arena, "'%s'", text);
    if (*text == '"' && *skip(text) == '\0' && !strchr(text, '\''))
        return rs_arena_format(arena, "'%.*s'", (int)strlen(text) - 2, text + 1);
    return rs_arena_format(arena, "(%s\n)", text);
}

/* Names are qualified, because a quoted one that is no column would be taken for a string. */
static void format_column(rs_lite_column *traits, const rs_column *column, const rs_table *table,
                          rs_arena *arena)
{
    rs_column_traits *sql = &traits->base;
    sql->target = rs_sql_quoted(arena, &rs_lite_dialect, column->name);
    sql->value = rs_arena_format(arena, "%s.%s", table->traits->sql, sql->target);
    sql->equated = sql->ordered = sql->value;
    if (column->type == RS_TYPE_DECIMAL && traits->affinity == RS_AFFINITY_TEXT)
        sql->ordered = rs_arena_format(arena, "CAST(%s AS NUMERIC)", sql->value);
}

/* A table while it is being described. */
typedef struct {
    rs_lite *lite;
    rs_arena *arena;
    const char *const *about; /* The row that table_sql gave. */
    rs_table *table;
    rs_lite_table *traits;
    rs_column *columns;
    rs_answer indexes; /* What indexes_sql gave. */
} description;

static rs_column *add_column(const description *d, const char *const *row)
{
    rs_column *column = &d->columns[d->table->column_count++];
    rs_lite_column *traits = rs_arena_array(d->arena, 1, sizeof *traits);
    *column = (rs_column){.name = row[COLUMN_NAME],
                          .declared = row[DECLARED],
                          .not_null = rs_cell_is_true(row[NOT_NULL]),
                          .default_sql = row[DEFAULT],
                          .has_default = row[DEFAULT] && !rs_name_alike(row[DEFAULT], "NULL"),
                          .computed = rs_cell_is_true(row[GENERATED])};
    const char *collation = NULL;
    sqlite3_table_column_metadata(d->lite->db, "main", d->table->name, column->name, NULL,
                                  &collation, NULL, NULL, NULL);
    rs_lite_classify(column, traits, rs_arena_strdup(d->arena, collation),
                     rs_cell_is_true(d->about[STRICT]));
    format_column(traits, column, d->table, d->arena);
    traits->base.reset = default_sql(row[DEFAULT], d->arena);
    return column;
}

static void add_hidden_rowid(const description *d)
{
    static const char *const names[] = {"rowid", "_rowid_", "oid"};
    for (size_t i = 0; i < RS_COUNT(names); i++) {
        if (rs_table_find(d->table, names[i]) != RS_NO_COLUMN)
            continue;
        const char *row[GENERATED + 1] = {[COLUMN_NAME] = names[i], [DECLARED] = "INTEGER"};
        d->traits->base.rowid = d->table->column_count;
        add_column(d, row)->hidden = true;
        return;
    }
}

/* The primary key may compare otherwise than its columns do, and only its way names one row. Each
 * column then gets a hidden copy that has the key's collation. */
static void identify_by_key(const description *d)
{
    rs_table *table = d->table;
    const rs_columns key = table->identity = table->primary_key;
    if (!key.count || table->indexes[0].exact)
        return;
    size_t *at = rs_arena_array(d->arena, key.count, sizeof *at);
    for (size_t i = 0; i < key.count; i++) {
        const char *collation = rs_answer_row(&d->indexes, i)[INDEX_COLLATION];
        rs_lite_column *traits = rs_arena_array(d->arena, 1, sizeof *traits);
        at[i] = table->column_count++;
        rs_column *copy = &d->columns[at[i]];
        *copy = d->columns[key.at[i]];
        rs_lite_classify(copy, traits, collation, rs_cell_is_true(d->about[STRICT]));
        format_column(traits, copy, table, d->arena);
        traits->base.equated =
            rs_arena_format(d->arena, "%s COLLATE %s", traits->base.value,
                            rs_sql_quoted(d->arena, &rs_lite_dialect, collation));
        copy->name = rs_arena_format(d->arena, "%s COLLATE %s", copy->name, collation);
        copy->hidden = copy->computed = true;
    }
    table->identity = (rs_columns){at, key.count};
}

static void identify_by_rowid(const description *d, const char *words)
{
    rs_table *table = d->table;
    size_t *rowid = &d->traits->base.rowid;
    if (table->primary_key.count == 1 && !rs_cell_is_true(d->about[KEY_INDEX]))
        *rowid = table->primary_key.at[0];
    else
        add_hidden_rowid(d);
    if (*rowid == RS_NO_COLUMN)
        return;
    rs_column *column = &d->columns[*rowid];
    column->automatic = true;
    table->identity = (rs_columns){rowid, 1};
    table->reuses_keys =
        !strstr(words, " autoincrement ") && (!column->hidden || table->primary_key.count == 0);
}

static rs_status read_columns(description *d, rs_error *err)
{
    rs_answer answer;
    const rs_status status =
        rs_lite_ask(&answer, &d->lite->base, columns_sql, d->table->name, d->arena, err);
    /* With room for the hidden ones. */
    d->table->columns = d->columns = rs_arena_array(d->arena, answer.count * 2, sizeof *d->columns);
    for (size_t i = 0; i < answer.count; i++)
        add_column(d, rs_answer_row(&answer, i));
    return status;
}

static rs_status read_indexes(description *d, rs_error *err)
{
    rs_answer answer;
    const rs_status status =
        rs_lite_ask(&answer, &d->lite->base, indexes_sql, d->table->name, d->arena, err);
    for (size_t i = 0; i < answer.count; i++) {
        const char **row = answer.cells + i * answer.width;
        if (!row[INDEX_COLUMN] || !row[INDEX_COLLATION])
            continue;
        const size_t place = rs_table_find(d->table, row[INDEX_COLUMN]);
        if (place == RS_NO_COLUMN ||
            !rs_name_alike(row[INDEX_COLLATION],
                           rs_lite_column_of(&d->columns[place])->collation_name))
            row[INDEX_EXACT] = NULL;
    }
    rs_table_set_indexes(d->table, &answer, d->arena);
    d->indexes = answer;
    return status;
}

static rs_status read_foreign_keys(const description *d, rs_error *err)
{
    rs_answer answer;
    const rs_status status =
        rs_lite_ask(&answer, &d->lite->base, foreign_keys_sql, d->table->name, d->arena, err);
    for (size_t i = 0; i < answer.count; i++) {
        /* The query left the child's CREATE statement where the answer belongs. */
        const char **row = answer.cells + i * answer.width;
        const char *words = words_of(row[KEY_DEFERRED], d->arena);
        row[KEY_DEFERRED] = is_deferred(words, strtoul(row[KEY_ORDINAL], NULL, 10)) ? "1" : "0";
    }
    rs_table_set_foreign_keys(d->table, &answer, d->arena);
    return status;
}

/* Work out what a write can do besides changing its row. */
static void set_hazards(const description *d, const char *words)
{
    rs_table *table = d->table;
    table->replaces = strstr(words, " on conflict replace ");
    table->has_triggers =
        rs_cell_is_true(d->about[TRIGGERS]) || strcmp(d->about[KIND], "virtual") == 0;
    bool reaches_out = table->has_triggers, defers = false, refers = false;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        defers |= key->deferred;
        refers |= strcmp(key->child, table->name) == 0;
        if (strcmp(key->parent, table->name) == 0)
            reaches_out |= key->cascades_delete || key->cascades_update;
    }
    d->traits->needs_savepoint = reaches_out || defers || strstr(words, " on conflict fail ");
    /* Foreign keys are judged when a statement ends, and a STRICT type is no constraint to it. */
    d->traits->takes_bulk =
        !d->traits->needs_savepoint && !refers && !rs_cell_is_true(d->about[STRICT]);
    table->may_lose_batch =
        strstr(reaches_out ? words_of(d->about[ROLLBACKS], d->arena) : words, " rollback ");
}

rs_status rs_lite_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    rs_arena *arena = &store->arena;
    rs_answer answer = {0};
    /* pragma_table_list would not notice that another connection has changed the schema. */
    rs_status status = rs_lite_exec(rs_lite_of(store), "SELECT 1 FROM sqlite_schema LIMIT 1", err);
    if (status == RS_OK)
        status = rs_lite_ask(&answer, store, table_sql, name, arena, err);
    if (status != RS_OK || answer.count == 0)
        return status;

    description d = {.lite = rs_lite_of(store), .arena = arena, .about = answer.cells};
    d.traits = rs_arena_array(arena, 1, sizeof *d.traits);
    d.traits->base =
        (rs_table_traits){rs_sql_quoted(arena, &rs_lite_dialect, d.about[NAME]), RS_NO_COLUMN};
    d.table = rs_arena_take(arena, sizeof *d.table);
    *d.table = (rs_table){.name = d.about[NAME],
                          .is_view = strcmp(d.about[KIND], "view") == 0,
                          .traits = &d.traits->base};
    status = read_columns(&d, err);
    if (status == RS_OK)
        status = read_indexes(&d, err);
    if (status == RS_OK)
        status = read_foreign_keys(&d, err);
    if (status != RS_OK)
        return status;
    const char *words = words_of(d.about[CREATION], arena);
    if (!d.table->is_view && !rs_cell_is_true(d.about[WITHOUT_ROWID]))
        identify_by_rowid(&d, words);
    if (!d.table->identity.count)
        identify_by_key(&d);
    set_hazards(&d, words);
    *out = d.table;
    return RS_OK;
}

/* A few rows are counted. More are judged by the span of their rowids, or by the file's size. */
rs_status rs_lite_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err)
{
    const char *name = table->traits->sql;
    rs_buffer sql = {0};
    rs_buffer_text(&sql, "SELECT iif(n < 2000, n, max(n, ");
    if (table->traits->rowid == RS_NO_COLUMN) {
        rs_buffer_text(&sql, "page_count * page_size / 100");
    } else {
        const char *rowid = table->columns[table->traits->rowid].traits->value;
        rs_buffer_format(&sql,
                         "min(page_count * page_size / 10,"
                         " (SELECT max(%s) FROM %s) - (SELECT min(%s) FROM %s) + 1)",
                         rowid, name, rowid, name);
    }
    rs_buffer_format(&sql,
                     ")) FROM pragma_page_count, pragma_page_size,"
                     " (SELECT count(*) AS n FROM (SELECT 1 FROM %s LIMIT 2000))",
                     name);
    int64_t count = 0;
    rs_lite *lite = rs_lite_of(store);
    const rs_status status = rs_lite_number(&count, lite, lite->db, rs_buffer_string(&sql), err);
    rs_buffer_free(&sql);
    *rows = (uint64_t)count;
    return status;
}

/* Describe a PostgreSQL table from the system catalogs. */
#include "store/postgres/driver.h"

#define RELATIONS "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
#define IS_TABLE  "c.relkind IN ('r', 'p', 'f', 'v', 'm')"

/* A table is named with its schema if the search path does not find it. So is one that hides a
 * namesake in the schema of Rowsmith's own tables, or the two would share their records there. */
#define TABLE_NAME                                                                                 \
    "CASE WHEN pg_table_is_visible(c.oid) AND (starts_with(c.relname, 'rowsmith_') OR NOT EXISTS " \
    "("                                                                                            \
    "  SELECT FROM pg_class own JOIN pg_class namesake USING (relnamespace)"                       \
    "  WHERE own.relname = 'rowsmith_format' AND pg_table_is_visible(own.oid)"                     \
    "  AND namesake.relname = c.relname AND namesake.oid <> c.oid))"                               \
    " THEN c.relname::text ELSE n.nspname || '.' || c.relname END"

/* The table whose oid is $1, with its partitions and inheriting tables. */
#define FAMILY                                                                                     \
    "WITH RECURSIVE family (oid) AS (SELECT $1::oid UNION"                                         \
    " SELECT inhrelid FROM pg_inherits, family WHERE inhparent = family.oid) "

const char rs_pg_list_sql[] =
    "SELECT (" TABLE_NAME ") COLLATE \"C\" FROM " RELATIONS " WHERE " IS_TABLE
    " AND NOT c.relispartition AND n.nspname <> 'information_schema'"
    " AND NOT starts_with(n.nspname, 'pg_') AND NOT starts_with(c.relname, 'rowsmith_') ORDER BY 1";

/* Exact spelling wins, then the lower case that SQL makes of a bare name, then any case. */
static const char table_sql[] =
    "SELECT c.oid, " TABLE_NAME ", c.oid::regclass, c.relkind IN ('v', 'm'), n.nspname,"
    " c.relname FROM " RELATIONS ","
    " LATERAL (VALUES (n.nspname || '.' || c.relname),"
    "          (CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text END)) AS known (name)"
    " WHERE " IS_TABLE " AND lower(name) IN (lower($1 COLLATE \"C\"),"
    "                                        lower(replace($1, '\"', '') COLLATE \"C\"))"
    " ORDER BY name = $1 DESC, name = replace($1, '\"', '') DESC, name = lower(name) DESC LIMIT 1";

enum { OID, NAME, NAME_SQL, IS_VIEW, SCHEMA, BARE_NAME };

/* Triggers that only enforce a key do not count. `tgisinternal` does not identify them: PostgreSQL
 * 14 sets it on those that a partition inherits too. */
static const char hazards_sql[] =
    FAMILY "SELECT"
           " EXISTS (SELECT FROM pg_trigger, family WHERE tgrelid = family.oid"
           "         AND tgenabled <> 'D' AND NOT EXISTS (SELECT FROM pg_constraint"
           "         WHERE oid = tgconstraint AND contype <> 't'))"
           " OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = $1 AND ev_type <> '1'),"
           " EXISTS (SELECT FROM pg_constraint, family WHERE conrelid = family.oid"
           "         AND contype = 'x'),"
           " (SELECT relrowsecurity FROM pg_class WHERE oid = $1),"
           " row_security_active($1),"
           " EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid"
           "         WHERE inhparent = $1 AND NOT relispartition),"
           " EXISTS (SELECT FROM pg_inherits WHERE $1 IN (inhrelid, inhparent)),"
           " EXISTS (SELECT FROM pg_constraint WHERE condeferred),"
           " (SELECT ' COLLATE ' || quote_ident(collname) FROM pg_collation, pg_database"
           "  WHERE datname = current_database() AND datctype IN ('C', 'POSIX')"
           "  AND getdatabaseencoding() = 'UTF8'"
           "  AND collname IN ('C.utf8', 'pg_c_utf8', 'und-x-icu') ORDER BY collname LIMIT 1)";

enum {
    TRIGGERS,
    EXCLUSIONS,
    ROW_SECURITY,
    POLICIES_APPLY,
    INHERITED,
    SHARES_ROWS,
    ANY_DEFERRED,
    CASING
};

/* A domain is followed down to its base type, gathering its modifier and constraints. */
static const char columns_sql[] =
    "WITH RECURSIVE typed (number, type, modifier, required, defaulted) AS ("
    " SELECT attnum, atttypid, atttypmod, attnotnull, atthasdef FROM pg_attribute"
    " WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped"
    " UNION ALL SELECT number, typbasetype, greatest(modifier, typtypmod), required OR typnotnull,"
    "  defaulted OR typdefault IS NOT NULL FROM typed JOIN pg_type t ON t.oid = type"
    " WHERE typtype = 'd')"
    " SELECT attname, format_type(atttypid, atttypmod), type, modifier, required,"
    " defaulted OR attidentity <> '', attgenerated <> '', attidentity = 'a',"
    " coalesce(pg_get_serial_sequence(attrelid::regclass::text, attname),"
    "  (SELECT min(refobjid::regclass::text) FROM pg_attrdef d JOIN pg_depend ON objid = d.oid"
    "   AND classid = 'pg_attrdef'::regclass JOIN pg_sequence ON seqrelid = refobjid"
    "   WHERE adrelid = attrelid AND adnum = attnum"
    "   AND starts_with(pg_get_expr(adbin, adrelid), 'nextval('))),"
    " (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid"
    "  AND adnum = attnum), typtype = 'e',"
    /* What it must be cast to before it can be compared. */
    " CASE WHEN typtype = 'e' AND type <> atttypid THEN type::regtype::text"
    "  WHEN typname IN ('json', 'xml') OR typcategory = 'G' THEN 'text' END,"
    " NOT EXISTS (SELECT FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic),"
    /* Neither a domain's NOT NULL nor one that is NOT VALID vouches for the stored rows. */
    " attnotnull AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = $1"
    "  AND contype = 'n' AND NOT convalidated AND attnum = ANY (conkey)),"
    " NOT has_column_privilege($1, attnum, 'SELECT'), NOT has_column_privilege($1, attnum, "
    "'INSERT'),"
    " NOT has_column_privilege($1, attnum, 'UPDATE'), NOT has_table_privilege($1, 'DELETE'),"
    " (SELECT min(seqrelid::regclass::text) FROM pg_attrdef d JOIN pg_depend ON objid = d.oid"
    "  AND classid = 'pg_attrdef'::regclass JOIN pg_sequence ON seqrelid = refobjid"
    "  WHERE adrelid = attrelid AND adnum = attnum"
    "  AND NOT has_sequence_privilege(seqrelid, 'USAGE, UPDATE')),"
    /* Any check, or constraint that stored rows may break, can refuse an update of any column. */
    " type = atttypid AND getdatabaseencoding() = 'UTF8' AND typnamespace = "
    "'pg_catalog'::regnamespace"
    "  AND typname IN ('text', 'varchar', 'bytea', 'bool', 'int2', 'int4', 'int8', 'float8',"
    "                  'numeric', 'date', 'timestamp', 'timestamptz')"
    "  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = $1"
    "                  AND (contype = 'c' OR NOT convalidated))"
    " FROM typed JOIN pg_type t ON t.oid = type AND typtype <> 'd'"
    " JOIN pg_attribute ON attrelid = $1 AND attnum = number ORDER BY number";

enum {
    COLUMN_NAME,
    DECLARED,
    TYPE,
    MODIFIER,
    REQUIRED,
    DEFAULTED,
    GENERATED,
    ALWAYS_NUMBERED,
    SEQUENCE,
    DEFAULT_SQL,
    IS_ENUM,
    COMPARED_AS,
    COMPARES_BYTES,
    NEVER_NULL,
    NO_SELECT,
    NO_INSERT,
    NO_UPDATE,
    NO_DELETE,
    DENIED_SEQUENCE,
    UNCHECKED,
    COLUMN_PROPERTIES
};

static const char indexes_sql[] =
    "SELECT c.relname, attname, indisunique, indpred IS NULL AND indisvalid"
    " AND amname IN ('btree', 'hash') AND indcollation[place] = attcollation, indisprimary"
    " FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am ON pg_am.oid = relam"
    " CROSS JOIN generate_series(0, indnkeyatts - 1) AS place"
    " LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]"
    " WHERE indrelid = $1 ORDER BY indisprimary DESC, c.relname, place";

/* The keys from the table, and those to any of its family, which stands for the table itself. The
 * server copies a key for each partition; only the topmost copy that concerns the table counts.
 * A key from a table that this one is a partition of is also a key from this one. */
static const char foreign_keys_sql[] = FAMILY
    ", concerning AS (SELECT *, confrelid IN (TABLE family) AS inward FROM pg_constraint"
    "  WHERE contype = 'f' AND (conrelid = $1 OR confrelid IN (TABLE family))),"
    " named AS NOT MATERIALIZED (SELECT c.oid, " TABLE_NAME " AS name FROM " RELATIONS ")"
    " SELECT k.oid || ' ' || child, (SELECT name FROM named WHERE oid = child),"
    " (SELECT name FROM named WHERE oid = CASE WHEN inward THEN $1 ELSE confrelid END),"
    " (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[place]),"
    " (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = confkey[place]),"
    " confdeltype NOT IN ('a', 'r'), confdeltype = 'c', confupdtype NOT IN ('a', 'r'), condeferred"
    " FROM concerning k, generate_subscripts(conkey, 1) AS place, LATERAL ("
    "  SELECT CASE WHEN conrelid IN (TABLE family) AND NOT EXISTS ("
    "   SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)"
    "   EXCEPT SELECT attname FROM pg_attribute WHERE attrelid = $1) THEN $1 ELSE conrelid END"
    "  UNION SELECT $1 WHERE conrelid IN (SELECT pg_partition_ancestors($1))) AS children (child)"
    " WHERE conparentid NOT IN (SELECT oid FROM concerning) ORDER BY k.oid, child, place";

static const char estimate_sql[] =
    FAMILY "SELECT coalesce(sum(CASE WHEN relkind = 'p' THEN 0"
           " WHEN relpages > 0 AND reltuples > 0 AND relkind <> 'f' THEN reltuples / relpages"
           "  * pg_relation_size(oid) / current_setting('block_size')::integer"
           " ELSE greatest(reltuples, pg_relation_size(oid) / 150) END), 0)::bigint"
           " FROM pg_class JOIN family USING (oid)";

static unsigned denied_in(const char *const *row)
{
    return (rs_cell_is_true(row[NO_SELECT]) ? RS_MAY_SELECT : 0U) |
           (rs_cell_is_true(row[NO_INSERT]) ? RS_MAY_INSERT : 0U) |
           (rs_cell_is_true(row[NO_UPDATE]) ? RS_MAY_UPDATE : 0U) |
           (rs_cell_is_true(row[NO_DELETE]) ? RS_MAY_DELETE : 0U);
}

static void fill_column(rs_column *column, const char *const *row, rs_store *store)
{
    rs_arena *arena = &store->arena;
    const Oid type = (Oid)strtoul(row[TYPE], NULL, 10);
    rs_pg_column *traits = rs_arena_take(arena, sizeof *traits);
    const char *name = rs_sql_quoted(arena, &rs_pg_dialect, row[COLUMN_NAME]);
    const char *compared =
        row[COMPARED_AS] ? rs_arena_format(arena, "%s::%s", name, row[COMPARED_AS]) : name;
    *traits = (rs_pg_column){
        .base = {.fixed = rs_cell_is_true(row[ALWAYS_NUMBERED]),
                 .target = name,
                 .value = name,
                 .equated = compared,
                 .ordered = compared,
                 .reset = "DEFAULT"},
        .type = rs_cell_is_true(row[IS_ENUM]) ? RS_PG_ENUM : rs_pg_type_of(type),
        .oid = type,
        .money = rs_pg_of(store)->money,
        .modifier = (int)strtol(row[MODIFIER], NULL, 10),
        .sequence = row[SEQUENCE],
    };
    traits->base.exact_key = traits->type != RS_PG_OTHER && rs_cell_is_true(row[COMPARES_BYTES]);
    *column = (rs_column){.name = row[COLUMN_NAME],
                          .declared = row[DECLARED],
                          .not_null = rs_cell_is_true(row[REQUIRED]),
                          .default_sql = row[DEFAULT_SQL],
                          .has_default = rs_cell_is_true(row[DEFAULTED]),
                          .automatic = row[SEQUENCE] && rs_cell_is_true(row[DEFAULTED]),
                          .computed = rs_cell_is_true(row[GENERATED]),
                          .is_unchecked = rs_cell_is_true(row[UNCHECKED]),
                          .denied = denied_in(row),
                          .denied_sequence = row[DENIED_SEQUENCE]};
    rs_pg_classify(column, traits);
}

static bool names_one_row(const rs_index *index, const rs_answer *attributes)
{
    for (size_t i = 0; index->exact && i < index->columns.count; i++)
        if (!rs_cell_is_true(rs_answer_row(attributes, index->columns.at[i])[NEVER_NULL]))
            return false;
    return index->unique && index->exact;
}

/* The first index that names one row, the primary key's being first; else the row's physical place.
 * `columns` has room for the two that give it, and `attributes` describes the others. */
static void set_identity(rs_table *table, rs_column *columns, const rs_answer *attributes,
                         rs_store *store)
{
    static const char *const places[][COLUMN_PROPERTIES] = {
        {"tableoid", "oid", "0", "-1", "t", [GENERATED] = "t"},
        {"ctid", "tid", "0", "-1", "t", [GENERATED] = "t"},
    };
    for (size_t i = 0; !table->has_dependents && !table->identity.count && i < table->index_count;
         i++)
        if (names_one_row(&table->indexes[i], attributes))
            table->identity = table->indexes[i].columns;
    if (table->identity.count || table->is_view)
        return;

    size_t *at = rs_arena_array(&store->arena, RS_COUNT(places), sizeof *at);
    for (size_t i = 0; i < RS_COUNT(places); i++) {
        at[i] = table->column_count++;
        fill_column(&columns[at[i]], places[i], store);
        columns[at[i]].hidden = true;
    }
    table->identity = (rs_columns){at, RS_COUNT(places)};
    table->identity_moves = true;
}

static void set_hazards(rs_table *table, rs_pg_table *traits, const char *const *row)
{
    table->has_triggers = rs_cell_is_true(row[TRIGGERS]);
    table->order_matters = rs_cell_is_true(row[EXCLUSIONS]);
    table->row_security = rs_cell_is_true(row[POLICIES_APPLY]);
    table->has_dependents = rs_cell_is_true(row[INHERITED]);
    table->shares_rows = rs_cell_is_true(row[SHARES_ROWS]);
    table->may_lose_batch = true; /* Any write can meet a deadlock. */
    traits->casing = row[CASING] ? row[CASING] : "";
    traits->defers = table->has_triggers && rs_cell_is_true(row[ANY_DEFERRED]);
    traits->takes_copy = !table->has_triggers && !rs_cell_is_true(row[ROW_SECURITY]);
    /* COPY checks foreign keys at its end, when a row could find a parent that came after it. */
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (strcmp(table->foreign_keys[i].child, table->foreign_keys[i].parent) == 0)
            traits->takes_copy = false;
}

static rs_status fill_table(rs_table *table, rs_pg_table *traits, rs_store *store, rs_error *err)
{
    enum { COLUMNS, INDEXES, FOREIGN_KEYS, HAZARDS, QUESTIONS };
    static const char *const questions[QUESTIONS] = {columns_sql, indexes_sql, foreign_keys_sql,
                                                     hazards_sql};
    rs_arena *arena = &store->arena;
    rs_answer answers[QUESTIONS];
    for (size_t i = 0; i < QUESTIONS; i++) {
        const rs_status status =
            rs_pg_ask(&answers[i], store, questions[i], traits->oid, arena, err);
        if (status != RS_OK)
            return status;
    }
    rs_column *columns = rs_arena_array(arena, answers[COLUMNS].count + 2, sizeof *columns);
    table->columns = columns;
    table->column_count = answers[COLUMNS].count;
    for (size_t i = 0; i < table->column_count; i++)
        fill_column(&columns[i], rs_answer_row(&answers[COLUMNS], i), store);
    rs_table_set_indexes(table, &answers[INDEXES], arena);
    rs_table_set_foreign_keys(table, &answers[FOREIGN_KEYS], arena);
    set_hazards(table, traits, answers[HAZARDS].cells);
    set_identity(table, columns, &answers[COLUMNS], store);
    return RS_OK;
}

rs_status rs_pg_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err)
{
    rs_answer found;
    rs_status status = rs_pg_ask(&found, store, table_sql, name, &store->arena, err);
    if (status != RS_OK || found.count == 0)
        return status;
    rs_pg_table *traits = rs_arena_take(&store->arena, sizeof *traits);
    *traits = (rs_pg_table){.base = {found.cells[NAME_SQL], RS_NO_COLUMN}, .oid = found.cells[OID]};
    rs_table *table = rs_arena_take(&store->arena, sizeof *table);
    *table = (rs_table){.name = found.cells[NAME],
                        .schema = found.cells[SCHEMA],
                        .bare_name = found.cells[BARE_NAME],
                        .is_view = rs_cell_is_true(found.cells[IS_VIEW]),
                        .traits = &traits->base};
    status = fill_table(table, traits, store, err);
    if (status == RS_OK)
        *out = table;
    return status;
}

rs_status rs_pg_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err)
{
    rs_answer answer;
    const rs_status status = rs_pg_ask(&answer, store, estimate_sql, rs_pg_table_of(table)->oid,
                                       &rs_pg_of(store)->scratch, err);
    if (status == RS_OK)
        *rows = strtoull(answer.cells[0], NULL, 10);
    return status;
}

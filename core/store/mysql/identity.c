/* What names one row of a table, and which index serves a search.
 *
 * The server shows no row IDs. Where no unique index names each row, a hash of the row's values
 * does, beside some columns that lead to it quickly. Rows that are alike in all their values share
 * it, and a write reaches only one of them. */
#include "store/mysql/driver.h"

static bool is_whole(const rs_index *index)
{
    for (size_t i = 0; i < index->columns.count; i++)
        if (index->columns.at[i] == RS_NO_COLUMN)
            return false;
    return true;
}

static bool is_never_null(const rs_table *table, rs_columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        if (!table->columns[columns.at[i]].not_null)
            return false;
    return true;
}

/* The first that is unique, then never NULL, then exact; or NULL. */
static const rs_index *best_index(const rs_table *table)
{
    const rs_index *best = NULL;
    int best_rank = 0;
    for (const rs_index *index = table->indexes; index < table->indexes + table->index_count;
         index++) {
        if (!is_whole(index))
            continue;
        const int rank = index->unique ? 2 + 2 * is_never_null(table, index->columns) + index->exact
                                       : index->exact;
        if (rank > best_rank) {
            best = index;
            best_rank = rank;
        }
    }
    return best;
}

bool rs_my_is_keyless(const rs_table *table)
{
    const rs_index *index = best_index(table);
    return !index || !index->unique;
}

/* With a `unique` index, only a row that has a NULL in it needs the hash. */
static const char *hash_sql(const rs_table *table, const bool *counts, const rs_index *unique,
                            rs_arena *arena)
{
    rs_buffer sql = {0};
    rs_buffer_text(&sql, unique ? "IF(FALSE" : "IF(TRUE");
    for (size_t i = 0; unique && i < unique->columns.count; i++)
        rs_buffer_format(&sql, " OR %s IS NULL",
                         table->columns[unique->columns.at[i]].traits->target);
    rs_buffer_text(&sql, ", sha2(concat_ws(',', ''");
    for (size_t i = 0; i < table->column_count; i++)
        if (counts[i])
            rs_buffer_format(&sql, ", ifnull(sha2(%s, 256), '')", table->columns[i].traits->value);
    rs_buffer_text(&sql, "), 256), '')");
    const char *text = rs_arena_copy(arena, sql.bytes, sql.length);
    rs_buffer_free(&sql);
    return text;
}

void rs_my_set_identity(rs_table *table, rs_column *columns, const bool *counts, rs_arena *arena)
{
    const rs_index *index = best_index(table), *unique = index && index->unique ? index : NULL;
    if (unique && is_never_null(table, unique->columns)) {
        table->identity = unique->columns;
        return;
    }
    const rs_columns lead = index ? index->columns : (rs_columns){&(size_t){0}, 1};
    size_t *at = rs_arena_array(arena, lead.count + 1, sizeof *at), count = 0;
    for (size_t i = 0; i < lead.count; i++)
        if (unique || (counts[lead.at[i]] && !columns[lead.at[i]].normalizes))
            at[count++] = lead.at[i];

    rs_column *hash = &columns[table->column_count];
    rs_my_column *traits = rs_arena_array(arena, 1, sizeof *traits);
    *hash = (rs_column){.name = "row hash", .declared = "text", .computed = true, .hidden = true};
    rs_my_classify(hash, traits, arena);
    traits->base.value = traits->base.equated = traits->base.ordered =
        hash_sql(table, counts, unique, arena);
    at[count++] = table->column_count++;
    table->identity = (rs_columns){at, count};
    table->identity_moves = true;
}

static const char *index_led_by(const rs_table *table, size_t column)
{
    for (size_t i = 0; i < table->index_count; i++)
        if (table->indexes[i].exact && table->indexes[i].columns.at[0] == column)
            return table->indexes[i].name;
    return NULL;
}

/* One term of an AND is enough, but an OR needs an index for each. */
static const char *index_serving(const rs_table *table, const rs_expr *test)
{
    const char *name = NULL;
    if (test->op == RS_OP_AND || test->op == RS_OP_OR) {
        for (size_t i = 0; i < test->arg_count; i++) {
            name = index_serving(table, test->args[i]);
            if (test->op == RS_OP_AND ? name != NULL : name == NULL)
                break;
        }
        return name;
    }
    if (test->op != RS_OP_IN &&
        (test->op < RS_OP_EQ || test->op > RS_OP_GE || test->op == RS_OP_NE))
        return NULL;
    const size_t side = test->args[0]->op != RS_OP_COLUMN;
    const bool is_plain =
        test->args[side]->op == RS_OP_COLUMN && test->args[!side]->op == RS_OP_OPERAND;
    return is_plain ? index_led_by(table, test->args[side]->slot) : NULL;
}

/* EXPLAIN would answer only for particular values, and for the table's present size. */
rs_status rs_my_index_for(const char **name, rs_store *store, const rs_query *query, rs_error *err)
{
    (void)store, (void)err;
    for (size_t i = 0; !*name && i < query->keys.count; i++)
        *name = index_led_by(query->table, query->keys.at[i]);
    if (!*name && query->condition)
        *name = index_serving(query->table, query->condition);
    return RS_OK;
}

/* Work out which tables, checksum columns and indexes a job needs and its database lacks. */
#include "engine/bind/schema_diff.h"

#include "base/text.h"
#include "scratch/keymap.h"

#include <inttypes.h>

enum { MAX_INDEX_NAME = 63 }; /* PostgreSQL cuts longer names short. */

typedef struct {
    rs_store *store;
    const rs_spec *spec;
    rs_arena *arena;
    rs_error *err;
    rs_preparation *steps;
    size_t count;
} planner;

/* One table of the job, as it is or as it will be made. */
typedef struct {
    const rs_table_spec *spec;
    const char *name;
    bool is_alternate;        /* Its columns go by the maps' `alternate` names. */
    const rs_table *existing; /* Or NULL, and then it has these: */
    rs_new_column *columns;
    size_t column_count;
} planned;

typedef struct {
    const char **names;
    size_t count;
    size_t link_count; /* Those at the start that link a child to its parent. */
} name_list;

static bool has_name(const name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (rs_name_alike(list->names[i], name))
            return true;
    return false;
}

static void add_name(planner *plan, name_list *list, const char *name)
{
    if (has_name(list, name))
        return;
    list->names = rs_arena_append(plan->arena, list->names, list->count, sizeof *list->names);
    list->names[list->count++] = name;
}

static void add_step(planner *plan, rs_definition definition)
{
    plan->steps = rs_arena_append(plan->arena, plan->steps, plan->count, sizeof *plan->steps);
    plan->steps[plan->count++] = (rs_preparation){
        .definition = definition,
        .only_for_speed = definition.what == RS_DEFINE_INDEX && !definition.unique,
    };
}

static const char *column_of(const planned *table, const rs_map_spec *map)
{
    return table->is_alternate ? map->alternate : map->to;
}

static const rs_map_spec *find_map(const planned *table, const char *column)
{
    for (size_t i = 0; i < table->spec->map_count; i++)
        if (rs_name_alike(column_of(table, &table->spec->maps[i]), column))
            return &table->spec->maps[i];
    return NULL;
}

static rs_new_column *find_new_column(const planned *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].name && rs_name_alike(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

static void add_column(planner *plan, planned *table, const char *name, rs_type type)
{
    if (find_new_column(table, name))
        return;
    table->columns =
        rs_arena_append(plan->arena, table->columns, table->column_count, sizeof *table->columns);
    table->columns[table->column_count++] = (rs_new_column){.name = name, .type = type};
}

static bool is_plain_integer(const char *text, rs_arena *arena)
{
    rs_value value = rs_value_string(text);
    rs_reject_reason reason = {0};
    return rs_convert(&value, &value, &(rs_conversion){.type = RS_TYPE_INTEGER}, arena, &reason) &&
           rs_text_equal(rs_value_show(arena, &value), rs_text_of(text));
}

static rs_type stored_type(const rs_conversion *conversion, rs_arena *arena)
{
    if (conversion->type != RS_TYPE_ENUM)
        return conversion->type == RS_TYPE_AUTO ? RS_TYPE_TEXT : conversion->type;
    for (size_t i = 0; i < conversion->option_count; i++)
        if (!is_plain_integer(conversion->options[i].value, arena))
            return RS_TYPE_TEXT;
    return RS_TYPE_INTEGER;
}

static rs_type type_in(const planned *table, const char *column)
{
    if (table->existing) {
        size_t at = rs_table_find(table->existing, column);
        return at == RS_NO_COLUMN ? RS_TYPE_TEXT : table->existing->columns[at].type;
    }
    const rs_new_column *found = find_new_column(table, column);
    return found ? found->type : RS_TYPE_TEXT;
}

/* The checksum column that the job cannot run without, or NULL. */
static const char *needed_checksum(const rs_spec *spec)
{
    if (spec->no_checksum_column)
        return NULL;
    if (spec->checksum_column)
        return spec->checksum_column;
    bool compares = spec->mode != RS_MODE_INSERT_ONLY && spec->mode != RS_MODE_APPEND;
    return compares && spec->compare == RS_COMPARE_CHECKSUM ? RS_USUAL_CHECKSUM_COLUMN : NULL;
}

/* What children link to if nothing else fills it; otherwise a name that is free. */
static const char *generated_key_name(planner *plan, const planned *table)
{
    for (size_t i = 0; i < table->spec->child_count; i++) {
        const rs_table_spec *child = &table->spec->children[i];
        for (size_t j = 0; j < child->link_count; j++)
            if (!find_new_column(table, child->links[j].parent))
                return child->links[j].parent;
    }
    const char *name = "id";
    while (find_new_column(table, name))
        name = rs_arena_format(plan->arena, "row_%s", name);
    return name;
}

/* Request IDs are a mapped primary key: `id`, or else the first column. */
static void key_by_request_id(planner *plan, const planned *table, rs_definition *definition)
{
    rs_new_column *id = find_new_column(table, "id");
    id = id ? id : &table->columns[0];
    id->not_null = true;
    id->automatic = id->type == RS_TYPE_INTEGER;
    name_list key = {0};
    if (!id->automatic)
        add_name(plan, &key, id->name);
    definition->key = key.names;
    definition->key_count = key.count;
}

/* The type that suits a formula that gives a time, or else `otherwise`. */
static rs_type time_type(const rs_expr *formula, rs_type otherwise)
{
    if (formula && formula->op == RS_OP_DATE)
        return RS_TYPE_DATE;
    return formula && formula->op == RS_OP_TIMESTAMP ? RS_TYPE_DATETIME : otherwise;
}

static void plan_time_columns(planner *plan, planned *table)
{
    const rs_missing_spec *missing = plan->spec->missing;
    const rs_versions_spec *versions = plan->spec->versions;
    if (missing && missing->formula) {
        rs_new_column *mark = find_new_column(table, missing->column);
        mark->type = time_type(missing->formula, mark->type);
    }
    if (!versions)
        return;
    add_column(plan, table, versions->start_column, time_type(versions->at, RS_TYPE_DATETIME));
    add_column(plan, table, versions->end_column, time_type(versions->at, RS_TYPE_DATETIME));
    if (versions->current_column)
        add_column(plan, table, versions->current_column, RS_TYPE_BOOLEAN);
}

static void plan_new_table(planner *plan, planned *table, const planned *parent)
{
    const rs_table_spec *spec = table->spec;
    bool mapped_key = !parent && plan->spec->by_request_id && spec->map_count > 0;
    if (!mapped_key) {
        /* It is named last, when the other names are known. */
        table->columns = rs_arena_append(plan->arena, NULL, 0, sizeof *table->columns);
        table->columns[table->column_count++] =
            (rs_new_column){.type = RS_TYPE_INTEGER, .automatic = true};
    }
    for (size_t i = 0; parent && i < spec->link_count; i++)
        add_column(plan, table, spec->links[i].to, type_in(parent, spec->links[i].parent));
    for (size_t i = 0; i < spec->map_count; i++)
        add_column(plan, table, column_of(table, &spec->maps[i]),
                   stored_type(&spec->maps[i].conversion, plan->arena));
    if (!parent)
        plan_time_columns(plan, table);
    if (!parent && plan->spec->missing && plan->spec->missing->mark)
        add_column(plan, table, plan->spec->missing->column, RS_TYPE_TEXT);
    if (!parent && needed_checksum(plan->spec))
        add_column(plan, table, needed_checksum(plan->spec), RS_TYPE_TEXT);

    rs_definition definition = {.what = RS_DEFINE_TABLE,
                                .table = table->name,
                                .columns = table->columns,
                                .column_count = table->column_count};
    if (mapped_key)
        key_by_request_id(plan, table, &definition);
    else
        table->columns[0].name = generated_key_name(plan, table);
    add_step(plan, definition);
}

static void plan_column(planner *plan, const rs_table *table, const char *name, rs_type type)
{
    rs_new_column *column = rs_arena_array(plan->arena, 1, sizeof *column);
    *column = (rs_new_column){.name = name, .type = type};
    add_step(plan, (rs_definition){.what = RS_DEFINE_COLUMN,
                                   .table = table->name,
                                   .columns = column,
                                   .column_count = 1});
}

/* Only a mapping that asks for it gets a column: otherwise a misspelt name would make one. */
static void plan_mapped_columns(planner *plan, const planned *table)
{
    for (size_t i = 0; !table->existing->is_view && i < table->spec->map_count; i++) {
        const rs_map_spec *map = &table->spec->maps[i];
        if (map->creates && rs_table_find(table->existing, column_of(table, map)) == RS_NO_COLUMN)
            plan_column(plan, table->existing, column_of(table, map),
                        stored_type(&map->conversion, plan->arena));
    }
}

static void plan_checksum(planner *plan, const planned *table)
{
    const char *name = needed_checksum(plan->spec);
    const rs_table *existing = table->existing;
    if (!name || existing->is_view || rs_table_find(existing, name) != RS_NO_COLUMN)
        return;
    if (!plan->spec->checksum_column &&
        rs_table_find(existing, RS_AR_CHECKSUM_COLUMN) != RS_NO_COLUMN)
        return;
    plan_column(plan, existing, name, RS_TYPE_TEXT);
}

static bool index_serves(const rs_table *table, const rs_index *index, const name_list *key)
{
    for (size_t i = 0; i < rs_min(index->columns.count, key->count); i++) {
        size_t at = index->columns.at[i];
        if (at == RS_NO_COLUMN || !has_name(key, table->columns[at].name))
            return false;
    }
    /* One parent may have any number of children, so an index of its links alone will not do. */
    return index->exact && (index->unique || index->columns.count > key->link_count ||
                            key->count == key->link_count);
}

static bool is_indexed(const planned *table, const name_list *key)
{
    if (!table->existing) {
        const rs_new_column *first = &table->columns[0];
        return first->automatic && has_name(key, first->name);
    }
    for (size_t i = 0; i < table->existing->index_count; i++)
        if (index_serves(table->existing, &table->existing->indexes[i], key))
            return true;
    return table->existing->is_view;
}

/* Index names are shared by a whole schema, so this one ends in a hash of what it is for. */
static const char *index_name(planner *plan, const char *table, const name_list *key)
{
    const char *dot = strrchr(table, '.');
    const char *stem = dot ? dot + 1 : table;
    uint64_t hash = rs_hash(rs_text_of(table), 0);
    for (size_t i = 0; i < key->count; i++)
        hash = rs_hash(rs_text_of(key->names[i]), hash);
    if (strlen(stem) + sizeof "_match_0000" > MAX_INDEX_NAME)
        stem = "table";
    return rs_arena_format(plan->arena, "%s_match_%04" PRIx64, stem, hash & 0xffff);
}

static rs_status plan_index(planner *plan, const planned *table, name_list key, bool unique)
{
    for (size_t i = 0; i < key.count; i++) {
        size_t at = 0;
        if (!table->existing && !find_new_column(table, key.names[i]))
            return rs_fail(plan->err, RS_EJOB, table->spec->match_where, "add a <map> for it",
                           "the new table \"%s\" would have no column \"%s\"", table->name,
                           key.names[i]);
        if (!table->existing) {
            find_new_column(table, key.names[i])->indexed = true;
            continue;
        }
        rs_status status =
            rs_table_need(&at, table->existing, key.names[i], table->spec->where, plan->err);
        if (status != RS_OK)
            return status;
        key.names[i] = table->existing->columns[at].name;
    }
    const bool may_index =
        !plan->store || (rs_store_capabilities(plan->store, NULL) & RS_CAN_RUN_SQL);
    if (key.count == 0 || !may_index || is_indexed(table, &key))
        return RS_OK;
    const char *name = table->existing ? table->existing->name : table->name;
    add_step(plan, (rs_definition){.what = RS_DEFINE_INDEX,
                                   .table = name,
                                   .key = key.names,
                                   .key_count = key.count,
                                   .index = index_name(plan, name, &key),
                                   .unique = unique && !table->existing,
                                   .existing = table->existing});
    return RS_OK;
}

/* The qualification names the alternate table's columns, also when it is put to the staging one. */
static const char *matched_column(const planned *table, const char *name)
{
    for (size_t i = 0; !table->is_alternate && i < table->spec->map_count; i++)
        if (rs_name_alike(table->spec->maps[i].alternate, name))
            return table->spec->maps[i].to;
    return name;
}

/* Add the columns that `test` pins to a value. True if that is all that it does, and each value is
 * the one that its column is given, so that no two rows can come to share them. */
static bool gather_key(planner *plan, const planned *table, const rs_expr *test, name_list *key)
{
    if (test->op == RS_OP_AND) {
        bool plain = true;
        for (size_t i = 0; i < test->arg_count; i++)
            plain = gather_key(plan, table, test->args[i], key) && plain;
        return plain;
    }
    if (test->op != RS_OP_EQ)
        return false;
    size_t side = test->args[0]->op == RS_OP_COLUMN ? 0 : 1;
    const rs_expr *column = test->args[side], *value = test->args[1 - side];
    if (column->op != RS_OP_COLUMN || (rs_expr_uses(value) & RS_USES_COLUMN))
        return false;
    const char *name = matched_column(table, column->name);
    add_name(plan, key, name);
    const rs_map_spec *map = find_map(table, name);
    return map && !map->fallback && rs_expr_same(map->value, value);
}

static rs_status plan_match_index(planner *plan, const planned *table, const rs_expr *test,
                                  bool may_be_unique)
{
    if (!test)
        return RS_OK;
    if (test->op == RS_OP_OR) {
        rs_status status = RS_OK;
        for (size_t i = 0; status == RS_OK && i < test->arg_count; i++)
            status = plan_match_index(plan, table, test->args[i], false);
        return status;
    }
    name_list key = {0};
    bool plain = gather_key(plan, table, test, &key);
    return plan_index(plan, table, key, plain && may_be_unique);
}

static bool is_planned(const planner *plan, const char *table)
{
    for (size_t i = 0; i < plan->count; i++)
        if (rs_name_alike(plan->steps[i].definition.table, table))
            return true;
    return false;
}

static rs_status plan_table(planner *plan, planned *table, const planned *parent)
{
    rs_status status = RS_OK;
    if (plan->store)
        status = rs_store_describe(&table->existing, plan->store, table->name, plan->err);
    if (status != RS_OK)
        return status;
    if (!table->existing)
        plan_new_table(plan, table, parent);
    else if (table->existing->is_view && !table->is_alternate)
        return rs_fail(plan->err, RS_EJOB, table->spec->where, "load the table behind it",
                       "\"%s\" is a view", table->name);
    else if (!parent)
        plan_checksum(plan, table);
    if (table->existing)
        plan_mapped_columns(plan, table);
    return RS_OK;
}

/* An index for the match starts with the links, and so also serves to find all the children. */
static rs_status plan_child_indexes(planner *plan, const planned *child)
{
    const rs_table_spec *spec = child->spec;
    name_list key = {0};
    for (size_t i = 0; i < spec->link_count; i++)
        add_name(plan, &key, spec->links[i].to);
    key.link_count = key.count;
    const name_list links = key;
    if (spec->match)
        gather_key(plan, child, spec->match, &key);
    const size_t before = plan->count;
    const rs_status status = plan_index(plan, child, key, false);
    return status == RS_OK && plan->count == before ? plan_index(plan, child, links, false)
                                                    : status;
}

static rs_status plan_children(planner *plan, const planned *parent)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < parent->spec->child_count; i++) {
        const rs_table_spec *spec = &parent->spec->children[i];
        if (is_planned(plan, spec->table))
            continue;
        planned child = {.spec = spec, .name = spec->table};
        status = plan_table(plan, &child, parent);
        if (status == RS_OK && !spec->history)
            status = plan_child_indexes(plan, &child);
        if (status == RS_OK)
            status = plan_children(plan, &child);
    }
    return status;
}

static rs_status plan_job(planner *plan)
{
    const rs_spec *spec = plan->spec;
    const rs_expr *match = spec->target.match;
    planned target = {.spec = &spec->target, .name = spec->target.table};
    planned alternate = {.spec = target.spec, .name = spec->alternate_table, .is_alternate = true};
    bool one_row_a_key =
        spec->multi_match == RS_MULTI_ERROR && !spec->flow && !alternate.name && !spec->versions;

    rs_status status = plan_table(plan, &target, NULL);
    if (status == RS_OK && (!alternate.name || spec->reuse_pending))
        status = plan_match_index(plan, &target, match, one_row_a_key);
    if (status == RS_OK && alternate.name)
        status = plan_table(plan, &alternate, NULL);
    if (status == RS_OK && alternate.name)
        status = plan_match_index(plan, &alternate, match, false);
    return status == RS_OK ? plan_children(plan, &target) : status;
}

rs_status rs_prepare_plan(const rs_preparation **steps, size_t *count, rs_store *store,
                          const rs_spec *spec, rs_arena *arena, rs_error *err)
{
    planner plan = {.store = store, .spec = spec, .arena = arena, .err = err};
    rs_status status = plan_job(&plan);
    for (size_t i = 0; status == RS_OK && i < plan.count; i++)
        status = rs_definition_check(&plan.steps[i].definition, spec->connections->url,
                                     spec->target.where, err);
    *steps = plan.steps;
    *count = status == RS_OK ? plan.count : 0;
    return status;
}

rs_status rs_prepare_apply(rs_store *store, const rs_spec *spec, rs_error *err)
{
    rs_arena arena = {0};
    const rs_preparation *steps = NULL;
    size_t count = 0;
    rs_status status = rs_prepare_plan(&steps, &count, store, spec, &arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (!steps[i].only_for_speed)
            status = rs_store_define(store, &steps[i].definition, err);
    rs_arena_free(&arena);
    return status;
}

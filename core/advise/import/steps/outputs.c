/* The steps that write a table. */
#include "advise/import/ktr.h"

#include "job/variables.h"

rs_element *rs_ktr_add_target(rs_ktr *ktr, const xmlNode *step, const xmlNode *place,
                              const char *mode)
{
    rs_element *root = rs_job_root(ktr->job);
    rs_element *target = rs_element_add(root, "target");
    const char *size = rs_ktr_with_variables(ktr, step, "commit");
    rs_ktr_set(ktr, target, "table", rs_ktr_table(ktr, "", place));
    rs_ktr_set(ktr, target, "mode", mode);
    /* With unique_connections the whole pipeline is one transaction. */
    if (!rs_ktr_yes(ktr, ktr->root, "info/unique_connections") &&
        (rs_has_variable(size) || rs_ktr_number(ktr, step, "commit") > 0))
        rs_ktr_set(ktr, rs_element_add(root, "commit"), "size", size);
    return target;
}

static rs_element *map_to(const rs_element *target, const char *column)
{
    rs_element *map = rs_element_child(target, "map");
    while (map && !rs_text_alike(rs_text_of(rs_element_get(map, "to")), rs_text_of(column)))
        map = rs_element_next(map, "map");
    return map;
}

void rs_ktr_add_map(rs_ktr *ktr, rs_element *target, const char *column, const char *name,
                    bool updated)
{
    const rs_ktr_field field = rs_ktr_use(ktr, name);
    column = rs_variables_escape(&ktr->arena, column);
    if (map_to(target, column))
        rs_ktr_refuse(ktr, "it writes the column \"%s\" twice", column);
    rs_element *map = rs_element_add(target, "map");
    if (field.source)
        rs_ktr_set(ktr, map, "from", rs_variables_escape(&ktr->arena, field.source));
    else
        rs_ktr_set(ktr, map, "formula", rs_ktr_value(ktr, &field));
    rs_ktr_set(ktr, map, "to", column);
    /* A database converts text, and takes Kettle's one kind of date for either of its own. */
    if (field.type != RS_TYPE_TEXT && (!rs_ktr_is_date(&field) || field.format))
        rs_ktr_set(ktr, map, "type", rs_type_name(field.type));
    rs_ktr_set(ktr, map, "format", field.format);
    rs_ktr_set(ktr, map, "decimal", field.decimal);
    rs_ktr_set(ktr, map, "grouping", field.grouping);
    rs_ktr_set(ktr, map, "not-found", field.looks_up ? "null" : NULL);
    rs_ktr_set(ktr, map, "update", updated ? NULL : "no");
    if (updated && field.from_position && rs_element_child(target, "match"))
        rs_ktr_set(ktr, map, "checksum", "yes");
    if (updated && field.varies && rs_element_child(target, "match")) {
        rs_ktr_set(ktr, map, "checksum", "yes");
        rs_element_set_comment(
            map,
            "As in the pipeline, this makes every row differ; with checksum=\"no\" it would not.");
    }
}

static bool same(const char *a, const char *b)
{
    return rs_text_equal(rs_text_of(a), rs_text_of(b));
}

/* A job converts what it compares with a column as that column's mapping does. */
static const char *operand(rs_ktr *ktr, rs_element *target, const char *column, const char *name)
{
    const rs_ktr_field field = rs_ktr_use(ktr, name);
    if (field.format && !map_to(target, column) &&
        same(rs_element_get(target, "mode"), "update-only"))
        rs_ktr_add_map(ktr, target, column, name, false);
    const rs_element *map = map_to(target, column);
    if (!map && !field.format)
        return rs_ktr_plain_number(ktr, &field);
    if (!same(field.format, rs_element_get(map, "format")) ||
        !same(field.decimal, rs_element_get(map, "decimal")) ||
        !same(field.grouping, rs_element_get(map, "grouping")))
        rs_ktr_refuse(ktr, "the key \"%s\" has another mask than what is written to \"%s\"", name,
                      column);
    return rs_ktr_value(ktr, &field);
}

static const char *key_test(rs_ktr *ktr, rs_element *target, const xmlNode *key)
{
    /* Each comparator's operator, and whether it has to be kept from matching NULL. */
    static const struct {
        const char *kettle, *ours;
        bool column_not_null, field_not_null;
    } tests[] = {
        {"=", "=", true, false},    {"= ~NULL", "=", false, false}, {"<>", "!=", true, true},
        {"<", "<", false, false},   {"<=", "<=", false, false},     {">", ">", false, false},
        {">=", ">=", false, false}, {"LIKE", "LIKE", false, false},
    };
    const char *name = rs_ktr_text(ktr, key, "field");
    const char *column = rs_ktr_quote(ktr, name, '\'');
    if (rs_ktr_is(ktr, key, "condition", "IS NULL") ||
        rs_ktr_is(ktr, key, "condition", "IS NOT NULL"))
        return rs_ktr_format(ktr, "%s %s $NULL$", column,
                             rs_ktr_is(ktr, key, "condition", "IS NULL") ? "=" : "!=");
    const char *value = operand(ktr, target, name, rs_ktr_text(ktr, key, "name"));
    if (rs_ktr_is(ktr, key, "condition", "BETWEEN"))
        return rs_ktr_format(ktr, "%s >= %s AND %s <= %s", column, value, column,
                             operand(ktr, target, name, rs_ktr_text(ktr, key, "name2")));
    if (rs_ktr_is(ktr, key, "condition", "LIKE"))
        rs_ktr_note(ktr, "LIKE is case-sensitive, and [ ] in a pattern is a set of characters");
    for (size_t i = 0; i < RS_COUNT(tests); i++) {
        if (!rs_ktr_is(ktr, key, "condition", tests[i].kettle) &&
            (i > 0 || !rs_ktr_is(ktr, key, "condition", "")))
            continue;
        const char *test = rs_ktr_format(ktr, "%s %s %s", column, tests[i].ours, value);
        if (tests[i].column_not_null)
            test = rs_ktr_format(ktr, "%s AND %s != $NULL$", test, column);
        return tests[i].field_not_null ? rs_ktr_format(ktr, "%s AND %s != $NULL$", test, value)
                                       : test;
    }
    rs_ktr_refuse(ktr, "it compares a key with \"%s\"", rs_ktr_text(ktr, key, "condition"));
    return "";
}

static void qualify(rs_ktr *ktr, rs_element *target, const xmlNode *lookup)
{
    rs_buffer tests = {0};
    bool equalities = true;
    for (const xmlNode *key = rs_ktr_find(lookup, "key"); key; key = rs_ktr_next(key)) {
        rs_buffer_format(&tests, "%s%s", tests.length ? "\n       AND " : "",
                         key_test(ktr, target, key));
        equalities &=
            rs_ktr_is(ktr, key, "condition", "=") || rs_ktr_is(ktr, key, "condition", "= ~NULL");
        if (equalities && !rs_ktr_field_called(ktr, rs_ktr_text(ktr, key, "name")).constant)
            rs_ktr_append(ktr, &ktr->match_keys,
                          rs_ktr_field_called(ktr, rs_ktr_text(ktr, key, "name")));
    }
    if (!equalities)
        ktr->match_keys = (rs_ktr_fields){0};
    if (!tests.length)
        rs_ktr_refuse(ktr, "it has no keys");
    rs_element *match = rs_element_add(target, "match");
    rs_ktr_set(ktr, match, RS_CONTENT, rs_ktr_take_buffer(ktr, &tests));
    rs_ktr_set(ktr, match, "empty-key", "match");
}

static void convert_lookup(rs_ktr *ktr, const xmlNode *step, const char *mode, const char *compare)
{
    const xmlNode *lookup = rs_ktr_find(step, "lookup");
    rs_element *target = rs_ktr_add_target(ktr, step, lookup, mode);
    rs_ktr_set(ktr, target, "compare", compare);
    rs_ktr_set(ktr, target, "multi-match", "all");
    rs_element_add(target, "match");
    if (!rs_ktr_find(lookup, "value"))
        rs_ktr_refuse(ktr, "it writes no column");
    for (const xmlNode *value = rs_ktr_find(lookup, "value"); value; value = rs_ktr_next(value)) {
        const char *column = rs_ktr_text(ktr, value, "name");
        const char *field = rs_ktr_text(ktr, value, "rename");
        rs_ktr_add_map(ktr, target, column, *field ? field : column,
                       !rs_ktr_is(ktr, value, "update", "N"));
    }
    qualify(ktr, target, lookup);
}

void rs_ktr_insert_update(rs_ktr *ktr, const xmlNode *step)
{
    convert_lookup(ktr, step, rs_ktr_yes(ktr, step, "update_bypassed") ? "insert-only" : "update",
                   "fields");
}

void rs_ktr_update(rs_ktr *ktr, const xmlNode *step)
{
    const bool blind = rs_ktr_yes(ktr, step, "skip_lookup");
    convert_lookup(ktr, step, "update-only", blind ? "none" : "fields");
    if (!blind && !rs_ktr_yes(ktr, step, "error_ignored"))
        rs_ktr_note(ktr, "a row that matches nothing is skipped, and is no error");
}

/* `where` is "" or a WHERE clause. */
static void delete_before(rs_ktr *ktr, const rs_element *target, const char *where)
{
    rs_element *root = rs_job_root(ktr->job);
    const char *table = rs_element_get(target, "table");
    const char *sql =
        rs_ktr_quote_names(ktr, rs_ktr_format(ktr, "DELETE FROM %s", table ? table : ""));
    rs_ktr_set(ktr, rs_element_add(root, "before"), RS_CONTENT,
               rs_ktr_format(ktr, "%s%s", sql, where));
    rs_ktr_set(ktr, rs_element_add(root, "guard"), "min-rows", "1");
}

static void note_emptying(rs_ktr *ktr)
{
    rs_ktr_note(ktr,
                "the table is emptied by DELETE and filled in one transaction, so a run that fails "
                "leaves the old rows; a run that reads no rows stops, and leaves them too");
}

static void empty_table(rs_ktr *ktr, rs_element *target)
{
    rs_element_remove(rs_element_child(rs_job_root(ktr->job), "commit"));
    /* The mode "replace" refuses a source that reads a window. */
    if (ktr->has_query_variables)
        delete_before(ktr, target, "");
    else
        rs_ktr_set(ktr, target, "mode", "replace");
    note_emptying(ktr);
}

static void add_bulk_mapping(rs_ktr *ktr, rs_element *target, const xmlNode *node)
{
    /* Kettle stores the column in stream_name, and the field in field_name. */
    const char *column = rs_ktr_text(ktr, node, "stream_name");
    const char *name =
        *rs_ktr_text(ktr, node, "field_name") ? rs_ktr_text(ktr, node, "field_name") : column;
    const rs_ktr_field whole = rs_ktr_use(ktr, name);
    rs_ktr_field field = whole;
    if (rs_ktr_is(ktr, node, "date_mask", "DATE") &&
        (field.type == RS_TYPE_DATETIME || field.type == RS_TYPE_AUTO)) {
        /* The mask does nothing to a query's field that is no date. */
        rs_ktr_set_formula(ktr, &field, "REGEXREPLACE(%s, \"%s\", \"$1\")",
                           rs_ktr_argument(ktr, &field),
                           "^(\\d{4}.\\d\\d.\\d\\d)[ T]\\d\\d:[-+:.\\dZ]*$");
        field.format = NULL;
    } else if (rs_ktr_is(ktr, node, "date_mask", "DATETIME") && field.type == RS_TYPE_AUTO) {
        rs_ktr_note(ktr, "times from the query are not cut to milliseconds");
    }
    rs_ktr_put(ktr, name, field);
    rs_ktr_add_map(ktr, target, column, name, true);
    rs_ktr_put(ktr, name, whole);
}

void rs_ktr_bulk_loader(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"dbname_override", "writes to another database than its connection's"},
        {"db_override", "writes to another database than its connection's"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    rs_element *target = rs_ktr_add_target(ktr, step, step, "append");
    const char *action = rs_ktr_with_variables(ktr, step, "load_action");
    if (rs_has_variable(action)) {
        delete_before(
            ktr, target,
            rs_ktr_format(ktr, " WHERE upper(%s) = 'TRUNCATE'", rs_ktr_quote(ktr, action, '\'')));
        note_emptying(ktr);
    } else if (rs_name_alike(action, "TRUNCATE")) {
        empty_table(ktr, target);
    }
    if (!rs_ktr_find(step, "mapping"))
        rs_ktr_refuse(ktr, "it writes no column");
    for (const xmlNode *node = rs_ktr_find(step, "mapping"); node; node = rs_ktr_next(node))
        add_bulk_mapping(ktr, target, node);
}

void rs_ktr_table_output(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"partitioning_enabled", "spreads rows over dated tables"},
        {"tablename_in_field", "takes the table from a field"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    rs_element *target = rs_ktr_add_target(ktr, step, step, "append");
    if (rs_ktr_yes(ktr, step, "truncate"))
        empty_table(ktr, target);
    ktr->allows_rejects |= rs_ktr_yes(ktr, step, "ignore_errors");
    if (rs_ktr_yes(ktr, step, "specify_fields")) {
        for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node;
             node = rs_ktr_next(node))
            rs_ktr_add_map(ktr, target, rs_ktr_text(ktr, node, "column_name"),
                           rs_ktr_text(ktr, node, "stream_name"), true);
        return;
    }
    if (ktr->has_unknown_fields)
        rs_ktr_refuse(ktr, "only the database knows which fields it writes; specify them");
    for (size_t i = 0; i < ktr->fields.count; i++)
        rs_ktr_add_map(ktr, target, ktr->fields.items[i].name, ktr->fields.items[i].name, true);
}

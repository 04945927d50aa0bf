/* DimensionLookup, where every change begins a new version and the database numbers the rows. */
#include "advise/import/ktr.h"

/* Match on the keys. Gives SQL that ties a row of `table` to its versions, called "earlier". */
static const char *add_keys(rs_ktr *ktr, rs_element *target, const xmlNode *step, const char *table)
{
    rs_buffer match = {0}, same = {0};
    for (const xmlNode *key = rs_ktr_find(step, "fields/key"); key; key = rs_ktr_next(key)) {
        const char *column = rs_ktr_text(ktr, key, "lookup"), *name = rs_ktr_text(ktr, key, "name");
        const rs_ktr_field field = rs_ktr_use(ktr, name);
        rs_ktr_add_map(ktr, target, column, name, true);
        rs_ktr_append(ktr, &ktr->match_keys, field);
        rs_buffer_format(&match, "%s%s = %s", match.length ? " AND " : "",
                         rs_ktr_quote(ktr, column, '\''), rs_ktr_value(ktr, &field));
        rs_buffer_format(&same, "earlier.%s = %s.%s AND ", column, table, column);
    }
    if (!match.length)
        rs_ktr_refuse(ktr, "it has no keys");
    rs_ktr_set(ktr, rs_element_add(target, "match"), RS_CONTENT, rs_ktr_take_buffer(ktr, &match));
    return rs_ktr_take_buffer(ktr, &same);
}

static void add_columns(rs_ktr *ktr, rs_element *target, const xmlNode *step)
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        const char *column = rs_ktr_text(ktr, node, "lookup");
        if (rs_ktr_is(ktr, node, "update", "LastVersion"))
            rs_ktr_set(ktr, rs_element_add(target, "versions"), "current-column", column);
        else if (rs_ktr_is(ktr, node, "update", "Insert") || rs_ktr_is(ktr, node, "update", "Y"))
            rs_ktr_add_map(ktr, target, column, rs_ktr_text(ktr, node, "name"), true);
        else
            rs_ktr_refuse(ktr, "it changes \"%s\" without a new version (%s)", column,
                          rs_ktr_text(ktr, node, "update"));
    }
}

static void add_after(rs_ktr *ktr, const char *sql)
{
    rs_ktr_set(ktr, rs_element_add(rs_job_root(ktr->job), "after"), RS_CONTENT, sql);
}

static long year(rs_ktr *ktr, const xmlNode *step, const char *setting, long fallback)
{
    return rs_ktr_number(ktr, step, setting) > 0 ? rs_ktr_number(ktr, step, setting) : fallback;
}

/* A job neither counts versions nor backdates a key's first, so SQL does both afterwards. */
static void number_versions(rs_ktr *ktr, const xmlNode *step, rs_element *target, const char *table,
                            const char *same_key)
{
    const char *version = rs_ktr_text(ktr, step, "fields/return/version");
    const char *start = rs_ktr_text(ktr, step, "fields/date/from");
    const char *first_key = rs_ktr_text(ktr, step, "fields/key/lookup");
    if (!*version)
        rs_ktr_refuse(ktr, "it names no version column");
    rs_element *map = rs_element_add(target, "map");
    rs_ktr_set(ktr, map, "formula", "1");
    rs_ktr_set(ktr, map, "to", version);
    rs_ktr_set(ktr, map, "update", "no");
    const char *number =
        rs_ktr_format(ktr, "(SELECT count(*) FROM %s AS earlier WHERE %searlier.%s <= %s.%s)",
                      table, same_key, start, table, start);
    add_after(ktr, rs_ktr_format(ktr, "UPDATE %s SET %s = %s\n    WHERE %s < %s", table, version,
                                 number, version, number));
    const char *first_day =
        rs_ktr_format(ktr, "'%04ld-01-01 00:00:00'", year(ktr, step, "min_year", 1900));
    if (!rs_ktr_yes(ktr, step, "use_start_date_alternative") ||
        rs_ktr_is(ktr, step, "start_date_alternative", "none"))
        add_after(ktr, rs_ktr_format(
                           ktr, "UPDATE %s SET %s = %s WHERE %s = 1 AND %s > %s AND %s IS NOT NULL",
                           table, start, first_day, version, start, first_day, first_key));
    else if (!rs_ktr_is(ktr, step, "start_date_alternative", "sysdate") &&
             !rs_ktr_is(ktr, step, "start_date_alternative", "trans_start"))
        rs_ktr_refuse(ktr, "its versions start at \"%s\"",
                      rs_ktr_text(ktr, step, "start_date_alternative"));
}

void rs_ktr_dimension(rs_ktr *ktr, const xmlNode *step)
{
    if (!rs_ktr_yes(ktr, step, "update"))
        rs_ktr_refuse(ktr, "it only looks a version up by its date");
    rs_element *target = rs_ktr_add_target(ktr, step, step, NULL);
    const char *table =
        rs_ktr_quote_names(ktr, rs_ktr_format(ktr, "FROM %s", rs_ktr_table(ktr, "", step))) +
        strlen("FROM ");
    const char *same_key = add_keys(ktr, target, step, table);
    add_columns(ktr, target, step);
    if (!rs_ktr_is(ktr, step, "fields/return/creation_method", "autoinc") &&
        !rs_ktr_yes(ktr, step, "fields/return/use_autoinc"))
        rs_ktr_refuse(ktr,
                      "it numbers the technical key itself, and a job leaves that to the database");
    rs_element *versions = rs_element_add(target, "versions");
    const char *open_end =
        rs_ktr_format(ktr, "%04ld-12-31 23:59:59.999", year(ktr, step, "max_year", 2199));
    rs_ktr_set(ktr, versions, "start-column", rs_ktr_literal(ktr, step, "fields/date/from"));
    rs_ktr_set(ktr, versions, "end-column", rs_ktr_literal(ktr, step, "fields/date/to"));
    rs_ktr_set(ktr, versions, "open-end", open_end);
    if (*rs_ktr_text(ktr, step, "fields/date/name")) {
        const rs_ktr_field date = rs_ktr_use(ktr, rs_ktr_text(ktr, step, "fields/date/name"));
        rs_ktr_set(ktr, versions, "at", rs_ktr_argument(ktr, &date));
        rs_ktr_note(ktr, "a change that is dated before the open version's start is rejected");
    } else {
        rs_ktr_note(ktr, "a version starts when the run does, in UTC; a key's second change in one "
                         "run rewrites it");
    }
    number_versions(ktr, step, target, table, same_key);
    rs_ktr_note(ktr,
                "open versions must end at %s; if the table holds another end, change open-end",
                open_end);
    rs_ktr_note(ktr,
                "a row with no key is rejected, and the row 0 for \"unknown\" is not inserted");
}

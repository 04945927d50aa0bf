/* The rules that the parts of a job must keep with each other. */
#include "base/bounds.h"
#include "base/text.h"
#include "job/paths.h"
#include "job/script.h"
#include "job/spec/build.h"
#include "job/url.h"

#include <stdio.h>

rs_status rs_spec_no_connection(const rs_spec *spec, const char *name, const char *where,
                                rs_error *err)
{
    if (!name || !*name)
        return rs_fail(err, RS_EJOB, where, NULL, "the job has no connection for its target");
    rs_nearest nearest = {.typed = name};
    for (size_t i = 0; i < spec->connection_count; i++)
        if (spec->connections[i].name)
            rs_nearest_offer(&nearest, spec->connections[i].name);
    char hint[sizeof err->hint] = "add a <connection> of that name, or use \"\" for the target's";
    if (nearest.best)
        snprintf(hint, sizeof hint, "did you mean \"%s\"?", nearest.best);
    return rs_fail(err, RS_EJOB, where, hint, "there is no connection called \"%s\"", name);
}

static rs_status check_source(const rs_source_spec *source, rs_error *err)
{
    const char *quote = source->quote ? source->quote : "\"";
    if (source->separator && strcmp(source->separator, quote) == 0)
        return rs_fail(err, RS_EJOB, source->where, NULL, "the separator cannot be the quote too");
    if (strpbrk(quote, "\r\n") || (source->separator && strpbrk(source->separator, "\r\n")))
        return rs_fail(err, RS_EJOB, source->where, NULL,
                       "a line end cannot be the separator or the quote");
    if (source->record && source->record[0] != '/')
        return rs_fail(err, RS_EJOB, source->where, "write it like /Orders/Order",
                       "record=\"%s\" is not an absolute path", source->record);
    return RS_OK;
}

rs_status rs_spec_check_inputs(const rs_spec *spec, rs_error *err)
{
    for (size_t i = 1; i < spec->connection_count; i++) {
        const rs_connection_spec *connection = &spec->connections[i];
        if (!connection->name)
            return rs_fail(err, RS_EJOB, connection->where, "give this one a name",
                           "only the target's connection can be without a name");
        if (rs_spec_connection(spec, connection->name) != connection)
            return rs_fail(err, RS_EJOB, connection->where, NULL,
                           "two connections are called \"%s\"", connection->name);
    }
    return check_source(&spec->source, err);
}

static rs_status check_shape(const rs_shape *shape, rs_error *err)
{
    if (shape->field_count > RS_MAX_FIELDS)
        return rs_fail(err, RS_EJOB, shape->wheres[RS_MAX_FIELDS], NULL,
                       "the job uses more than the limit of 2,000 fields");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < shape->part_count; i++)
        status = check_shape(&shape->parts[i], err);
    return status;
}

/* The first lookup that names a connection which the job lacks gives that name; else NULL. */
static const char *unknown_connection(const rs_spec *spec, const rs_expr *expr)
{
    if (expr->op == RS_OP_CALL && expr->function->lookup.kind == RS_LOOKUP_TABLE &&
        !rs_spec_connection(spec, expr->args[1]->value.bytes))
        return expr->args[1]->value.bytes;
    const char *name = NULL;
    for (size_t i = 0; !name && i < expr->arg_count; i++)
        name = unknown_connection(spec, expr->args[i]);
    return name;
}

/* Whether a flow names `action` as one of its results. */
static bool may_give(const rs_expr *flow, const char *action)
{
    if (flow->op == RS_OP_CONSTANT && flow->value.kind == RS_TEXT)
        return rs_name_alike(flow->value.bytes, action);
    for (size_t i = 0; rs_expr_is_choice(flow) && i < flow->arg_count; i++)
        if (rs_choice_returns(flow, i) && may_give(flow->args[i], action))
            return true;
    return false;
}

static rs_status check_expression(const rs_spec *spec, const rs_element *element, rs_error *err)
{
    const char *where = rs_element_where(element);
    const char *unknown = unknown_connection(spec, element->expr);
    const unsigned uses = rs_expr_uses(element->expr);
    if (unknown)
        return rs_spec_no_connection(spec, unknown, where, err);
    if (rs_element_is(element, "match") && !(uses & RS_USES_COLUMN))
        return rs_fail(err, RS_EJOB, where, "a column is written in single quotes: 'id' = $id$",
                       "the qualification names no column");
    if (rs_element_is(element, "missing") && (uses & RS_USES_FIELD))
        return rs_fail(err, RS_EJOB, where, "use a 'column' or a ${VARIABLE}",
                       "<missing> cannot use a source field, as its rows have no source row");
    if (rs_element_is(element, "flow") && spec->alternate_table &&
        may_give(element->expr, "delete"))
        return rs_fail(err, RS_EJOB, where, NULL,
                       "a flow cannot delete with an alternate-table, which is never written");
    return RS_OK;
}

static rs_status check_map(const rs_table_spec *table, const rs_map_spec *map, rs_error *err)
{
    for (const rs_map_spec *other = table->maps; other < map; other++)
        if (rs_name_alike(other->to, map->to) || rs_name_alike(other->alternate, map->alternate))
            return rs_fail(err, RS_EJOB, map->where, "remove one of the mappings",
                           "the column \"%s\" is mapped twice",
                           rs_name_alike(other->to, map->to) ? map->to : map->alternate);
    if (!map->must_find && !(rs_expr_uses(map->value) & RS_USES_LOOKUP))
        return rs_fail(err, RS_EJOB, map->where, "remove it",
                       "\"not-found\" applies only to a formula with a lookup");
    return rs_conversion_check(&map->conversion, map->where, err);
}

static rs_status check_link(const rs_table_spec *table, const rs_link_spec *link, rs_error *err)
{
    bool twice = false;
    for (const rs_link_spec *other = table->links; other < link; other++)
        twice |= rs_name_alike(other->to, link->to);
    for (size_t i = 0; i < table->map_count; i++)
        twice |= rs_name_alike(table->maps[i].to, link->to);
    if (twice)
        return rs_fail(err, RS_EJOB, link->where, "remove its other link or mapping",
                       "the column \"%s\" is filled twice", link->to);
    return RS_OK;
}

static rs_status check_table(const rs_table_spec *table, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < table->map_count; i++)
        status = check_map(table, &table->maps[i], err);
    for (size_t i = 0; status == RS_OK && i < table->link_count; i++)
        status = check_link(table, &table->links[i], err);
    for (size_t i = 0; status == RS_OK && i < table->child_count; i++) {
        const rs_table_spec *child = &table->children[i];
        if (child->link_count == 0)
            return rs_fail(err, RS_EJOB, child->where,
                           "add <link parent=\"COLUMN\" to=\"COLUMN\"/>",
                           "the child table \"%s\" has no link to its parent", child->table);
        status = check_table(child, err);
    }
    return status;
}

static rs_status check_mode(const rs_spec *spec, rs_error *err)
{
    const rs_table_spec *target = &spec->target;
    const bool matches = target->match || spec->by_request_id;
    if (!matches && spec->mode != RS_MODE_APPEND)
        return rs_fail(err, RS_EJOB, target->where,
                       "add <match>'column' = $field$</match>, or use mode=\"append\"",
                       "the target has no <match> to find its rows by");
    if (target->map_count == 0 && target->child_count == 0 && !spec->flow && !spec->missing &&
        spec->xref_count == 0)
        return rs_fail(err, RS_EJOB, target->where, "add <map from=\"FIELD\" to=\"COLUMN\"/>",
                       "the target maps no column");
    if (spec->unique && spec->unique->key_count == 0 && !spec->by_request_id &&
        !(rs_expr_uses(target->match) & RS_USES_FIELD))
        return rs_fail(err, RS_EJOB, spec->unique->where, "add <key field=\"FIELD\"/> inside it",
                       "<unique> has no key, and no qualification has fields to lend it");
    if (spec->alternate_table && spec->mode == RS_MODE_DELSERT)
        return rs_fail(err, RS_EJOB, target->where, NULL,
                       "mode=\"delsert\" cannot have an alternate-table, which is never written");
    if (spec->alternate_table && strcmp(spec->alternate_table, target->table) == 0)
        return rs_fail(err, RS_EJOB, target->where, NULL,
                       "the alternate-table cannot be the table itself");
    return RS_OK;
}

static rs_status check_checksum(const rs_spec *spec, rs_error *err)
{
    const rs_table_spec *target = &spec->target;
    if (spec->no_checksum_column && spec->compare == RS_COMPARE_CHECKSUM &&
        spec->mode != RS_MODE_INSERT_ONLY && spec->mode != RS_MODE_APPEND)
        return rs_fail(err, RS_EJOB, target->where, "add compare=\"fields\"",
                       "with checksum-column=\"none\" there is no checksum to compare");
    for (size_t i = 0; spec->checksum_column && i < target->map_count; i++)
        if (rs_name_alike(target->maps[i].to, spec->checksum_column))
            return rs_fail(err, RS_EJOB, target->maps[i].where, "remove the mapping",
                           "\"%s\" is the checksum column, which Rowsmith fills",
                           spec->checksum_column);
    return RS_OK;
}

static rs_status check_missing(const rs_spec *spec, rs_error *err)
{
    const rs_source_spec *source = &spec->source;
    if (!spec->missing)
        return RS_OK;
    if (!spec->by_request_id && !(rs_expr_uses(spec->target.match) & RS_USES_FIELD))
        return rs_fail(err, RS_EJOB, spec->missing->where, NULL,
                       "<missing> needs a qualification that uses a source field");
    if (source->files == RS_FILES_UNSAID && source->path && rs_path_is_glob(source->path))
        return rs_fail(err, RS_EJOB, source->where,
                       "add files=\"all\" if the files are parts of one export, or files=\"last\" "
                       "if each is complete",
                       "with <missing>, a glob must say which of its files are the whole source");
    return RS_OK;
}

static rs_status check_mark_formula(const rs_spec *spec, rs_error *err)
{
    const rs_missing_spec *missing = spec->missing;
    if (!missing || !missing->formula)
        return RS_OK;
    if (rs_expr_uses(missing->formula) & (RS_USES_FIELD | RS_USES_LOOKUP))
        return rs_fail(err, RS_EJOB, missing->where, "use $TIMESTAMP$, $DATE$ or a ${VARIABLE}",
                       "the formula of <missing> cannot use a source field or a lookup");
    return RS_OK;
}

static rs_status check_replace(const rs_spec *spec, rs_error *err)
{
    if (spec->replaces && spec->commit.size)
        return rs_fail(err, RS_EJOB, spec->commit.where, "remove `size`",
                       "mode=\"replace\" is one transaction, so it cannot have a commit size");
    return RS_OK;
}

/* What the job has that cannot go with <versions>, or NULL. */
static const char *unversionable(const rs_spec *spec)
{
    if (spec->target.child_count)
        return "a <child>";
    if (spec->xref_count)
        return "an <xref>";
    if (spec->by_request_id)
        return "a match by request ID";
    if (spec->mode == RS_MODE_DELSERT)
        return "mode=\"delsert\"";
    if (spec->compare == RS_COMPARE_NONE)
        return "compare=\"none\"";
    return NULL;
}

static rs_status check_versions(const rs_spec *spec, rs_error *err)
{
    const rs_missing_spec *missing = spec->missing;
    if (missing && missing->close && !spec->versions)
        return rs_fail(err, RS_EJOB, missing->where, "add <versions>, or mark or delete the rows",
                       "action=\"close\" applies only with <versions>");
    if (!spec->versions)
        return RS_OK;
    if (missing && !missing->close)
        return rs_fail(err, RS_EJOB, missing->where, "use action=\"close\"",
                       "with <versions>, a vanished row can only be closed");
    if (unversionable(spec))
        return rs_fail(err, RS_EJOB, spec->versions->where, "remove one of the two",
                       "<versions> cannot be used with %s", unversionable(spec));
    return RS_OK;
}

static rs_status check_rule_names(const rs_spec *spec, rs_error *err)
{
    for (const rs_rule_spec *rule = spec->rules; rule < spec->rules + spec->rule_count; rule++)
        for (const rs_rule_spec *other = spec->rules; other < rule; other++)
            if (strcmp(other->name, rule->name) == 0)
                return rs_fail(err, RS_EJOB, rule->where, "rename one of them",
                               "two rules are called \"%s\"", rule->name);
    return RS_OK;
}

static rs_status refuse_lookup(const rs_expr *field, const char *where, rs_error *err)
{
    if (!(rs_expr_uses(field) & RS_USES_LOOKUP))
        return RS_OK;
    return rs_fail(err, RS_EJOB, where, "use the field that is looked up",
                   "\"%s\" is derived by a lookup, and cannot be a key here", field->name);
}

/* These keys are read where no lookup can be made. */
static rs_status check_derived_keys(const rs_spec *spec, rs_error *err)
{
    const rs_unique_spec *unique = spec->unique;
    rs_status status = unique ? refuse_lookup(unique->per, unique->where, err) : RS_OK;
    for (size_t i = 0; status == RS_OK && unique && i < unique->key_count; i++)
        status = refuse_lookup(unique->keys[i], unique->where, err);
    for (size_t i = 0; status == RS_OK && i < spec->xref_count; i++)
        status = refuse_lookup(spec->xrefs[i].from, spec->xrefs[i].where, err);
    return status;
}

static rs_status check_connection(const rs_spec *spec, rs_error *err)
{
    const rs_url_scheme *scheme = rs_url_scheme_of(spec->connections->url);
    if (scheme && scheme->database == RS_DATABASE_ODBC)
        return rs_fail(err, RS_EJOB, spec->connections->where,
                       "load into SQLite, PostgreSQL or MariaDB; give this connection a name, and "
                       "use it in a source, lookup or variable",
                       "an ODBC connection cannot be a target");
    return RS_OK;
}

static rs_status check_scripts(const rs_spec *spec, rs_error *err)
{
    const rs_script_spec *const lists[] = {spec->before, spec->after};
    const rs_url_scheme *scheme = rs_url_scheme_of(spec->connections->url);
    const bool postgres = scheme && scheme->database == RS_DATABASE_POSTGRES;
    const bool mysql = scheme && scheme->database == RS_DATABASE_MYSQL;
    for (size_t i = 0; i < RS_COUNT(lists); i++) {
        for (const rs_script_spec *script = lists[i]; script; script = script->next) {
            const rs_text commits = mysql ? rs_script_committing_word(script->sql) : (rs_text){0};
            if (commits.bytes)
                return rs_fail(
                    err, RS_EJOB, script->where,
                    "empty a table with DELETE; run other such statements outside the job",
                    "%.*s is not allowed in <%s>: on this database it would commit",
                    (int)commits.length, commits.bytes, i ? "after" : "before");
            const rs_text word = rs_script_transaction_word(script->sql, postgres);
            if (word.bytes)
                return rs_fail(err, RS_EJOB, script->where,
                               "remove it; the statements commit with the rows",
                               "%.*s is not allowed in <%s>, which runs inside the run's "
                               "transaction",
                               (int)word.length, word.bytes, i ? "after" : "before");
        }
    }
    return RS_OK;
}

rs_status rs_spec_check_target(const rs_spec *spec, const rs_job *resolved, rs_error *err)
{
    static rs_status (*const rules[])(const rs_spec *, rs_error *) = {
        check_connection, check_mode,    check_checksum, check_missing,    check_mark_formula,
        check_replace,    check_scripts, check_versions, check_rule_names, check_derived_keys};
    rs_status status = check_shape(&spec->shape, err);
    for (const rs_element *e = resolved->root; e && status == RS_OK; e = rs_element_following(e))
        status = e->expr ? check_expression(spec, e, err) : RS_OK;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(rules); i++)
        status = rules[i](spec, err);
    if (status == RS_OK)
        status = rs_spec_check_incremental(spec, resolved, err);
    return status == RS_OK ? check_table(&spec->target, err) : status;
}

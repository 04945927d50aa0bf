/* Bind a job for a trial. The job is being edited, so each part that is wrong is set aside with its
 * problem, and the rest is bound. */
#include "advise/trial/tester.h"
#include "base/text.h"
#include "engine/bind/schema_diff.h"
#include "job/url.h"
#include "value/unicode.h"

#include <assert.h>

rs_status rs_tester_set_aside(const char **problem, rs_tester *self, rs_status status)
{
    if (status != RS_EJOB)
        return status;
    *problem = rs_arena_format(&self->result->arena, "%s%s%s", self->err->message,
                               *self->err->hint ? "; " : "", self->err->hint);
    return RS_OK;
}

static bool has_field(const rs_source_properties *properties, const char *name)
{
    for (size_t i = 0; i < properties->field_count; i++)
        if (rs_text_same_letters(rs_text_trim(rs_text_of(name)), rs_text_of(properties->fields[i])))
            return true;
    return false;
}

/* Note the fields that the source lacks, and read its first in their place. */
static rs_status replace_lost_fields(rs_tester *self)
{
    rs_spec *spec = self->context.spec;
    rs_status status = rs_sampler_open(&self->sampler, spec,
                                       (rs_source_options){.monitor = self->monitor}, self->err);
    const rs_source_properties *properties =
        status == RS_OK ? rs_source_describe(self->sampler.source) : NULL;
    self->lost_fields = rs_arena_array(&spec->arena, spec->shape.field_count, sizeof(char *));
    for (size_t i = 0; properties && properties->field_count > 0 && i < spec->shape.field_count;
         i++) {
        if (has_field(properties, spec->shape.fields[i]))
            continue;
        self->lost_fields[i] = spec->shape.fields[i];
        spec->shape.fields[i] = rs_arena_strdup(&spec->arena, properties->fields[0]);
    }
    rs_sampler_close(&self->sampler);
    return status;
}

static rs_status open_source(rs_tester *self)
{
    const rs_spec *spec = self->context.spec;
    rs_source_options options = {.shape = &spec->shape, .monitor = self->monitor};
    rs_status status = rs_sampler_open(&self->sampler, spec, options, self->err);
    if (status != RS_EJOB)
        return status;
    rs_sampler_close(&self->sampler);
    status = replace_lost_fields(self);
    return status == RS_OK ? rs_sampler_open(&self->sampler, spec, options, self->err) : status;
}

/* Only the target's own fields can be lost: a part of a document has whatever it is asked for. */
static rs_status check_expression(rs_tester *self, const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD && self->lost_fields && self->places <= 1 &&
        self->lost_fields[expr->slot])
        return rs_fail(self->err, RS_EJOB, NULL, NULL, "the source has no field \"%s\"",
                       expr->name);
    if (rs_expr_is_lookup(expr))
        return rs_fail(self->err, RS_EJOB, NULL, NULL,
                       "it uses a lookup, which only a preview can try");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < expr->arg_count; i++)
        status = check_expression(self, expr->args[i]);
    return status;
}

/* Why the partial spec left out an element with this expression, which may be NULL. */
static rs_status explain_absence(rs_tester *self, const char *expression, bool columns)
{
    size_t offset = 0;
    if (expression &&
        rs_expression_check(&offset, self->job, expression, columns, self->err) != RS_OK)
        return RS_EJOB;
    if (rs_job_validate(self->job, self->err) != RS_OK)
        return RS_EJOB;
    return rs_fail(self->err, RS_EJOB, NULL, NULL, "it is unfinished");
}

static rs_status make_blank(rs_tester *self)
{
    rs_store_options options = {
        .url = RS_BLANK_DATABASE, .access = RS_ACCESS_PRIVATE, .create = true};
    rs_status status = rs_store_open(&self->blank, &options, self->err);
    if (status == RS_OK)
        status = rs_store_begin(self->blank, self->err);
    if (status != RS_OK)
        return status;
    status = rs_prepare_apply(self->blank, self->context.spec, self->err);
    if (status != RS_EJOB)
        return status;
    /* The qualification may name a column that no map would create. */
    rs_spec unmatched = *self->context.spec;
    unmatched.target.match = NULL;
    return rs_prepare_apply(self->blank, &unmatched, self->err);
}

/* The store that has the table: the job's own, or else a blank one, prepared for the job. */
static rs_status find_table(rs_store **store, const rs_table **table, rs_tester *self,
                            const rs_table_spec *spec)
{
    *store = self->context.store;
    *table = NULL;
    if (!spec || !spec->table)
        return explain_absence(self, NULL, false);
    rs_status status = *store ? rs_store_describe(table, *store, spec->table, self->err) : RS_OK;
    if (status != RS_OK || *table)
        return status;
    if (!self->blank)
        status = make_blank(self);
    *store = self->blank;
    return status == RS_OK ? rs_store_need(table, *store, spec->table, NULL, self->err) : status;
}

static const rs_map_spec *find_map(const rs_table_spec *spec, const char *column)
{
    for (size_t i = 0; spec && column && i < spec->map_count; i++)
        if (strcmp(spec->maps[i].to, column) == 0)
            return &spec->maps[i];
    return NULL;
}

/* Bind the test to a column that no table has yet, and that takes any value. */
static rs_status bind_to_new_column(rs_map_test *test, rs_tester *self, const rs_map_spec *map)
{
    rs_column *column = rs_arena_array(&self->context.arena, 1, sizeof *column);
    *column = (rs_column){.name = map->to, .declared = ""};
    test->mapping = (rs_mapping){
        .spec = map, .conversion = map->conversion, .column = column, .slot = map->value->slot};
    rs_conversion *conversion = &test->mapping.conversion;
    if (conversion->type == RS_TYPE_AUTO)
        conversion->type = RS_TYPE_TEXT;
    test->result.type = rs_type_name(conversion->type);
    rs_status status = rs_conversion_check(conversion, map->where, self->err);
    return status == RS_OK ? check_expression(self, map->value) : status;
}

static rs_status bind_map(rs_map_test *test, rs_tester *self, const rs_element *element,
                          const rs_table_spec *spec)
{
    const rs_map_spec *map = find_map(spec, test->result.column);
    if (!map)
        return explain_absence(self, rs_element_get(element, "formula"), false);
    rs_store *store = NULL;
    const rs_table *table = NULL;
    size_t at = 0;
    rs_status status = find_table(&store, &table, self, spec);
    if (status != RS_OK)
        return status;
    assert(table);
    if (map->creates && rs_table_find(table, map->to) == RS_NO_COLUMN)
        return bind_to_new_column(test, self, map);
    status = rs_table_need(&at, table, map->to, NULL, self->err);
    if (status != RS_OK)
        return status;
    status = rs_mapping_bind(&test->mapping, map, &table->columns[at], &self->context.spec->source,
                             self->err);
    test->result.type = rs_type_name(test->mapping.conversion.type);
    return status == RS_OK ? check_expression(self, map->value) : status;
}

static const char *resolved(rs_tester *self, const rs_element *element, const char *setting)
{
    char *value = rs_element_resolve(element, setting);
    const char *copy = rs_arena_strdup(&self->result->arena, value ? value : "");
    free(value);
    return copy;
}

static rs_status bind_maps(rs_table_test *table, rs_tester *self, const rs_element *element,
                           const rs_table_spec *spec)
{
    rs_status status = RS_OK;
    for (const rs_element *map = rs_element_child(element, "map"); status == RS_OK && map;
         map = rs_element_next(map, "map")) {
        table->maps = rs_arena_append(&self->context.arena, table->maps, table->map_count,
                                      sizeof *table->maps);
        rs_map_test *test = &table->maps[table->map_count++];
        test->result = (rs_map_trial){.place = self->places - 1,
                                      .column = resolved(self, map, "to"),
                                      .type = rs_type_name(RS_TYPE_TEXT)};
        status = rs_tester_set_aside(&test->result.problem, self, bind_map(test, self, map, spec));
    }
    return status;
}

static rs_status bind_derive(rs_map_test *test, rs_tester *self, const rs_element *element)
{
    const rs_spec *spec = self->context.spec;
    for (size_t i = 0; i < spec->derive_count; i++) {
        const rs_derive_spec *at = &spec->derives[i];
        if (strcmp(at->name, test->result.column) != 0)
            continue;
        rs_map_spec *map = rs_arena_array(&self->context.arena, 1, sizeof *map);
        *map = (rs_map_spec){.where = at->where,
                             .to = at->name,
                             .value = at->value,
                             .conversion.type = RS_TYPE_TEXT};
        return bind_to_new_column(test, self, map);
    }
    return explain_absence(self, rs_element_get(element, RS_CONTENT), false);
}

static rs_status bind_derives(rs_tester *self)
{
    rs_status status = RS_OK;
    for (const rs_element *derive = rs_element_child(rs_job_root(self->job), "derive");
         status == RS_OK && derive; derive = rs_element_next(derive, "derive")) {
        self->derives = rs_arena_append(&self->context.arena, self->derives, self->derive_count,
                                        sizeof *self->derives);
        rs_map_test *test = &self->derives[self->derive_count++];
        test->result = (rs_map_trial){.column = resolved(self, derive, "name"),
                                      .type = rs_type_name(RS_TYPE_TEXT)};
        status = rs_tester_set_aside(&test->result.problem, self, bind_derive(test, self, derive));
    }
    return status;
}

static rs_status bind_rule(const rs_rule_spec **out, rs_tester *self, const rs_element *element)
{
    const rs_spec *spec = self->context.spec;
    const char *name = resolved(self, element, "name");
    for (const rs_rule_spec *at = spec->rules; at < spec->rules + spec->rule_count; at++) {
        if (at->test && at->name && strcmp(at->name, name) == 0) {
            *out = at;
            return check_expression(self, at->test);
        }
    }
    return explain_absence(self, rs_element_get(element, RS_CONTENT), false);
}

static rs_status bind_rules(rs_tester *self)
{
    rs_status status = RS_OK;
    for (const rs_element *rule = rs_element_child(rs_job_root(self->job), "require");
         status == RS_OK && rule; rule = rs_element_next(rule, "require")) {
        const size_t at = self->rule_count++;
        self->rules = rs_arena_append(&self->result->arena, self->rules, at, sizeof *self->rules);
        self->rule_specs =
            rs_arena_append(&self->context.arena, self->rule_specs, at, sizeof(rs_rule_spec *));
        status = rs_tester_set_aside(&self->rules[at].problem, self,
                                     bind_rule(&self->rule_specs[at], self, rule));
    }
    return status;
}

/* `spec` is NULL for an element that the partial spec left out. */
static rs_status bind_table(rs_table_test **out, rs_tester *self, const rs_element *element,
                            const rs_table_spec *spec)
{
    rs_table_test *table = *out = rs_arena_array(&self->context.arena, 1, sizeof *table);
    *self->last = table;
    self->last = &table->next;
    self->places++;
    size_t children = spec ? spec->child_count : 0;
    table->children = rs_arena_array(&self->context.arena, children + 1, sizeof *table->children);
    rs_status status = bind_maps(table, self, element, spec);
    for (const rs_element *child = rs_element_child(element, "child"); status == RS_OK && child;
         child = rs_element_next(child, "child")) {
        size_t at = table->child_count;
        bool kept =
            at < children && strcmp(spec->children[at].table, resolved(self, child, "table")) == 0;
        status = bind_table(&table->children[at], self, child, kept ? &spec->children[at] : NULL);
        table->child_count += kept;
    }
    return status;
}

static rs_status open_match_counts(rs_tester *self, const rs_element *match, uint64_t max_rows)
{
    const rs_spec *spec = self->context.spec;
    if (!spec->target.match && !spec->by_request_id)
        return explain_absence(self, rs_element_get(match, RS_CONTENT), true);
    rs_store *store = NULL;
    const rs_table *table = NULL;
    rs_status status = spec->target.match ? check_expression(self, spec->target.match) : RS_OK;
    if (status == RS_OK)
        status = find_table(&store, &table, self, &spec->target);
    if (status == RS_OK)
        status = rs_match_counts_open(&self->match_counts, &self->result->match, &self->context,
                                      store, max_rows, &self->result->arena, self->err);
    return status;
}

rs_status rs_tester_bind(rs_tester *self, uint64_t max_rows)
{
    const rs_element *target = rs_element_child(rs_job_root(self->job), "target");
    const rs_element *match = rs_element_child(target, "match");
    rs_trial_snapshot *result = self->result;
    rs_status status = open_source(self);
    if (status == RS_OK && match) {
        result->public.match = &result->match;
        status = rs_tester_set_aside(&result->match.problem, self,
                                     open_match_counts(self, match, max_rows));
    }
    if (status == RS_OK)
        status = bind_derives(self);
    if (status == RS_OK)
        status = bind_rules(self);
    if (status == RS_OK)
        status = bind_table(&self->root, self, target, &self->context.spec->target);
    return status;
}

/* Try a job's mappings and qualification on its source. The job is being edited, so each part
 * that is wrong is set aside with its problem, and the rest is tried. */
#include "advise/profile/sampler.h"
#include "advise/trial/map_examples.h"
#include "advise/trial/match_counts.h"
#include "base/text.h"
#include "engine/bind/schema_diff.h"
#include "engine/transform/derive.h"
#include "engine/transform/validate.h"
#include "value/unicode.h"

/* A private copy of a file that is not there is an empty database, and makes no file. */
#define BLANK_DATABASE "sqlite:/.rowsmith-blank"

typedef struct {
    rs_trial public;
    rs_arena arena;
    rs_match_trial match;
} snapshot;

/* One of the job's tables. */
typedef struct table_test {
    rs_map_test *maps;
    size_t map_count;
    struct table_test **children; /* By the spec's. */
    size_t child_count;
    struct table_test *next; /* In document order. */
} table_test;

typedef struct {
    snapshot *result;
    const rs_job *job;
    rs_monitor *monitor;
    rs_error *err;
    rs_context context; /* Has only the spec, the keywords, and the store if there is a database. */
    rs_store *blank;    /* Holds the tables that have yet to be made; or NULL. */
    rs_sampler sampler;
    const char **lost_fields; /* By slot: the name of each that the source lacks; or NULL. */
    table_test *root, **last;
    size_t places;
    rs_map_test *derives; /* In the job's order. */
    size_t derive_count;
    rs_rule_trial *rules;            /* In the job's order, */
    const rs_rule_spec **rule_specs; /* each with its spec or NULL. */
    size_t rule_count;
    rs_match_counts *match_counts;
    rs_arena scratch;
} tester;

/* Record a job error as the part's problem; pass any other status on. */
static rs_status set_aside(const char **problem, tester *self, rs_status status)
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
static rs_status replace_lost_fields(tester *self)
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

static rs_status open_source(tester *self)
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
static rs_status check_expression(tester *self, const rs_expr *expr)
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
static rs_status explain_absence(tester *self, const char *expression, bool columns)
{
    size_t offset = 0;
    if (expression &&
        rs_expression_check(&offset, self->job, expression, columns, self->err) != RS_OK)
        return RS_EJOB;
    if (rs_job_validate(self->job, self->err) != RS_OK)
        return RS_EJOB;
    return rs_fail(self->err, RS_EJOB, NULL, NULL, "it is unfinished");
}

static rs_status make_blank(tester *self)
{
    rs_store_options options = {.url = BLANK_DATABASE, .access = RS_ACCESS_PRIVATE, .create = true};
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
static rs_status find_table(rs_store **store, const rs_table **table, tester *self,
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
static rs_status bind_to_new_column(rs_map_test *test, tester *self, const rs_map_spec *map)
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

static rs_status bind_map(rs_map_test *test, tester *self, const rs_element *element,
                          const rs_table_spec *spec)
{
    const rs_map_spec *map = find_map(spec, test->result.column);
    if (!map)
        return explain_absence(self, rs_element_get(element, "formula"), false);
    rs_store *store = NULL;
    const rs_table *table = NULL;
    size_t at = 0;
    rs_status status = find_table(&store, &table, self, spec);
    if (status == RS_OK && map->creates && rs_table_find(table, map->to) == RS_NO_COLUMN)
        return bind_to_new_column(test, self, map);
    if (status == RS_OK)
        status = rs_table_need(&at, table, map->to, NULL, self->err);
    if (status != RS_OK)
        return status;
    status = rs_mapping_bind(&test->mapping, map, &table->columns[at], &self->context.spec->source,
                             self->err);
    test->result.type = rs_type_name(test->mapping.conversion.type);
    return status == RS_OK ? check_expression(self, map->value) : status;
}

static const char *resolved(tester *self, const rs_element *element, const char *setting)
{
    char *value = rs_element_resolve(element, setting);
    const char *copy = rs_arena_strdup(&self->result->arena, value ? value : "");
    free(value);
    return copy;
}

static rs_status bind_maps(table_test *table, tester *self, const rs_element *element,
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
        status = set_aside(&test->result.problem, self, bind_map(test, self, map, spec));
    }
    return status;
}

static rs_status bind_derive(rs_map_test *test, tester *self, const rs_element *element)
{
    const rs_spec *spec = self->context.spec;
    for (const rs_derive_spec *at = spec->derives; at < spec->derives + spec->derive_count; at++) {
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

static rs_status bind_derives(tester *self)
{
    rs_status status = RS_OK;
    for (const rs_element *derive = rs_element_child(rs_job_root(self->job), "derive");
         status == RS_OK && derive; derive = rs_element_next(derive, "derive")) {
        self->derives = rs_arena_append(&self->context.arena, self->derives, self->derive_count,
                                        sizeof *self->derives);
        rs_map_test *test = &self->derives[self->derive_count++];
        test->result = (rs_map_trial){.column = resolved(self, derive, "name"),
                                      .type = rs_type_name(RS_TYPE_TEXT)};
        status = set_aside(&test->result.problem, self, bind_derive(test, self, derive));
    }
    return status;
}

static rs_status bind_rule(const rs_rule_spec **out, tester *self, const rs_element *element)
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

static rs_status bind_rules(tester *self)
{
    rs_status status = RS_OK;
    for (const rs_element *rule = rs_element_child(rs_job_root(self->job), "require");
         status == RS_OK && rule; rule = rs_element_next(rule, "require")) {
        const size_t at = self->rule_count++;
        self->rules = rs_arena_append(&self->result->arena, self->rules, at, sizeof *self->rules);
        self->rule_specs =
            rs_arena_append(&self->context.arena, self->rule_specs, at, sizeof(rs_rule_spec *));
        status =
            set_aside(&self->rules[at].problem, self, bind_rule(&self->rule_specs[at], self, rule));
    }
    return status;
}

/* `spec` is NULL for an element that the partial spec left out. */
static rs_status bind_table(table_test **out, tester *self, const rs_element *element,
                            const rs_table_spec *spec)
{
    table_test *table = *out = rs_arena_array(&self->context.arena, 1, sizeof *table);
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

static rs_status open_match_counts(tester *self, const rs_element *match, uint64_t max_rows)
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

static void try_item(tester *self, const table_test *table, const rs_item *item,
                     const rs_record *record)
{
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    scope.fields = item->cells;
    for (size_t i = 0; i < table->map_count; i++)
        if (!table->maps[i].result.problem)
            rs_map_test_add(&table->maps[i], &scope, record->line, &self->result->arena);
    for (size_t i = 0; i < table->child_count; i++)
        for (size_t j = 0; j < item->parts[i].count; j++)
            try_item(self, table->children[i], &item->parts[i].items[j], record);
}

static void try_derives(tester *self, const rs_record *record)
{
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    for (size_t i = 0; i < self->derive_count; i++)
        if (!self->derives[i].result.problem)
            rs_map_test_add(&self->derives[i], &scope, record->line, &self->result->arena);
}

static void try_rules(tester *self, const rs_record *record)
{
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    for (size_t i = 0; i < self->rule_count; i++) {
        rs_verdict verdict = RS_RULE_HOLDS;
        if (!self->rules[i].problem)
            rs_rule_judge(&verdict, self->rule_specs[i], &scope);
        if (verdict != RS_RULE_HOLDS && !self->rules[i].broken++)
            self->rules[i].first_line = record->line;
    }
}

static bool is_filtered_out(tester *self, const rs_record *record)
{
    const rs_expr *filter = self->context.spec->filter;
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    bool wanted = true;
    return filter && !(rs_expr_uses(filter) & RS_USES_LOOKUP) &&
           rs_expr_test(&wanted, filter, &scope) == RS_OK && !wanted;
}

/* A row that is deleted or skipped has no values converted. */
static bool flows_past(tester *self, const rs_record *record)
{
    const rs_expr *flow = self->context.spec->flow;
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    rs_value action;
    if (!flow || (rs_expr_uses(flow) & RS_USES_LOOKUP) ||
        rs_expr_eval(&action, flow, &scope) != RS_OK || action.kind != RS_TEXT)
        return false;
    return rs_text_same_letters(rs_value_bytes(&action), rs_text_of("delete")) ||
           rs_text_same_letters(rs_value_bytes(&action), rs_text_of("skip"));
}

static rs_status try_record(void *user_data, const rs_record *record, rs_error *err)
{
    tester *self = user_data;
    rs_arena_reset(&self->scratch);
    if (record->malformed || is_filtered_out(self, record))
        return RS_OK;
    try_derives(self, record);
    try_rules(self, record);
    if (!flows_past(self, record))
        try_item(self, self->root, &record->item, record);
    const char **problem = &self->result->match.problem;
    if (!self->match_counts || *problem)
        return RS_OK;
    return set_aside(problem, self, rs_match_counts_add(self->match_counts, record, err));
}

static void conclude(tester *self)
{
    snapshot *result = self->result;
    rs_map_trial *maps = NULL;
    for (const table_test *table = self->root; table; table = table->next) {
        for (size_t i = 0; i < table->map_count; i++) {
            maps = rs_arena_append(&result->arena, maps, result->public.map_count, sizeof *maps);
            maps[result->public.map_count++] = rs_map_test_finish(&table->maps[i]);
        }
    }
    result->public.maps = maps;
    rs_map_trial *derives = rs_arena_array(&result->arena, self->derive_count, sizeof *derives);
    for (size_t i = 0; i < self->derive_count; i++)
        derives[i] = rs_map_test_finish(&self->derives[i]);
    result->public.derives = derives;
    result->public.derive_count = self->derive_count;
    result->public.rules = self->rules;
    result->public.rule_count = self->rule_count;
    result->public.rows = self->sampler.rows;
    result->public.complete = self->sampler.complete;
}

static rs_status try_job(tester *self, uint64_t max_rows)
{
    const rs_element *target = rs_element_child(rs_job_root(self->job), "target");
    const rs_element *match = rs_element_child(target, "match");
    snapshot *result = self->result;
    rs_status status = open_source(self);
    if (status == RS_OK && match) {
        result->public.match = &result->match;
        status = set_aside(&result->match.problem, self, open_match_counts(self, match, max_rows));
    }
    if (status == RS_OK)
        status = bind_derives(self);
    if (status == RS_OK)
        status = bind_rules(self);
    if (status == RS_OK)
        status = bind_table(&self->root, self, target, &self->context.spec->target);
    if (status == RS_OK)
        status = rs_sampler_each(&self->sampler, max_rows, try_record, self, self->err);
    /* Damage is the profile's to report; the rows before it have been tried. */
    if (status == RS_EDATA && self->root)
        status = RS_OK;
    if (status == RS_OK)
        conclude(self);
    return status;
}

rs_status rs_trial_run(rs_trial **out, const rs_job *job, uint64_t max_rows, rs_monitor *monitor,
                       rs_error *err)
{
    tester self = {
        .result = rs_alloc(1, sizeof(snapshot)), .job = job, .monitor = monitor, .err = err};
    self.last = &self.root;
    rs_context_set_keywords(&self.context);
    rs_status status = rs_spec_new_partial(&self.context.spec, job, err);
    if (status == RS_OK)
        status = rs_sampler_connect(&self.context.store, self.context.spec, NULL, monitor, err);
    if (status == RS_OK)
        status = try_job(&self, max_rows);
    rs_match_counts_close(self.match_counts);
    rs_sampler_close(&self.sampler);
    rs_store_close(self.blank);
    rs_store_close(self.context.store);
    rs_spec_free(self.context.spec);
    rs_arena_free(&self.context.arena);
    rs_arena_free(&self.scratch);
    *out = status == RS_OK ? &self.result->public : NULL;
    if (status != RS_OK)
        rs_trial_free(&self.result->public);
    return status;
}

void rs_trial_free(rs_trial *trial)
{
    if (trial)
        rs_arena_free(&((snapshot *)trial)->arena);
    free(trial);
}

/* Try a job's derived fields, rules, mappings and qualification on its source. */
#include "advise/trial/tester.h"
#include "base/text.h"
#include "engine/transform/derive.h"
#include "engine/transform/validate.h"
#include "value/unicode.h"

static void try_item(rs_tester *self, const rs_table_test *table, const rs_item *item,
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

static void try_derives(rs_tester *self, const rs_record *record)
{
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    for (size_t i = 0; i < self->derive_count; i++)
        if (!self->derives[i].result.problem)
            rs_map_test_add(&self->derives[i], &scope, record->line, &self->result->arena);
}

static void try_rules(rs_tester *self, const rs_record *record)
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

static bool is_filtered_out(rs_tester *self, const rs_record *record)
{
    const rs_expr *filter = self->context.spec->filter;
    rs_scope scope = rs_context_scope(&self->context, &self->scratch, self->err);
    rs_scope_enter_record(&scope, record);
    bool wanted = true;
    return filter && !(rs_expr_uses(filter) & RS_USES_LOOKUP) &&
           rs_expr_test(&wanted, filter, &scope) == RS_OK && !wanted;
}

/* A row that is deleted or skipped has no values converted. */
static bool flows_past(rs_tester *self, const rs_record *record)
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
    rs_tester *self = user_data;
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
    return rs_tester_set_aside(problem, self, rs_match_counts_add(self->match_counts, record, err));
}

static void conclude(rs_tester *self)
{
    rs_trial_snapshot *result = self->result;
    rs_map_trial *maps = NULL;
    for (const rs_table_test *table = self->root; table; table = table->next) {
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

static rs_status try_job(rs_tester *self, uint64_t max_rows)
{
    rs_status status = rs_tester_bind(self, max_rows);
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
    rs_tester self = {.result = rs_alloc(1, sizeof(rs_trial_snapshot)),
                      .job = job,
                      .monitor = monitor,
                      .err = err};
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
        rs_arena_free(&((rs_trial_snapshot *)trial)->arena);
    free(trial);
}

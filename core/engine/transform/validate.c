/* The job's rules: judge a row by them, and count the rows that break each. */
#include "engine/transform/validate.h"

#include "engine/bind/qualification.h"

#include <inttypes.h>

rs_status rs_rule_judge(rs_verdict *out, const rs_rule_spec *rule, rs_scope *scope)
{
    bool holds = false;
    scope->must_find = false;
    const rs_status status = rs_expr_test(&holds, rule->test, scope);
    *out = status != RS_OK ? RS_RULE_UNKNOWN : holds ? RS_RULE_HOLDS : RS_RULE_BROKEN;
    return status == RS_EROW ? RS_OK : status;
}

/* The first field of a rule that has just one. */
static const rs_expr *field_of(const rs_expr *expr)
{
    if (expr->op == RS_OP_FIELD || expr->op == RS_OP_DERIVED)
        return expr;
    const rs_expr *field = NULL;
    for (size_t i = 0; !field && i < expr->arg_count; i++)
        field = field_of(expr->args[i]);
    return field;
}

/* The cause names the rule, so that rejects are grouped by it. */
static rs_reject_reason describe(const rs_rule_spec *rule, rs_verdict verdict, rs_scope *scope)
{
    rs_arena *arena = scope->arena;
    rs_reject_reason reason = scope->reason;
    if (verdict == RS_RULE_UNKNOWN) {
        reason.cause = rs_arena_format(arena, "the rule \"%s\" cannot be checked: %s", rule->name,
                                       reason.cause);
        return reason;
    }
    reason =
        (rs_reject_reason){.cause = rs_arena_format(arena, "breaks the rule \"%s\"", rule->name),
                           .field = rs_expr_sole_field(rule->test)};
    /* The rule may not have needed its field, which then may have no value. */
    if (reason.field && rs_expr_eval(&reason.value, field_of(rule->test), scope) != RS_OK)
        reason.value = (rs_value){.kind = RS_NULL};
    return reason;
}

static void name_the_others(rs_reject_reason *reason, const rs_row *row, size_t cause,
                            const rs_spec *spec, rs_arena *arena)
{
    rs_buffer names = {0};
    for (size_t i = 0; i < spec->rule_count; i++)
        if (i != cause && row->verdicts[i] != RS_RULE_HOLDS)
            rs_buffer_format(&names, "%s\"%s\"", names.length ? ", " : "", spec->rules[i].name);
    if (names.length)
        reason->detail =
            rs_arena_format(arena, "%s%salso breaks %s", reason->detail ? reason->detail : "",
                            reason->detail ? "; " : "", rs_buffer_string(&names));
    rs_buffer_free(&names);
}

rs_status rs_row_validate(rs_row *row, const rs_spec *spec, rs_scope *scope)
{
    rs_reject_reason reason = {0};
    size_t cause = 0;
    row->verdicts = NULL;
    for (size_t i = 0; i < spec->rule_count; i++) {
        const rs_rule_spec *rule = &spec->rules[i];
        rs_verdict verdict;
        const rs_status status = rs_rule_judge(&verdict, rule, scope);
        if (status != RS_OK)
            return status;
        if (verdict == RS_RULE_HOLDS)
            continue;
        if (!row->verdicts)
            row->verdicts = rs_arena_array(scope->arena, spec->rule_count, sizeof *row->verdicts);
        row->verdicts[i] = verdict;
        if (!reason.cause && (verdict == RS_RULE_UNKNOWN || rule->otherwise != RS_ELSE_WARN)) {
            reason = describe(rule, verdict, scope);
            cause = i;
        }
    }
    if (!reason.cause)
        return RS_OK;
    name_the_others(&reason, row, cause, spec, scope->arena);
    scope->reason = reason;
    return RS_EROW;
}

void rs_rule_counts_init(rs_rule_counts *counts, rs_context *context)
{
    const rs_spec *spec = context->spec;
    counts->committed =
        rs_arena_array(&context->arena, spec->rule_count, sizeof *counts->committed);
    counts->seen = rs_arena_array(&context->arena, spec->rule_count, sizeof *counts->seen);
    for (size_t i = 0; i < spec->rule_count; i++)
        counts->committed[i].name = spec->rules[i].name;
}

static rs_status stop(const rs_row *row, const rs_rule_spec *rule, rs_error *err)
{
    rs_error_set(err, RS_EDATA, NULL, "correct the row, or change the rule's \"else\"",
                 "the row breaks the rule \"%s\", which stops the run", rule->name);
    rs_error_locate(err, row->record->origin->name, row->record->line);
    return RS_EDATA;
}

rs_status rs_rule_counts_add(rs_rule_counts *counts, const rs_row *row, rs_context *context,
                             rs_error *err)
{
    assert(row->decided && row->verdicts);
    /* Such a row has been judged only if it was converted ahead of its turn. */
    if (row->outcome == RS_SUPERSEDED || row->outcome == RS_RESUMED)
        return RS_OK;
    for (size_t i = 0; i < context->spec->rule_count; i++) {
        const rs_rule_spec *rule = &context->spec->rules[i];
        const bool is_broken = row->verdicts[i] == RS_RULE_BROKEN;
        if (is_broken && rule->otherwise == RS_ELSE_STOP)
            return stop(row, rule, err);
        if (is_broken && rule->otherwise == RS_ELSE_WARN && !counts->seen[i])
            rs_context_notice(context, RS_NOTICE_WARNING,
                              "%s:%" PRIu64 ": the first row that breaks the rule \"%s\"",
                              row->record->origin->name, row->record->line, rule->name);
        counts->seen[i] += row->verdicts[i] != RS_RULE_HOLDS;
    }
    return RS_OK;
}

void rs_rule_counts_commit(rs_rule_counts *counts, const rs_spec *spec)
{
    for (size_t i = 0; i < spec->rule_count; i++)
        counts->committed[i].rows = counts->seen[i];
}

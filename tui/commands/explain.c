/* `rowsmith explain`: show how one source row is handled. */
#include "commands/command.h"
#include "commands/output.h"

#include <inttypes.h>

static void column_json(struct json *json, const rs_explained_column *column)
{
    json_object(json, NULL);
    json_string(json, "column", column->column);
    json_string(json, "formula", column->formula);
    json_string(json, "type", column->type);
    json_text(json, "converted", column->converted);
    json_text(json, "stored", column->stored);
    json_string(json, "problem", column->problem);
    json_bool(json, "differs", column->differs);
    json_bool(json, "compared", column->compared);
    json_end(json);
}

static void shaping_json(struct json *json, const rs_explanation *explanation)
{
    json_array(json, "derived");
    for (size_t i = 0; i < explanation->derive_count; i++) {
        const rs_explained_derive *derive = &explanation->derives[i];
        json_object(json, NULL);
        json_string(json, "name", derive->name);
        json_string(json, "formula", derive->formula);
        json_text(json, "value", derive->value);
        json_string(json, "problem", derive->problem);
        json_end(json);
    }
    json_end(json);
    json_array(json, "rules");
    for (size_t i = 0; i < explanation->rule_count; i++) {
        const rs_explained_rule *rule = &explanation->rules[i];
        json_object(json, NULL);
        json_string(json, "name", rule->name);
        json_string(json, "condition", rule->condition);
        json_string(json, "else", rule->otherwise);
        json_bool(json, "holds", rule->holds);
        json_string(json, "problem", rule->problem);
        json_end(json);
    }
    json_end(json);
}

static void explanation_json(struct json *json, const rs_explanation *explanation)
{
    json_object(json, NULL);
    json_string(json, "file", explanation->file);
    json_count(json, "line", explanation->line);
    json_string(json, "outcome", rs_outcome_name(explanation->outcome));
    json_string(json, "reason", explanation->reason);
    json_text(json, "record", explanation->record);
    json_object(json, "fields");
    for (size_t i = 0; i < explanation->field_count; i++)
        json_text(json, explanation->fields[i].name, explanation->fields[i].value);
    json_end(json);
    shaping_json(json, explanation);
    json_array(json, "columns");
    for (size_t i = 0; i < explanation->column_count; i++)
        column_json(json, &explanation->columns[i]);
    json_end(json);
    json_string(json, "qualification", explanation->qualification);
    json_string(json, "checksum", explanation->checksum);
    json_array(json, "matches");
    for (size_t i = 0; i < explanation->match_count; i++) {
        json_object(json, NULL);
        json_string(json, "key", explanation->matches[i].key);
        json_text(json, "checksum", explanation->matches[i].checksum);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void say_value(struct call *call, const char *indent, const char *name, rs_text value)
{
    if (value.bytes)
        say(call, "%s%s: \"%.*s\"", indent, name, (int)value.length, value.bytes);
    else
        say(call, "%s%s: NULL", indent, name);
}

static void say_derives(struct call *call, const rs_explanation *explanation)
{
    if (explanation->derive_count)
        say(call, "Derived fields:");
    for (size_t i = 0; i < explanation->derive_count; i++) {
        const rs_explained_derive *derive = &explanation->derives[i];
        if (derive->problem)
            say(call, "  %s cannot be worked out: %s", derive->name, derive->problem);
        else
            say_value(call, "  ", derive->name, derive->value);
    }
}

static void say_rules(struct call *call, const rs_explanation *explanation)
{
    if (explanation->rule_count)
        say(call, "Rules:");
    for (size_t i = 0; i < explanation->rule_count; i++) {
        const rs_explained_rule *rule = &explanation->rules[i];
        if (rule->problem)
            say(call, "  %s: cannot be checked: %s", rule->name, rule->problem);
        else if (rule->holds)
            say(call, "  %s: holds", rule->name);
        else
            say(call, "  %s: broken (%s)", rule->name, rule->otherwise);
    }
}

static void say_column(struct call *call, const rs_explained_column *column, bool matched)
{
    say(call, "  %s (%s) from %s%s%s", column->column, column->type, column->formula,
        column->differs ? ", differs" : "", column->compared ? "" : ", not compared");
    if (column->problem)
        say(call, "    source: %s", column->problem);
    else
        say_value(call, "    ", "source", column->converted);
    if (matched && (column->differs || column->problem))
        say_value(call, "    ", "stored", column->stored);
}

static void say_matches(struct call *call, const rs_explanation *explanation)
{
    if (explanation->qualification)
        say(call, "Qualification: %s", explanation->qualification);
    if (explanation->qualification && !explanation->match_count)
        say(call, "Matches no row");
    for (size_t i = 0; i < explanation->match_count; i++) {
        const rs_text checksum = explanation->matches[i].checksum;
        say(call, "Matches the row with %s", explanation->matches[i].key);
        if (checksum.bytes)
            say(call, "Stored checksum: %.*s", (int)checksum.length, checksum.bytes);
    }
    if (explanation->checksum)
        say(call, "Source checksum: %s", explanation->checksum);
}

static void report_explanation(void *context, const rs_explanation *explanation)
{
    struct call *call = context;
    explanation_json(&call->json, explanation);
    say(call, "%s:%" PRIu64 ": %.*s", explanation->file, explanation->line,
        (int)explanation->record.length, explanation->record.bytes);
    if (explanation->field_count)
        say(call, "Fields:");
    for (size_t i = 0; i < explanation->field_count; i++)
        say_value(call, "  ", explanation->fields[i].name, explanation->fields[i].value);
    say_derives(call, explanation);
    say_rules(call, explanation);
    if (explanation->column_count)
        say(call, "Columns:");
    for (size_t i = 0; i < explanation->column_count; i++)
        say_column(call, &explanation->columns[i], explanation->match_count > 0);
    say_matches(call, explanation);
    say(call, "Outcome: %s (%s)", rs_outcome_name(explanation->outcome), explanation->reason);
}

static rs_status explain(struct call *call, rs_error *err)
{
    const rs_run_options options = call_run_options(call);
    rs_job *job = NULL;
    json_array(&call->json, "rows");
    rs_status status = call_load_job(&job, call, err);
    if (status == RS_OK)
        status = rs_job_explain(job, &options, option_number(&call->args, OPT_LINE),
                                report_explanation, err);
    json_end(&call->json);
    rs_job_free(job);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "JOB",
    .summary = "Show what a run would do with one source row, and why",
    .details = "It previews the job up to that line, so the rows before it count, and\n"
               "changes nothing.",
    .options = JOB_OPTIONS | TAKES(OPT_LINE) | TAKES(OPT_IN_PLACE) | TAKES(OPT_READ_ONLY) |
               TAKES(OPT_RESTART) | TAKES(OPT_MEMORY),
    .required = TAKES(OPT_LINE),
    .run = explain,
};

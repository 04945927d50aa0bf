/* The end of a run or a preview, for people and for scripts. */
#include "commands/summary.h"

#include "commands/output.h"

#include <inttypes.h>

static void tables_json(struct json *json, const rs_summary *summary)
{
    const rs_table_count *tables = summary->tables;
    json_object(json, "tables");
    for (size_t i = 0; i < summary->table_count; i++)
        json_count(json, tables[i].table,
                   tables[i].inserted + tables[i].updated + tables[i].deleted);
    json_end(json);

    json_object(json, "writes");
    for (size_t i = 0; i < summary->table_count; i++) {
        json_object(json, tables[i].table);
        json_count(json, "inserted", tables[i].inserted);
        json_count(json, "updated", tables[i].updated);
        json_count(json, "deleted", tables[i].deleted);
        json_end(json);
    }
    json_end(json);
}

void summary_files_json(struct json *json, const rs_file_count *files, size_t count)
{
    json_array(json, "files");
    for (size_t i = 0; i < count; i++) {
        json_object(json, NULL);
        json_string(json, "path", files[i].path);
        json_count(json, "rows", files[i].rows);
        json_bool(json, "loaded", files[i].loaded);
        json_end(json);
    }
    json_end(json);
}

void summary_json(struct json *json, const rs_summary *summary, bool dry_run)
{
    json_bool(json, "dry_run", dry_run);
    json_count(json, "read", summary->read);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        json_count(json, rs_outcome_name(outcome), summary->counts[outcome]);
    json_count(json, "earlier_rejects", summary->earlier_rejects);
    json_count(json, "executions", summary->executions);
    json_count(json, "committed_line", summary->committed_line);
    json_real(json, "average_response_ms", summary->average_response_ms);
    json_real(json, "seconds", summary->seconds);
    json_string(json, "rejects_file", summary->rejects_path);
    tables_json(json, summary);
    summary_files_json(json, summary->files, summary->file_count);
    json_object(json, "broken_rules");
    for (size_t i = 0; i < summary->rule_count; i++)
        json_count(json, summary->rules[i].name, summary->rules[i].rows);
    json_end(json);
}

struct outcomes {
    char text[RS_OUTCOME_COUNT * sizeof ", 18446744073709551615 superseded"];
};

/* Such as ": 3 inserted, 1 rejected", to follow the number of rows read. Empty if that is 0. */
static struct outcomes list_outcomes(const rs_summary *summary)
{
    struct outcomes list = {""};
    size_t length = 0;
    for (rs_outcome outcome = 0; outcome < RS_VANISHED; outcome++) {
        if (summary->counts[outcome] > 0)
            length += (size_t)snprintf(list.text + length, sizeof list.text - length,
                                       "%s %" PRIu64 " %s", length ? "," : ":",
                                       summary->counts[outcome], rs_outcome_name(outcome));
    }
    return list;
}

static void say_tables(struct call *call, const rs_summary *summary)
{
    for (size_t i = 0; i < summary->table_count; i++) {
        const rs_table_count *table = &summary->tables[i];
        say(call, "  %s: %" PRIu64 " inserted, %" PRIu64 " updated, %" PRIu64 " deleted",
            table->table, table->inserted, table->updated, table->deleted);
    }
}

static void say_rules(struct call *call, const rs_summary *summary)
{
    for (size_t i = 0; i < summary->rule_count; i++) {
        const rs_rule_count *rule = &summary->rules[i];
        if (rule->rows > 0)
            say(call, "%" PRIu64 " row%s broke the rule \"%s\"", rule->rows, plural(rule->rows),
                rule->name);
    }
}

void summary_of_job(struct call *call, const char *name, const rs_summary *summary)
{
    say(call, "%s: %" PRIu64 " row%s read%s", name, summary->read, plural(summary->read),
        list_outcomes(summary).text);
    if (summary->rejects_path)
        say(call, "  Rejected rows are in %s", summary->rejects_path);
}

void summary_finished(struct call *call, const rs_summary *summary, bool dry_run)
{
    const uint64_t vanished = summary->counts[RS_VANISHED], earlier = summary->earlier_rejects;
    say(call, "%" PRIu64 " row%s read%s", summary->read, plural(summary->read),
        list_outcomes(summary).text);
    if (summary->table_count > 1)
        say_tables(call, summary);
    say_rules(call, summary);
    if (vanished > 0)
        say(call, "%" PRIu64 " stored row%s vanished from the source", vanished, plural(vanished));
    if (earlier > 0)
        say(call, "%" PRIu64 " row%s rejected before the interruption", earlier, plural(earlier));
    if (summary->rejects_path)
        say(call, "Rejected rows are in %s", summary->rejects_path);
    if (dry_run)
        say(call, "This was a preview: nothing was written.");
    else
        say(call, "Done in %.2f s.", summary->seconds);
}

void summary_stopped(struct call *call, const rs_summary *summary, bool dry_run)
{
    char *text = call->state_after_failure;
    const size_t size = sizeof call->state_after_failure;
    if (summary->rejects_path)
        remark(call, "Rejected rows are in %s", summary->rejects_path);
    const bool is_untouched = summary->read == 0 || (summary->read == summary->counts[RS_RESUMED] &&
                                                     !summary->committed_line);
    if (summary->in_doubt)
        snprintf(text, size,
                 "Stopped during a commit, which the server may have made. Before it, %" PRIu64
                 " row%s had been committed%s",
                 summary->read, plural(summary->read), list_outcomes(summary).text);
    else if (is_untouched && dry_run)
        snprintf(text, size, "The preview stopped. Nothing was written.");
    else if (is_untouched)
        snprintf(text, size, "Stopped. Nothing was committed.");
    else
        snprintf(text, size, "%s %" PRIu64 " row%s, through line %" PRIu64 "%s",
                 dry_run ? "The preview stopped. Nothing was written; a run would have committed"
                         : "Stopped, having committed",
                 summary->read, plural(summary->read), summary->committed_line,
                 list_outcomes(summary).text);
}

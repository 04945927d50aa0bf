/* Output about past runs and stored rows, shared by history, undo and verify. */
#include "commands/findings.h"

void past_run_json(struct json *json, const rs_past_run *run)
{
    json_string(json, "started", run->started);
    json_string(json, "source", run->source);
    json_count(json, "inserted", run->inserted);
    json_count(json, "updated", run->updated);
    json_count(json, "deleted", run->deleted);
    json_bool(json, "finished", run->finished);
    json_bool(json, "undone", run->undone);
}

const char *finding_word(rs_finding_kind kind)
{
    static const char *const words[] = {
        [RS_FINDING_REMOVED] = "remove",   [RS_FINDING_REVERTED] = "revert",
        [RS_FINDING_RESTORED] = "restore", [RS_FINDING_CONFLICT] = "conflict",
        [RS_FINDING_DRIFTED] = "drifted",
    };
    return words[kind];
}

void finding_json(struct json *json, const rs_finding *finding)
{
    json_object(json, NULL);
    json_string(json, "kind", finding_word(finding->kind));
    json_string(json, "table", finding->table);
    json_string(json, "key", finding->key);
    if (finding->reason)
        json_string(json, "reason", finding->reason);
    json_end(json);
}

/* Add up the summaries of a sequence's jobs. Tables and rules of one name are counted together. */
#include "engine/report/summary_total.h"

#include <string.h>

static void add_table(rs_summary *total, const rs_table_count *part, rs_arena *arena)
{
    rs_table_count *tables = (rs_table_count *)total->tables;
    size_t at = 0;
    while (at < total->table_count && strcmp(tables[at].table, part->table) != 0)
        at++;
    if (at == total->table_count)
        total->tables = tables = rs_arena_append(arena, tables, total->table_count++, sizeof *part);
    tables[at].table = part->table;
    tables[at].inserted += part->inserted;
    tables[at].updated += part->updated;
    tables[at].deleted += part->deleted;
}

static void add_rule(rs_summary *total, const rs_rule_count *part, rs_arena *arena)
{
    rs_rule_count *rules = (rs_rule_count *)total->rules;
    size_t at = 0;
    while (at < total->rule_count && strcmp(rules[at].name, part->name) != 0)
        at++;
    if (at == total->rule_count)
        total->rules = rules = rs_arena_append(arena, rules, total->rule_count++, sizeof *part);
    rules[at].name = part->name;
    rules[at].rows += part->rows;
}

static void add_file(rs_summary *total, const rs_file_count *part, rs_arena *arena)
{
    rs_file_count *files =
        rs_arena_append(arena, (void *)total->files, total->file_count, sizeof *part);
    files[total->file_count++] = *part;
    total->files = files;
}

void rs_summary_total_add(rs_summary *total, const rs_summary *part, rs_arena *arena)
{
    total->read += part->read;
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        total->counts[outcome] += part->counts[outcome];
    total->earlier_rejects += part->earlier_rejects;
    total->executions |= part->executions > 0;
    total->average_response_ms += part->average_response_ms;
    for (size_t i = 0; i < part->table_count; i++)
        add_table(total, &part->tables[i], arena);
    for (size_t i = 0; i < part->rule_count; i++)
        add_rule(total, &part->rules[i], arena);
    for (size_t i = 0; i < part->file_count; i++)
        add_file(total, &part->files[i], arena);
}

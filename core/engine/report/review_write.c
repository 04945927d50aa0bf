/* Reduce a line of a changes file to a sorted list of statements, such as
 * `changes name from "a" to "b"`, and to their digest. */
#include "engine/report/review_write.h"

#include "base/text.h"
#include "value/json.h"

typedef struct {
    rs_text outcome, key, changes, table, job, children, other_matches, digests;
} members;

static const char *string_of(rs_text json, rs_arena *arena)
{
    const rs_value value =
        json.length && *json.bytes == '"' ? rs_json_string(json, arena) : (rs_value){0};
    return value.kind == RS_TEXT ? rs_arena_copy(arena, value.bytes, value.length) : "";
}

/* A member that is absent, or not of the type that `bracket` opens, has no entries. */
static rs_text entries_of(rs_text json, char bracket)
{
    return json.length && *json.bytes == bracket ? json : rs_text_of("[]");
}

static members members_of(rs_text object, rs_arena *arena)
{
    members found = {0};
    const struct {
        const char *name;
        rs_text *value;
    } wanted[] = {{"outcome", &found.outcome}, {"key", &found.key},
                  {"changes", &found.changes}, {"table", &found.table},
                  {"job_number", &found.job},  {"children", &found.children},
                  {"sha256", &found.digests},  {"other_matches", &found.other_matches}};
    rs_json_entry entry;
    for (rs_text rest = entries_of(object, '{'); rs_json_next(&entry, &rest);) {
        const char *name = string_of(entry.name, arena);
        for (size_t i = 0; i < RS_COUNT(wanted); i++)
            if (strcmp(name, wanted[i].name) == 0)
                *wanted[i].value = entry.value;
    }
    return found;
}

static const char *verb_of(const members *line, rs_arena *arena)
{
    static const char *const verbs[RS_OUTCOME_COUNT] = {[RS_INSERTED] = "inserts",
                                                        [RS_UPDATED] = "updates",
                                                        [RS_DELETED] = "deletes",
                                                        [RS_VANISHED] = "treats as vanished"};
    const char *name = string_of(line->outcome, arena);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        if (strcmp(name, rs_outcome_name(outcome)) == 0)
            return verbs[outcome];
    return NULL;
}

static void add_value(rs_buffer *out, rs_text json, const rs_review_column *column, rs_arena *arena)
{
    const rs_value string = *json.bytes == '"' ? rs_json_string(json, arena) : (rs_value){0};
    char *end = NULL;
    if (column && column->looks_up_key) {
        const char *digits = rs_arena_copy(arena, json.bytes, json.length);
        const char *number = string.kind == RS_TEXT ? string_of(json, arena) : digits;
        if (strtoll(number, &end, 10) > column->highest && end > number && !*end) {
            rs_buffer_text(out, "a new key");
            return;
        }
    }
    if (string.kind == RS_TEXT)
        rs_buffer_json(out, rs_value_bytes(&string));
    else
        rs_buffer_add(out, json.bytes, json.length);
}

static const char *take_text(rs_review_parser *parser)
{
    const rs_text text = rs_buffer_view(&parser->text);
    parser->text.length = 0;
    return rs_arena_copy(&parser->passing, text.bytes, text.length);
}

/* A child's key counts as its columns do. The target's always counts. */
static const char *describe_row(rs_review_parser *parser, size_t job, const char *table,
                                rs_text key)
{
    rs_buffer *out = &parser->text;
    rs_buffer_format(out, table ? "the row of %s" : "the row%s", table ? table : "");
    const char *joint = " with ";
    rs_json_entry entry;
    for (rs_text rest = entries_of(key, '{'); rs_json_next(&entry, &rest); joint = ", ") {
        const char *name = string_of(entry.name, &parser->passing);
        const rs_review_column *column = rs_review_columns_find(parser->columns[job], table, name);
        rs_buffer_format(out, "%s%s = ", joint, name);
        add_value(out, entry.value, table ? column : NULL, &parser->passing);
    }
    return take_text(parser);
}

static void add_statement(rs_review_write *write, const char *statement, rs_arena *arena)
{
    write->statements =
        rs_arena_append(arena, (void *)write->statements, write->count, sizeof statement);
    write->statements[write->count++] = statement;
}

/* A statement for each column that counts, in an object of [old, new] pairs. */
static void add_changes(rs_review_write *write, rs_review_parser *parser, const char *table,
                        rs_text changes, const char *what)
{
    rs_arena *arena = &parser->passing;
    rs_json_entry entry, value;
    for (rs_text rest = entries_of(changes, '{'); rs_json_next(&entry, &rest);) {
        const char *name = string_of(entry.name, arena);
        const rs_review_column *column =
            rs_review_columns_find(parser->columns[write->job], table, name);
        if (column && column->ignored)
            continue;
        rs_buffer_format(&parser->text, "changes %s%s", what, name);
        const char *joint = " from ";
        for (rs_text pair = entries_of(entry.value, '['); rs_json_next(&value, &pair);
             joint = " to ") {
            rs_buffer_text(&parser->text, joint);
            add_value(&parser->text, value.value, column, arena);
        }
        add_statement(write, take_text(parser), arena);
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_statements(rs_review_write *write)
{
    if (write->count)
        qsort((void *)write->statements, write->count, sizeof *write->statements, by_text);
}

static void add_columns(rs_review_write *write, rs_review_parser *parser, const char *table,
                        const members *line)
{
    add_changes(write, parser, table, line->changes, "");
    add_changes(write, parser, table, line->digests, "the SHA-256 of ");
}

const char *rs_review_describe(rs_review_parser *parser, const rs_review_write *write)
{
    rs_buffer_format(&parser->text, "%s %s", write->verb, write->row);
    for (size_t i = 0; i < write->count; i++)
        rs_buffer_format(&parser->text, "%s%s", i ? ", " : " and ", write->statements[i]);
    return take_text(parser);
}

/* One statement for each further row that the source row writes. */
static void add_further_rows(rs_review_write *write, rs_review_parser *parser, rs_text rows)
{
    rs_arena *arena = &parser->passing;
    rs_json_entry entry;
    for (rs_text rest = entries_of(rows, '['); rs_json_next(&entry, &rest);) {
        const members line = members_of(entry.value, arena);
        const char *table = line.table.length ? string_of(line.table, arena) : NULL;
        const char *verb = verb_of(&line, arena);
        rs_review_write further = {.job = write->job,
                                   .row = table ? describe_row(parser, write->job, table, line.key)
                                                : "another match",
                                   .verb = verb ? verb : "writes"};
        add_columns(&further, parser, table, &line);
        sort_statements(&further);
        add_statement(write, rs_review_describe(parser, &further), arena);
    }
}

static rs_digest digest_of(const rs_review_write *write, rs_buffer *text)
{
    rs_buffer_format(text, "%zu %s %s", write->job, write->verb, write->row);
    for (size_t i = 0; i < write->count; i++)
        rs_buffer_add(text, write->statements[i], strlen(write->statements[i]) + 1);
    const rs_digest digest = rs_digest_of(rs_buffer_view(text));
    text->length = 0;
    return digest;
}

const char *rs_review_parse(rs_review_write *out, rs_review_parser *parser, rs_text json)
{
    rs_arena *arena = &parser->passing;
    rs_arena_reset(arena);
    *out = (rs_review_write){0};
    const members line = members_of(json, arena);
    if (!line.outcome.length)
        return "it has no outcome";
    if (parser->numbered != (line.job.length > 0))
        return parser->numbered ? "it is one job's, not a sequence's" : "it is a sequence's";
    if (parser->numbered)
        out->job = strtoul(rs_arena_copy(arena, line.job.bytes, line.job.length), NULL, 10) - 1;
    if (out->job >= parser->job_count)
        return "the sequence has no job of that number";
    if (!(out->verb = verb_of(&line, arena)))
        return NULL;
    out->row = describe_row(parser, out->job, NULL, line.key);
    add_columns(out, parser, NULL, &line);
    add_further_rows(out, parser, line.children);
    add_further_rows(out, parser, line.other_matches);
    sort_statements(out);
    out->digest = digest_of(out, &parser->text);
    return NULL;
}

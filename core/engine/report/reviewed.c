/* --reviewed. Each write, in the file and in the run, is reduced to a sorted list of statements,
 * such as `changes name from "a" to "b"`. The file's are counted by digest in a key map, so it may
 * be of any size. Its lines are kept on a spool, and read again only to describe a difference. */
#include "engine/report/reviewed.h"

#include "base/monitor.h"
#include "base/text.h"
#include "engine/report/review_columns.h"
#include "scratch/keymap.h"
#include "scratch/spool.h"
#include "value/json.h"

#include <inttypes.h>
#include <stdio.h>

static const char review_again[] = "preview again with --changes, and review that file";

struct rs_review {
    const char *path;
    rs_monitor *monitor;
    bool numbered;
    size_t job_count;
    const rs_review_column **columns; /* By job. */
    rs_keymap *unmade;                /* By a write's digest: how many more times it is due. */
    uint64_t unmade_count;
    rs_spool *lines; /* Each is its number in the file, and then its text. */
    rs_arena arena, passing;
    rs_buffer text;
};

/* What a line says of a row. */
typedef struct {
    size_t job;
    const char *row;  /* Its key, or "the row". */
    const char *verb; /* NULL if it is not written. */
    const char **statements;
    size_t count;
    rs_digest digest;
} row_write;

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

static const char *take_text(rs_review *review)
{
    const rs_text text = rs_buffer_view(&review->text);
    review->text.length = 0;
    return rs_arena_copy(&review->passing, text.bytes, text.length);
}

/* A child's key counts as its columns do. The target's always counts. */
static const char *describe_row(rs_review *review, size_t job, const char *table, rs_text key)
{
    rs_buffer *out = &review->text;
    rs_buffer_format(out, table ? "the row of %s" : "the row%s", table ? table : "");
    const char *joint = " with ";
    rs_json_entry entry;
    for (rs_text rest = entries_of(key, '{'); rs_json_next(&entry, &rest); joint = ", ") {
        const char *name = string_of(entry.name, &review->passing);
        const rs_review_column *column = rs_review_columns_find(review->columns[job], table, name);
        rs_buffer_format(out, "%s%s = ", joint, name);
        add_value(out, entry.value, table ? column : NULL, &review->passing);
    }
    return take_text(review);
}

static void add_statement(row_write *write, const char *statement, rs_arena *arena)
{
    write->statements =
        rs_arena_append(arena, (void *)write->statements, write->count, sizeof statement);
    write->statements[write->count++] = statement;
}

/* A statement for each column that counts, in an object of [old, new] pairs. */
static void add_changes(row_write *write, rs_review *review, const char *table, rs_text changes,
                        const char *what)
{
    rs_arena *arena = &review->passing;
    rs_json_entry entry, value;
    for (rs_text rest = entries_of(changes, '{'); rs_json_next(&entry, &rest);) {
        const char *name = string_of(entry.name, arena);
        const rs_review_column *column =
            rs_review_columns_find(review->columns[write->job], table, name);
        if (column && column->ignored)
            continue;
        rs_buffer_format(&review->text, "changes %s%s", what, name);
        const char *joint = " from ";
        for (rs_text pair = entries_of(entry.value, '['); rs_json_next(&value, &pair);
             joint = " to ") {
            rs_buffer_text(&review->text, joint);
            add_value(&review->text, value.value, column, arena);
        }
        add_statement(write, take_text(review), arena);
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_statements(row_write *write)
{
    if (write->count)
        qsort((void *)write->statements, write->count, sizeof *write->statements, by_text);
}

static void add_columns(row_write *write, rs_review *review, const char *table, const members *line)
{
    add_changes(write, review, table, line->changes, "");
    add_changes(write, review, table, line->digests, "the SHA-256 of ");
}

static const char *describe_write(rs_review *review, const row_write *write)
{
    rs_buffer_format(&review->text, "%s %s", write->verb, write->row);
    for (size_t i = 0; i < write->count; i++)
        rs_buffer_format(&review->text, "%s%s", i ? ", " : " and ", write->statements[i]);
    return take_text(review);
}

/* One statement for each further row that the source row writes. */
static void add_further_rows(row_write *write, rs_review *review, rs_text rows)
{
    rs_arena *arena = &review->passing;
    rs_json_entry entry;
    for (rs_text rest = entries_of(rows, '['); rs_json_next(&entry, &rest);) {
        const members line = members_of(entry.value, arena);
        const char *table = line.table.length ? string_of(line.table, arena) : NULL;
        const char *verb = verb_of(&line, arena);
        row_write further = {.job = write->job,
                             .row = table ? describe_row(review, write->job, table, line.key)
                                          : "another match",
                             .verb = verb ? verb : "writes"};
        add_columns(&further, review, table, &line);
        sort_statements(&further);
        add_statement(write, describe_write(review, &further), arena);
    }
}

static rs_digest digest_of(const row_write *write, rs_buffer *text)
{
    rs_buffer_format(text, "%zu %s %s", write->job, write->verb, write->row);
    for (size_t i = 0; i < write->count; i++)
        rs_buffer_add(text, write->statements[i], strlen(write->statements[i]) + 1);
    const rs_digest digest = rs_digest_of(rs_buffer_view(text));
    text->length = 0;
    return digest;
}

/* `json` is well-formed. Gives why it is no line of this run's changes file, or NULL. */
static const char *parse(row_write *out, rs_review *review, rs_text json)
{
    rs_arena *arena = &review->passing;
    rs_arena_reset(arena);
    *out = (row_write){0};
    const members line = members_of(json, arena);
    if (!line.outcome.length)
        return "it has no outcome";
    if (review->numbered != (line.job.length > 0))
        return review->numbered ? "it is one job's, not a sequence's" : "it is a sequence's";
    if (review->numbered)
        out->job = strtoul(rs_arena_copy(arena, line.job.bytes, line.job.length), NULL, 10) - 1;
    if (out->job >= review->job_count)
        return "the sequence has no job of that number";
    if (!(out->verb = verb_of(&line, arena)))
        return NULL;
    out->row = describe_row(review, out->job, NULL, line.key);
    add_columns(out, review, NULL, &line);
    add_further_rows(out, review, line.children);
    add_further_rows(out, review, line.other_matches);
    sort_statements(out);
    out->digest = digest_of(out, &review->text);
    return NULL;
}

/* Half a digest tells writes apart as surely, and more of them fit in memory. */
static rs_key key_of(const row_write *write)
{
    return rs_key_of((rs_text){(const char *)write->digest.bytes, RS_DIGEST_BYTES / 2});
}

static rs_status times_due(uint64_t *out, rs_review *review, const row_write *write, rs_error *err)
{
    rs_text stored;
    const rs_status status = rs_keymap_get(&stored, review->unmade, key_of(write), err);
    *out = 0;
    if (status == RS_OK && stored.bytes)
        memcpy(out, stored.bytes, sizeof *out);
    return status;
}

static rs_status set_due(rs_review *review, const row_write *write, uint64_t times, rs_error *err)
{
    return rs_keymap_put(review->unmade, key_of(write), (rs_text){(char *)&times, sizeof times},
                         err);
}

static rs_status expect(rs_review *review, rs_text json, uint64_t number, rs_error *err)
{
    row_write write;
    const char *trouble = rs_json_parse_whole(&(rs_json_parser){0}, json);
    if (trouble || (trouble = parse(&write, review, json))) {
        rs_error_set(err, RS_EJOB, NULL, "give --reviewed the file that preview --changes wrote",
                     "this is not a line of the run's changes file: %s", trouble);
        rs_error_locate(err, review->path, number);
        return RS_EJOB;
    }
    if (!write.verb)
        return RS_OK;
    uint64_t due = 0;
    review->unmade_count++;
    rs_buffer_varint(&review->text, number);
    rs_buffer_add(&review->text, json.bytes, json.length);
    rs_status status = rs_spool_add(review->lines, rs_buffer_view(&review->text), err);
    review->text.length = 0;
    if (status == RS_OK)
        status = times_due(&due, review, &write, err);
    return status == RS_OK ? set_due(review, &write, due + 1, err) : status;
}

static rs_status read_file(rs_review *review, rs_error *err)
{
    static const char mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(review->path, "re");
    if (!file)
        return rs_fail_errno(err, RS_EJOB, review->path, "open the reviewed changes");
    const char *activity = rs_monitor_announce(review->monitor, "reading the reviewed changes");
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    rs_status status = RS_OK;
    for (uint64_t number = 1; status == RS_OK && (length = getline(&line, &capacity, file)) > 0;
         number++) {
        const size_t skipped = strncmp(line, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
        rs_text json = {line + skipped, (size_t)length - skipped};
        rs_json_skip_space(&json);
        status = rs_monitor_check(review->monitor, err);
        if (status == RS_OK && json.length)
            status = expect(review, json, number, err);
    }
    if (status == RS_OK && !feof(file))
        status = rs_fail_errno(err, RS_EJOB, review->path, "read the reviewed changes");
    rs_monitor_announce(review->monitor, activity);
    free(line);
    (void)fclose(file);
    return status;
}

static rs_status refuse_scripts(const rs_spec *spec, rs_error *err)
{
    const rs_script_spec *script = spec->before ? spec->before : spec->after;
    if (!script)
        return RS_OK;
    return rs_fail(err, RS_EJOB, script->where, "remove it, or run without --reviewed",
                   "<%s> cannot be reviewed: the changes file does not show what it writes",
                   spec->before ? "before" : "after");
}

rs_status rs_review_open(rs_review **out, const char *path, rs_context *const *jobs, size_t count,
                         bool numbered, rs_error *err)
{
    const rs_run_options *options = &jobs[0]->options;
    rs_review *review = rs_alloc(1, sizeof *review);
    *review = (rs_review){.monitor = options->monitor,
                          .numbered = numbered,
                          .job_count = count,
                          .unmade = rs_keymap_new(options->memory_bytes / 8, 0),
                          .lines = rs_spool_new(options->memory_bytes / 128)};
    review->path = rs_arena_strdup(&review->arena, path);
    review->columns = rs_arena_array(&review->arena, count, sizeof(rs_review_column *));
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        status = refuse_scripts(jobs[i]->spec, err);
        if (status == RS_OK)
            status = rs_review_columns_list(&review->columns[i], jobs, i, &review->arena, err);
    }
    if (status == RS_OK)
        status = read_file(review, err);
    *out = status == RS_OK ? review : NULL;
    if (status != RS_OK)
        rs_review_close(review);
    return status;
}

void rs_review_close(rs_review *review)
{
    if (!review)
        return;
    rs_keymap_free(review->unmade);
    rs_spool_free(review->lines);
    rs_buffer_free(&review->text);
    rs_arena_free(&review->passing);
    rs_arena_free(&review->arena);
    free(review);
}

/* The file's first write that is still due; with `like`, the first of those to the same row.
 * RS_DONE if there is none. */
static rs_status find_unmade(row_write *out, uint64_t *number, rs_review *review,
                             const row_write *like, rs_error *err)
{
    rs_text entry;
    uint64_t due = 0;
    rs_status status = RS_OK;
    rs_spool_rewind(review->lines);
    while (status == RS_OK && !due &&
           (status = rs_spool_next(&entry, review->lines, err)) == RS_OK) {
        rs_text_varint(number, &entry);
        parse(out, review, entry);
        assert(out->verb);
        if (!like || (out->job == like->job && strcmp(out->row, like->row) == 0))
            status = times_due(&due, review, out, err);
    }
    return status;
}

/* The first statement of `write` that `other` does not make as often; or NULL. Both are sorted. */
static const char *first_extra(const row_write *write, const row_write *other)
{
    for (size_t i = 0, j = 0; i < write->count; i++, j++) {
        while (j < other->count && strcmp(other->statements[j], write->statements[i]) < 0)
            j++;
        if (j == other->count || strcmp(other->statements[j], write->statements[i]) != 0)
            return write->statements[i];
    }
    return NULL;
}

static rs_status fail_different(const rs_review *review, const row_write *made,
                                const row_write *due, uint64_t number, rs_error *err)
{
    if (made->verb != due->verb)
        return rs_fail(err, RS_EDATA, NULL, review_again,
                       "the run %s %.300s, but line %" PRIu64 " of %s %s it", made->verb, made->row,
                       number, review->path, due->verb);
    const char *ours = first_extra(made, due), *theirs = first_extra(due, made);
    return rs_fail(err, RS_EDATA, NULL, review_again,
                   "%.300s differs from what was reviewed\n  the run %.600s\n  line %" PRIu64
                   " of %s %.600s",
                   made->row, ours ? ours : "does not do this:", number, review->path,
                   theirs ? theirs : "does not");
}

static rs_status fail_unreviewed(rs_review *review, const row_write *made, rs_error *err)
{
    /* The search reuses the memory that `made` is in. */
    rs_arena kept = review->passing;
    review->passing = (rs_arena){0};
    row_write due;
    uint64_t number = 0;
    rs_status status = find_unmade(&due, &number, review, made, err);
    if (status == RS_OK)
        status = fail_different(review, made, &due, number, err);
    else if (status == RS_DONE)
        status = rs_fail(err, RS_EDATA, NULL, review_again, "the run %.900s, which is not in %s",
                         describe_write(review, made), review->path);
    rs_arena_free(&kept);
    return status;
}

rs_status rs_review_line(rs_review *review, rs_text line, rs_error *err)
{
    row_write write;
    uint64_t due = 0;
    parse(&write, review, line);
    const rs_status status = write.verb ? times_due(&due, review, &write, err) : RS_OK;
    if (status != RS_OK || !write.verb)
        return status;
    if (!due)
        return fail_unreviewed(review, &write, err);
    review->unmade_count--;
    return set_due(review, &write, due - 1, err);
}

rs_status rs_review_finish(rs_review *review, rs_error *err)
{
    if (!review->unmade_count)
        return RS_OK;
    row_write due;
    uint64_t number = 0;
    const rs_status status = find_unmade(&due, &number, review, NULL, err);
    assert(status != RS_DONE);
    if (status != RS_OK)
        return status;
    rs_error_set(err, RS_EDATA, NULL, review_again,
                 "this line %.900s, but the run does not; %" PRIu64 " reviewed write%s not made",
                 describe_write(review, &due), review->unmade_count,
                 review->unmade_count == 1 ? " is" : "s are");
    rs_error_locate(err, review->path, number);
    return RS_EDATA;
}

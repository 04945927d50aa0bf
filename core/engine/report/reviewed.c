/* --reviewed: compare each of a run's writes with a preview's changes file. The file's writes are
 * counted by digest in a key map, so it may be of any size. Its lines are kept in a spool, and read
 * again only to describe a difference. */
#include "engine/report/reviewed.h"

#include "base/monitor.h"
#include "base/text.h"
#include "engine/report/review_write.h"
#include "scratch/keymap.h"
#include "scratch/spool.h"
#include "value/json.h"

#include <inttypes.h>
#include <stdio.h>

static const char review_again[] = "preview again with --changes, and review that file";

struct rs_review {
    const char *path;
    rs_monitor *monitor;
    rs_review_parser parser;
    rs_keymap *unmade; /* By a write's digest: how many more times it is due. */
    uint64_t unmade_count;
    rs_spool *lines; /* Each is its number in the file, and then its text. */
    rs_arena arena;
    rs_buffer text;
};

/* Half a digest tells writes apart as surely, and more of them fit in memory. */
static rs_key key_of(const rs_review_write *write)
{
    return rs_key_of((rs_text){(const char *)write->digest.bytes, RS_DIGEST_BYTES / 2});
}

static rs_status times_due(uint64_t *out, rs_review *review, const rs_review_write *write,
                           rs_error *err)
{
    rs_text stored;
    const rs_status status = rs_keymap_get(&stored, review->unmade, key_of(write), err);
    *out = 0;
    if (status == RS_OK && stored.bytes)
        memcpy(out, stored.bytes, sizeof *out);
    return status;
}

static rs_status set_due(rs_review *review, const rs_review_write *write, uint64_t times,
                         rs_error *err)
{
    return rs_keymap_put(review->unmade, key_of(write), (rs_text){(char *)&times, sizeof times},
                         err);
}

static rs_status expect(rs_review *review, rs_text json, uint64_t number, rs_error *err)
{
    rs_review_write write;
    const char *trouble = rs_json_parse_whole(&(rs_json_parser){0}, json);
    if (trouble || (trouble = rs_review_parse(&write, &review->parser, json))) {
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
                          .parser = {.numbered = numbered, .job_count = count},
                          .unmade = rs_keymap_new(options->memory_bytes / 8, 0),
                          .lines = rs_spool_new(options->memory_bytes / 128)};
    review->path = rs_arena_strdup(&review->arena, path);
    review->parser.columns = rs_arena_array(&review->arena, count, sizeof(rs_review_column *));
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        status = refuse_scripts(jobs[i]->spec, err);
        if (status == RS_OK)
            status =
                rs_review_columns_list(&review->parser.columns[i], jobs, i, &review->arena, err);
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
    rs_buffer_free(&review->parser.text);
    rs_arena_free(&review->parser.passing);
    rs_arena_free(&review->arena);
    free(review);
}

/* The file's first write that is still due; with `like`, the first of those to the same row.
 * RS_DONE if there is none. */
static rs_status find_unmade(rs_review_write *out, uint64_t *number, rs_review *review,
                             const rs_review_write *like, rs_error *err)
{
    rs_text entry;
    uint64_t due = 0;
    rs_status status = RS_OK;
    rs_spool_rewind(review->lines);
    while (status == RS_OK && !due &&
           (status = rs_spool_next(&entry, review->lines, err)) == RS_OK) {
        rs_text_varint(number, &entry);
        rs_review_parse(out, &review->parser, entry);
        assert(out->verb);
        if (!like || (out->job == like->job && strcmp(out->row, like->row) == 0))
            status = times_due(&due, review, out, err);
    }
    return status;
}

/* The first statement of `write` that `other` does not make as often; or NULL. Both are sorted. */
static const char *first_extra(const rs_review_write *write, const rs_review_write *other)
{
    for (size_t i = 0, j = 0; i < write->count; i++, j++) {
        while (j < other->count && strcmp(other->statements[j], write->statements[i]) < 0)
            j++;
        if (j == other->count || strcmp(other->statements[j], write->statements[i]) != 0)
            return write->statements[i];
    }
    return NULL;
}

static rs_status fail_different(const rs_review *review, const rs_review_write *made,
                                const rs_review_write *due, uint64_t number, rs_error *err)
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

static rs_status fail_unreviewed(rs_review *review, const rs_review_write *made, rs_error *err)
{
    /* The search reuses the memory that `made` is in. */
    rs_arena kept = review->parser.passing;
    review->parser.passing = (rs_arena){0};
    rs_review_write due;
    uint64_t number = 0;
    rs_status status = find_unmade(&due, &number, review, made, err);
    if (status == RS_OK)
        status = fail_different(review, made, &due, number, err);
    else if (status == RS_DONE)
        status = rs_fail(err, RS_EDATA, NULL, review_again, "the run %.900s, which is not in %s",
                         rs_review_describe(&review->parser, made), review->path);
    rs_arena_free(&kept);
    return status;
}

rs_status rs_review_line(rs_review *review, rs_text line, rs_error *err)
{
    rs_review_write write;
    uint64_t due = 0;
    rs_review_parse(&write, &review->parser, line);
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
    rs_review_write due;
    uint64_t number = 0;
    const rs_status status = find_unmade(&due, &number, review, NULL, err);
    assert(status != RS_DONE);
    if (status != RS_OK)
        return status;
    rs_error_set(err, RS_EDATA, NULL, review_again,
                 "this line %.900s, but the run does not; %" PRIu64 " reviewed write%s not made",
                 rs_review_describe(&review->parser, &due), review->unmade_count,
                 review->unmade_count == 1 ? " is" : "s are");
    rs_error_locate(err, review->path, number);
    return RS_EDATA;
}

/* Try the fields that were guessed from a fixed-width file's first lines on all of its lines. */
#include "advise/draft/finder.h"
#include "advise/draft/subheading.h"
#include "base/text.h"
#include "source/body.h"
#include "source/cell_kind.h"
#include "source/fixed/pages.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MOST_TITLES = 16, LONGEST_CLOSING = 60 };

/* The lines of one kind. */
typedef struct {
    uint64_t first, count;
} tally;

typedef struct {
    const rs_source_spec *source;
    uint64_t skip_lines;
    uint64_t rows, malformed;    /* Of the lines that are no title, rule or total. */
    rs_text titles[MOST_TITLES]; /* Headings too. */
    size_t title_count;
    size_t longest; /* In characters. */
    tally headings; /* Those that `repeated-header` applies to. */
    tally repeats, totals, cuts;
    char total_label[LONGEST_CLOSING + 1]; /* The first total's. */
    const char *cut_field;                 /* At whose start the first cut is. */
    char closing[LONGEST_CLOSING + 1];     /* The last line, if it is a closing remark. */
    uint64_t last_line;
    rs_arena arena, scratch;
} findings;

static void count(tally *lines, uint64_t line)
{
    lines->first = lines->count++ ? lines->first : line;
}

/* What a title has on every page: all but its numbers and spacing. */
static rs_text wording(rs_text line, rs_arena *arena)
{
    char *kept = rs_arena_take(arena, line.length);
    size_t length = 0;
    for (size_t i = 0; i < line.length; i++)
        if (!isspace((unsigned char)line.bytes[i]) && !isdigit((unsigned char)line.bytes[i]))
            kept[length++] = line.bytes[i];
    return (rs_text){kept, length};
}

static bool is_title_or_rule(findings *found, rs_text line)
{
    const rs_text words = wording(line, &found->scratch);
    for (size_t i = 0; words.length && i < found->title_count; i++)
        if (rs_text_equal(words, found->titles[i]))
            return true;
    return rs_text_count(line, "-=_+ ") == line.length;
}

static bool is_ink(int32_t character)
{
    return character != ' ' && character != '\t';
}

/* The first field that starts inside a word, or NULL. */
static const char *measure(findings *found, rs_text line)
{
    const rs_source_spec *source = found->source;
    const char *cut_field = NULL;
    size_t column = 0, field = 1;
    for (int32_t before = ' '; line.length; column++) {
        const int32_t character = rs_text_next(&line);
        if (field < source->fixed_count && source->fixed[field].start == column) {
            if (!cut_field && is_ink(before) && is_ink(character))
                cut_field = source->fixed[field].name;
            field++;
        }
        if (is_ink(character))
            found->longest = rs_max(found->longest, column + 1);
        before = character;
    }
    return cut_field;
}

/* Such as "(3 rows affected)" and "END OF LIST". */
static bool is_closing_remark(rs_text line)
{
    return line.length <= LONGEST_CLOSING && !memmem(line.bytes, line.length, "  ", 2) &&
           rs_text_has_word(line, " row rows record records end ");
}

static rs_status keep_title(void *context, const rs_record *record, rs_error *err)
{
    (void)err;
    findings *found = context;
    if (record->line <= found->skip_lines && found->title_count < MOST_TITLES)
        found->titles[found->title_count++] = wording(record->raw, &found->arena);
    return RS_OK;
}

static void count_total(findings *found, rs_cells row)
{
    const rs_text label = rs_cells_label(row);
    if (!found->totals.count && label.length < sizeof found->total_label)
        memcpy(found->total_label, label.bytes, label.length);
    count(&found->totals, row.line);
}

static void count_row(findings *found, uint64_t line, const char *cut_field)
{
    found->rows++;
    if (!cut_field)
        return;
    found->cut_field = found->cuts.count ? found->cut_field : cut_field;
    count(&found->cuts, line);
}

static rs_status examine(void *context, const rs_record *record, rs_error *err)
{
    (void)err;
    findings *found = context;
    rs_arena_reset(&found->scratch);
    if (record->malformed && strcmp(record->malformed->cause, rs_repeated_title) == 0) {
        count(&found->headings, record->line);
        return RS_OK;
    }
    const rs_cells row = record->origin->layout->format->row(record, &found->scratch);
    const char *cut_field = measure(found, record->raw);
    const rs_text line = rs_text_trim(record->raw);
    const bool closes = (cut_field || record->malformed) && is_closing_remark(line);
    snprintf(found->closing, sizeof found->closing, "%.*s", closes ? (int)line.length : 0,
             line.bytes);
    found->last_line = record->line;
    if (is_title_or_rule(found, line)) {
        count(&found->repeats, record->line);
    } else if (rs_row_is_total(row)) {
        count_total(found, row);
    } else if (record->malformed) {
        found->malformed++;
    } else {
        count_row(found, record->line, cut_field);
    }
    return RS_OK;
}

/* Whether all were read. Whatever is wrong with the file is left for the profile to report. */
static bool visit_lines(findings *found, const rs_finder *f, rs_spec *spec, uint64_t most,
                        rs_status (*visit)(void *, const rs_record *, rs_error *))
{
    rs_sampler sampler = {0};
    rs_error unused;
    if (rs_sampler_open(&sampler, spec, (rs_source_options){.monitor = f->monitor}, &unused) ==
        RS_OK)
        (void)rs_sampler_each(&sampler, most, visit, found, &unused);
    const bool complete = sampler.complete;
    rs_sampler_close(&sampler);
    return complete;
}

static findings read_lines(const rs_finder *f, rs_spec *spec)
{
    findings found = {.source = &spec->source, .skip_lines = spec->source.skip_lines};
    spec->source.skip_lines = 0;
    visit_lines(&found, f, spec, MOST_TITLES, keep_title);
    spec->source.skip_lines = found.skip_lines;
    if (!visit_lines(&found, f, spec, f->max_rows, examine))
        *found.closing = '\0';
    rs_arena_free(&found.arena);
    rs_arena_free(&found.scratch);
    return found;
}

/* The pattern leaves out the text's counts, which change from file to file. */
static const char *pattern_for(const char *text, rs_arena *arena)
{
    const char *exact = rs_pattern_for_line(rs_text_of(text), arena);
    char *pattern = rs_arena_array(arena, strlen(exact) + 1, 1), *end = pattern;
    while (*exact) {
        const size_t digits = strspn(exact, "0123456789");
        *end++ = (char)(digits ? '%' : *exact);
        exact += rs_max(digits, 1);
    }
    return pattern;
}

static void ignore_closing(rs_finder *f, rs_spec *spec, findings *found)
{
    rs_finder_set(f, "ignore", spec->source.ignore = pattern_for(found->closing, &f->edit->arena));
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Line %" PRIu64 " looks like a closing note, and is not loaded.",
                       found->last_line);
    *found = read_lines(f, spec);
}

static void skip_headings(rs_finder *f, rs_spec *spec, const findings *found)
{
    spec->source.skips_repeated_header = true;
    rs_finder_set(f, "repeated-header", "skip");
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Line %" PRIu64 " repeats a title or a heading; such lines are not loaded.",
                       found->headings.first);
}

/* The pattern is tried, since rows may follow a total. */
static void find_footer(rs_finder *f, rs_spec *spec, findings *found)
{
    spec->source.footer = pattern_for(found->total_label, &f->edit->arena);
    const findings trial = read_lines(f, spec);
    if (trial.rows != found->rows || trial.malformed != found->malformed)
        return;
    rs_finder_set(f, "footer", spec->source.footer);
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Line %" PRIu64 " looks like a total that ends a page or the table; such "
                       "lines are not loaded.",
                       found->totals.first);
    *found = trial;
}

static void widen_last_field(rs_finder *f, const findings *found)
{
    const rs_fixed_field *last = &found->source->fixed[found->source->fixed_count - 1];
    if (found->longest + RS_LAST_FIELD_ROOM <= last->start + last->width)
        return;
    rs_element *field = rs_element_child(f->element, "field");
    while (rs_element_next(field, "field"))
        field = rs_element_next(field, "field");
    const size_t width = found->longest + RS_LAST_FIELD_ROOM - last->start;
    rs_draft_edit_set(f->edit, field, "width", rs_arena_format(&f->edit->arena, "%zu", width));
}

static void warn(rs_finder *f, tally lines, const char *what)
{
    const char *others =
        lines.count > 1
            ? rs_arena_format(&f->edit->arena, " (the first of %" PRIu64 ")", lines.count)
            : "";
    if (lines.count)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL, "Line %" PRIu64 "%s %s.", lines.first,
                           others, what);
}

void rs_check_fixed_lines(rs_finder *f, const rs_job *job)
{
    rs_spec *spec = NULL;
    if (rs_spec_new_partial(&spec, job, &(rs_error){0}) != RS_OK || !spec->source.fixed_count) {
        rs_spec_free(spec);
        return;
    }
    findings found = read_lines(f, spec);
    if (found.headings.count && !rs_element_get(f->element, "repeated-header"))
        skip_headings(f, spec, &found);
    if (*found.closing && !spec->source.ignore)
        ignore_closing(f, spec, &found);
    if (*found.total_label && !spec->source.footer)
        find_footer(f, spec, &found);
    widen_last_field(f, &found);
    warn(f, found.repeats,
         "looks like a title, a heading or a rule, but is read as a row. The source's `ignore` or "
         "a <filter> can leave it out");
    warn(f, found.totals,
         "looks like a total, but is read as a row. The source's `ignore` can leave it out");
    if (found.cut_field)
        warn(f, found.cuts,
             rs_arena_format(&f->edit->arena,
                             "has a value that is cut in two where \"%s\" starts. Check each "
                             "field's start and width",
                             found.cut_field));
    rs_spec_free(spec);
}

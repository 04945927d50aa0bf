/* Find the table in a text file or a workbook, and write into the job how it is to be read. */
#include "advise/draft/draft_edit.h"
#include "advise/draft/row_shapes.h"
#include "advise/draft/subheading.h"
#include "base/bounds.h"
#include "base/monitor.h"
#include "base/text.h"
#include "source/cell_kind.h"
#include "source/cells.h"
#include "source/header.h"
#include "source/looks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { FIRST_ROWS = 1000, ROWS_JUDGED = 100, SHEETS_TRIED = 10, LONG_PREAMBLE = 25 };

typedef struct {
    rs_draft_edit *edit;
    rs_element *element;
    rs_spec *spec; /* Its source is changed along with the element. */
    rs_monitor *monitor;
    uint64_t max_rows;
    size_t header_cells; /* On the header's line, or on the first row's if there is none. */
} finder;

/* The first rows of a file, titles and header too. */
typedef struct {
    rs_sampler sampler;
    rs_block block;
    const rs_layout *layout; /* NULL if the file could not be opened. */
    rs_cells *rows;
    size_t count;
} top;

static void close_top(top *first)
{
    rs_arena_free(&first->block.arena);
    rs_sampler_close(&first->sampler);
}

/* Whatever is wrong with the file is left for the profile to report. */
static top open_top(finder *f)
{
    top first = {0};
    rs_error unused;
    rs_source_spec *source = &f->spec->source;
    const int64_t header = source->header;
    source->header = RS_HEADER_NONE;
    rs_status status = rs_sampler_open(&first.sampler, f->spec,
                                       (rs_source_options){.monitor = f->monitor}, &unused);
    if (status == RS_OK) {
        first.layout = rs_source_describe(first.sampler.source)->origin->layout;
        status = rs_source_next(first.sampler.source, &first.block, FIRST_ROWS, &unused);
    }
    source->header = header;
    first.count = status == RS_OK ? first.block.count : 0;
    first.rows = rs_arena_array(&first.block.arena, first.count, sizeof *first.rows);
    for (size_t i = 0; i < first.count; i++)
        first.rows[i] = first.layout->format->row(&first.block.records[i], &first.block.arena);
    return first;
}

static void set(finder *f, const char *setting, const char *value)
{
    rs_draft_edit_set(f->edit, f->element, setting, value);
}

static void set_number(finder *f, const char *setting, uint64_t number)
{
    set(f, setting, rs_arena_format(&f->edit->arena, "%" PRIu64, number));
}

static void find_encoding(finder *f)
{
    unsigned char mark[2] = {0};
    FILE *file = fopen(f->spec->source.path, "rbe");
    if (!file)
        return;
    const bool is_utf16 = fread(mark, 1, sizeof mark, file) == sizeof mark &&
                          (memcmp(mark, "\xff\xfe", 2) == 0 || memcmp(mark, "\xfe\xff", 2) == 0);
    fclose(file);
    if (is_utf16)
        set(f, "encoding", f->spec->source.encoding = "UTF-16");
}

/* 0 for an empty sheet, 1 for one of titles and notes, 2 for one with rows of several cells. */
static size_t rate_sheet(finder *f, const char *name)
{
    f->spec->source.sheet = name;
    top first = open_top(f);
    size_t wide = 0;
    for (size_t i = 0; i < first.count; i++)
        wide += rs_cells_filled(first.rows[i]) > 1;
    const size_t rating = wide > 1 ? 2 : first.count > 0;
    close_top(&first);
    return rating;
}

static void find_sheet(finder *f)
{
    top first = open_top(f);
    if (first.layout && first.layout->visible_sheets.count && first.layout->sheet_count > 1) {
        const rs_names sheets = first.layout->visible_sheets;
        size_t best = 0;
        size_t best_rating = 0;
        for (size_t i = 0; i < rs_min(sheets.count, SHEETS_TRIED) && best_rating < 2; i++) {
            const size_t rating = rate_sheet(f, sheets.names[i]);
            best = rating > best_rating ? i : best;
            best_rating = rs_max(best_rating, rating);
        }
        const char *name = rs_arena_strdup(&f->spec->arena, sheets.names[best]);
        f->spec->source.sheet = name;
        if (strcmp(name, first.layout->sheet) != 0)
            set(f, "sheet", name);
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "Of %zu sheets, \"%s\" is read; --sheet names another.",
                           first.layout->sheet_count, name);
    }
    close_top(&first);
}

/* Whether the rows are all as wide, and the last is mostly numbers. */
static bool is_grid_of_numbers(const top *first)
{
    if (first->count < 2)
        return false;
    const rs_cells last = first->rows[first->count - 1];
    for (size_t i = 0; i < first->count; i++)
        if (first->rows[i].count != last.count)
            return false;
    size_t numbers = 0;
    for (size_t i = 0; i < last.count; i++)
        numbers += rs_cell_kind_of(&last.cells[i]) == RS_CELL_NUMBER;
    return numbers > 1 && 2 * numbers > last.count;
}

/* Where the usual separators find one column, a space may find a table of measurements. */
static void find_separator(finder *f)
{
    top first = open_top(f);
    const bool is_one_column = first.count && first.layout->width == 1;
    close_top(&first);
    if (!is_one_column)
        return;
    f->spec->source.separator = " ";
    first = open_top(f);
    if (is_grid_of_numbers(&first)) {
        set(f, "separator", " ");
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL, "Spaces are taken to part the cells.");
    } else {
        f->spec->source.separator = NULL;
    }
    close_top(&first);
}

static bool is_in_apostrophes(const rs_value *cell)
{
    return cell->kind == RS_TEXT && cell->length > 2 && cell->bytes[0] == '\'' &&
           cell->bytes[cell->length - 1] == '\'';
}

/* A spreadsheet that has opened a file as one column saves each line in quotes. */
static bool has_quoted_lines(const top *first)
{
    size_t commas = 0;
    for (size_t i = 0; i < first->count; i++) {
        const size_t count = rs_text_count(rs_cells_label(first->rows[i]), ",");
        commas = i ? commas : count;
        if (first->rows[i].count != 1 || count < commas)
            return false;
    }
    return commas && first->count > 1;
}

static void find_quote(finder *f)
{
    top first = open_top(f);
    const rs_cells row = first.count ? first.rows[0] : (rs_cells){0};
    size_t quoted = 0;
    for (size_t i = 0; i < row.count; i++)
        quoted += is_in_apostrophes(&row.cells[i]);
    if (quoted > 1 && quoted == row.count) {
        set(f, "quote", f->spec->source.quote = "'");
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL, "Apostrophes are taken to enclose cells.");
    } else if (has_quoted_lines(&first)) {
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Each line is one cell with commas in it. If those are columns, export "
                           "the file again without quotes round whole lines.");
    }
    close_top(&first);
}

static size_t count_comments(const top *first)
{
    size_t count = 0;
    while (first->layout->separator && count < first->count &&
           first->block.records[count].raw.bytes[0] == '#')
        count++;
    return count;
}

/* With no header, nothing shows a run where the titles end. */
static void drop_header(finder *f, const top *first, size_t start)
{
    rs_source_spec *source = &f->spec->source;
    source->header = RS_HEADER_NONE;
    set(f, "header", "no");
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Line %" PRIu64 " looks like data, so there is no header and the fields are "
                       "numbered. If it is the header, use --header %" PRIu64 ".",
                       first->rows[start].line, first->rows[start].line);
    if (start && count_comments(first) >= start && !source->ignore)
        set(f, "ignore", source->ignore = "#%");
    else if (start)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "The lines above it look like titles, but are read as rows.");
}

/* With no header to go by, a run would part the cells at any commas that they hold. */
static void keep_separator(finder *f, const top *first)
{
    const char *separator = first->layout->separator;
    if (separator && *separator != ',' && !f->spec->source.separator)
        set(f, "separator", *separator == '\t' ? "tab" : separator);
}

static void note_header(finder *f, const top *first, size_t start, rs_looks looks)
{
    const uint64_t line = first->rows[start].line;
    if (looks == RS_LOOKS_UNSURE)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " is taken for the header, but may be data. If it is, "
                           "use --header no.",
                           line);
    else if (looks == RS_LOOKS_TWO_HEADERS)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " is taken for the header, but line %" PRIu64
                           " looks like one too, and is read as a row. --header names another.",
                           line, first->rows[start + 1].line);
    else if (start)
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "The header is line %" PRIu64 "; what is above it is not loaded.", line);
}

/* Whether row `at`, which is under the header, is a rule or units. */
static bool find_subheading(finder *f, const top *first, size_t at)
{
    if (at >= first->count)
        return false;
    const char *kind = rs_subheading_kind(first->rows + at, rs_min(first->count - at, ROWS_JUDGED));
    if (!kind)
        return false;
    rs_source_spec *source = &f->spec->source;
    const bool ignores = source->type == RS_SOURCE_CSV && !source->ignore;
    if (ignores) {
        source->ignore = rs_pattern_for_line(first->block.records[at].raw, &f->spec->arena);
        set(f, "ignore", source->ignore);
    }
    rs_draft_edit_note(f->edit, ignores ? RS_NOTE_GUESS : RS_NOTE_WARNING, NULL,
                       "Line %" PRIu64 " is the header; line %" PRIu64
                       " looks like one too, of %s, %s.",
                       first->rows[at - 1].line, first->rows[at].line, kind,
                       ignores ? "and is not loaded" : "but is read as a row");
    return true;
}

static void find_header(finder *f, const top *first)
{
    rs_source_spec *source = &f->spec->source;
    const size_t comments = count_comments(first);
    if (source->header == RS_HEADER_FIND && comments >= LONG_PREAMBLE && comments < first->count) {
        source->header = (int64_t)first->rows[comments].line;
        set_number(f, "header", first->rows[comments].line);
        note_header(f, first, comments, RS_LOOKS_UNSURE);
    }
    size_t near = 0, start = 0;
    while (near < first->count && first->rows[near].line <= RS_HEADER_LINES)
        near++;
    if (source->header <= 0 && near)
        start = rs_looks_start(first->rows, near);
    while (start + 1 < first->count && (int64_t)first->rows[start].line < source->header)
        start++;
    f->header_cells = first->rows[start].count;
    if (source->header == RS_HEADER_NONE && rs_text_count(first->block.records[0].raw, ","))
        keep_separator(f, first);
    if (source->header > 0)
        find_subheading(f, first, start + 1);
    if (source->header != RS_HEADER_FIND || !near)
        return;
    const rs_looks looks =
        rs_looks_judge(first->rows + start, rs_min(first->count - start, ROWS_JUDGED));
    if (looks != RS_LOOKS_DATA) {
        const bool has_subheading = find_subheading(f, first, start + 1);
        note_header(f, first, start, has_subheading ? RS_LOOKS_HEADER : looks);
        return;
    }
    keep_separator(f, first);
    drop_header(f, first, start);
}

/* In a CSV file a few rows that are too long have a separator in some value, and stay rejected. */
static bool find_columns(finder *f, const rs_row_shapes *shapes)
{
    const rs_source_spec *source = &f->spec->source;
    const bool has_header = source->header != RS_HEADER_NONE,
               is_csv = source->type == RS_SOURCE_CSV;
    const bool often_long =
        shapes->long_rows > 1 && shapes->long_rows * (has_header ? 2 : 10) > shapes->rows;
    const size_t columns = !is_csv || often_long ? shapes->widest : shapes->widest_within;
    const bool has_spare = !is_csv && !has_header && columns && columns < shapes->width;
    if (source->columns || columns > RS_MAX_FIELDS || (columns <= shapes->width && !has_spare))
        return false;
    set_number(f, "columns", columns);
    if (has_header && is_csv && often_long)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Most rows have more cells than the header. Check that each heading "
                           "stands over its own column.");
    else if (has_header)
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "There are values beyond the last heading, up to column %zu.", columns);
    return true;
}

/* A program that leaves out empty last cells does so often, or never writes one. */
static void find_short_rows(finder *f, const rs_row_shapes *shapes, bool widened)
{
    const rs_source_spec *source = &f->spec->source;
    const bool is_habit =
        shapes->short_rows > 1 && (!shapes->open_ended || shapes->short_rows * 10 >= shapes->rows);
    if (source->type != RS_SOURCE_CSV || rs_element_get(f->element, "short-rows") ||
        !(is_habit || (widened && source->header == RS_HEADER_NONE)))
        return;
    set(f, "short-rows", "pad");
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Some rows are short of cells; the last ones are taken to be empty.");
}

/* The pattern is tried, since it might fit a row further up. */
static void find_footer(finder *f, const rs_row_shapes *shapes)
{
    rs_source_spec *source = &f->spec->source;
    if (!shapes->footer.line || source->footer)
        return;
    rs_row_shapes trial;
    rs_error unused;
    source->footer = shapes->footer.pattern;
    const bool fits = rs_row_shapes_take(&trial, f->spec, f->header_cells, f->max_rows, f->monitor,
                                         &unused) == RS_OK &&
                      trial.rows == shapes->footer.rows_above &&
                      trial.last_line < shapes->footer.line;
    source->footer = NULL;
    if (fits)
        set(f, "footer", shapes->footer.pattern);
    rs_draft_edit_note(f->edit, fits ? RS_NOTE_GUESS : RS_NOTE_WARNING, NULL,
                       "Line %" PRIu64 " looks like a closing %s, %s.", shapes->footer.line,
                       shapes->footer.is_total ? "total" : "note",
                       fits ? "so the table ends above it"
                            : "but is read as a row, since others start in the same way");
}

static void find_body(finder *f)
{
    rs_row_shapes shapes;
    rs_error unused;
    if (rs_row_shapes_take(&shapes, f->spec, f->header_cells, f->max_rows, f->monitor, &unused) !=
        RS_OK)
        return;
    find_short_rows(f, &shapes, find_columns(f, &shapes));
    if (shapes.headers && !rs_element_get(f->element, "repeated-header")) {
        set(f, "repeated-header", "skip");
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "The header is repeated further down, and is skipped there.");
    }
    find_footer(f, &shapes);
    const uint64_t end = shapes.footer.line ? shapes.footer.line : UINT64_MAX;
    if (shapes.other_header && shapes.other_header < end)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " looks like the header of another table, but it and "
                           "the lines below are read as rows of the first.",
                           shapes.other_header);
    if (shapes.subtotal && shapes.subtotal < end)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " looks like a subtotal, but is read as a row.",
                           shapes.subtotal);
}

/* A pipe can be read only once. */
static bool can_examine(const rs_source_spec *source)
{
    struct stat about;
    return source->path && strcmp(source->path, "-") != 0 &&
           (stat(source->path, &about) != 0 || S_ISREG(about.st_mode));
}

/* Guess the records of JSON or XML again, and if the job follows the guess, say what is doubtful.
 */
static void doubt_record(finder *f)
{
    rs_source_spec *source = &f->spec->source;
    const rs_text record = rs_text_of(source->record);
    const rs_source_options options = {.monitor = f->monitor, .survey = 1, .finds_record = true};
    rs_sampler sampler = {0};
    rs_error unused;
    source->record = NULL;
    if (rs_sampler_open(&sampler, f->spec, options, &unused) == RS_OK) {
        const rs_layout *layout = rs_source_describe(sampler.source)->origin->layout;
        if (layout->doubt && rs_text_equal(rs_text_of(layout->record), record))
            rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL, "%s", layout->doubt);
    }
    rs_sampler_close(&sampler);
}

/* Whether the source is of fixed width, or has been made so. */
static bool find_fixed_width(finder *f, rs_job *job)
{
    const rs_source_spec *source = &f->spec->source;
    if (source->type == RS_SOURCE_FIXED)
        return source->fixed_count || rs_draft_edit_columns(f->edit, job, true, f->monitor);
    return source->type == RS_SOURCE_CSV && !source->separator &&
           source->header == RS_HEADER_FIND &&
           rs_draft_edit_columns(f->edit, job, false, f->monitor);
}

static void find_table(finder *f, rs_job *job)
{
    const rs_source_spec *source = &f->spec->source;
    if (!can_examine(source))
        return;
    if (rs_source_has(source->type, RS_HAS_LINES) && !source->encoding)
        find_encoding(f);
    if (find_fixed_width(f, job))
        return;
    if (source->type == RS_SOURCE_CSV && !source->separator)
        find_separator(f);
    if (source->type == RS_SOURCE_CSV && !source->quote)
        find_quote(f);
    if (source->type == RS_SOURCE_XLSX && !source->sheet)
        find_sheet(f);
    top first = open_top(f);
    const bool has_table = first.count && !first.layout->is_rejects;
    if (has_table)
        find_header(f, &first);
    close_top(&first);
    if (has_table)
        find_body(f);
}

rs_status rs_draft_layout(rs_advice **out, rs_job *job, uint64_t max_rows, rs_monitor *monitor,
                          rs_error *err)
{
    rs_draft_edit *edit = rs_alloc(1, sizeof *edit);
    *edit = (rs_draft_edit){.table = "", .err = err};
    finder f = {.edit = edit,
                .element = rs_element_child(rs_job_root(job), "source"),
                .monitor = monitor,
                .max_rows = max_rows};
    edit->status = rs_spec_new_partial(&f.spec, job, err);
    if (edit->status == RS_OK && rs_source_has(f.spec->source.type, RS_HAS_HEADER | RS_HAS_LINES))
        find_table(&f, job);
    if (edit->status == RS_OK && rs_source_has(f.spec->source.type, RS_IS_DOCUMENT) &&
        can_examine(&f.spec->source))
        doubt_record(&f);
    if (edit->status == RS_OK)
        edit->status = rs_monitor_check(monitor, err);
    rs_spec_free(f.spec);
    return rs_draft_edit_finish(out, edit);
}

/* Find the table or the records in a file, and write into the job how it is to be read. */
#include "advise/draft/finder.h"
#include "base/monitor.h"
#include "base/text.h"
#include "source/cell_kind.h"
#include "value/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { SHEETS_TRIED = 10, RECORDS_JUDGED = 1000 };

static void find_encoding(rs_finder *f)
{
    unsigned char mark[4] = {0};
    FILE *file = fopen(f->spec->source.path, "rbe");
    if (!file)
        return;
    const bool is_whole = fread(mark, 1, sizeof mark, file) == sizeof mark;
    fclose(file);
    if (is_whole && (memcmp(mark, "\xff\xfe\0\0", 4) == 0 || memcmp(mark, "\0\0\xfe\xff", 4) == 0))
        rs_finder_set(f, "encoding", f->spec->source.encoding = "UTF-32");
    else if (memcmp(mark, "\xff\xfe", 2) == 0 || memcmp(mark, "\xfe\xff", 2) == 0)
        rs_finder_set(f, "encoding", f->spec->source.encoding = "UTF-16");
}

/* 0 for an empty sheet, 1 for one of titles and notes, 2 for one with rows of several cells. */
static size_t rate_sheet(rs_finder *f, const char *name)
{
    f->spec->source.sheet = name;
    rs_first_rows first = rs_first_rows_read(f);
    size_t wide = 0;
    for (size_t i = 0; i < first.count; i++)
        wide += rs_cells_filled(first.rows[i]) > 1;
    const size_t rating = wide > 1 ? 2 : first.count > 0;
    rs_first_rows_free(&first);
    return rating;
}

static void find_sheet(rs_finder *f)
{
    rs_first_rows first = rs_first_rows_read(f);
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
            rs_finder_set(f, "sheet", name);
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "Of %zu sheets, \"%s\" is read; --sheet names another.",
                           first.layout->sheet_count, name);
    }
    rs_first_rows_free(&first);
}

/* Whether there are several rows, all of the same several cells. */
static bool is_grid(const rs_first_rows *first)
{
    for (size_t i = 0; i < first->count; i++)
        if (first->rows[i].count != first->rows[0].count)
            return false;
    return first->count > 1 && first->rows[0].count > 1;
}

/* Whether it is a grid whose last row is mostly numbers. */
static bool is_grid_of_numbers(const rs_first_rows *first)
{
    if (!is_grid(first))
        return false;
    const rs_cells last = first->rows[first->count - 1];
    size_t numbers = 0;
    for (size_t i = 0; i < last.count; i++)
        numbers += rs_cell_kind_of(&last.cells[i]) == RS_CELL_NUMBER;
    return numbers > 1 && 2 * numbers > last.count;
}

static bool try_separator(rs_finder *f, const char *separator, bool (*fits)(const rs_first_rows *))
{
    f->spec->source.separator = separator;
    rs_first_rows first = rs_first_rows_read(f);
    const bool is_found = fits(&first);
    rs_first_rows_free(&first);
    if (is_found)
        rs_finder_set(f, "separator", separator);
    else
        f->spec->source.separator = NULL;
    return is_found;
}

/* Where the usual separators find no table, a rarer one may, or a space one of measurements. */
static void find_separator(rs_finder *f)
{
    static const char *const rare[] = {"~", "^", "¦", "§"};
    rs_first_rows first = rs_first_rows_read(f);
    const bool is_one_column = first.count && first.layout->width == 1;
    const bool starts_whole = first.count && first.rows[0].count == 1;
    rs_first_rows_free(&first);
    for (size_t i = 0; starts_whole && i < RS_COUNT(rare); i++) {
        if (try_separator(f, rare[i], is_grid)) {
            rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL, "%s is taken to part the cells.",
                               rare[i]);
            return;
        }
    }
    if (is_one_column && try_separator(f, " ", is_grid_of_numbers))
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL, "Spaces are taken to part the cells.");
}

static bool is_in_apostrophes(const rs_value *cell)
{
    return cell->kind == RS_TEXT && cell->length > 2 && cell->bytes[0] == '\'' &&
           cell->bytes[cell->length - 1] == '\'';
}

/* A spreadsheet that has opened a file as one column saves each line in quotes. */
static bool has_quoted_lines(const rs_first_rows *first)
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

static void find_quote(rs_finder *f)
{
    rs_first_rows first = rs_first_rows_read(f);
    const rs_cells row = first.count ? first.rows[0] : (rs_cells){0};
    size_t quoted = 0;
    for (size_t i = 0; i < row.count; i++)
        quoted += is_in_apostrophes(&row.cells[i]);
    if (quoted > 1 && quoted == row.count) {
        rs_finder_set(f, "quote", f->spec->source.quote = "'");
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL, "Apostrophes are taken to enclose cells.");
    } else if (has_quoted_lines(&first)) {
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Each line is one cell with commas in it. If those are columns, export "
                           "the file again without quotes round whole lines.");
    }
    rs_first_rows_free(&first);
}

/* A pipe can be read only once. */
static bool can_examine(const rs_source_spec *source)
{
    struct stat about;
    return source->path && strcmp(source->path, "-") != 0 &&
           (stat(source->path, &about) != 0 || S_ISREG(about.st_mode));
}

static bool has_unnamed_member(rs_text json)
{
    if (*json.bytes != '{' && *json.bytes != '[')
        return false;
    for (rs_json_entry part; rs_json_next(&part, &json);)
        if (rs_text_equal(part.name, rs_text_of("\"\"")) || has_unnamed_member(part.value))
            return true;
    return false;
}

static rs_status warn_of_unnamed_member(void *context, const rs_record *record, rs_error *err)
{
    (void)err;
    rs_finder *f = context;
    if (record->malformed || rs_json_parse_whole(&(rs_json_parser){0}, record->raw) ||
        !has_unnamed_member(rs_text_trim(record->raw)))
        return RS_OK;
    rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                       "The record on line %" PRIu64 " has a member with an empty name, which "
                       "cannot be loaded. If it is needed, give it a name in the file.",
                       record->line);
    return RS_DONE;
}

/* No path leads to a JSON member whose name is "", so no profile lists it. */
static void find_unnamed_members(rs_finder *f)
{
    rs_sampler sampler = {0};
    rs_error unused;
    const rs_source_options options = {.monitor = f->monitor};
    if (rs_sampler_open(&sampler, f->spec, options, &unused) == RS_OK)
        (void)rs_sampler_each(&sampler, rs_min(f->max_rows, RECORDS_JUDGED), warn_of_unnamed_member,
                              f, &unused);
    rs_sampler_close(&sampler);
}

/* Guess the records of JSON or XML, for a source that names none. If the job follows the guess, say
 * what is doubtful. */
static void find_record(rs_finder *f)
{
    rs_source_spec *source = &f->spec->source;
    const char *record = source->record;
    const rs_source_options options = {.monitor = f->monitor, .survey = 1, .finds_record = true};
    rs_sampler sampler = {0};
    rs_error unused;
    source->record = NULL;
    if (rs_sampler_open(&sampler, f->spec, options, &unused) == RS_OK) {
        const rs_layout *layout = rs_source_describe(sampler.source)->origin->layout;
        if (!record && layout->record) {
            record = rs_arena_strdup(&f->spec->arena, layout->record);
            rs_finder_set(f, "record", record);
        }
        if (layout->doubt && rs_text_equal(rs_text_of(layout->record), rs_text_of(record)))
            rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL, "%s", layout->doubt);
    }
    rs_sampler_close(&sampler);
    source->record = record;
}

/* Whether the source is of fixed width, or has been made so. */
static bool find_fixed_width(rs_finder *f, rs_job *job)
{
    const rs_source_spec *source = &f->spec->source;
    const bool is_fixed = rs_source_has(source->type, RS_HAS_FIELDS);
    if (is_fixed && source->fixed_count)
        return true;
    const bool may_be =
        rs_is_delimited(source) && !source->separator && source->header == RS_HEADER_FIND;
    if (!(is_fixed || may_be) || !rs_draft_edit_columns(f->edit, job, is_fixed, f->monitor))
        return false;
    rs_check_fixed_lines(f, job);
    return true;
}

static void find_table(rs_finder *f, rs_job *job)
{
    const rs_source_spec *source = &f->spec->source;
    if (!can_examine(source))
        return;
    if (rs_source_has(source->type, RS_HAS_LINES) && !source->encoding)
        find_encoding(f);
    if (rs_is_delimited(source))
        rs_draft_edit_doubt_type(f->edit, job, f->monitor);
    if (find_fixed_width(f, job))
        return;
    if (rs_is_delimited(source) && !source->separator)
        find_separator(f);
    if (rs_is_delimited(source) && !source->quote)
        find_quote(f);
    if (!rs_source_has(source->type, RS_HAS_LINES) && !source->sheet)
        find_sheet(f);
    rs_first_rows first = rs_first_rows_read(f);
    const bool has_table = first.count && !first.layout->is_rejects;
    if (has_table)
        rs_find_header(f, &first);
    if (has_table && first.layout->padded_column)
        rs_draft_edit_note(
            f->edit, RS_NOTE_WARNING, NULL,
            "Column %zu is formatted to show leading zeros, but its cells hold numbers, "
            "which have none. If they are codes, map them as text with LPAD().",
            first.layout->padded_column);
    rs_first_rows_free(&first);
    if (has_table)
        rs_find_body(f);
}

rs_status rs_draft_layout(rs_advice **out, rs_job *job, uint64_t max_rows, rs_monitor *monitor,
                          rs_error *err)
{
    rs_draft_edit *edit = rs_alloc(1, sizeof *edit);
    *edit = (rs_draft_edit){.table = "", .err = err};
    rs_finder f = {.edit = edit,
                   .element = rs_element_child(rs_job_root(job), "source"),
                   .monitor = monitor,
                   .max_rows = max_rows};
    edit->status = rs_spec_new_partial(&f.spec, job, err);
    if (edit->status == RS_OK && rs_source_has(f.spec->source.type, RS_HAS_HEADER | RS_HAS_LINES))
        find_table(&f, job);
    if (edit->status == RS_OK && rs_source_has(f.spec->source.type, RS_IS_DOCUMENT) &&
        can_examine(&f.spec->source)) {
        find_record(&f);
        find_unnamed_members(&f);
    }
    if (edit->status == RS_OK && f.spec->source.member)
        rs_draft_edit_note_members(edit, job, f.spec->source.member, monitor);
    if (edit->status == RS_OK)
        edit->status = rs_monitor_check(monitor, err);
    rs_spec_free(f.spec);
    return rs_draft_edit_finish(out, edit);
}

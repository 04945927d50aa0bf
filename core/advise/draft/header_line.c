/* Find a table's header among its first rows. */
#include "advise/draft/finder.h"
#include "advise/draft/subheading.h"
#include "base/text.h"
#include "source/cell_kind.h"
#include "source/header.h"
#include "source/looks.h"

#include <inttypes.h>

enum { ROWS_JUDGED = 100, LONG_PREAMBLE = 25 };

static size_t count_comments(const rs_first_rows *first)
{
    size_t count = 0;
    while (first->layout->separator && count < first->count &&
           first->block.records[count].raw.bytes[0] == '#')
        count++;
    return count;
}

/* With no header, nothing shows a run where the titles end. */
static void drop_header(rs_finder *f, const rs_first_rows *first, size_t start)
{
    rs_source_spec *source = &f->spec->source;
    source->header = RS_HEADER_NONE;
    rs_finder_set(f, "header", "no");
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Line %" PRIu64 " looks like data, so there is no header and the fields are "
                       "numbered. If it is the header, use --header %" PRIu64 ".",
                       first->rows[start].line, first->rows[start].line);
    if (start && count_comments(first) >= start && !source->ignore)
        rs_finder_set(f, "ignore", source->ignore = "#%");
    else if (start)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "The lines above it look like titles, but are read as rows.");
}

/* With no header to go by, a run would part the cells at any commas that they hold. */
static void keep_separator(rs_finder *f, const rs_first_rows *first)
{
    const char *separator = first->layout->separator;
    if (separator && *separator != ',' && !f->spec->source.separator)
        rs_finder_set(f, "separator", *separator == '\t' ? "tab" : separator);
}

static void note_header(rs_finder *f, const rs_first_rows *first, size_t start, rs_looks looks)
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
static bool find_subheading(rs_finder *f, const rs_first_rows *first, size_t at)
{
    if (at >= first->count)
        return false;
    const char *kind = rs_subheading_kind(first->rows + at, rs_min(first->count - at, ROWS_JUDGED));
    if (!kind)
        return false;
    rs_source_spec *source = &f->spec->source;
    const bool ignores = rs_is_delimited(source) && !source->ignore;
    if (ignores) {
        source->ignore = rs_pattern_for_line(first->block.records[at].raw, &f->spec->arena);
        rs_finder_set(f, "ignore", source->ignore);
    }
    rs_draft_edit_note(f->edit, ignores ? RS_NOTE_GUESS : RS_NOTE_WARNING, NULL,
                       "Line %" PRIu64 " is the header; line %" PRIu64
                       " looks like one too, of %s, %s.",
                       first->rows[at - 1].line, first->rows[at].line, kind,
                       ignores ? "and is not loaded" : "but is read as a row");
    return true;
}

/* Under comments that are too long for a run to look past, the separator is yet to be found.
 * Returns whether the table there has no header, which is then settled. */
static bool drop_header_under_comments(rs_finder *f)
{
    rs_source_spec *source = &f->spec->source;
    if (source->ignore || source->header > 0)
        return false;
    source->ignore = "#%";
    rs_first_rows rest = rs_first_rows_read(f);
    const bool is_stated = source->header == RS_HEADER_NONE;
    const bool is_data =
        rest.count &&
        (is_stated || rs_looks_judge(rest.rows, rs_min(rest.count, ROWS_JUDGED)) == RS_LOOKS_DATA);
    if (is_data) {
        f->header_cells = rest.rows[0].count;
        rs_finder_set(f, "ignore", source->ignore);
        rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                           "Lines that start with # are taken for comments, and are not loaded.");
        keep_separator(f, &rest);
    } else {
        source->ignore = NULL;
    }
    if (is_data && !is_stated)
        drop_header(f, &rest, 0);
    rs_first_rows_free(&rest);
    return is_data;
}

void rs_find_header(rs_finder *f, const rs_first_rows *first)
{
    rs_source_spec *source = &f->spec->source;
    const size_t comments = count_comments(first);
    const bool has_preamble = comments >= LONG_PREAMBLE && comments < first->count;
    if (has_preamble && drop_header_under_comments(f))
        return;
    if (source->header == RS_HEADER_FIND && has_preamble) {
        source->header = (int64_t)first->rows[comments].line;
        rs_finder_set_number(f, "header", first->rows[comments].line);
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
    f->header_is_hashed = first->block.records[start].raw.bytes[0] == '#';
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

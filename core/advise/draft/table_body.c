/* Draft the settings for a table's ragged rows, comments, repeated headers and footer. */
#include "advise/draft/finder.h"
#include "advise/draft/row_shapes.h"
#include "base/bounds.h"

#include <inttypes.h>

static bool take_shapes(rs_row_shapes *shapes, const rs_finder *f)
{
    return rs_row_shapes_take(shapes, f->spec, f->header_cells, f->max_rows, f->monitor,
                              &(rs_error){0}) == RS_OK;
}

/* In a CSV file a few rows that are too long have a separator in some value, and stay rejected. */
static bool find_columns(rs_finder *f, const rs_row_shapes *shapes)
{
    const rs_source_spec *source = &f->spec->source;
    const bool has_header = source->header != RS_HEADER_NONE, is_csv = rs_is_delimited(source);
    const bool often_long =
        shapes->long_rows > 1 && shapes->long_rows * (has_header ? 2 : 10) > shapes->rows;
    const size_t columns = !is_csv || often_long ? shapes->widest : shapes->widest_within;
    const bool has_spare = !is_csv && !has_header && columns && columns < shapes->width;
    if (source->columns || columns > RS_MAX_FIELDS || (columns <= shapes->width && !has_spare))
        return false;
    rs_finder_set_number(f, "columns", columns);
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
static void find_short_rows(rs_finder *f, const rs_row_shapes *shapes, bool widened)
{
    const rs_source_spec *source = &f->spec->source;
    const bool is_habit =
        shapes->short_rows > 1 && (!shapes->open_ended || shapes->short_rows * 10 >= shapes->rows);
    if (!rs_is_delimited(source) || rs_element_get(f->element, "short-rows") ||
        !(is_habit || (widened && source->header == RS_HEADER_NONE)))
        return;
    rs_finder_set(f, "short-rows", "pad");
    rs_draft_edit_note(f->edit, RS_NOTE_GUESS, NULL,
                       "Some rows are short of cells; the last ones are taken to be empty.");
}

/* The pattern is tried, since it might fit a row further up. */
static void find_footer(rs_finder *f, const rs_row_shapes *shapes)
{
    rs_source_spec *source = &f->spec->source;
    if (!shapes->footer.line || source->footer)
        return;
    rs_row_shapes trial;
    source->footer = shapes->footer.pattern;
    const bool fits = take_shapes(&trial, f) && trial.rows == shapes->footer.rows_above &&
                      trial.last_line < shapes->footer.line;
    source->footer = NULL;
    if (fits)
        rs_finder_set(f, "footer", shapes->footer.pattern);
    rs_draft_edit_note(f->edit, fits ? RS_NOTE_GUESS : RS_NOTE_WARNING, NULL,
                       "Line %" PRIu64 " looks like a closing %s, %s.", shapes->footer.line,
                       shapes->footer.kind,
                       fits ? "so the table ends above it"
                            : "but is read as a row, since others start in the same way");
}

/* Whether the comments have been left out, which changes the rows. */
static bool find_comments(rs_finder *f, const rs_row_shapes *shapes)
{
    rs_source_spec *source = &f->spec->source;
    if (!shapes->comment)
        return false;
    const bool ignores = !source->ignore && !shapes->hashed_row && !f->header_is_hashed;
    if (ignores)
        rs_finder_set(f, "ignore", source->ignore = "#%");
    rs_draft_edit_note(f->edit, ignores ? RS_NOTE_GUESS : RS_NOTE_WARNING, NULL,
                       "Line %" PRIu64 " looks like a comment, %s.", shapes->comment,
                       ignores ? "so lines that start with # are not loaded"
                               : "but is read as a row. The source's `ignore` can leave it out");
    return ignores;
}

void rs_find_body(rs_finder *f)
{
    rs_row_shapes shapes;
    if (!take_shapes(&shapes, f) || (find_comments(f, &shapes) && !take_shapes(&shapes, f)))
        return;
    find_short_rows(f, &shapes, find_columns(f, &shapes));
    if (shapes.headers && !rs_element_get(f->element, "repeated-header")) {
        rs_finder_set(f, "repeated-header", "skip");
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
    const uint64_t total = shapes.total ? shapes.total : shapes.bare_total;
    if (total && total < end)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " looks like a total, but is read as a row.", total);
    if (shapes.odd_end && shapes.odd_end < end)
        rs_draft_edit_note(f->edit, RS_NOTE_WARNING, NULL,
                           "Line %" PRIu64 " may be a closing trailer, but is read as a row. The "
                           "source's `footer` can leave it out.",
                           shapes.odd_end);
}

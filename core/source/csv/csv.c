/* CSV as people save it. A raw record is its text, without the line end. */
#include "source/csv/csv.h"

#include "base/text.h"
#include "expr/eval.h"
#include "source/body.h"
#include "source/cells.h"
#include "source/sheet.h"

#include <inttypes.h>

enum { NEAR_END = 256 };

rs_csv_dialect rs_csv_dialect_for(const rs_layout *layout)
{
    const rs_source_spec *spec = layout->spec;
    return rs_csv_dialect_of(layout->separator, spec->quote ? spec->quote : "\"",
                             spec->keep_spaces);
}

bool rs_csv_ignores(const rs_source_spec *spec, rs_text line)
{
    return spec->ignore && rs_like(line, rs_text_of(spec->ignore));
}

/* Most cells stand for themselves, which their first and last bytes show. */
static inline rs_value read_cell(const rs_csv *csv, const char *record, size_t cell,
                                 rs_arena *arena)
{
    const rs_text span = rs_cut_span(&csv->cuts, record, cell, &csv->dialect);
    if (!span.length)
        return (rs_value){.kind = RS_NULL};
    if ((unsigned char)span.bytes[0] <= ' ' || span.bytes[0] == csv->dialect.quote.bytes[0] ||
        (unsigned char)span.bytes[span.length - 1] <= ' ')
        return rs_cut_value(span, &csv->dialect, arena);
    return rs_value_text(span.bytes, span.length);
}

rs_cells rs_csv_cells(const rs_csv *csv, const char *record, uint64_t line, rs_arena *arena)
{
    rs_value *cells = rs_arena_take(arena, csv->cuts.count * sizeof *cells);
    for (size_t i = 0; i < csv->cuts.count; i++)
        cells[i] = read_cell(csv, record, i, arena);
    return (rs_cells){cells, csv->cuts.count, line};
}

static bool is_blank_from(const rs_csv *csv, const char *record, size_t first, rs_arena *arena)
{
    for (size_t i = first; i < csv->cuts.count; i++) {
        const rs_value cell = read_cell(csv, record, i, arena);
        if (!rs_cell_is_blank(&cell))
            return false;
    }
    return true;
}

static void take_cells(rs_record *record, const rs_csv *csv, const rs_layout *layout,
                       rs_arena *arena)
{
    const size_t count = layout->pick_count;
    rs_value *cells = rs_arena_take(arena, count * sizeof *cells);
    record->item.cells = cells;
    const char *raw = record->raw.bytes;
    const size_t *picks = layout->picks;
    const size_t given = csv->cuts.count;
    for (size_t i = 0; i < count; i++)
        cells[i] =
            picks[i] < given ? read_cell(csv, raw, picks[i], arena) : (rs_value){.kind = RS_NULL};
    for (size_t i = 0; rs_layout_interprets(layout) && i < count; i++)
        cells[i] = rs_cell_interpret(cells[i], layout, arena);
    for (size_t i = 0; csv->cuts.has_nul && i < count; i++)
        cells[i] = rs_cell_vetted(cells[i]);
}

/* The last heading rules out nearly every row, without the cost of reading all its cells. A header
 * in another order is as long as the first, and the last row is near the window's end. */
static bool may_be_no_row(const rs_reader *reader, const char *raw, rs_arena *arena)
{
    const rs_csv *csv = reader->state;
    const rs_layout *layout = &reader->layout;
    if (layout->spec->footer || reader->shuffled_line ||
        reader->input.window.length - csv->cuts.length < NEAR_END)
        return true;
    if (csv->cuts.count < layout->headed)
        return false;
    const rs_value last = read_cell(csv, raw, layout->headed - 1, arena);
    if (last.length && rs_text_equal(rs_value_bytes(&last), csv->last_heading))
        return true;
    const bool has_bom = (unsigned char)*raw == 0xef && csv->cuts.length == csv->header_bytes + 3;
    return (has_bom || csv->cuts.length == csv->header_bytes) && last.length &&
           rs_cell_is_heading(&last, layout);
}

/* A line that is no row leaves the record with no raw text. */
static void take_record(rs_record *record, rs_reader *reader, rs_arena *arena)
{
    const rs_csv *csv = reader->state;
    const rs_layout *layout = &reader->layout;
    const char *text = reader->input.window.bytes;
    const rs_cuts *cuts = &csv->cuts;
    char *raw = memcpy(rs_arena_take(arena, cuts->length), text, cuts->length);
    if (may_be_no_row(reader, raw, arena) &&
        rs_body_omits(record, reader, rs_csv_cells(csv, raw, record->line, arena), arena))
        return;
    record->raw = (rs_text){raw, cuts->length};
    if (record->malformed)
        return;
    const bool is_short = cuts->count < layout->headed && !layout->spec->pads_short_rows;
    if (cuts->has_stray)
        rs_record_spoil(record, layout, "text after a closing quote",
                        "double each quote inside a quoted cell, or set quote=\"none\"", arena);
    else if (is_short || !is_blank_from(csv, raw, layout->width, arena))
        rs_record_spoil_ragged(record, layout, cuts->count, arena);
    else
        take_cells(record, csv, layout, arena);
}

static rs_status refuse_record(const rs_reader *reader, const rs_cuts *cuts, rs_error *err)
{
    if (cuts->is_open || cuts->ran_over)
        rs_error_set(err, RS_EDATA, NULL,
                     "close it, or set quote=\"none\" if quotes are ordinary text in this file",
                     "a quote opened in this row is never closed");
    else
        rs_error_set(err, RS_EDATA, NULL, "check the source's separator",
                     "the row has far more cells than the limit of 2,000 fields");
    rs_error_locate(err, reader->name, reader->input.start.line);
    return RS_EDATA;
}

/* Ignored lines are not cut, since their quotes need not pair up. */
static rs_status skip_ignored(rs_input *input, const rs_source_spec *spec, rs_error *err)
{
    for (;;) {
        rs_place at = input->start;
        rs_text line;
        const rs_status status = rs_input_line(&line, input, &at, err);
        if (status != RS_OK || !rs_csv_ignores(spec, line))
            return status;
        rs_input_pass(input, &at, line.length);
        rs_input_consume(input, at);
    }
}

/* Cut the record that starts the window, reading until it is whole. */
static rs_status cut_next(rs_reader *reader, rs_error *err)
{
    rs_csv *csv = reader->state;
    rs_input *input = &reader->input;
    rs_status status = RS_OK;
    while (status == RS_OK) {
        rs_place at = input->start;
        rs_input_finish_crlf(input, &at);
        rs_input_consume(input, at);
        rs_cut(&csv->cuts, input->window, &csv->dialect);
        if (csv->cuts.length < input->window.length)
            break;
        status = rs_input_more(input, err);
    }
    if (status != RS_OK && (status != RS_DONE || !input->window.length))
        return status;
    if (csv->cuts.is_open || csv->cuts.ran_over || csv->cuts.count == RS_MOST_CELLS)
        return refuse_record(reader, &csv->cuts, err);
    return RS_OK;
}

/* A file that was cut short in its last cell shows no other sign of it, unless that is quoted. */
static void warn_of_open_end(const rs_reader *reader, const rs_record *last)
{
    const rs_text quote = ((const rs_csv *)reader->state)->dialect.quote;
    if (quote.length && last->raw.bytes[last->raw.length - 1] == quote.bytes[quote.length - 1])
        return;
    rs_reader_warn(
        reader, "line %" PRIu64 ", the last, has no line end; check that the file is not cut short",
        last->line);
}

/* Whether each of the record's lines has a row's number of cells. A separator that a space follows
 * is taken for punctuation. */
static bool has_row_on_each_line(rs_text raw, rs_text separator, size_t width)
{
    size_t cells = 1;
    for (size_t i = 0; i < raw.length; i++) {
        const size_t after = i + separator.length;
        if (raw.bytes[i] == '\n' || raw.bytes[i] == '\r') {
            if (cells != width)
                return false;
            i += raw.bytes[i] == '\r' && i + 1 < raw.length && raw.bytes[i + 1] == '\n';
            cells = 1;
        } else if (after <= raw.length && raw.bytes[i] == *separator.bytes &&
                   memcmp(raw.bytes + i, separator.bytes, separator.length) == 0) {
            cells += after == raw.length || raw.bytes[after] != ' ';
        }
    }
    return cells == width;
}

/* A quote that is text, as in "Weird Al, pairs up with one such as 12" some rows further down. */
static void doubt_quote(rs_reader *reader, const rs_record *record)
{
    rs_csv *csv = reader->state;
    if (csv->has_doubted_quote || reader->layout.is_rejects || csv->cuts.count < 2 ||
        !has_row_on_each_line(record->raw, csv->dialect.separator, csv->cuts.count))
        return;
    csv->has_doubted_quote = true;
    rs_reader_warn(reader,
                   "lines %" PRIu64 " to %" PRIu64 " each look like a row, but quotes join them "
                   "into one; if quotes are ordinary text in this file, set quote=\"none\"",
                   record->line, record->line + csv->cuts.breaks);
}

static rs_status csv_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    const rs_csv *csv = reader->state;
    const rs_source_spec *spec = reader->layout.spec;
    rs_input *input = &reader->input;
    while (!record->raw.bytes) {
        rs_status status = spec->ignore ? skip_ignored(input, spec, err) : RS_OK;
        if (status == RS_OK)
            status = cut_next(reader, err);
        if (status != RS_OK)
            return status;
        rs_place at = input->start;
        record->line = at.line;
        if (!is_blank_from(csv, input->window.bytes, 0, arena))
            take_record(record, reader, arena);
        if (record->raw.bytes && csv->cuts.length == input->window.length)
            warn_of_open_end(reader, record);
        if (record->raw.bytes && csv->cuts.breaks)
            doubt_quote(reader, record);
        at.line += csv->cuts.breaks;
        rs_input_pass(input, &at, csv->cuts.length);
        rs_input_consume(input, at);
    }
    return RS_OK;
}

static rs_status csv_open(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    reader->state = rs_alloc(1, sizeof(rs_csv));
    const rs_status status = rs_input_decode(&reader->input, spec->encoding, spec->where, err);
    return status == RS_OK ? rs_csv_start(reader, err) : status;
}

static void csv_close(rs_reader *reader)
{
    free(reader->state);
}

static rs_cells csv_row(const rs_record *record, rs_arena *arena)
{
    rs_csv *csv = rs_arena_take(arena, sizeof *csv);
    csv->dialect = rs_csv_dialect_for(record->origin->layout);
    rs_cut_plainly(&csv->cuts, record->raw, &csv->dialect);
    return rs_csv_cells(csv, record->raw.bytes, record->line, arena);
}

const rs_format rs_csv_format = {
    .rejects = &rs_sheet_rejects,
    .open = csv_open,
    .next = csv_next,
    .close = csv_close,
    .row = csv_row,
};

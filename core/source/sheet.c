/* CSV cells that are no formula to a spreadsheet, and the rejects files that are made of them. */
#include "source/sheet.h"

#include "base/text.h"
#include "source/cells.h"
#include "source/names.h"
#include "source/utf8.h"

#include <inttypes.h>

#define ERROR_CAUSE "the cell holds the error "
#define UTC_START   "utc'"

static const char *const error_codes[] = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?",
                                          "#NUM!",  "#N/A",    "#SPILL!", "#CALC!"};

rs_value rs_sheet_fault(rs_text code, rs_arena *arena)
{
    return rs_value_fault(rs_arena_format(arena, ERROR_CAUSE "%.*s", (int)code.length, code.bytes));
}

static bool is_error_code(rs_text text)
{
    for (size_t i = 0; i < RS_COUNT(error_codes); i++)
        if (rs_text_equal(text, rs_text_of(error_codes[i])))
            return true;
    return false;
}

rs_text rs_sheet_error_in(const rs_value *fault)
{
    const size_t skipped = rs_min(fault->length, strlen(ERROR_CAUSE));
    const rs_text code = {fault->bytes + skipped, fault->length - skipped};
    return is_error_code(code) ? code : rs_text_of("#VALUE!");
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_blob(rs_text text)
{
    if (text.length < 3 || text.length % 2 == 0 || memcmp(text.bytes, "x'", 2) != 0)
        return false;
    size_t at = 2;
    while (at < text.length - 1 && is_one_of(text.bytes[at], "0123456789abcdef"))
        at++;
    return at == text.length - 1 && text.bytes[at] == '\'';
}

/* A time that is known to be in UTC, as in utc'2024-01-31 09:30:00'. */
static bool is_utc_time(rs_text text)
{
    const size_t start = strlen(UTC_START);
    return text.length > start + 1 && memcmp(text.bytes, UTC_START, start) == 0 &&
           text.bytes[text.length - 1] == '\'';
}

/* Apostrophes in front are looked past, so that adding one can always be undone. */
static bool needs_guard(rs_text text)
{
    while (text.length && text.bytes[0] == '\'') {
        text.bytes++;
        text.length--;
    }
    const rs_text inner = rs_text_trim(text);
    return !inner.length || is_one_of(text.bytes[0], "\t\r\n") ||
           is_one_of(inner.bytes[0], "=+-@") || is_blob(text) || is_error_code(text) ||
           is_utc_time(text);
}

static void add_text(rs_buffer *out, rs_text text)
{
    bool quoted = rs_text_trim(text).length < text.length;
    for (size_t i = 0; i < text.length && !quoted; i++)
        quoted = is_one_of(text.bytes[i], ",;\t|\"\r\n");
    rs_buffer_text(out, quoted ? "\"" : "");
    rs_buffer_text(out, needs_guard(text) ? "'" : "");
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"')
            rs_buffer_byte(out, '"');
        rs_buffer_byte(out, text.bytes[i]);
    }
    rs_buffer_text(out, quoted ? "\"" : "");
}

static void add_blob(rs_buffer *out, rs_text bytes)
{
    rs_buffer_text(out, "x'");
    rs_hex_to_text(rs_buffer_room(out, 2 * bytes.length), bytes.bytes, bytes.length);
    out->length += 2 * bytes.length;
    rs_buffer_byte(out, '\'');
}

void rs_sheet_add(rs_buffer *out, const rs_value *value)
{
    rs_arena scratch = {0};
    const rs_text text =
        rs_value_has_bytes(value) ? rs_value_bytes(value) : rs_value_show(&scratch, value);
    if (value->kind == RS_FAULT) {
        const rs_text code = rs_sheet_error_in(value);
        rs_buffer_add(out, code.bytes, code.length);
    } else if (value->kind == RS_BLOB || rs_utf8_span(text) < text.length) {
        add_blob(out, text);
    } else if (text.bytes) {
        add_text(out, text);
    }
    rs_arena_free(&scratch);
}

static rs_value blob_of(rs_text literal, rs_arena *arena)
{
    const rs_conversion from_hex = {.type = RS_TYPE_ATTACH, .format = "hex"};
    const rs_value digits = rs_value_text(literal.bytes + 2, literal.length - 3);
    rs_value blob;
    rs_reject_reason none;
    return rs_convert(&blob, &digits, &from_hex, arena, &none) ? blob : rs_value_blob("", 0);
}

rs_value rs_sheet_restore(rs_value cell, rs_arena *arena)
{
    if (cell.kind != RS_TEXT || !cell.length)
        return cell;
    const rs_text text = rs_value_bytes(&cell);
    if (text.bytes[0] == '\'' && needs_guard(text))
        return rs_value_text(text.bytes + 1, text.length - 1);
    if (is_blob(text))
        return blob_of(text, arena);
    if (is_utc_time(text)) {
        cell = rs_value_text(text.bytes + strlen(UTC_START), text.length - strlen(UTC_START) - 1);
        cell.is_utc = true;
        return cell;
    }
    return is_error_code(text) ? rs_sheet_fault(text, arena) : cell;
}

static void add_header(rs_buffer *out, const rs_source *source)
{
    const rs_names *columns = rs_source_columns(source);
    rs_buffer_text(out, RS_LINE_FIELD "," RS_REASON_FIELD);
    if (rs_source_describe(source)->keeps_place)
        rs_buffer_text(out, "," RS_FILE_FIELD);
    for (size_t i = 0; i < columns->count; i++) {
        rs_buffer_byte(out, ',');
        if (*columns->names[i])
            add_text(out, rs_text_of(columns->names[i]));
    }
    rs_buffer_byte(out, '\n');
}

/* Only the cells that the job uses say so. */
static bool is_in_utc(const rs_record *record, size_t column)
{
    const rs_layout *layout = record->origin->layout;
    for (size_t i = 0; i < layout->pick_count; i++)
        if (layout->picks[i] == column && record->item.cells[i].is_utc)
            return true;
    return false;
}

/* The record's cells, moved under `columns`. Those beyond its own header follow them. */
static rs_cells arrange(const rs_record *record, rs_names columns, rs_arena *scratch)
{
    const rs_layout *layout = record->origin->layout;
    const size_t own = layout->own_columns, named = layout->width - own;
    size_t *places = rs_arena_array(scratch, named, sizeof *places);
    rs_names_merge(places, &columns, layout->names + own, named, NULL);

    const rs_cells row = layout->format->row(record, scratch);
    const size_t given = record->malformed ? row.count : rs_min(row.count, layout->width);
    rs_value *cells = rs_arena_array(scratch, columns.count + given, sizeof *cells);
    size_t count = record->malformed && given < layout->width ? 0 : columns.count;
    for (size_t i = 0; own + i < given; i++) {
        const size_t place = i < named ? places[i] : columns.count + i - named;
        const rs_value cell = row.cells[own + i];
        cells[place] = rs_cell_interpret(cell, layout, scratch);
        if (layout->spec->type == RS_SOURCE_SQL)
            cells[place].is_utc = is_in_utc(record, i);
        count = rs_max(count, place + 1);
    }
    return (rs_cells){cells, count, record->line};
}

static void add_row(rs_buffer *out, const rs_source *source, const rs_record *record,
                    const char *reason, rs_arena *scratch)
{
    const rs_names columns = *rs_source_columns(source);
    const rs_cells row = arrange(record, columns, scratch);
    const rs_record_place place = rs_reject_place(source, record, scratch);
    rs_buffer_format(out, "%" PRIu64 ",", place.line);
    const rs_value why = rs_value_string(reason);
    rs_sheet_add(out, &why);
    if (place.file) {
        rs_buffer_byte(out, ',');
        add_text(out, rs_text_of(place.file));
    }
    for (size_t i = 0; i < row.count; i++) {
        rs_buffer_byte(out, ',');
        const rs_value *cell = &row.cells[i];
        if (cell->kind == RS_TEXT && cell->is_utc)
            rs_buffer_format(out, UTC_START "%.*s'", (int)cell->length, cell->bytes);
        else
            rs_sheet_add(out, cell);
    }
    /* Written out neatly, a malformed row could pass for a good one. */
    if (record->malformed && row.count >= columns.count && rs_cells_extent(row) <= columns.count)
        rs_buffer_text(out, ",(clear this cell once the row is corrected)");
    rs_buffer_byte(out, '\n');
}

static rs_value own_field(const rs_record *record, const char *name, rs_arena *arena)
{
    const rs_layout *layout = record->origin->layout;
    const rs_cells row = layout->format->row(record, arena);
    for (size_t i = 0; i < rs_min(layout->own_columns, row.count); i++)
        if (strcmp(layout->names[i], name) == 0)
            return rs_sheet_restore(row.cells[i], arena);
    return (rs_value){.kind = RS_NULL};
}

const rs_rejects_format rs_sheet_rejects = {
    .extension = ".csv", .head = add_header, .entry = add_row, .own_field = own_field};

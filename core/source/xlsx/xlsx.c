/* One sheet of an Excel workbook. */
#include "base/bounds.h"
#include "source/body.h"
#include "source/cells.h"
#include "source/header.h"
#include "source/looks.h"
#include "source/sheet.h"
#include "source/xlsx/grid.h"

typedef struct {
    rs_workbook workbook;
    rs_grid grid;
    rs_error end; /* What follows the grid's rows: RS_OK for more, RS_DONE, or a failure. */
} xlsx_reader;

static void pump(xlsx_reader *xlsx)
{
    xlsx->end.status = rs_package_step(xlsx->workbook.package, &xlsx->end);
}

static void drop_rows_before(rs_backlog *rows, uint64_t first_line)
{
    rs_backlog ahead = *rows;
    rs_text packed;
    uint64_t line;
    while (rs_backlog_take(&packed, &line, &ahead) && line < first_line)
        *rows = ahead;
}

/* Look at the rows that may be the header, without taking them. */
static size_t peek(rs_cells rows[RS_HEADER_LINES], xlsx_reader *xlsx, int64_t header,
                   rs_arena *arena)
{
    const uint64_t first = header > 0 ? (uint64_t)header : 1;
    const uint64_t last = header > 0 ? first : RS_HEADER_LINES;
    while (xlsx->end.status == RS_OK && xlsx->grid.line <= last) {
        pump(xlsx);
        drop_rows_before(&xlsx->grid.rows, first);
    }
    rs_backlog ahead = xlsx->grid.rows;
    rs_text packed;
    uint64_t line;
    size_t count = 0;
    while (count < RS_HEADER_LINES && rs_backlog_take(&packed, &line, &ahead) && line <= last)
        rows[count++] = rs_cells_unpack(packed, line, arena);
    return count;
}

/* A sheet with no header is as wide as it says, or as its first rows are. */
static rs_cells number_columns(const rs_reader *reader, const rs_cells *rows, size_t count,
                               rs_arena *arena)
{
    const xlsx_reader *xlsx = reader->state;
    if (reader->layout.spec->columns)
        return rs_header_of_numbers(rs_min(reader->layout.spec->columns, RS_MAX_FIELDS), arena);
    size_t width = count || !reader->shape ? xlsx->grid.stated_width : RS_MAX_FIELDS;
    width = rs_min(width, RS_MAX_FIELDS);
    for (size_t i = 0; i < count; i++)
        width = rs_max(width, rows[i].count);
    return rs_header_of_numbers(width, arena);
}

static rs_status find_header(rs_reader *reader, rs_arena *scratch, rs_error *err)
{
    xlsx_reader *xlsx = reader->state;
    const int64_t header = reader->layout.spec->header;
    rs_cells rows[RS_HEADER_LINES];
    const size_t count = peek(rows, xlsx, header, scratch);
    if (header == RS_HEADER_NONE && !(count && rs_header_is_rejects(rows[0])))
        return rs_header_adopt(reader, number_columns(reader, rows, count, scratch), err);
    if (!reader->shape && count)
        return rs_header_adopt(reader, rows[rs_looks_start(rows, count)], err);
    rs_header_search search = {.reader = reader};
    for (size_t i = 0; i < count; i++)
        if (rs_header_offer(&search, rows[i]))
            return rs_header_adopt(reader, rows[i], err);
    if (xlsx->end.status != RS_OK && xlsx->end.status != RS_DONE)
        return (*err = xlsx->end).status;
    return rs_header_refuse(&search, err);
}

static rs_status xlsx_open(rs_reader *reader, rs_error *err)
{
    xlsx_reader *xlsx = reader->state = rs_alloc(1, sizeof *xlsx);
    rs_workbook *workbook = &xlsx->workbook;
    xlsx->grid = (rs_grid){.workbook = workbook, .name = reader->name};
    rs_status status = rs_workbook_open(workbook, reader, err);
    if (status == RS_OK)
        status = rs_package_begin(workbook->package, workbook->sheet_path, &rs_grid_handlers,
                                  &xlsx->grid, err);
    if (status != RS_OK)
        return status;
    reader->layout.sheet = workbook->sheet_name;
    reader->layout.sheet_count = workbook->sheet_count;
    reader->layout.visible_sheets = workbook->visible;
    reader->layout.description =
        rs_arena_format(reader->arena, "workbook, sheet \"%s\"", workbook->sheet_name);
    rs_arena scratch = {0};
    status = find_header(reader, &scratch, err);
    rs_arena_free(&scratch);
    reader->layout.padded_column = xlsx->grid.padded_column;
    if (status == RS_EJOB && workbook->sheet_count > 1 && !reader->layout.spec->sheet)
        rs_error_set(err, status, err->where, err->hint,
                     "%s (\"%s\" was read, the first of %zu sheets; `sheet` names another)",
                     err->message, workbook->sheet_name, workbook->sheet_count);
    drop_rows_before(&xlsx->grid.rows, reader->layout.header_line + 1);
    return status;
}

static rs_status xlsx_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    xlsx_reader *xlsx = reader->state;
    rs_text packed;
    rs_cells row;
    do {
        *record = (rs_record){0};
        while (!rs_backlog_take(&packed, &record->line, &xlsx->grid.rows)) {
            if (xlsx->end.status != RS_OK)
                return (*err = xlsx->end).status;
            pump(xlsx);
        }
        row = rs_record_take(record, &reader->layout, packed, arena);
    } while (rs_body_omits(record, reader, row, arena));
    return RS_OK;
}

static double xlsx_fraction(const rs_reader *reader)
{
    const xlsx_reader *xlsx = reader->state;
    return rs_package_fraction(xlsx->workbook.package);
}

static void xlsx_close(rs_reader *reader)
{
    xlsx_reader *xlsx = reader->state;
    rs_workbook_close(&xlsx->workbook);
    rs_grid_free(&xlsx->grid);
    free(xlsx);
}

const rs_format rs_xlsx_format = {
    .needs_seeking = true,
    .rejects = &rs_sheet_rejects,
    .open = xlsx_open,
    .next = xlsx_next,
    .close = xlsx_close,
    .fraction = xlsx_fraction,
    .row = rs_cells_of_record,
    .show = rs_cells_show,
};

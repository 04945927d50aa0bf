/* Rows that are kept in the job itself. */
#include "source/cells.h"
#include "source/header.h"
#include "source/sheet.h"

typedef struct {
    size_t position;
    rs_buffer packed;
} rows_reader;

static rs_status rows_open(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    reader->state = rs_alloc(1, sizeof(rows_reader));
    reader->layout.description = "rows kept in the job";
    const rs_cells header = rs_header_of_names(spec->names, spec->name_count, reader->arena);
    return rs_header_adopt(reader, header, err);
}

static rs_status rows_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    (void)err;
    const rs_source_spec *spec = reader->layout.spec;
    rows_reader *rows = reader->state;
    if (rows->position == spec->row_count)
        return RS_DONE;
    rows->packed.length = 0;
    for (size_t i = 0; i < spec->name_count; i++)
        rs_value_pack(&rows->packed, &spec->cells[rows->position * spec->name_count + i]);
    record->line = spec->lines[rows->position++];
    rs_record_take(record, &reader->layout, rs_buffer_view(&rows->packed), arena);
    return RS_OK;
}

static rs_status rows_rewind(rs_reader *reader, rs_error *err)
{
    (void)err;
    rows_reader *rows = reader->state;
    rows->position = 0;
    return RS_OK;
}

static double rows_fraction(const rs_reader *reader)
{
    const rows_reader *rows = reader->state;
    return (double)rows->position / (double)rs_max(reader->layout.spec->row_count, 1);
}

static void rows_close(rs_reader *reader)
{
    rows_reader *rows = reader->state;
    rs_buffer_free(&rows->packed);
    free(rows);
}

const rs_format rs_rows_format = {
    .rejects = &rs_sheet_rejects,
    .open = rows_open,
    .next = rows_next,
    .close = rows_close,
    .rewind = rows_rewind,
    .fraction = rows_fraction,
    .row = rs_cells_of_record,
    .show = rs_cells_show,
};

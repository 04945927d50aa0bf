/* A table or a query as a source. */
#include "scratch/spool.h"
#include "source/cells.h"
#include "source/header.h"
#include "source/sheet.h"

typedef struct {
    rs_cursor *cursor; /* NULL once everything is in the spool. */
    rs_spool *spool;
    size_t width;
    bool *is_utc; /* By column, since a packed value does not say. */
    uint64_t position, total;
    rs_buffer packed;
} sql_reader;

static rs_status fetch(rs_text *packed, sql_reader *sql, rs_error *err)
{
    if (!sql->cursor)
        return rs_spool_next(packed, sql->spool, err);
    const rs_value *row;
    const rs_status status = rs_cursor_next(&row, sql->cursor, err);
    sql->packed.length = 0;
    for (size_t i = 0; status == RS_OK && i < sql->width; i++) {
        rs_value_pack(&sql->packed, &row[i]);
        sql->is_utc[i] |= row[i].is_utc;
    }
    *packed = rs_buffer_view(&sql->packed);
    return status;
}

static rs_status read_whole(sql_reader *sql, rs_error *err)
{
    sql->spool = rs_spool_new(32 * RS_MIB);
    rs_text packed;
    rs_status status;
    while ((status = fetch(&packed, sql, err)) == RS_OK) {
        status = rs_spool_add(sql->spool, packed, err);
        if (status != RS_OK)
            return status;
        sql->total++;
    }
    rs_cursor_close(sql->cursor);
    sql->cursor = NULL;
    rs_spool_rewind(sql->spool);
    return status == RS_DONE ? RS_OK : status;
}

static rs_status sql_open(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    const rs_source_options *options = reader->options;
    sql_reader *sql = reader->state = rs_alloc(1, sizeof *sql);
    rs_status status = spec->qualification
                           ? rs_cursor_open_qualified(&sql->cursor, options->store, spec->table,
                                                      spec->qualification, spec->where, err)
                           : rs_cursor_open(&sql->cursor, options->store, spec->query, spec->table,
                                            spec->where, err);
    if (status != RS_OK)
        return status;
    reader->layout.description = spec->query ? "SQL query" : "SQL table";
    const char *const *names = rs_cursor_names(sql->cursor, &sql->width);
    sql->is_utc = rs_arena_array(reader->arena, sql->width, sizeof *sql->is_utc);
    status = rs_header_adopt(reader, rs_header_of_names(names, sql->width, reader->arena), err);
    /* Asked a second time, a database may give other rows, or the same in another order. */
    if (status == RS_OK && (options->read_whole || options->rewindable))
        return read_whole(sql, err);
    return status;
}

static void mark_utc(rs_record *record, const rs_layout *layout, const sql_reader *sql)
{
    rs_value *cells = (rs_value *)record->item.cells; /* They have only just been made. */
    for (size_t i = 0; i < layout->pick_count; i++)
        cells[i].is_utc = layout->picks[i] < sql->width && sql->is_utc[layout->picks[i]];
}

static rs_status sql_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    sql_reader *sql = reader->state;
    rs_text packed;
    const rs_status status = fetch(&packed, sql, err);
    if (status != RS_OK)
        return status;
    record->line = ++sql->position;
    rs_record_take(record, &reader->layout, packed, arena);
    mark_utc(record, &reader->layout, sql);
    return RS_OK;
}

static rs_status sql_rewind(rs_reader *reader, rs_error *err)
{
    sql_reader *sql = reader->state;
    if (!sql->spool)
        return rs_fail(err, RS_EIO, reader->name, NULL, "the rows were not kept to be read twice");
    rs_spool_rewind(sql->spool);
    sql->position = 0;
    return RS_OK;
}

static double sql_fraction(const rs_reader *reader)
{
    const sql_reader *sql = reader->state;
    return sql->total ? (double)sql->position / (double)sql->total : -1;
}

static void sql_close(rs_reader *reader)
{
    sql_reader *sql = reader->state;
    if (sql->cursor)
        rs_cursor_close(sql->cursor);
    rs_spool_free(sql->spool);
    rs_buffer_free(&sql->packed);
    free(sql);
}

const rs_format rs_sql_format = {
    .rejects = &rs_sheet_rejects,
    .open = sql_open,
    .next = sql_next,
    .close = sql_close,
    .rewind = sql_rewind,
    .fraction = sql_fraction,
    .row = rs_cells_of_record,
    .show = rs_cells_show,
};

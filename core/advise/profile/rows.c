/* Keep source rows or reports in record files, and list them by page. A packed row never leaves
 * this process, so the names in it are pointers. */
#include "advise/profile/rows.h"

#include "base/monitor.h"
#include "base/text.h"

enum { ROWS_AT_ONCE = 256, DIFFERS = 1, COMPARED = 2 };

struct rs_rows {
    rs_record_file *record_file;
    bool owns_record_file;
    uint64_t count;
    rs_arena arena; /* Holds the last page fetched: */
    const rs_text *entries;
    rs_listed *page;
    size_t cell_count;
};

const char *rs_packer_name(rs_packer *packer, const char *name)
{
    if (!name)
        return NULL;
    size_t at =
        rs_value_counts_count(&packer->names, rs_text_of(name), 0, SIZE_MAX, &packer->arena);
    return packer->names.items[at].value.bytes;
}

static void pack_name(rs_packer *packer, const char *name)
{
    const char *shared = rs_packer_name(packer, name);
    rs_buffer_add(&packer->packed, &shared, sizeof shared);
}

static void pack_text(rs_buffer *out, rs_text text)
{
    rs_buffer_varint(out, text.bytes ? text.length + 1 : 0);
    if (text.bytes) {
        rs_buffer_add(out, text.bytes, text.length);
        rs_buffer_byte(out, '\0');
    }
}

static void pack_details(rs_packer *packer, const rs_report *report)
{
    rs_buffer *out = &packer->packed;
    rs_buffer_varint(out, report->change_count);
    for (size_t i = 0; i < report->change_count; i++) {
        const rs_change *change = &report->changes[i];
        pack_name(packer, change->column);
        pack_text(out, change->before);
        pack_text(out, change->after);
        rs_buffer_varint(out,
                         (change->differs ? DIFFERS : 0U) | (change->compared ? COMPARED : 0U));
    }
    rs_buffer_varint(out, report->table_count);
    for (size_t i = 0; i < report->table_count; i++) {
        pack_name(packer, report->tables[i].table);
        rs_buffer_varint(out, report->tables[i].inserted);
        rs_buffer_varint(out, report->tables[i].updated);
        rs_buffer_varint(out, report->tables[i].deleted);
    }
}

rs_text rs_packer_pack(rs_packer *packer, const rs_listed *row, size_t cell_count)
{
    rs_buffer *out = &packer->packed;
    const rs_report *report = &row->report;
    out->length = 0;
    rs_buffer_varint(out, row->position);
    rs_buffer_varint(out, report->outcome);
    rs_buffer_varint(out, report->line);
    pack_name(packer, report->file);
    pack_text(out, rs_text_of(report->key));
    pack_text(out, rs_text_of(report->reason));
    pack_text(out, rs_text_of(report->cause));
    pack_text(out, rs_text_of(report->field));
    pack_text(out, rs_text_of(report->column));
    pack_text(out, report->record);
    pack_details(packer, report);
    rs_buffer_varint(out, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        pack_text(out, row->cells[i]);
    return rs_buffer_view(out);
}

void rs_packer_free(rs_packer *packer)
{
    rs_arena_free(&packer->arena);
    rs_buffer_free(&packer->packed);
}

static uint64_t take_number(rs_text *in)
{
    uint64_t number = 0;
    return rs_text_varint(&number, in) ? number : 0;
}

static const char *take_bytes(rs_text *in, size_t length)
{
    const char *bytes = in->bytes;
    in->bytes += length;
    in->length -= length;
    return bytes;
}

static const char *take_name(rs_text *in)
{
    const char *name = NULL;
    memcpy(&name, take_bytes(in, sizeof name), sizeof name);
    return name;
}

static rs_text take_text(rs_text *in)
{
    size_t size = take_number(in);
    return size ? (rs_text){take_bytes(in, size), size - 1} : (rs_text){0};
}

static void unpack_details(rs_report *report, rs_text *in, rs_arena *arena)
{
    report->change_count = take_number(in);
    rs_change *changes = rs_arena_array(arena, report->change_count, sizeof *changes);
    for (size_t i = 0; i < report->change_count; i++) {
        changes[i].column = take_name(in);
        changes[i].before = take_text(in);
        changes[i].after = take_text(in);
        uint64_t flags = take_number(in);
        changes[i].differs = flags & DIFFERS;
        changes[i].compared = flags & COMPARED;
    }
    report->table_count = take_number(in);
    rs_table_count *tables = rs_arena_array(arena, report->table_count, sizeof *tables);
    for (size_t i = 0; i < report->table_count; i++) {
        tables[i].table = take_name(in);
        tables[i].inserted = take_number(in);
        tables[i].updated = take_number(in);
        tables[i].deleted = take_number(in);
    }
    report->changes = changes;
    report->tables = tables;
}

static void unpack(rs_listed *row, rs_rows *rows, rs_text in)
{
    rs_report *report = &row->report;
    row->position = take_number(&in);
    report->outcome = (rs_outcome)take_number(&in);
    report->line = take_number(&in);
    report->file = take_name(&in);
    report->key = take_text(&in).bytes;
    report->reason = take_text(&in).bytes;
    report->cause = take_text(&in).bytes;
    report->field = take_text(&in).bytes;
    report->column = take_text(&in).bytes;
    report->record = take_text(&in);
    unpack_details(report, &in, &rows->arena);
    rows->cell_count = take_number(&in);
    rs_text *cells = rs_arena_array(&rows->arena, rows->cell_count, sizeof *cells);
    for (size_t i = 0; i < rows->cell_count; i++)
        cells[i] = take_text(&in);
    row->cells = rows->cell_count > 0 ? cells : NULL;
}

uint64_t rs_rows_count(const rs_rows *rows)
{
    return rows->count;
}

rs_status rs_rows_fetch(const rs_listed **page, size_t *count, rs_rows *rows, uint64_t first,
                        size_t wanted, rs_error *err)
{
    first = rs_min(first, rows->count);
    wanted = rs_min(wanted, rows->count - first);
    rs_arena_reset(&rows->arena);
    rows->page = rs_arena_array(&rows->arena, wanted, sizeof *rows->page);
    rs_status status =
        rs_record_file_read(&rows->entries, rows->record_file, first, wanted, &rows->arena, err);
    *page = rows->page;
    *count = status == RS_OK ? wanted : 0;
    for (size_t i = 0; i < *count; i++)
        unpack(&rows->page[i], rows, rows->entries[i]);
    return status;
}

rs_status rs_rows_each(rs_rows *rows, rs_status (*visit)(void *, const rs_listed *, rs_error *),
                       void *context, rs_monitor *monitor, rs_error *err)
{
    rs_status status = RS_OK;
    for (uint64_t first = 0; status == RS_OK && first < rows->count; first += ROWS_AT_ONCE) {
        const rs_listed *page = NULL;
        size_t count = 0;
        rs_progress progress = {.read = first, .fraction = (double)first / (double)rows->count};
        rs_monitor_publish(monitor, &progress);
        status = rs_monitor_check(monitor, err);
        if (status == RS_OK)
            status = rs_rows_fetch(&page, &count, rows, first, ROWS_AT_ONCE, err);
        for (size_t i = 0; status == RS_OK && i < count; i++)
            status = visit(context, &page[i], err);
    }
    return status;
}

static bool holds(rs_text text, rs_text sought)
{
    for (size_t i = 0; text.bytes && i + sought.length <= text.length; i++)
        if (rs_ascii_lower(text.bytes[i]) == rs_ascii_lower(sought.bytes[0]) &&
            rs_text_alike((rs_text){text.bytes + i, sought.length}, sought))
            return true;
    return false;
}

static bool row_holds(const rs_listed *row, size_t cell_count, rs_text sought)
{
    const rs_report *report = &row->report;
    for (size_t i = 0; i < cell_count; i++)
        if (holds(row->cells[i], sought))
            return true;
    for (size_t i = 0; i < report->change_count; i++) {
        const rs_change *change = &report->changes[i];
        bool named = report->outcome == RS_UPDATED && change->differs &&
                     holds(rs_text_of(change->column), sought);
        if (named || holds(change->before, sought) || holds(change->after, sought))
            return true;
    }
    return holds(rs_text_of(report->key), sought) || holds(rs_text_of(report->reason), sought) ||
           holds(report->record, sought);
}

static bool has_cause(const rs_report *report, const rs_cause *cause)
{
    return rs_text_equal(rs_text_of(report->cause), rs_text_of(cause->cause)) &&
           rs_text_equal(rs_text_of(report->field), rs_text_of(cause->field)) &&
           rs_text_equal(rs_text_of(report->column), rs_text_of(cause->column));
}

typedef struct {
    const rs_rows *all;
    rs_row_filter filter;
    rs_record_file *passed;
} sieve;

static rs_status sift(void *context, const rs_listed *row, rs_error *err)
{
    const sieve *self = context;
    const rs_row_filter *filter = &self->filter;
    if (filter->cause && !has_cause(&row->report, filter->cause))
        return RS_OK;
    if (filter->text && !row_holds(row, self->all->cell_count, rs_text_of(filter->text)))
        return RS_OK;
    return rs_record_file_add(self->passed, self->all->entries[row - self->all->page], err);
}

rs_status rs_rows_new(rs_rows **out, rs_record_file *record_file, rs_row_filter filter,
                      rs_monitor *monitor, rs_error *err)
{
    rs_rows *rows = *out = rs_alloc(1, sizeof *rows);
    rows->record_file = record_file;
    rows->count = rs_record_file_count(record_file);
    if (filter.text && !*filter.text)
        filter.text = NULL;
    if (!filter.text && !filter.cause)
        return RS_OK;

    sieve narrowing = {.all = rows, .filter = filter, .passed = rs_record_file_new()};
    rs_status status = rs_rows_each(rows, sift, &narrowing, monitor, err);
    rows->record_file = narrowing.passed;
    rows->owns_record_file = true;
    rows->count = rs_record_file_count(rows->record_file);
    if (status != RS_OK) {
        rs_rows_free(rows);
        *out = NULL;
    }
    return status;
}

void rs_rows_free(rs_rows *rows)
{
    if (!rows)
        return;
    if (rows->owns_record_file)
        rs_record_file_free(rows->record_file);
    rs_arena_free(&rows->arena);
    free(rows);
}

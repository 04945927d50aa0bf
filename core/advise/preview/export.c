/* Write a list of a preview's rows as CSV that is safe to open in a spreadsheet. */
#include "advise/profile/rows.h"
#include "base/text.h"
#include "source/sheet.h"

#include <inttypes.h>
#include <stdio.h>

/* The BOM makes spreadsheets read it as UTF-8. */
#define HEADER "\xef\xbb\xbfline,outcome,key,column,before,after,reason\n"

typedef struct {
    FILE *file;
    const char *path;
    rs_buffer lines;
} exporter;

static void add_line(rs_buffer *out, const rs_report *report, const rs_change *change)
{
    const rs_text cells[] = {rs_text_of(report->key), rs_text_of(change->column), change->before,
                             change->after, rs_text_of(report->reason)};
    if (report->line > 0)
        rs_buffer_format(out, "%" PRIu64, report->line);
    rs_buffer_format(out, ",%s", rs_outcome_name(report->outcome));
    for (size_t i = 0; i < RS_COUNT(cells); i++) {
        const rs_value cell = rs_value_text(cells[i].bytes, cells[i].length);
        rs_buffer_byte(out, ',');
        if (cells[i].length > 0)
            rs_sheet_add(out, &cell);
    }
    rs_buffer_byte(out, '\n');
}

static rs_status flush_lines(exporter *self, rs_error *err)
{
    size_t length = self->lines.length;
    self->lines.length = 0;
    if (fwrite(self->lines.bytes, 1, length, self->file) != length)
        return rs_fail_errno(err, RS_EIO, self->path, "write the export");
    return RS_OK;
}

static rs_status export_row(void *context, const rs_listed *row, rs_error *err)
{
    exporter *self = context;
    const rs_report *report = &row->report;
    for (size_t i = 0; i < report->change_count; i++)
        if (report->changes[i].differs)
            add_line(&self->lines, report, &report->changes[i]);
    if (self->lines.length == 0)
        add_line(&self->lines, report, &(rs_change){.column = report->column});
    return flush_lines(self, err);
}

rs_status rs_rows_export(rs_rows *rows, const char *path, rs_monitor *monitor, rs_error *err)
{
    exporter self = {.file = fopen(path, "we"), .path = path};
    if (!self.file)
        return rs_fail_errno(err, RS_EIO, path, "create the export");
    rs_buffer_text(&self.lines, HEADER);
    rs_status status = flush_lines(&self, err);
    if (status == RS_OK)
        status = rs_rows_each(rows, export_row, &self, monitor, err);
    if (fclose(self.file) != 0 && status == RS_OK)
        status = rs_fail_errno(err, RS_EIO, path, "write the export");
    rs_buffer_free(&self.lines);
    return status;
}

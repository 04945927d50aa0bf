/* Open one file, or one query, with the format that suits it. */
#include "source/reader.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/cells.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_WARNINGS = 20, WARNING_BYTES = 1024 };

/* Also as a spreadsheet saves one again. */
static bool is_csv_rejects(rs_input *input)
{
    static const char *const starts[] = {RS_LINE_FIELD, "\"" RS_LINE_FIELD "\"",
                                         "\xef\xbb\xbf" RS_LINE_FIELD,
                                         "\xef\xbb\xbf\"" RS_LINE_FIELD "\""};
    for (size_t i = 0; i < RS_COUNT(starts); i++)
        if (rs_input_starts_with(input, rs_text_of(starts[i])))
            return true;
    return false;
}

/* A rejects file is plain CSV whatever the job's source is, but the job's texts for NULL apply. */
static const rs_source_spec *rejects_spec(const rs_source_spec *source, rs_arena *arena)
{
    rs_source_spec *spec = rs_arena_take(arena, sizeof *spec);
    *spec = (rs_source_spec){
        .type = RS_SOURCE_CSV, .nulls = source->nulls, .null_count = source->null_count};
    return spec;
}

rs_status rs_reader_open(rs_reader *reader, const rs_source_spec *spec, rs_stream *stream,
                         rs_error *err)
{
    if (stream) {
        rs_input_init(&reader->input, stream, reader->name);
        if (rs_format_of(spec->type)->row && is_csv_rejects(&reader->input))
            spec = rejects_spec(spec, reader->arena);
        const rs_status status = rs_format_check(&reader->input, spec, err);
        if (status != RS_OK)
            return status;
    }
    reader->layout = (rs_layout){.format = rs_format_of(spec->type), .spec = spec};
    return reader->layout.format->open(reader, err);
}

rs_status rs_reader_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    const rs_format *format = reader->layout.format;
    *record = (rs_record){0};
    const rs_status status = format->next(record, reader, arena, err);
    if (status == RS_DONE && reader->total_line)
        rs_reader_warn(reader,
                       "line %" PRIu64 ", the last, looks like a total, but is read as a row; "
                       "the source's footer setting can leave it out",
                       reader->total_line);
    if (status != RS_OK)
        return status;
    if (reader->total_line != record->line)
        reader->total_line = 0;
    if (record->raw.length > RS_MAX_RECORD_BYTES)
        return rs_fail_too_large(err, reader->name, record->line);
    if (!reader->shape || !reader->shape->part_count)
        return RS_OK;
    if (record->malformed)
        record->item.parts = rs_arena_array(arena, reader->shape->part_count, sizeof(rs_part));
    else if (format->row)
        rs_item_spread(&record->item, reader->shape, arena);
    return RS_OK;
}

void rs_reader_warn(const rs_reader *reader, const char *format, ...)
{
    rs_warnings *warnings = reader->warnings;
    if (warnings->count == MOST_WARNINGS)
        return;
    char said[WARNING_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(said, sizeof said, format, values);
    va_end(values);
    const char *text = rs_arena_format(&warnings->arena, "%s: %s", reader->name, said);
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->texts[i], text) == 0)
            return;
    warnings->texts =
        rs_arena_append(&warnings->arena, warnings->texts, warnings->count, sizeof text);
    warnings->texts[warnings->count++] = text;
}

double rs_reader_fraction(const rs_reader *reader)
{
    if (reader->layout.format->fraction)
        return reader->layout.format->fraction(reader);
    return rs_stream_fraction(reader->input.stream, reader->input.window.length);
}

void rs_reader_close(rs_reader *reader)
{
    if (reader->state)
        reader->layout.format->close(reader);
    rs_input_free(&reader->input);
    *reader = (rs_reader){0};
}

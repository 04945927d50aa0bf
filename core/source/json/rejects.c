/* Rejected JSON records, as JSON Lines. */
#include "source/json/rejects.h"

#include "base/text.h"
#include "source/json/parse.h"

#include <inttypes.h>

/* Take the mark that comes next in well-formed JSON, and the value after it. */
static rs_text take_value(rs_text *rest)
{
    rs_json_skip_space(rest);
    rs_json_parser parser = {.rest = {rest->bytes + 1, rest->length - 1}};
    rs_json_skip_space(&parser.rest);
    const char *start = parser.rest.bytes;
    if (!rs_json_parse(&parser))
        return (rs_text){0};
    *rest = parser.rest;
    rs_json_skip_space(rest);
    return (rs_text){start, (size_t)(parser.rest.bytes - start)};
}

/* Outside strings, which cannot hold one, a line end is only white space. */
static void add_on_one_line(rs_buffer *out, rs_text json)
{
    for (size_t i = 0; i < json.length; i++)
        if (json.bytes[i] != '\n' && json.bytes[i] != '\r')
            rs_buffer_byte(out, json.bytes[i]);
}

static void add_members(rs_buffer *out, rs_text object)
{
    for (rs_text name = take_value(&object); name.bytes; name = take_value(&object)) {
        const rs_text value = take_value(&object);
        if (rs_text_equal(name, rs_text_of("\"" RS_LINE_FIELD "\"")) ||
            rs_text_equal(name, rs_text_of("\"" RS_REASON_FIELD "\"")))
            continue;
        rs_buffer_format(out, ", %.*s: ", (int)name.length, name.bytes);
        add_on_one_line(out, value);
    }
}

static void add_record(rs_buffer *out, const rs_source *source, const rs_record *record,
                       const char *reason, rs_arena *scratch)
{
    (void)source;
    (void)scratch;
    rs_buffer_format(
        out, "{\"" RS_LINE_FIELD "\": %" PRIu64 ", \"" RS_REASON_FIELD "\": ", record->line);
    rs_buffer_json(out, rs_text_of(reason));
    if (record->malformed) {
        rs_buffer_text(out, ", \"" RS_TEXT_FIELD "\": ");
        rs_buffer_json(out, record->raw);
    } else {
        add_members(out, record->raw);
    }
    rs_buffer_text(out, "}\n");
}

const rs_rejects_form rs_json_rejects = {.extension = ".jsonl", .entry = add_record};

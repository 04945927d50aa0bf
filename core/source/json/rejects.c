/* Rejected JSON records, as JSON Lines. */
#include "source/json/rejects.h"

#include "base/text.h"
#include "value/json.h"

#include <inttypes.h>

/* Outside strings, which cannot hold one, a line end is only white space. */
static void add_on_one_line(rs_buffer *out, rs_text json)
{
    for (size_t i = 0; i < json.length; i++)
        if (json.bytes[i] != '\n' && json.bytes[i] != '\r')
            rs_buffer_byte(out, json.bytes[i]);
}

static void add_members(rs_buffer *out, rs_text object)
{
    for (rs_json_entry member; rs_json_next(&member, &object);) {
        const rs_text name = member.name;
        if (rs_text_equal(name, rs_text_of("\"" RS_LINE_FIELD "\"")) ||
            rs_text_equal(name, rs_text_of("\"" RS_FILE_FIELD "\"")) ||
            rs_text_equal(name, rs_text_of("\"" RS_REASON_FIELD "\"")))
            continue;
        rs_buffer_format(out, ", %.*s: ", (int)name.length, name.bytes);
        add_on_one_line(out, member.value);
    }
}

static void add_record(rs_buffer *out, const rs_source *source, const rs_record *record,
                       const char *reason, rs_arena *scratch)
{
    const rs_record_place place = rs_reject_place(source, record, scratch);
    rs_buffer_format(out,
                     "{\"" RS_LINE_FIELD "\": %" PRIu64 ", \"" RS_REASON_FIELD "\": ", place.line);
    rs_buffer_json(out, rs_text_of(reason));
    if (place.file) {
        rs_buffer_text(out, ", \"" RS_FILE_FIELD "\": ");
        rs_buffer_json(out, rs_text_of(place.file));
    }
    if (record->malformed) {
        rs_buffer_text(out, ", \"" RS_TEXT_FIELD "\": ");
        rs_buffer_json(out, record->raw);
    } else {
        add_members(out, record->raw);
    }
    rs_buffer_text(out, "}\n");
}

static rs_value own_field(const rs_record *record, const char *name, rs_arena *arena)
{
    rs_text object = record->raw;
    for (rs_json_entry member; !record->malformed && rs_json_next(&member, &object);) {
        if (!rs_text_equal((rs_text){member.name.bytes + 1, member.name.length - 2},
                           rs_text_of(name)))
            continue;
        return member.value.bytes[0] == '"'
                   ? rs_json_string(member.value, arena)
                   : rs_value_text(member.value.bytes, member.value.length);
    }
    return (rs_value){.kind = RS_NULL};
}

const rs_rejects_format rs_json_rejects = {
    .extension = ".jsonl", .entry = add_record, .own_field = own_field};

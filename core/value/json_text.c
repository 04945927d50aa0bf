/* The json type. Its canonical text has no white space, members sorted by the bytes of their
 * names, strings as in RFC 8785, and numbers as they were written. */
#include "base/text.h"
#include "value/attempt.h"
#include "value/json.h"

typedef struct {
    rs_buffer out;
    const rs_attempt *attempt;
} writer;

static bool add_value(writer *w, rs_text json);

static bool read_string(rs_text *out, const writer *w, rs_text json)
{
    const rs_value string = rs_json_string(json, w->attempt->arena);
    *out = rs_value_bytes(&string);
    return string.kind != RS_FAULT || rs_attempt_fail(w->attempt, string.bytes, NULL);
}

static void add_string(rs_buffer *out, rs_text text)
{
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    rs_buffer_byte(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        const char byte = text.bytes[i];
        const char *special = memchr(specials, byte, sizeof specials - 1);
        if (special)
            rs_buffer_format(out, "\\%c", letters[special - specials]);
        else if ((unsigned char)byte < ' ')
            rs_buffer_format(out, "\\u%04x", (unsigned)byte);
        else
            rs_buffer_byte(out, byte);
    }
    rs_buffer_byte(out, '"');
}

static bool add_array(writer *w, rs_text json)
{
    rs_buffer_byte(&w->out, '[');
    const char *comma = "";
    for (rs_json_entry item; rs_json_next(&item, &json); comma = ",") {
        rs_buffer_text(&w->out, comma);
        if (!add_value(w, item.value))
            return false;
    }
    rs_buffer_byte(&w->out, ']');
    return true;
}

static int by_name(const void *left, const void *right)
{
    const rs_text a = ((const rs_json_entry *)left)->name, b = ((const rs_json_entry *)right)->name;
    const int order = memcmp(a.bytes, b.bytes, rs_min(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static bool refuse_repeat(const writer *w, rs_text name)
{
    return rs_attempt_fail(w->attempt, "the JSON repeats a member",
                           rs_arena_format(w->attempt->arena, "an object has \"%.*s\" twice",
                                           (int)name.length, name.bytes));
}

static bool add_object(writer *w, rs_text json)
{
    rs_json_entry *members = NULL;
    size_t count = 0;
    for (rs_json_entry member; rs_json_next(&member, &json); count++) {
        members = rs_arena_append(w->attempt->arena, members, count, sizeof *members);
        members[count].value = member.value;
        if (!read_string(&members[count].name, w, member.name))
            return false;
    }
    if (count)
        qsort(members, count, sizeof *members, by_name);
    rs_buffer_byte(&w->out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && rs_text_equal(members[i - 1].name, members[i].name))
            return refuse_repeat(w, members[i].name);
        rs_buffer_text(&w->out, i > 0 ? "," : "");
        add_string(&w->out, members[i].name);
        rs_buffer_byte(&w->out, ':');
        if (!add_value(w, members[i].value))
            return false;
    }
    rs_buffer_byte(&w->out, '}');
    return true;
}

static bool add_value(writer *w, rs_text json)
{
    if (json.bytes[0] == '{')
        return add_object(w, json);
    if (json.bytes[0] == '[')
        return add_array(w, json);
    rs_text string;
    if (json.bytes[0] != '"')
        rs_buffer_add(&w->out, json.bytes, json.length);
    else if (read_string(&string, w, json))
        add_string(&w->out, string);
    else
        return false;
    return true;
}

bool rs_attempt_json(rs_value *out, const rs_attempt *attempt)
{
    rs_text json;
    if (!rs_attempt_text(&json, attempt))
        return false;
    const char *trouble = rs_json_parse_whole(&(rs_json_parser){0}, json);
    if (trouble)
        return rs_attempt_fail(attempt, "not JSON", trouble);
    if (rs_text_equal(json, rs_text_of("null"))) {
        *out = (rs_value){.kind = RS_NULL};
        return true;
    }
    writer w = {.attempt = attempt};
    const bool fits = add_value(&w, json);
    if (fits)
        *out =
            rs_value_text(rs_arena_copy(attempt->arena, w.out.bytes, w.out.length), w.out.length);
    rs_buffer_free(&w.out);
    return fits;
}

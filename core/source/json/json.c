/* JSON Lines, one array of objects, or the objects at a path. A raw record is its JSON. */
#include "base/text.h"
#include "source/document/document.h"
#include "source/json/guess.h"
#include "source/json/lines.h"
#include "source/json/rejects.h"
#include "source/json/wrapper.h"

/* What the file is made of, and in an array what comes next. */
typedef enum { LINES, OBJECTS, FIRST_ITEM, COMMA, ITEM, NOTHING } expecting;

typedef struct {
    expecting next;
    bool has_begun;
    rs_document document;
    rs_wrapper *wrapper; /* Only with a record path; `next` is then unused. */
} json_reader;

static void consume(rs_input *input, size_t length)
{
    rs_place at = input->start;
    rs_input_count(input, &at, length);
    rs_input_consume(input, at);
}

/* Consume white space. On RS_OK the window starts with something else. */
static rs_status find_token(rs_input *input, rs_error *err)
{
    rs_status status = RS_OK;
    while (status == RS_OK) {
        rs_text rest = input->window;
        rs_json_skip_space(&rest);
        consume(input, input->window.length - rest.length);
        if (rest.length)
            break;
        status = rs_input_more(input, err);
    }
    return status;
}

static rs_status refuse(const rs_reader *reader, size_t offset, const char *trouble, rs_error *err)
{
    rs_place at = reader->input.start;
    rs_input_count(&reader->input, &at, offset);
    return rs_fail_json(err, reader->name, at.line, trouble);
}

static rs_status refuse_limit(const rs_reader *reader, const rs_json_parser *parser, rs_error *err)
{
    rs_error_set(err, RS_EDATA, NULL, NULL, "%s", parser->trouble);
    rs_error_locate(err, reader->name, reader->input.start.line);
    return RS_EDATA;
}

/* Parse the value that starts the window, reading until it is whole or plainly wrong. */
static rs_status parse_window(rs_json_parser *parser, rs_input *input, rs_error *err)
{
    for (;;) {
        parser->rest = input->window;
        const bool is_whole = rs_json_parse(parser) && parser->rest.bytes[-1] == '}';
        if (is_whole || parser->rest.length || parser->past_limit)
            return RS_OK;
        const rs_status status = rs_input_more(input, err);
        if (status != RS_OK)
            return status == RS_DONE ? RS_OK : status;
    }
}

/* Copy the record out of the window, and make the tree's values follow it. */
static rs_text keep(rs_text json, rs_tree *tree, rs_arena *arena)
{
    const char *copy = rs_arena_copy(arena, json.bytes, json.length);
    for (size_t i = 0; i < tree->count; i++) {
        rs_value *value = &tree->nodes[i].value;
        const uintptr_t offset = (uintptr_t)value->bytes - (uintptr_t)json.bytes;
        if (value->kind == RS_TEXT && offset < json.length)
            value->bytes = copy + offset;
    }
    return (rs_text){copy, json.length};
}

/* The malformed record that a rejects file kept as a string, or NULL. */
static const rs_value *kept_text(const rs_tree *tree)
{
    for (uint32_t at = 1; at < tree->nodes[0].end; at = tree->nodes[at].end) {
        const rs_value *value = &tree->nodes[at].value;
        if (rs_text_equal(tree->nodes[at].name, rs_text_of(RS_TEXT_FIELD)) &&
            rs_value_has_bytes(value) && value->length)
            return value;
    }
    return NULL;
}

/* Whether that string has been emptied, or made something else, and no member put beside it. */
static bool has_lost_text(const rs_tree *tree)
{
    bool has_text = false;
    for (uint32_t at = 1; at < tree->nodes[0].end; at = tree->nodes[at].end) {
        const rs_text name = tree->nodes[at].name;
        if (rs_text_equal(name, rs_text_of(RS_TEXT_FIELD)))
            has_text = true;
        else if (!rs_text_equal(name, rs_text_of(RS_LINE_FIELD)) &&
                 !rs_text_equal(name, rs_text_of(RS_REASON_FIELD)) &&
                 !rs_text_equal(name, rs_text_of(RS_FILE_FIELD)))
            return false;
    }
    return has_text;
}

/* Put such a string in the record's place, and give the trouble with it or NULL. */
static const char *unwrap(rs_record *record, rs_tree *tree, rs_arena *arena)
{
    const char *trouble = NULL;
    for (const rs_value *kept; !trouble && (kept = kept_text(tree));) {
        if (kept->kind == RS_FAULT)
            return kept->bytes;
        rs_json_parser parser = {.tree = tree, .arena = arena};
        record->raw = rs_value_bytes(kept);
        rs_json_skip_space(&record->raw);
        trouble = rs_json_parse_whole(&parser, record->raw);
    }
    if (!trouble && has_lost_text(tree))
        return RS_TEXT_FIELD " has no text; write the record there as a string, or delete the line";
    return trouble;
}

static rs_status refuse_wrapper(const rs_reader *reader, const char *path, rs_error *err)
{
    const char *above = reader->layout.record ? reader->layout.record : "";
    return rs_fail(err, RS_EJOB, reader->name,
                   rs_arena_format(reader->arena, "set the source's record=\"%s/%s\"", above, path),
                   "the records are inside \"%s\"", path);
}

/* A rejected record also has its line, its reason and what lay around it. */
static rs_status check_width(const rs_record *record, const rs_reader *reader, size_t member_count,
                             rs_error *err)
{
    if (member_count <= (reader->layout.is_rejects ? RS_MAX_FIELDS + 3U : RS_MAX_FIELDS))
        return RS_OK;
    rs_error_set(err, RS_EDATA, NULL, NULL,
                 "the record has more members than the limit of 2,000 fields");
    rs_error_locate(err, reader->name, record->line);
    return RS_EDATA;
}

/* The record's raw text has been parsed into the tree, with this `trouble` or none. */
static rs_status take(rs_record *record, rs_reader *reader, const rs_json_parser *parser,
                      const char *trouble, rs_error *err)
{
    rs_arena *arena = parser->arena;
    json_reader *json = reader->state;
    rs_document *document = &json->document;
    if (reader->layout.is_rejects && !trouble)
        trouble = unwrap(record, &document->tree, arena);
    if (rs_json_spoil(record, &reader->layout, trouble, arena))
        return RS_OK;
    document->json = record->raw;
    const char *wrapper = json->has_begun ? NULL : rs_document_wrapper(document, arena);
    json->has_begun = true;
    if (wrapper)
        return refuse_wrapper(reader, wrapper, err);
    const rs_status status = check_width(record, reader, parser->member_count, err);
    if (status == RS_OK && !reader->only_cuts)
        rs_document_take(record, document, reader, arena);
    return status;
}

static rs_status next_line(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    json_reader *json = reader->state;
    rs_place at = reader->input.start;
    rs_text line;
    const rs_status status = rs_input_line(&line, &reader->input, &at, err);
    if (status != RS_OK)
        return status;
    rs_json_parser parser = {.tree = &json->document.tree, .arena = arena};
    record->raw = (rs_text){rs_arena_copy(arena, line.bytes, line.length), line.length};
    /* What could end the run must be found here, in order. */
    const bool parses = !reader->only_cuts || !json->has_begun || rs_json_may_pass_limit(line);
    const char *trouble = parses ? rs_json_parse_whole(&parser, record->raw) : NULL;
    if (parser.past_limit)
        return refuse_limit(reader, &parser, err);
    rs_input_pass(&reader->input, &at, line.length);
    rs_input_consume(&reader->input, at);
    return parses ? take(record, reader, &parser, trouble, err) : RS_OK;
}

static rs_status next_value(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    json_reader *json = reader->state;
    rs_input *input = &reader->input;
    rs_json_parser parser = {.tree = &json->document.tree, .arena = arena};
    const rs_status status = parse_window(&parser, input, err);
    if (status != RS_OK)
        return status;
    const rs_text parsed = {input->window.bytes, input->window.length - parser.rest.length};
    if (parser.past_limit)
        return refuse_limit(reader, &parser, err);
    if (parser.trouble)
        return refuse(reader, parsed.length, parser.trouble, err);
    record->raw = keep(parsed, parser.tree, arena);
    consume(input, parsed.length);
    json->next = json->next == OBJECTS ? OBJECTS : COMMA;
    return take(record, reader, &parser, NULL, err);
}

static rs_status next_wrapped(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    json_reader *json = reader->state;
    rs_json_parser parser = {.tree = &json->document.tree, .arena = arena};
    const rs_status status = rs_wrapper_next(record, json->wrapper, &parser, err);
    if (status != RS_OK)
        return status;
    record->raw = keep(record->raw, parser.tree, arena);
    return take(record, reader, &parser, NULL, err);
}

/* Pass the array's own marks. On RS_OK a record starts the window. */
static rs_status find_record(rs_reader *reader, rs_error *err)
{
    json_reader *json = reader->state;
    rs_status status;
    while ((status = find_token(&reader->input, err)) == RS_OK) {
        const char mark = reader->input.window.bytes[0];
        if (json->next == NOTHING)
            return refuse(reader, 0, "something follows the array", err);
        if (mark == ']' && (json->next == FIRST_ITEM || json->next == COMMA))
            json->next = NOTHING;
        else if (json->next != COMMA)
            return RS_OK;
        else if (mark == ',')
            json->next = ITEM;
        else
            return refuse(reader, 0, "a comma or a closing bracket is missing", err);
        consume(&reader->input, 1);
    }
    const bool in_array = json->next != LINES && json->next != OBJECTS && json->next != NOTHING;
    return status == RS_DONE && in_array ? refuse(reader, 0, "it ends too soon", err) : status;
}

static rs_status json_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    const json_reader *json = reader->state;
    if (json->wrapper)
        return next_wrapped(record, reader, arena, err);
    const rs_status status = find_record(reader, err);
    if (status != RS_OK)
        return status;
    record->line = reader->input.start.line;
    return (json->next == LINES ? next_line : next_value)(record, reader, arena, err);
}

/* Read a line at a time, an indented object would be rejected piecemeal, and those of its inner
 * objects that fit on a line taken for records. */
static bool spans_lines(rs_input *input, rs_text first_line)
{
    rs_json_parser parser = {.rest = first_line = rs_text_trim(first_line)};
    if (rs_json_parse(&parser) || parser.rest.length || !first_line.length)
        return false;
    const char last = first_line.bytes[first_line.length - 1];
    rs_error met_again_later;
    return last == '{' || last == '[' ||
           (parse_window(&parser, input, &met_again_later) == RS_OK && !parser.trouble);
}

static bool is_rejects(const rs_input *input)
{
    static const char marker[] = "\"" RS_LINE_FIELD "\"";
    return memmem(input->window.bytes, input->window.length, marker, sizeof marker - 1) != NULL;
}

static bool starts_as_prose(rs_text text)
{
    return text.length && strchr("/#`", text.bytes[0]);
}

/* Before JSON Lines, a comment or a code fence is one more line to reject. Before anything else it
 * would have the file read piecemeal. */
static rs_status check_preamble(rs_reader *reader, rs_error *err)
{
    rs_input *input = &reader->input;
    rs_place at = input->start;
    rs_text line;
    rs_status status;
    while ((status = rs_input_line(&line, input, &at, err)) == RS_OK &&
           (starts_as_prose(rs_text_trim(line)) || !rs_text_trim(line).length))
        rs_input_pass(input, &at, line.length);
    if (status != RS_OK)
        return status;
    if (line.bytes[0] == '{' && !rs_json_parse_whole(&(rs_json_parser){0}, line))
        return RS_OK;
    rs_error_set(err, RS_EDATA, NULL, "remove it, so that the file is only JSON",
                 "the file starts with %s, which JSON does not allow",
                 input->window.bytes[0] == '`' ? "a Markdown code fence (```)" : "a comment");
    rs_error_locate(err, reader->name, input->start.line);
    return RS_EDATA;
}

/* Whether records are lines, indented objects or the items of an array. */
static rs_status detect_layout(rs_reader *reader, rs_error *err)
{
    json_reader *json = reader->state;
    rs_input *input = &reader->input;
    rs_status status = find_token(input, err);
    if (status == RS_OK && input->window.bytes[0] == '[') {
        json->next = FIRST_ITEM;
        consume(input, 1);
    } else if (status == RS_OK) {
        rs_place at = input->start;
        rs_text line;
        status = rs_input_line(&line, input, &at, err);
        json->next = status == RS_OK && spans_lines(input, line) ? OBJECTS : LINES;
    }
    reader->layout.is_rejects |= is_rejects(input);
    if (json->next == LINES && !reader->layout.is_rejects)
        reader->layout.routes = json->document.routes;
    reader->layout.description = json->next == LINES     ? "JSON Lines"
                                 : json->next == OBJECTS ? "indented JSON objects"
                                                         : "a JSON array";
    return status == RS_DONE ? RS_OK : status;
}

/* Read the start of the file, and determine the record path. Rejects are records, whatever it is.
 */
static rs_status find_path(rs_reader *reader, rs_error *err)
{
    rs_layout *layout = &reader->layout;
    const bool guesses = reader->options->finds_record;
    rs_status status = find_token(&reader->input, err);
    if (status == RS_DONE && guesses)
        return rs_fail(err, RS_EJOB, reader->name, "check that the file is complete",
                       "the file is empty");
    if (status == RS_OK && starts_as_prose(reader->input.window))
        status = check_preamble(reader, err);
    layout->is_rejects = is_rejects(&reader->input);
    if (status == RS_OK && guesses)
        rs_json_guess_record(reader);
    else if (!layout->is_rejects)
        layout->record = layout->spec->record;
    return status == RS_DONE ? RS_OK : status;
}

static rs_status json_open(rs_reader *reader, rs_error *err)
{
    const rs_source_spec *spec = reader->layout.spec;
    json_reader *json = reader->state = rs_alloc(1, sizeof *json);
    reader->layout.pick_count = reader->shape->field_count;
    rs_status status = rs_document_open(&json->document, reader, err);
    if (status == RS_OK)
        status = rs_input_decode(&reader->input, spec->encoding, spec->where, err);
    if (status == RS_OK)
        status = find_path(reader, err);
    if (status != RS_OK || !reader->layout.record)
        return status == RS_OK ? detect_layout(reader, err) : status;
    reader->layout.description = rs_arena_format(reader->arena, "JSON, %s", reader->layout.record);
    return rs_wrapper_open(&json->wrapper, reader, &json->document, err);
}

static void json_close(rs_reader *reader)
{
    json_reader *json = reader->state;
    rs_wrapper_close(json->wrapper);
    rs_document_close(&json->document);
    free(json);
}

const rs_format rs_json_format = {
    .rejects = &rs_json_rejects,
    .open = json_open,
    .next = json_next,
    .close = json_close,
    .parse = rs_json_parse_lines,
    .outline = rs_json_outline_lines,
};

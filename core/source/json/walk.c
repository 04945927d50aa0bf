/* Walk through the JSON around the records, in bounded memory, a token at a time. */
#include "source/json/walk.h"

rs_status rs_fail_json(rs_error *err, const char *name, uint64_t line, const char *trouble)
{
    rs_error_set(err, RS_EDATA, NULL, "check that the file is complete, and is JSON",
                 "the JSON is malformed: %s", trouble);
    rs_error_locate(err, name, line);
    return RS_EDATA;
}

static rs_status refuse(const rs_walk *walk, const char *trouble, rs_error *err)
{
    return rs_fail_json(err, walk->reader->name, walk->at.line, trouble);
}

static rs_status refuse_limit(const rs_walk *walk, const char *trouble, rs_error *err)
{
    rs_error_set(err, RS_EDATA, NULL, NULL, "%s", trouble);
    rs_error_locate(err, walk->reader->name, walk->at.line);
    return RS_EDATA;
}

static rs_text rest_of(const rs_walk *walk)
{
    return rs_input_from(&walk->reader->input, walk->at);
}

static void pass(rs_walk *walk, size_t length)
{
    rs_input *input = &walk->reader->input;
    rs_input_count(input, &walk->at, length);
    if (walk->consumes) {
        rs_input_consume(input, walk->at);
        walk->at = input->start;
    }
}

static rs_status find_token(rs_walk *walk, rs_error *err)
{
    rs_status status = RS_OK;
    while (status == RS_OK) {
        rs_text rest = rest_of(walk);
        rs_json_skip_space(&rest);
        pass(walk, rest_of(walk).length - rest.length);
        if (rest.length)
            break;
        status = rs_input_more(&walk->reader->input, err);
    }
    return status;
}

/* Read until the value is whole or plainly wrong. Only a number needs a byte after it to be whole.
 */
static rs_status parse(rs_text *json, rs_walk *walk, rs_json_parser *parser, rs_error *err)
{
    for (bool has_more = true;;) {
        parser->rest = rest_of(walk);
        const bool is_whole = rs_json_parse(parser) && strchr("}]\"", parser->rest.bytes[-1]);
        if (is_whole || parser->rest.length || parser->past_limit || !has_more)
            break;
        const rs_status status = rs_input_more(&walk->reader->input, err);
        if (status != RS_OK && status != RS_DONE)
            return status;
        has_more = status == RS_OK;
    }
    *json = rest_of(walk);
    json->length -= parser->rest.length;
    if (parser->past_limit)
        return refuse_limit(walk, parser->trouble, err);
    pass(walk, json->length);
    return parser->trouble ? refuse(walk, parser->trouble, err) : RS_OK;
}

static rs_status take_name(rs_walk *walk, rs_walk_frame *frame, rs_error *err)
{
    if (rest_of(walk).bytes[0] != '"')
        return refuse(walk, rs_json_why_no_name(rest_of(walk).bytes[0]), err);
    rs_text json;
    const rs_status status = parse(&json, walk, &(rs_json_parser){0}, err);
    if (status != RS_OK)
        return status;
    rs_arena_reset(&walk->scratch);
    const rs_value name = rs_json_string(json, &walk->scratch);
    frame->name.length = 0;
    rs_buffer_add(&frame->name, name.bytes, name.length);
    frame->state = RS_AT_COLON;
    return RS_OK;
}

/* Take the token that starts with `mark`, unless it is a value. */
static rs_status take_token(rs_walk *walk, rs_walk_frame *frame, char mark, rs_error *err)
{
    const bool may_close = frame->state == RS_AT_FIRST || frame->state == RS_AT_COMMA;
    if (may_close && mark == (frame->is_array ? ']' : '}')) {
        walk->depth--;
    } else if (frame->state == RS_AT_COMMA) {
        if (mark != ',')
            return refuse(walk, "a comma or a closing bracket is missing", err);
        frame->state = RS_AT_ENTRY;
    } else if (frame->state == RS_AT_COLON) {
        if (mark != ':')
            return refuse(walk, "a colon is missing", err);
        frame->state = RS_AT_VALUE;
    } else if (frame->is_array) {
        frame->state = RS_AT_VALUE;
        return RS_OK;
    } else {
        return take_name(walk, frame, err);
    }
    pass(walk, 1);
    return RS_OK;
}

rs_status rs_walk_next(char *first, rs_walk *walk, rs_error *err)
{
    rs_status status;
    while ((status = find_token(walk, err)) == RS_OK) {
        *first = rest_of(walk).bytes[0];
        if (walk->depth == 0 || walk->frames[walk->depth - 1].state == RS_AT_VALUE)
            return RS_OK;
        status = take_token(walk, &walk->frames[walk->depth - 1], *first, err);
        if (status != RS_OK)
            return status;
    }
    return status == RS_DONE && walk->depth ? refuse(walk, "it ends too soon", err) : status;
}

static void end_value(rs_walk *walk)
{
    if (walk->depth)
        walk->frames[walk->depth - 1].state = RS_AT_COMMA;
}

rs_status rs_walk_take(rs_text *json, rs_walk *walk, rs_json_parser *parser, rs_error *err)
{
    const rs_status status = parse(json, walk, parser, err);
    if (status == RS_OK)
        end_value(walk);
    return status;
}

rs_status rs_walk_enter(rs_walk *walk, rs_error *err)
{
    const char first = rest_of(walk).bytes[0];
    if (first != '{' && first != '[')
        return rs_walk_take(&(rs_text){0}, walk, &(rs_json_parser){0}, err);
    if (walk->depth == RS_MAX_DEPTH)
        return refuse_limit(walk, RS_TOO_DEEP, err);
    end_value(walk);
    rs_walk_frame *frame = &walk->frames[walk->depth++];
    frame->is_array = first == '[';
    frame->state = RS_AT_FIRST;
    pass(walk, 1);
    return RS_OK;
}

const char *rs_walk_path(const rs_walk *walk, rs_arena *arena)
{
    const char *path = "";
    for (size_t i = 0; i < walk->depth; i++) {
        const rs_text name = rs_buffer_view(&walk->frames[i].name);
        if (!walk->frames[i].is_array)
            path = rs_arena_format(arena, "%s/%.*s", path, (int)name.length, name.bytes);
    }
    return path;
}

void rs_walk_free(rs_walk *walk)
{
    for (size_t i = 0; i < RS_COUNT(walk->frames); i++)
        rs_buffer_free(&walk->frames[i].name);
    rs_arena_free(&walk->scratch);
}

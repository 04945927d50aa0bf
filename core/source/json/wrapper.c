/* The file is read once, so a path such as ../day finds only what came before the record. That goes
 * into each record as a member called RS_OUTER_FIELD, whose own last member is the same for the
 * next object out. Rejects thus carry it with them. */
#include "source/json/wrapper.h"

#include "base/text.h"
#include "source/json/guess.h"

#define OFF_PATH SIZE_MAX

struct rs_wrapper {
    rs_walk walk;
    const rs_reach *reaches;
    const rs_names *steps;
    size_t levels[RS_MAX_DEPTH]; /* By the walk's frames: the steps that lead there, or OFF_PATH. */
    /* By level, for each open object above a record: */
    rs_buffer kept[RS_MAX_DEPTH];  /* its wanted members, each followed by a comma, */
    bool has_record[RS_MAX_DEPTH]; /* and whether a record has been read inside it. */
    rs_buffer joined;

    bool has_path;                        /* The file has the last step of the path. */
    size_t deepest_object, deepest_array; /* One more than the level of each that is on the path. */
    rs_json_lists lists;                  /* Those met before the path was found. */
};

static const rs_walk_frame *parent_of(const rs_wrapper *wrapper)
{
    return wrapper->walk.depth ? &wrapper->walk.frames[wrapper->walk.depth - 1] : NULL;
}

/* How many steps lead to the value that the walk is at, or OFF_PATH. */
static size_t level_of(const rs_wrapper *wrapper)
{
    const rs_walk_frame *parent = parent_of(wrapper);
    const size_t level = parent ? wrapper->levels[wrapper->walk.depth - 1] : 0;
    if (!parent || parent->is_array || level == OFF_PATH)
        return level;
    const rs_text step = rs_text_of(wrapper->steps->names[level]);
    return rs_field_alike(rs_buffer_view(&parent->name), step) ? level + 1 : OFF_PATH;
}

/* The path that wants the member that the walk is at, or NULL. */
static const rs_reach *reach_for(const rs_wrapper *wrapper)
{
    const rs_walk_frame *parent = parent_of(wrapper);
    if (!parent || parent->is_array || wrapper->levels[wrapper->walk.depth - 1] == OFF_PATH)
        return NULL;
    const size_t levels = wrapper->steps->count - wrapper->levels[wrapper->walk.depth - 1];
    for (const rs_reach *reach = wrapper->reaches; reach; reach = reach->next)
        if (reach->levels == levels && rs_field_alike(rs_name_local(reach->name),
                                                      rs_name_local(rs_buffer_view(&parent->name))))
            return reach;
    return NULL;
}

static rs_status keep_member(rs_wrapper *wrapper, const rs_reach *reach, rs_error *err)
{
    rs_walk *walk = &wrapper->walk;
    const size_t level = wrapper->levels[walk->depth - 1];
    if (wrapper->has_record[level]) {
        rs_error_set(err, RS_EDATA, NULL,
                     "make the enclosing object the record, and the present one a <child>",
                     "\"%.*s\" comes after a record that needs it for the path \"%s\"",
                     (int)reach->name.length, reach->name.bytes, reach->path);
        rs_error_locate(err, walk->reader->name, walk->at.line);
        return RS_EDATA;
    }
    rs_text json;
    const rs_status status = rs_walk_take(&json, walk, &(rs_json_parser){0}, err);
    if (status != RS_OK)
        return status;
    rs_buffer *kept = &wrapper->kept[level];
    rs_buffer_json(kept, rs_buffer_view(&parent_of(wrapper)->name));
    rs_buffer_format(kept, ": %.*s, ", (int)json.length, json.bytes);
    if (kept->length > RS_MAX_RECORD_BYTES)
        return rs_fail_too_large(err, walk->reader->name, walk->at.line);
    return RS_OK;
}

static rs_status enter(rs_wrapper *wrapper, size_t level, char first, rs_error *err)
{
    const size_t depth = wrapper->walk.depth;
    if (!wrapper->has_path)
        rs_json_lists_add(&wrapper->lists, &wrapper->walk, first);
    const rs_status status = rs_walk_enter(&wrapper->walk, err);
    if (wrapper->walk.depth == depth)
        return status;
    wrapper->levels[depth] = level;
    if (level == OFF_PATH)
        return status;
    if (first == '[') {
        wrapper->deepest_array = rs_max(wrapper->deepest_array, level + 1);
    } else {
        wrapper->deepest_object = rs_max(wrapper->deepest_object, level + 1);
        wrapper->kept[level].length = 0;
        wrapper->has_record[level] = false;
    }
    return status;
}

/* On RS_OK the walk is at a record: an item of an array at the path, or an object there. */
static rs_status find_record(rs_wrapper *wrapper, rs_error *err)
{
    char first;
    rs_status status = RS_OK;
    while (status == RS_OK && (status = rs_walk_next(&first, &wrapper->walk, err)) == RS_OK) {
        const size_t level = level_of(wrapper);
        const rs_walk_frame *parent = parent_of(wrapper);
        if (level == wrapper->steps->count) {
            wrapper->has_path |= first == '{' || first == '[' || first == 'n';
            if (first == '{' || (parent && parent->is_array))
                break;
        }
        const rs_reach *reach = reach_for(wrapper);
        status = reach ? keep_member(wrapper, reach, err) : enter(wrapper, level, first, err);
    }
    return status;
}

static rs_text join_outer(rs_wrapper *wrapper, rs_text object, bool has_members)
{
    size_t levels = 0;
    for (const rs_reach *reach = wrapper->reaches; reach; reach = reach->next)
        levels = rs_max(levels, reach->levels);
    rs_buffer *out = &wrapper->joined;
    out->length = 0;
    rs_buffer_add(out, object.bytes, object.length - 1);
    rs_buffer_text(out, has_members ? ", " : "");
    for (size_t up = 1; up <= levels; up++) {
        const rs_text kept = rs_buffer_view(&wrapper->kept[wrapper->steps->count - up]);
        rs_buffer_text(out, "\"" RS_OUTER_FIELD "\": {");
        rs_buffer_add(out, kept.bytes, kept.length);
        out->length -= up == levels && kept.length ? strlen(", ") : 0;
        wrapper->has_record[wrapper->steps->count - up] = true;
    }
    for (size_t i = 0; i <= levels; i++)
        rs_buffer_byte(out, '}');
    return rs_buffer_view(out);
}

rs_status rs_wrapper_next(rs_record *record, rs_wrapper *wrapper, rs_json_parser *parser,
                          rs_error *err)
{
    rs_status status = find_record(wrapper, err);
    record->line = wrapper->walk.at.line;
    if (status == RS_OK)
        status = rs_walk_take(&record->raw, &wrapper->walk, parser, err);
    if (status != RS_OK || !wrapper->reaches || record->raw.bytes[0] != '{')
        return status;
    record->raw = join_outer(wrapper, record->raw, parser->member_count > 0);
    const char *trouble = rs_json_parse_whole(parser, record->raw);
    parser->member_count--;
    return trouble ? rs_fail_json(err, wrapper->walk.reader->name, record->line, trouble) : RS_OK;
}

static rs_status split_path(rs_reader *reader, rs_error *err)
{
    rs_names *steps = &reader->layout.record_steps;
    char *rest = rs_arena_strdup(reader->arena, reader->layout.record + 1);
    while (rest && *rest && *rest != '/' && steps->count < RS_MAX_DEPTH - 1) {
        steps->names = rs_arena_append(reader->arena, steps->names, steps->count, sizeof rest);
        steps->names[steps->count++] = strsep(&rest, "/");
    }
    if (steps->count && !(rest && *rest))
        return RS_OK;
    return rs_fail(err, RS_EJOB, reader->layout.spec->where,
                   "name each member from the top down, as in /result/items; for JSON Lines or a "
                   "bare array, remove it",
                   "record=\"%s\" is not a path of members", reader->layout.record);
}

/* A file may have no records, as when an array on the way is empty. Else the path is wrong. */
static rs_status judge_emptiness(const rs_wrapper *wrapper, rs_error *err)
{
    const rs_reader *reader = wrapper->walk.reader;
    if (wrapper->has_path || wrapper->deepest_array > wrapper->deepest_object)
        return RS_OK;
    if (!wrapper->deepest_object)
        return rs_fail(err, RS_EJOB, reader->name, "check that the file is complete",
                       "the file is empty, or holds no JSON object");
    const char *likely = rs_json_lists_suggest(&wrapper->lists, reader->layout.record);
    const char *hint = likely
                           ? rs_arena_format(reader->arena, "did you mean record=\"%s\"?", likely)
                           : "if it is JSON Lines or a bare array, remove the source's record";
    return rs_fail(err, RS_EJOB, reader->name, hint, "the file has no records at \"%s\"",
                   reader->layout.record);
}

rs_status rs_wrapper_open(rs_wrapper **out, rs_reader *reader, const rs_document *document,
                          rs_error *err)
{
    rs_wrapper *wrapper = *out = rs_alloc(1, sizeof *wrapper);
    wrapper->walk.reader = reader;
    wrapper->walk.at = reader->input.start;
    wrapper->walk.consumes = true;
    wrapper->reaches = document->reaches;
    wrapper->steps = &reader->layout.record_steps;
    rs_status status = split_path(reader, err);
    if (status == RS_OK)
        status = rs_document_check_reaches(document, wrapper->steps, wrapper->steps->count, err);
    if (status == RS_OK)
        status = find_record(wrapper, err);
    return status == RS_DONE ? judge_emptiness(wrapper, err) : status;
}

void rs_wrapper_close(rs_wrapper *wrapper)
{
    if (!wrapper)
        return;
    rs_walk_free(&wrapper->walk);
    for (size_t i = 0; i < RS_COUNT(wrapper->kept); i++)
        rs_buffer_free(&wrapper->kept[i]);
    rs_buffer_free(&wrapper->joined);
    rs_json_lists_free(&wrapper->lists);
    free(wrapper);
}

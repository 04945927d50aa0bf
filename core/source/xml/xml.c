/* The elements at one path of an XML file, each a record. */
#include "base/bounds.h"
#include "base/text.h"
#include "source/backlog.h"
#include "source/document/document.h"
#include "source/xml/events.h"
#include "source/xml/outer.h"
#include "source/xml/sketch.h"

enum { FEED_BYTES = 64 << 10 };

typedef struct {
    rs_reader *reader;
    rs_sax *sax;
    rs_document document;
    rs_backlog backlog;
    rs_outer outer;
    rs_sketch sketch; /* Of what comes before the first record. */
    rs_error end;     /* What follows the backlog: RS_OK for more, RS_DONE, or a failure. */

    size_t record_depth; /* How many elements lead to a record, itself included. */
    size_t matched;      /* How many of the open elements lie on that path. */
    bool takes_any;      /* The root is a rejects file's own. */
    bool has_record, after_text;
    uint64_t line; /* Of the latest record. */

    /* The namespaces that each of the open elements above a record declares. */
    rs_buffer declarations[RS_MAX_DEPTH];
} xml_reader;

static rs_status check_size(const xml_reader *xml, rs_error *err)
{
    if (rs_backlog_overflows(&xml->backlog))
        return rs_fail_too_large(err, xml->reader->name, xml->line);
    return RS_OK;
}

static bool is_on_path(xml_reader *xml, const rs_tag *tag)
{
    if (tag->depth == 0 && strcmp(tag->name, RS_REJECTS_ROOT) == 0) {
        xml->takes_any = true;
        xml->record_depth = 2;
    }
    const char *const *steps = xml->reader->layout.record_steps.names;
    return tag->depth == xml->matched &&
           (xml->takes_any || strcmp(tag->name, steps[tag->depth]) == 0 ||
            rs_field_alike(rs_text_of(tag->name), rs_text_of(steps[tag->depth])));
}

static void begin_record(xml_reader *xml, const rs_tag *tag)
{
    if (!xml->has_record)
        xml->reader->layout.is_rejects = rs_tag_attribute(tag, RS_LINE_FIELD).bytes != NULL;
    xml->has_record = true;
    xml->line = rs_sax_line(xml->sax);
    rs_backlog_begin(&xml->backlog, xml->line);
    rs_events_start(&xml->backlog.bytes, tag);
    for (size_t depth = tag->depth; depth-- > 0;)
        rs_buffer_add(&xml->backlog.bytes, xml->declarations[depth].bytes,
                      xml->declarations[depth].length);
}

/* A rejected record has brought along what lay around it. */
static rs_status end_record(xml_reader *xml, rs_error *err)
{
    if (!xml->reader->layout.is_rejects && !xml->takes_any)
        rs_outer_add(&xml->backlog.bytes, &xml->outer);
    rs_events_end(&xml->backlog.bytes);
    const rs_status status = check_size(xml, err);
    if (status == RS_OK)
        rs_backlog_end(&xml->backlog);
    return status;
}

static rs_status on_start(void *context, const rs_tag *tag, rs_error *err)
{
    xml_reader *xml = context;
    xml->after_text = false;
    if (xml->matched == xml->record_depth) {
        rs_events_start(&xml->backlog.bytes, tag);
        return check_size(xml, err);
    }
    if (!xml->has_record)
        rs_sketch_add(&xml->sketch, tag);
    if (!is_on_path(xml, tag))
        return rs_outer_start(&xml->outer, tag, tag->depth == xml->matched, rs_sax_line(xml->sax),
                              err);
    if (++xml->matched == xml->record_depth) {
        begin_record(xml, tag);
    } else {
        xml->declarations[tag->depth].length = 0;
        rs_events_declare(&xml->declarations[tag->depth], tag);
        rs_outer_enclose(&xml->outer, tag);
    }
    return RS_OK;
}

static rs_status on_text(void *context, rs_text piece, rs_error *err)
{
    xml_reader *xml = context;
    const bool continues = xml->after_text;
    xml->after_text = true;
    if (xml->matched < xml->record_depth)
        return rs_outer_text(&xml->outer, piece, continues, xml->line, err);
    rs_events_text(&xml->backlog.bytes, piece, continues);
    return check_size(xml, err);
}

static rs_status on_end(void *context, const char *name, size_t depth, rs_error *err)
{
    (void)name;
    xml_reader *xml = context;
    rs_status status = RS_OK;
    xml->after_text = false;
    if (xml->matched < xml->record_depth)
        rs_outer_end(&xml->outer, depth);
    else if (depth + 1 == xml->record_depth)
        status = end_record(xml, err);
    else
        rs_events_end(&xml->backlog.bytes);
    xml->matched = rs_min(xml->matched, depth);
    return status;
}

/* The next bytes from *at, which is moved past them; none at the end. */
static rs_status next_piece(rs_text *piece, rs_input *input, rs_place *at, rs_error *err)
{
    const rs_status status = at->offset < input->window.length ? RS_OK : rs_input_more(input, err);
    *piece = rs_input_from(input, *at);
    piece->length = rs_min(piece->length, FEED_BYTES);
    at->offset += piece->length;
    return status == RS_DONE ? RS_OK : status;
}

/* Parse some more. RS_EBUSY if a pipe has nothing ready; any other result is kept in `end`. */
static rs_status pump(xml_reader *xml)
{
    rs_input *input = &xml->reader->input;
    rs_place at = input->start;
    rs_text piece;
    rs_status status = next_piece(&piece, input, &at, &xml->end);
    if (status == RS_EBUSY)
        return status;
    if (status == RS_OK)
        status = rs_sax_feed(xml->sax, piece, &xml->end);
    rs_input_consume(input, at);
    xml->end.status = status;
    return RS_OK;
}

static rs_status xml_next(rs_record *record, rs_reader *reader, rs_arena *arena, rs_error *err)
{
    xml_reader *xml = reader->state;
    rs_text events;
    while (!rs_backlog_take(&events, &record->line, &xml->backlog)) {
        if (xml->end.status != RS_OK)
            return (*err = xml->end).status;
        if (pump(xml) == RS_EBUSY)
            return RS_EBUSY;
    }
    record->raw = (rs_text){rs_arena_copy(arena, events.bytes, events.length), events.length};
    if (!rs_events_tree(&xml->document.tree, record->raw, arena)) {
        rs_error_set(err, RS_EDATA, NULL, "check the source's record path", RS_TOO_MANY_NODES);
        rs_error_locate(err, reader->name, record->line);
        return RS_EDATA;
    }
    rs_document_take(record, &xml->document, reader, arena);
    return RS_OK;
}

static rs_status sketch_tag(void *context, const rs_tag *tag, rs_error *err)
{
    (void)err;
    return rs_sketch_add(context, tag) ? RS_OK : RS_DONE;
}

/* Look at the start of the file, which stays in the window. */
static rs_status guess_record(rs_reader *reader, rs_error *err)
{
    static const rs_sax_handlers handlers = {.start = sketch_tag};
    rs_sketch sketch = {0};
    rs_sax *sax = rs_sax_new(&handlers, &sketch, reader->name);
    rs_status status = RS_OK;
    for (rs_place at = reader->input.start; status == RS_OK;) {
        rs_text piece;
        status = next_piece(&piece, &reader->input, &at, err);
        if (status == RS_OK)
            status = rs_sax_feed(sax, piece, err);
    }
    bool repeats;
    if (sketch.tree.count && status != RS_ECANCELLED) {
        rs_layout *layout = &reader->layout;
        layout->record = rs_sketch_guess(&repeats, &sketch, reader->arena);
        const char *other = rs_sketch_other(&sketch, reader->arena);
        if (other)
            layout->doubt = rs_arena_format(reader->arena, RS_OTHER_RECORDS, layout->record, other);
    }
    rs_sax_free(sax);
    rs_sketch_free(&sketch);
    return reader->layout.record ? RS_OK : status;
}

static rs_status split_record_path(rs_reader *reader, rs_error *err)
{
    const char *path = reader->layout.record;
    rs_names *steps = &reader->layout.record_steps;
    for (const char *at = path; *at == '/' && at[1] && at[1] != '/';) {
        const char *end = strchrnul(++at, '/');
        const rs_text name = rs_name_local(rs_text_trim((rs_text){at, (size_t)(end - at)}));
        steps->names = rs_arena_append(reader->arena, steps->names, steps->count, sizeof(char *));
        steps->names[steps->count++] = rs_arena_copy(reader->arena, name.bytes, name.length);
        at = end;
    }
    if (steps->count && !strstr(path, "//") && !strpbrk(path, "[]()*@"))
        return RS_OK;
    return rs_fail(err, RS_EJOB, reader->layout.spec->where,
                   "name each element from the root down, as in /Orders/Order",
                   "record=\"%s\" is not an absolute path of elements", path);
}

/* A file may have no records, but more often the path is wrong. */
static rs_status judge_emptiness(xml_reader *xml, rs_error *err)
{
    const rs_reader *reader = xml->reader;
    const rs_names *steps = &reader->layout.record_steps;
    bool repeats;
    const char *guess = rs_sketch_guess(&repeats, &xml->sketch, reader->arena);
    const char *near = rs_sketch_find(&xml->sketch, steps->names[steps->count - 1],
                                      steps->count - 1, reader->arena);
    const bool root_fits =
        rs_field_alike(xml->sketch.tree.nodes[0].name, rs_text_of(steps->names[0]));
    if (xml->takes_any || (root_fits && !near && !repeats))
        return RS_OK;
    const char *hint =
        rs_arena_format(reader->arena, "did you mean record=\"%s\"?", near ? near : guess);
    return rs_fail(err, RS_EJOB, reader->name, hint, "the file has no element at \"%s\"",
                   reader->layout.record);
}

static rs_status find_first_record(xml_reader *xml, rs_error *err)
{
    static const rs_sax_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    xml->record_depth = xml->reader->layout.record_steps.count;
    xml->sax = rs_sax_new(&handlers, xml, xml->reader->name);
    while (!xml->has_record && xml->end.status == RS_OK)
        pump(xml);
    if (xml->has_record)
        return RS_OK;
    return xml->end.status == RS_DONE ? judge_emptiness(xml, err) : (*err = xml->end).status;
}

static rs_status xml_open(rs_reader *reader, rs_error *err)
{
    xml_reader *xml = reader->state = rs_alloc(1, sizeof *xml);
    xml->reader = reader;
    xml->outer.document = &xml->document;
    xml->outer.reader = reader;
    reader->layout.record = reader->layout.spec->record;
    rs_status status = rs_document_open(&xml->document, reader, err);
    if (status == RS_OK && !reader->layout.record)
        status = guess_record(reader, err);
    if (status == RS_OK)
        status = split_record_path(reader, err);
    if (status == RS_OK)
        status = rs_outer_check(&xml->outer, err);
    if (status != RS_OK)
        return status;
    reader->layout.description = rs_arena_format(reader->arena, "XML, %s", reader->layout.record);
    return find_first_record(xml, err);
}

static void xml_close(rs_reader *reader)
{
    xml_reader *xml = reader->state;
    rs_sax_free(xml->sax);
    rs_document_close(&xml->document);
    rs_buffer_free(&xml->backlog.bytes);
    rs_sketch_free(&xml->sketch);
    rs_outer_free(&xml->outer);
    for (size_t i = 0; i < RS_COUNT(xml->declarations); i++)
        rs_buffer_free(&xml->declarations[i]);
    free(xml);
}

const rs_format rs_xml_format = {
    .rejects = &rs_xml_rejects,
    .open = xml_open,
    .next = xml_next,
    .close = xml_close,
    .show = rs_events_show,
};

/* The parser's thread records the events of each piece, and the caller's replays them. Names are
 * recorded as pointers, since libxml2 keeps each one for as long as the parser lives. */
#include "source/xml/parse_ahead.h"

#include "base/consumer.h"
#include "base/memory.h"

#include <stdalign.h>

/* One for each piece that may still be with the parser, and one to replay. */
enum { RECORDINGS = RS_CONSUMER_DEPTH + 1 };

/* A tag's declarations and attributes come before its START. */
typedef enum { START, END, TEXT, DECLARATION, ATTRIBUTE } event_kind;

typedef struct {
    const char *prefix, *name;
    uint32_t length;
    uint16_t depth, kind;
    char bytes[]; /* A text, or an attribute's value. */
} event;

struct rs_parse_ahead {
    rs_piece_fn *read;
    void *source;
    const rs_sax_handlers *handlers;
    void *context;
    rs_consumer *parser; /* NULL once it has been sent all that it will be. */
    rs_buffer piece;
    rs_attribute *attributes;
    size_t attribute_capacity;
    uint64_t sent, replayed; /* In pieces. */
    rs_error end;            /* What follows the last piece. */
    rs_buffer recordings[RECORDINGS];

    /* These are the parser's thread's. */
    rs_sax *sax;
    rs_buffer recording;
    uint64_t parsed;
};

static size_t size_with(size_t length)
{
    return sizeof(event) + (length + alignof(event) - 1) / alignof(event) * alignof(event);
}

/* The caller fills in the rest where it lies: copying a whole event costs twice as much. */
static inline event *record(rs_buffer *recording, event_kind kind, rs_text bytes)
{
    event *added = (void *)rs_buffer_room(recording, size_with(bytes.length));
    recording->length += size_with(bytes.length);
    added->kind = (uint16_t)kind;
    added->length = (uint32_t)bytes.length;
    rs_copy(added->bytes, bytes.bytes, bytes.length);
    return added;
}

static rs_status record_start(void *recording, const rs_tag *tag, rs_error *err)
{
    (void)err;
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const rs_attribute *attribute = &tag->attributes[i];
        event *added = record(recording, i < tag->declaration_count ? DECLARATION : ATTRIBUTE,
                              attribute->value);
        added->prefix = attribute->prefix;
        added->name = attribute->name;
    }
    event *start = record(recording, START, (rs_text){0});
    start->prefix = tag->prefix;
    start->name = tag->name;
    start->depth = (uint16_t)tag->depth;
    return RS_OK;
}

static rs_status record_text(void *recording, rs_text piece, rs_error *err)
{
    (void)err;
    record(recording, TEXT, piece);
    return RS_OK;
}

static rs_status record_end(void *recording, const char *name, size_t depth, rs_error *err)
{
    (void)err;
    event *end = record(recording, END, (rs_text){0});
    end->name = name;
    end->depth = (uint16_t)depth;
    return RS_OK;
}

static rs_status parse_piece(void *context, rs_text piece, rs_error *err)
{
    rs_parse_ahead *ahead = context;
    rs_buffer *slot = &ahead->recordings[ahead->parsed++ % RECORDINGS];
    ahead->recording = *slot;
    const rs_status status = rs_sax_feed(ahead->sax, piece, err);
    *slot = ahead->recording;
    return status;
}

static void add_attribute(rs_parse_ahead *ahead, rs_tag *tag, const event *given)
{
    tag->attributes = ahead->attributes = rs_grow(ahead->attributes, &ahead->attribute_capacity,
                                                  tag->attribute_count + 1, sizeof(rs_attribute));
    ahead->attributes[tag->attribute_count++] =
        (rs_attribute){given->prefix, given->name, {given->bytes, given->length}};
    tag->declaration_count += given->kind == DECLARATION;
}

static rs_status replay(rs_parse_ahead *ahead, rs_text recording, rs_error *err)
{
    const rs_sax_handlers handlers = *ahead->handlers;
    void *context = ahead->context;
    rs_tag tag = {0};
    rs_status status = RS_OK;
    for (size_t at = 0; status == RS_OK && at < recording.length;) {
        const event *next = (const void *)(recording.bytes + at);
        at += size_with(next->length);
        if (next->kind == START) {
            tag.prefix = next->prefix;
            tag.name = next->name;
            tag.depth = next->depth;
            status = handlers.start(context, &tag, err);
            tag.attribute_count = tag.declaration_count = 0;
        } else if (next->kind == END) {
            status = handlers.end(context, next->name, next->depth, err);
        } else if (next->kind == TEXT) {
            status = handlers.text(context, (rs_text){next->bytes, next->length}, err);
        } else {
            add_attribute(ahead, &tag, next);
        }
    }
    return status;
}

/* The parser's verdict is on earlier bytes than a failure to read, and so takes its place. */
static void finish_parsing(rs_parse_ahead *ahead)
{
    const rs_status status = rs_consumer_finish(ahead->parser, &ahead->end);
    if (status != RS_OK)
        ahead->end.status = status;
    ahead->parser = NULL;
}

static void send_piece(rs_parse_ahead *ahead)
{
    rs_status status = ahead->read(&ahead->piece, ahead->source, &ahead->end);
    const bool is_last = !ahead->piece.length;
    if (status == RS_OK) {
        status = rs_consumer_send(ahead->parser, &ahead->piece, &ahead->end);
        ahead->sent++;
    }
    if (status != RS_OK || is_last)
        finish_parsing(ahead);
}

rs_status rs_parse_ahead_step(rs_parse_ahead *ahead, rs_error *err)
{
    while (ahead->parser && ahead->sent - ahead->replayed < RECORDINGS)
        send_piece(ahead);
    if (ahead->replayed == ahead->sent) {
        assert(ahead->end.status != RS_OK);
        return ahead->end.status == RS_DONE ? RS_DONE : (*err = ahead->end).status;
    }
    rs_buffer *recording = &ahead->recordings[ahead->replayed++ % RECORDINGS];
    const rs_status status = replay(ahead, rs_buffer_view(recording), err);
    recording->length = 0;
    return status;
}

rs_parse_ahead *rs_parse_ahead_new(rs_piece_fn *read, void *source, const rs_sax_handlers *handlers,
                                   void *context, const char *name)
{
    static const rs_sax_handlers recorders = {record_start, record_text, record_end};
    rs_parse_ahead *ahead = rs_alloc(1, sizeof *ahead);
    ahead->read = read;
    ahead->source = source;
    ahead->handlers = handlers;
    ahead->context = context;
    ahead->sax = rs_sax_new(&recorders, &ahead->recording, name);
    ahead->parser = rs_consumer_start(parse_piece, ahead);
    return ahead;
}

void rs_parse_ahead_free(rs_parse_ahead *ahead)
{
    if (!ahead)
        return;
    if (ahead->parser)
        finish_parsing(ahead);
    rs_sax_free(ahead->sax);
    for (size_t i = 0; i < RECORDINGS; i++)
        rs_buffer_free(&ahead->recordings[i]);
    rs_buffer_free(&ahead->piece);
    free(ahead->attributes);
    free(ahead);
}

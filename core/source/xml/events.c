/* A raw XML record: its tags and text as a run of events, and the tree or XML that they make.
 * An event is a byte and some strings, each ended by a NUL, which XML cannot hold. */
#include "source/xml/events.h"

#include "base/text.h"
#include "source/document/document.h"

#include <inttypes.h>

enum {
    START = '<',       /* Prefix and name. */
    ATTRIBUTE = '=',   /* Prefix, '@' and name, and value. */
    DECLARATION = ':', /* Likewise, for a namespace. */
    TEXT = '"',
    END = '>'
};

static void add_string(rs_buffer *out, rs_text text)
{
    rs_buffer_add(out, text.bytes, text.length);
    rs_buffer_byte(out, '\0');
}

static void add_attribute(rs_buffer *out, char event, const rs_attribute *attribute)
{
    rs_buffer_byte(out, event);
    add_string(out, rs_text_of(attribute->prefix));
    rs_buffer_byte(out, '@');
    add_string(out, rs_text_of(attribute->name));
    add_string(out, attribute->value);
}

static void add_attributes(rs_buffer *out, const rs_tag *tag, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_attribute(out, i < tag->declaration_count ? DECLARATION : ATTRIBUTE,
                      &tag->attributes[i]);
}

void rs_events_attribute(rs_buffer *out, const rs_attribute *attribute)
{
    add_attribute(out, ATTRIBUTE, attribute);
}

void rs_events_start(rs_buffer *out, const rs_tag *tag)
{
    rs_buffer_byte(out, START);
    add_string(out, rs_text_of(tag->prefix));
    add_string(out, rs_text_of(tag->name));
    add_attributes(out, tag, tag->attribute_count);
}

void rs_events_declare(rs_buffer *out, const rs_tag *tag)
{
    add_attributes(out, tag, tag->declaration_count);
}

void rs_events_text(rs_buffer *out, rs_text piece, bool continues)
{
    if (continues)
        out->length--;
    else
        rs_buffer_byte(out, TEXT);
    add_string(out, piece);
}

void rs_events_end(rs_buffer *out)
{
    rs_buffer_byte(out, END);
}

static rs_text take_string(const char **at)
{
    const rs_text string = {*at, **at ? strlen(*at) : 0};
    *at += string.length + 1;
    return string;
}

typedef struct {
    rs_tree *tree;
    const char *at;
    char *text; /* The record's text is gathered in order, so that any element's is one piece. */
} builder;

static rs_value value_of(rs_text text)
{
    text = rs_text_trim(text);
    return text.length ? rs_value_text(text.bytes, text.length) : (rs_value){.kind = RS_NULL};
}

static bool build_attributes(builder *b)
{
    while (*b->at == ATTRIBUTE || *b->at == DECLARATION) {
        const bool is_declaration = *b->at++ == DECLARATION;
        take_string(&b->at);
        const rs_text name = take_string(&b->at);
        const rs_text value = take_string(&b->at);
        if (is_declaration)
            continue;
        if (!rs_tree_open(b->tree, name))
            return false;
        rs_tree_close(b->tree, value_of(value));
    }
    return true;
}

/* Its START has been taken. */
static bool build_element(builder *b)
{
    take_string(&b->at);
    if (!rs_tree_open(b->tree, take_string(&b->at)) || !build_attributes(b))
        return false;
    const char *start = b->text, *end = start;
    bool has_text = false, has_parts = false;
    for (char event = *b->at++; event != END; event = *b->at++) {
        if (event == TEXT) {
            const rs_text piece = take_string(&b->at);
            b->text = mempcpy(b->text, piece.bytes, piece.length);
            if (rs_text_trim(piece).length) {
                has_text = true;
                end = b->text;
            }
            continue;
        }
        /* What lies around the record comes last, and is none of its own text. */
        const bool is_own = *b->at || strcmp(b->at + 1, RS_OUTER_FIELD) != 0;
        if (!build_element(b))
            return false;
        has_parts |= is_own;
        end = is_own ? b->text : end;
    }
    const rs_text text = {start, (size_t)(end - start)};
    rs_tree_close(b->tree, has_parts && !has_text ? (rs_value){.kind = RS_ABSENT} : value_of(text));
    return true;
}

bool rs_events_tree(rs_tree *tree, rs_text events, rs_arena *arena)
{
    builder b = {tree, events.bytes + 1, rs_arena_take(arena, events.length)};
    rs_tree_clear(tree);
    return build_element(&b);
}

/* What XML cannot hold at all is not in a record, but may be in a reason. */
static void write_escaped(rs_buffer *out, rs_text text, bool in_attribute)
{
    while (text.length) {
        const char *start = text.bytes;
        const int32_t c = rs_text_next(&text);
        const bool is_space = c == '\t' || c == '\n' || c == '\r';
        if (c == '&' || c == '<' || c == '>')
            rs_buffer_text(out, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
        else if (c == '\r' || (in_attribute && (is_space || c == '"')))
            rs_buffer_format(out, "&#%d;", (int)c);
        else if ((c < ' ' && !is_space) || c == 0xfffe || c == 0xffff)
            rs_buffer_byte(out, '?');
        else
            rs_buffer_add(out, start, (size_t)(text.bytes - start));
    }
}

static void write_name(rs_buffer *out, const char *prefix, const char *name)
{
    rs_buffer_text(out, prefix);
    rs_buffer_text(out, *prefix ? ":" : "");
    rs_buffer_text(out, name);
}

/* Of the declarations of one prefix, the innermost comes first, and only it is written. */
static void write_attributes(rs_buffer *out, const char **at, bool drop_own)
{
    rs_buffer declared = {0};
    while (**at == ATTRIBUTE || **at == DECLARATION) {
        const bool is_declaration = *(*at)++ == DECLARATION;
        const char *prefix = take_string(at).bytes;
        const rs_text name = take_string(at);
        const rs_text value = take_string(at);
        const bool is_own = strcmp(name.bytes, "@" RS_LINE_FIELD) == 0 ||
                            strcmp(name.bytes, "@" RS_FILE_FIELD) == 0 ||
                            strcmp(name.bytes, "@" RS_REASON_FIELD) == 0;
        const rs_text seen = rs_buffer_view(&declared);
        if (is_declaration ? memmem(seen.bytes, seen.length, name.bytes, name.length + 1) != NULL
                           : is_own && drop_own)
            continue;
        if (is_declaration)
            add_string(&declared, name);
        rs_buffer_byte(out, ' ');
        write_name(out, prefix, name.bytes + 1);
        rs_buffer_text(out, "=\"");
        write_escaped(out, value, true);
        rs_buffer_byte(out, '"');
    }
    rs_buffer_free(&declared);
}

/* Its START has been taken. `own` is what replaces Rowsmith's attributes, or NULL. */
static void write_element(rs_buffer *out, const char **at, const char *own)
{
    const char *prefix = take_string(at).bytes;
    const char *name = take_string(at).bytes;
    rs_buffer_byte(out, '<');
    write_name(out, prefix, name);
    rs_buffer_text(out, own ? own : "");
    write_attributes(out, at, own != NULL);
    rs_buffer_byte(out, '>');
    for (char event = *(*at)++; event != END; event = *(*at)++) {
        if (event == TEXT)
            write_escaped(out, take_string(at), false);
        else
            write_element(out, at, NULL);
    }
    rs_buffer_text(out, "</");
    write_name(out, prefix, name);
    rs_buffer_byte(out, '>');
}

void rs_events_show(rs_buffer *out, const rs_record *record, rs_arena *scratch)
{
    (void)scratch;
    const char *at = record->raw.bytes + 1;
    write_element(out, &at, NULL);
}

static void add_record(rs_buffer *out, const rs_source *source, const rs_record *record,
                       const char *reason, rs_arena *scratch)
{
    const rs_record_place place = rs_reject_place(source, record, scratch);
    rs_buffer own = {0};
    rs_buffer_format(&own, " " RS_LINE_FIELD "=\"%" PRIu64 "\" " RS_REASON_FIELD "=\"", place.line);
    write_escaped(&own, rs_text_of(reason), true);
    if (place.file) {
        rs_buffer_text(&own, "\" " RS_FILE_FIELD "=\"");
        write_escaped(&own, rs_text_of(place.file), true);
    }
    rs_buffer_byte(&own, '"');
    const char *at = record->raw.bytes + 1;
    write_element(out, &at, rs_buffer_string(&own));
    rs_buffer_byte(out, '\n');
    rs_buffer_free(&own);
}

static rs_value own_field(const rs_record *record, const char *name, rs_arena *arena)
{
    (void)arena;
    const char *at = record->raw.bytes + 1;
    take_string(&at); /* The element's prefix, */
    take_string(&at); /* and its name. */
    while (*at == ATTRIBUTE || *at == DECLARATION) {
        const bool is_attribute = *at++ == ATTRIBUTE;
        take_string(&at);
        const rs_text found = take_string(&at);
        const rs_text value = take_string(&at);
        if (is_attribute && strcmp(found.bytes + 1, name) == 0)
            return rs_value_text(value.bytes, value.length);
    }
    return (rs_value){.kind = RS_NULL};
}

/* The records stay where the job's path finds them, unless they are roots. */
static void add_wrappers(rs_buffer *out, const rs_source *source, bool opening)
{
    const rs_names *steps = &rs_source_describe(source)->origin->layout->record_steps;
    const size_t count = steps->count - 1;
    for (size_t i = 0; i < rs_max(count, 1); i++) {
        const char *name = count ? steps->names[opening ? i : count - 1 - i] : RS_REJECTS_ROOT;
        rs_buffer_format(out, "<%s%s>\n", opening ? "" : "/", name);
    }
}

static void add_head(rs_buffer *out, const rs_source *source)
{
    rs_buffer_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    add_wrappers(out, source, true);
}

static void add_tail(rs_buffer *out, const rs_source *source)
{
    add_wrappers(out, source, false);
}

const rs_rejects_format rs_xml_rejects = {.extension = ".xml",
                                          .head = add_head,
                                          .entry = add_record,
                                          .tail = add_tail,
                                          .own_field = own_field};

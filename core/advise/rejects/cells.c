/* The values in one entry of a rejects file. Each entry was written by a format's own entry(), or
 * by rs_entry_replace(), so it is well-formed and written in just one way. */
#include "advise/rejects/cells.h"

#include "base/text.h"
#include "source/sheet.h"
#include "value/json.h"

typedef struct {
    rs_text entry;
    rs_spans spans;
    rs_arena *arena;
} scan;

static rs_span *add_span(scan *self, const char *name, const char *start, const char *end)
{
    rs_spans *spans = &self->spans;
    spans->at = rs_arena_append(self->arena, spans->at, spans->count, sizeof *spans->at);
    spans->at[spans->count] = (rs_span){.name = name,
                                        .offset = (size_t)(start - self->entry.bytes),
                                        .length = (size_t)(end - start)};
    return &spans->at[spans->count++];
}

static bool is_own(const char *name)
{
    name += *name == '@';
    return strcmp(name, RS_LINE_FIELD) == 0 || strcmp(name, RS_REASON_FIELD) == 0 ||
           strcmp(name, RS_FILE_FIELD) == 0;
}

static const char *join(scan *self, const char *path, const char *mark, rs_text name)
{
    return rs_arena_format(self->arena, "%s%s%s%.*s", path, *path ? "/" : "", mark,
                           (int)name.length, name.bytes);
}

static rs_text csv_value(const char *start, const char *end, rs_arena *arena)
{
    char *bytes = rs_arena_take(arena, (size_t)(end - start));
    size_t length = 0;
    for (const char *at = start + (*start == '"'); at < end; at++)
        if (*at != '"' || ++at < end)
            bytes[length++] = *at;
    const rs_value value = rs_sheet_restore(rs_value_text(bytes, length), arena);
    return start == end            ? (rs_text){0}
           : value.kind == RS_TEXT ? rs_value_bytes(&value)
                                   : (rs_text){bytes, length};
}

static void scan_csv(scan *self, const rs_entry_layout *layout)
{
    const char *at = self->entry.bytes, *end = at + self->entry.length - 1;
    const rs_names *names = &layout->fields;
    for (size_t column = 0; at <= end; column++, at++) {
        const char *start = at;
        for (bool quoted = false; at < end && (quoted || *at != ','); at++)
            quoted ^= *at == '"';
        if (column < layout->own_columns)
            continue;
        const size_t place = self->spans.count;
        const char *name = place < names->count && *names->names[place]
                               ? names->names[place]
                               : rs_arena_format(self->arena, "(cell %zu)", place + 1);
        add_span(self, name, start, at)->value = csv_value(start, at, self->arena);
    }
    for (size_t i = 0; i < self->spans.count; i++)
        self->spans.at[i].is_removable = self->spans.count > names->count;
    for (const char *commas = ""; self->spans.count < names->count;) {
        commas = rs_arena_format(self->arena, "%s,", commas);
        add_span(self, names->names[self->spans.count], end, end)->before = commas;
    }
}

static rs_text json_value(rs_text json, rs_arena *arena)
{
    if (*json.bytes != '"')
        return *json.bytes == 'n' ? (rs_text){0} : json;
    const rs_value value = rs_json_string(json, arena);
    return value.kind == RS_TEXT ? rs_value_bytes(&value) : json;
}

static void scan_json(scan *self, const char *path, rs_text json)
{
    if (*json.bytes != '{' && *json.bytes != '[') {
        if (!is_own(path))
            add_span(self, path, json.bytes, json.bytes + json.length)->value =
                json_value(json, self->arena);
        return;
    }
    for (rs_json_entry part; rs_json_next(&part, &json);)
        scan_json(self,
                  part.name.length ? join(self, path, "", json_value(part.name, self->arena))
                                   : path,
                  part.value);
}

static const struct {
    const char *reference;
    char byte;
} entities[] = {{"&amp;", '&'},  {"&lt;", '<'},   {"&gt;", '>'}, {"&#34;", '"'},
                {"&#10;", '\n'}, {"&#13;", '\r'}, {"&#9;", '\t'}};

static rs_text xml_value(const char *at, const char *end, rs_arena *arena)
{
    char *bytes = rs_arena_take(arena, (size_t)(end - at));
    size_t length = 0;
    while (at < end) {
        size_t i = *at == '&' ? 0 : RS_COUNT(entities);
        while (i < RS_COUNT(entities) &&
               strncmp(at, entities[i].reference, strlen(entities[i].reference)) != 0)
            i++;
        bytes[length++] = (char)(i < RS_COUNT(entities) ? entities[i].byte : *at);
        at += i < RS_COUNT(entities) ? strlen(entities[i].reference) : 1;
    }
    return length ? (rs_text){bytes, length} : (rs_text){0};
}

/* Take a name, and give it without its prefix. */
static rs_text xml_name(const char **at)
{
    const char *start = *at;
    *at += strcspn(start, " =>");
    const char *colon = memchr(start, ':', (size_t)(*at - start));
    start = colon ? colon + 1 : start;
    return (rs_text){start, (size_t)(*at - start)};
}

/* `at` is just after the element's name. Gives the end of the element. */
static const char *scan_xml(scan *self, const char *path, const char *at)
{
    while (*at++ == ' ') {
        const bool declares = strncmp(at, "xmlns", strlen("xmlns")) == 0;
        const char *name = join(self, path, "@", xml_name(&at));
        const char *start = at + strlen("=\""), *end = strchr(start, '"');
        if (!declares && !is_own(name))
            add_span(self, name, start, end)->value = xml_value(start, end, self->arena);
        at = end + 1;
    }
    const char *tag = strchr(at, '<');
    if (tag[1] == '/')
        add_span(self, *path ? path : ".", at, tag)->value = xml_value(at, tag, self->arena);
    while (*++tag != '/') {
        const char *child = join(self, path, "", xml_name(&tag));
        tag = strchr(scan_xml(self, child, tag), '<');
    }
    return strchr(tag, '>') + 1;
}

static bool has_path(const rs_spans *spans, const char *name)
{
    for (size_t i = 0; i < spans->count; i++)
        if (rs_text_alike((rs_text){spans->at[i].name, strcspn(spans->at[i].name, "/")},
                          rs_text_of(name)))
            return true;
    return false;
}

/* Whether to offer a place for a field that lies directly under the record, which lacks it. */
static bool is_absent(const scan *self, const char *name, const char *forbidden)
{
    return !has_path(&self->spans, name) && !strpbrk(name, forbidden) && *name != '.';
}

static void scan_json_record(scan *self, const rs_entry_layout *layout)
{
    scan_json(self, "", self->entry);
    const char *end = strrchr(self->entry.bytes, '}');
    for (size_t i = 0; i < layout->fields.count; i++) {
        const char *name = layout->fields.names[i];
        if (is_absent(self, name, "/\"\\"))
            add_span(self, name, end, end)->before =
                rs_arena_format(self->arena, ", \"%s\": ", name);
    }
}

static void add_absent_xml(scan *self, const char *name)
{
    const char *entry = self->entry.bytes;
    const char *at = *name == '@' ? strchr(entry, '>') : strrchr(entry, '<');
    rs_span *span = add_span(self, name, at, at);
    if (*name == '@') {
        span->before = rs_arena_format(self->arena, " %s=\"", name + 1);
        span->after = "\"";
    } else {
        span->before = rs_arena_format(self->arena, "<%s>", name);
        span->after = rs_arena_format(self->arena, "</%s>", name);
    }
}

static void scan_xml_record(scan *self, const rs_entry_layout *layout)
{
    scan_xml(self, "", self->entry.bytes + strcspn(self->entry.bytes, " >"));
    for (size_t i = 0; i < layout->fields.count; i++)
        if (is_absent(self, layout->fields.names[i], "/ :<>&\""))
            add_absent_xml(self, layout->fields.names[i]);
}

static void write_csv(rs_buffer *out, const char *text, bool was_string)
{
    (void)was_string;
    const rs_value value = rs_value_string(text);
    if (*text)
        rs_sheet_add(out, &value);
}

/* A number or a boolean keeps its type, if the new text fits it. */
static void write_json(rs_buffer *out, const char *text, bool was_string)
{
    rs_json_parser parser = {0};
    if (!*text)
        rs_buffer_text(out, "null");
    else if (!was_string && strchr("-0123456789tf", *text) && !strpbrk(text, " \t\r\n") &&
             !rs_json_parse_whole(&parser, rs_text_of(text)))
        rs_buffer_text(out, text);
    else
        rs_buffer_json(out, rs_text_of(text));
}

static void write_xml(rs_buffer *out, const char *text, bool was_string)
{
    (void)was_string;
    for (; *text; text++) {
        size_t i = 0;
        while (i < RS_COUNT(entities) && entities[i].byte != *text)
            i++;
        if (i < RS_COUNT(entities))
            rs_buffer_text(out, entities[i].reference);
        else
            rs_buffer_byte(out, *text);
    }
}

/* By the format of the rejects file. */
static const struct {
    void (*scan)(scan *self, const rs_entry_layout *layout);
    void (*write)(rs_buffer *out, const char *text, bool was_string);
} syntaxes[] = {
    [RS_SOURCE_CSV] = {scan_csv, write_csv},
    [RS_SOURCE_JSON] = {scan_json_record, write_json},
    [RS_SOURCE_XML] = {scan_xml_record, write_xml},
};

rs_spans rs_entry_spans(rs_text entry, const rs_entry_layout *layout, rs_arena *arena)
{
    assert(layout->type < RS_COUNT(syntaxes) && syntaxes[layout->type].scan);
    scan self = {.entry = entry, .arena = arena};
    syntaxes[layout->type].scan(&self, layout);
    return self.spans;
}

rs_text rs_entry_replace(rs_text entry, const rs_entry_layout *layout, const rs_span *span,
                         const char *text, rs_arena *arena)
{
    assert(text || span->is_removable);
    rs_buffer out = {0};
    rs_buffer_add(&out, entry.bytes, span->offset - !text);
    rs_buffer_text(&out, span->before ? span->before : "");
    if (text)
        syntaxes[layout->type].write(&out, text,
                                     !span->value.bytes || entry.bytes[span->offset] == '"');
    rs_buffer_text(&out, span->after ? span->after : "");
    const size_t end = span->offset + span->length;
    rs_buffer_add(&out, entry.bytes + end, entry.length - end);
    const rs_text replaced = {rs_arena_copy(arena, out.bytes, out.length), out.length};
    rs_buffer_free(&out);
    return replaced;
}

/* libxml2's push parser, for XML sources and the parts of workbooks. */
#include "source/xml/sax.h"

#include "base/arena.h"
#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "source/format.h"
#include "source/utf8.h"

#include <libxml/parser.h>

/* libxml2 takes quadratic time over distinct names, and over a tag that arrives in pieces. */
enum { MAX_NAMES = 100000, MAX_TAG_BYTES = 10000000, LONG_CDATA_BYTES = 1 << 20 };
/* Room for Rowsmith's own attributes and for namespaces, which are not fields. */
enum { MAX_UNPARSED_ATTRIBUTES = 2 * RS_MAX_FIELDS };

struct rs_sax {
    xmlParserCtxtPtr parser;
    const rs_sax_handlers *handlers;
    void *context;
    const char *name;
    size_t depth;
    const char *open[RS_MAX_DEPTH]; /* The names of the open elements. */
    bool has_begun, has_root, is_finishing;
    bool in_cdata, after_cr; /* The latest event was a piece of CDATA; it ended with a CR. */
    rs_buffer held;          /* Bytes that the parser has not been given yet. */
    rs_arena arena;          /* For one tag's attributes. */
    rs_error end;
};

/* How libxml2 passes an attribute. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_PARTS };

static const char *or_empty(const xmlChar *text)
{
    return text ? (const char *)text : "";
}

static void set_status(rs_sax *sax, rs_status status)
{
    sax->end.status = status;
    if (status != RS_OK)
        xmlStopParser(sax->parser);
}

static void refuse(rs_sax *sax, const char *hint, const char *message)
{
    rs_error_set(&sax->end, RS_EDATA, NULL, hint, "%s", message);
    rs_error_locate(&sax->end, sax->name, (uint64_t)sax->parser->input->line);
    set_status(sax, RS_EDATA);
}

/* Unless entities are substituted, which is unsafe, an ampersand arrives as "&#38;". */
static rs_text attribute_value(const xmlChar *start, const xmlChar *end, rs_arena *arena)
{
    const rs_text given = {(const char *)start, (size_t)(end - start)};
    if (!memchr(given.bytes, '&', given.length))
        return given;
    char *value = rs_arena_take(arena, given.length);
    size_t length = 0;
    for (size_t at = 0; at < given.length; at += given.bytes[at] == '&' ? strlen("&#38;") : 1)
        value[length++] = given.bytes[at];
    return (rs_text){value, length};
}

static const rs_attribute *gather(const rs_tag *tag, const xmlChar **declarations,
                                  const xmlChar **others, rs_arena *arena)
{
    rs_arena_reset(arena);
    rs_attribute *all = rs_arena_take(arena, tag->attribute_count * sizeof *all);
    size_t i = 0;
    for (; i < tag->declaration_count; i++, declarations += 2) {
        const xmlChar *uri = (const xmlChar *)or_empty(declarations[1]);
        all[i] = (rs_attribute){declarations[0] ? "xmlns" : "",
                                declarations[0] ? or_empty(declarations[0]) : "xmlns",
                                attribute_value(uri, uri + xmlStrlen(uri), arena)};
    }
    for (; i < tag->attribute_count; i++, others += ATTRIBUTE_PARTS)
        all[i] = (rs_attribute){or_empty(others[PREFIX]), or_empty(others[LOCAL_NAME]),
                                attribute_value(others[VALUE], others[VALUE_END], arena)};
    return all;
}

static void refuse_attributes(rs_sax *sax)
{
    refuse(sax, NULL, "the element has more attributes than the limit of 2,000 fields");
}

static bool has_too_many_fields(const rs_tag *tag)
{
    const size_t count = tag->attribute_count - tag->declaration_count;
    return tag->attributes && count > RS_MAX_FIELDS &&
           (count > RS_MAX_FIELDS + 2 || !rs_tag_attribute(tag, RS_LINE_FIELD).bytes);
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int declared, const xmlChar **declarations, int count, int defaulted,
                     const xmlChar **attributes)
{
    (void)uri;
    (void)defaulted;
    rs_sax *sax = context;
    if (sax->end.status != RS_OK)
        return;
    sax->has_root = true;
    sax->in_cdata = false;
    if (sax->depth < RS_MAX_DEPTH)
        sax->open[sax->depth] = or_empty(name);
    rs_tag tag = {.prefix = or_empty(prefix),
                  .name = or_empty(name),
                  .depth = sax->depth++,
                  .attribute_count = (size_t)declared + (size_t)count,
                  .declaration_count = (size_t)declared};
    if (tag.attribute_count)
        tag.attributes = gather(&tag, declarations, attributes, &sax->arena);
    if (sax->depth > RS_MAX_DEPTH)
        refuse(sax, NULL, "the XML is nested deeper than the limit of 200 levels");
    else if (has_too_many_fields(&tag))
        refuse_attributes(sax);
    else if (sax->handlers->start)
        set_status(sax, sax->handlers->start(sax->context, &tag, &sax->end));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix;
    (void)uri;
    rs_sax *sax = context;
    sax->depth--;
    sax->in_cdata = false;
    if (sax->end.status == RS_OK && sax->handlers->end)
        set_status(sax, sax->handlers->end(sax->context, or_empty(name), sax->depth, &sax->end));
}

static void on_text(void *context, const xmlChar *bytes, int length)
{
    rs_sax *sax = context;
    const rs_text piece = {(const char *)bytes, (size_t)length};
    sax->in_cdata = false;
    if (sax->end.status == RS_OK && sax->handlers->text)
        set_status(sax, sax->handlers->text(sax->context, piece, &sax->end));
}

static void refuse_bytes(rs_sax *sax)
{
    refuse(sax, "check the encoding that its first line names",
           "the XML has bytes that are not valid in its encoding");
}

/* Only here does libxml2 let through an overlong form of a character, and a CR. */
static void on_cdata(void *context, const xmlChar *bytes, int length)
{
    rs_sax *sax = context;
    const rs_text piece = {(const char *)bytes, (size_t)length};
    if (sax->end.status == RS_OK && rs_utf8_span(piece) < piece.length)
        refuse_bytes(sax);
    bool after_cr = sax->in_cdata && sax->after_cr;
    /* Stopping the parser frees the bytes. */
    for (const xmlChar *end = bytes + length; sax->end.status == RS_OK && bytes < end;) {
        bytes += after_cr && *bytes == '\n';
        const xmlChar *cr = memchr(bytes, '\r', (size_t)(end - bytes));
        on_text(sax, bytes, (int)((cr ? cr : end) - bytes));
        if (cr)
            on_text(sax, (const xmlChar *)"\n", 1);
        after_cr = cr != NULL;
        bytes = cr ? cr + 1 : end;
    }
    sax->after_cr = after_cr;
    sax->in_cdata = true;
}

static const char expand_entities[] =
    "if you trust the file, expand its entities with `xmllint --noent --loaddtd --dropdtd`";

/* NOLINTBEGIN(readability-non-const-parameter): libxml2 sets the signature. */
static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content)
{
    (void)name;
    (void)type;
    (void)public_id;
    (void)system_id;
    (void)content;
    refuse(context, expand_entities,
           "the XML's DOCTYPE declares an entity, which is refused because it can hide or invent "
           "text");
}
/* NOLINTEND(readability-non-const-parameter) */

static void explain(rs_sax *sax, const char *message)
{
    const rs_text said = {message, strcspn(message, "\n")};
    if (!sax->has_root && sax->is_finishing)
        rs_error_set(&sax->end, RS_EDATA, NULL, "check that the file is complete, and is XML",
                     "the XML is cut short: it has no element");
    else if (sax->depth && sax->is_finishing)
        rs_error_set(&sax->end, RS_EDATA, NULL, "check that the file is complete",
                     "the XML is cut short: it ends inside <%s>", sax->open[sax->depth - 1]);
    else
        rs_error_set(&sax->end, RS_EDATA, NULL,
                     strstr(message, "UTF-8")
                         ? "its first line must name its encoding, as <?xml version=\"1.0\" "
                           "encoding=\"windows-1252\"?> does"
                         : "check that the file is complete, and is XML",
                     "the XML is malformed: %.*s", (int)said.length, said.bytes);
}

/* Lesser errors are about namespaces, which are ignored. The error is const only in newer
 * releases of libxml2, hence the cast where this is installed. */
static void on_error(void *context, const xmlError *error)
{
    rs_sax *sax = context;
    const bool is_fatal = error->level == XML_ERR_FATAL || error->domain == XML_FROM_I18N;
    const bool loses_text = error->code == XML_WAR_UNDECLARED_ENTITY;
    if (!(is_fatal || loses_text) || sax->end.status != RS_OK)
        return;
    if (loses_text)
        rs_error_set(&sax->end, RS_EDATA, NULL, expand_entities,
                     "the XML uses the entity \"%s\" from a DTD, which is not read",
                     error->str1 ? error->str1 : "");
    else
        explain(sax, error->message ? error->message : "");
    rs_error_locate(&sax->end, sax->name, (uint64_t)sax->parser->input->line);
}

/* Without this, a failure to convert an encoding is also printed. */
static void stay_quiet(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

rs_sax *rs_sax_new(const rs_sax_handlers *handlers, void *context, const char *name)
{
    xmlSAXHandler callbacks = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_cdata,
        .entityDecl = on_entity,
        .serror = (xmlStructuredErrorFunc)on_error,
    };
    rs_sax *sax = rs_alloc(1, sizeof *sax);
    sax->handlers = handlers;
    sax->context = context;
    sax->name = name;
    xmlInitParser();
    sax->parser = xmlCreatePushParserCtxt(&callbacks, sax, NULL, 0, NULL);
    if (!sax->parser)
        abort();
    return sax;
}

void rs_sax_free(rs_sax *sax)
{
    if (!sax)
        return;
    xmlFreeDoc(sax->parser->myDoc);
    xmlFreeParserCtxt(sax->parser);
    rs_arena_free(&sax->arena);
    rs_buffer_free(&sax->held);
    free(sax);
}

/* What the parser has been given and has not yet taken, in UTF-8. */
static rs_text unparsed(const rs_sax *sax)
{
    const xmlParserInput *input = sax->parser->input;
    return (rs_text){(const char *)input->cur, (size_t)(input->end - input->cur)};
}

/* The number of quoted values in the start tag, perhaps unfinished, that `text` begins with. */
static size_t count_attributes(rs_text text)
{
    if (text.length < 2 || text.bytes[0] != '<' || text.bytes[1] == '!' || text.bytes[1] == '?')
        return 0;
    size_t count = 0;
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; at < end && *at != '>'; at++) {
        if (*at != '"' && *at != '\'')
            continue;
        at = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (!at)
            break;
        count++;
    }
    return count;
}

static bool waits_for_cdata(const rs_sax *sax)
{
    const rs_text rest = unparsed(sax);
    return sax->in_cdata ||
           (rest.length >= 3 && (rest.bytes[0] != '<' || memcmp(rest.bytes, "<![", 3) == 0));
}

/* These replace libxml2's own limits, and refuse a tag before it spends minutes on it. */
static void check_limits(rs_sax *sax)
{
    const rs_text rest = unparsed(sax);
    if (count_attributes(rest) > MAX_UNPARSED_ATTRIBUTES)
        refuse_attributes(sax);
    else if (rest.length > RS_MAX_RECORD_BYTES)
        refuse(sax, "look there for a CDATA section that is never closed",
               "a CDATA section is larger than the limit of 64 MiB");
    else if (rest.length > MAX_TAG_BYTES && !waits_for_cdata(sax))
        refuse(sax, NULL, "a tag or comment is larger than the limit of 10 MB");
    else if (xmlDictSize(sax->parser->dict) > MAX_NAMES)
        refuse(sax, NULL, "the XML has more distinct names than the limit of 100,000");
}

static void parse(rs_sax *sax, rs_text bytes)
{
    const xmlGenericErrorFunc printer = xmlGenericError;
    void *printer_context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, stay_quiet);
    sax->is_finishing = bytes.length == 0;
    const int code = xmlParseChunk(sax->parser, bytes.bytes, (int)bytes.length, sax->is_finishing);
    xmlSetGenericErrorFunc(printer_context, printer);
    if (sax->end.status != RS_OK)
        return;
    const bool unfinished = sax->is_finishing && (sax->depth || !sax->has_root);
    if (!sax->parser->wellFormed || (code && !sax->is_finishing) || unfinished)
        refuse_bytes(sax);
    else if (sax->is_finishing)
        sax->end.status = RS_DONE;
    else
        check_limits(sax);
}

/* A UTF-8 byte order mark outranks the declaration, which an editor leaves as it was. */
static void begin(rs_sax *sax, rs_text bytes)
{
    const bool has_mark = bytes.length && bytes.bytes[0] == '\xef';
    xmlCtxtUseOptions(sax->parser,
                      XML_PARSE_NONET | XML_PARSE_HUGE | (has_mark ? XML_PARSE_IGNORE_ENC : 0));
    sax->has_begun = true;
}

/* Each call searches an unfinished CDATA section from its start, so the pieces grow with it. */
static void parse_or_hold(rs_sax *sax, rs_text bytes)
{
    const size_t waiting = unparsed(sax).length;
    if (waiting < LONG_CDATA_BYTES || !waits_for_cdata(sax)) {
        parse(sax, bytes);
        return;
    }
    if (bytes.length)
        rs_buffer_add(&sax->held, bytes.bytes, bytes.length);
    if (sax->held.length > (bytes.length ? waiting / 8 : 0)) {
        parse(sax, rs_buffer_view(&sax->held));
        sax->held.length = 0;
    }
    if (!bytes.length && sax->end.status == RS_OK)
        parse(sax, bytes);
}

rs_status rs_sax_feed(rs_sax *sax, rs_text bytes, rs_error *err)
{
    if (!sax->has_begun)
        begin(sax, bytes);
    if (sax->end.status == RS_OK)
        parse_or_hold(sax, bytes);
    if (sax->end.status != RS_OK && sax->end.status != RS_DONE)
        *err = sax->end;
    return sax->end.status;
}

uint64_t rs_sax_line(const rs_sax *sax)
{
    /* The parser is at the end of the tag, which can hold no other '<'. */
    const xmlParserInput *input = sax->parser->input;
    uint64_t line = (unsigned)input->line;
    for (const xmlChar *at = input->cur; at > input->base && *--at != '<';)
        line -= *at == '\n';
    return line;
}

rs_text rs_tag_attribute(const rs_tag *tag, const char *name)
{
    for (size_t i = tag->declaration_count; i < tag->attribute_count; i++)
        if (*tag->attributes[i].name == *name && strcmp(tag->attributes[i].name, name) == 0)
            return tag->attributes[i].value;
    return (rs_text){0};
}

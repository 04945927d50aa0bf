/* libxml2's push parser, for XML sources and the parts of workbooks. */
#include "source/xml/sax.h"

#include "base/arena.h"
#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "source/utf8.h"

#include <libxml/parser.h>

struct rs_sax {
    xmlParserCtxtPtr parser;
    const rs_sax_handlers *handlers;
    void *context;
    const char *name;
    size_t depth;
    bool has_root, is_finishing;
    rs_arena arena; /* For one tag's attributes. */
    rs_error end;
};

/* How libxml2 passes an attribute. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_PARTS };

static const char *or_empty(const xmlChar *text)
{
    return text ? (const char *)text : "";
}

static void settle(rs_sax *sax, rs_status status)
{
    sax->end.status = status;
    if (status != RS_OK)
        xmlStopParser(sax->parser);
}

static void refuse(rs_sax *sax, const char *hint, const char *message)
{
    rs_error_set(&sax->end, RS_EDATA, NULL, hint, "%s", message);
    rs_error_locate(&sax->end, sax->name, (uint64_t)sax->parser->input->line);
    settle(sax, RS_EDATA);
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
    rs_tag tag = {.prefix = or_empty(prefix),
                  .name = or_empty(name),
                  .depth = sax->depth++,
                  .attribute_count = (size_t)declared + (size_t)count,
                  .declaration_count = (size_t)declared};
    if (tag.attribute_count)
        tag.attributes = gather(&tag, declarations, attributes, &sax->arena);
    if (sax->depth > RS_MAX_DEPTH)
        refuse(sax, NULL, "the XML is nested deeper than the limit of 200 levels");
    else if (count > RS_MAX_FIELDS + 2)
        refuse(sax, NULL, "the element has more attributes than the limit of 2,000 fields");
    else if (sax->handlers->start)
        settle(sax, sax->handlers->start(sax->context, &tag, &sax->end));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix;
    (void)uri;
    rs_sax *sax = context;
    sax->depth--;
    if (sax->end.status == RS_OK && sax->handlers->end)
        settle(sax, sax->handlers->end(sax->context, or_empty(name), sax->depth, &sax->end));
}

static void on_text(void *context, const xmlChar *bytes, int length)
{
    rs_sax *sax = context;
    const rs_text piece = {(const char *)bytes, (size_t)length};
    if (sax->end.status == RS_OK && sax->handlers->text)
        settle(sax, sax->handlers->text(sax->context, piece, &sax->end));
}

static void refuse_bytes(rs_sax *sax)
{
    refuse(sax, "check the encoding that its first line names",
           "the XML has bytes that are not valid in its encoding");
}

/* Only here does libxml2 let an overlong form of a character through. */
static void on_cdata(void *context, const xmlChar *bytes, int length)
{
    rs_sax *sax = context;
    const rs_text piece = {(const char *)bytes, (size_t)length};
    if (sax->end.status == RS_OK && rs_utf8_span(piece) < piece.length)
        refuse_bytes(sax);
    on_text(context, bytes, length);
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name;
    (void)public_id;
    (void)system_id;
    refuse(context, "remove it first, as with `xmllint --dropdtd`",
           "the XML has a DOCTYPE, which is refused because it can hide or invent text");
}

static void explain(rs_sax *sax, const char *message)
{
    const rs_text said = {message, strcspn(message, "\n")};
    if (strstr(message, "Huge input") || strstr(message, "too long"))
        rs_error_set(&sax->end, RS_EDATA, NULL, NULL,
                     "a tag, comment or CDATA section is larger than the limit of 10 MB");
    else if (!sax->has_root && sax->is_finishing)
        rs_error_set(&sax->end, RS_EDATA, NULL, "check that the file is complete, and is XML",
                     "the XML is cut short: it has no element");
    else if (sax->depth && sax->is_finishing)
        rs_error_set(&sax->end, RS_EDATA, NULL, "check that the file is complete",
                     "the XML is cut short: it ends inside <%s>", or_empty(sax->parser->name));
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
    if (!is_fatal || sax->end.status != RS_OK)
        return;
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
        .internalSubset = on_doctype,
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
    xmlCtxtUseOptions(sax->parser, XML_PARSE_NONET);
    return sax;
}

void rs_sax_free(rs_sax *sax)
{
    if (!sax)
        return;
    xmlFreeDoc(sax->parser->myDoc);
    xmlFreeParserCtxt(sax->parser);
    rs_arena_free(&sax->arena);
    free(sax);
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
    const bool halted = sax->parser->instate == XML_PARSER_EOF && !sax->is_finishing;
    const bool unfinished = sax->is_finishing && (sax->depth || !sax->has_root);
    if (!sax->parser->wellFormed || (code && halted) || unfinished)
        refuse_bytes(sax);
    else if (sax->is_finishing)
        sax->end.status = RS_DONE;
}

rs_status rs_sax_feed(rs_sax *sax, rs_text bytes, rs_error *err)
{
    if (sax->end.status == RS_OK)
        parse(sax, bytes);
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
        if (strcmp(tag->attributes[i].name, name) == 0)
            return tag->attributes[i].value;
    return (rs_text){0};
}

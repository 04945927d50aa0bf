/* Read a small XML file whole: a job, or a pipeline to import. */
#include "job/xml.h"

#include "base/bounds.h"
#include "base/buffer.h"
#include "base/text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdio.h>

typedef struct {
    const char *path;
    rs_error *err;
    bool failed;
} reading;

static rs_status read_file(rs_buffer *out, const char *path, rs_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return rs_fail_errno(err, RS_EJOB, path, "open the file");
    out->length = fread(rs_buffer_room(out, RS_MAX_JOB_BYTES + 1), 1, RS_MAX_JOB_BYTES + 1, file);
    const rs_status status =
        ferror(file) ? rs_fail_errno(err, RS_EJOB, path, "read the file") : RS_OK;
    fclose(file);
    if (status == RS_OK && out->length > RS_MAX_JOB_BYTES)
        return rs_fail(err, RS_EJOB, path, NULL, "the file is larger than a job's limit of 4 MiB");
    if (status == RS_OK && out->length == 0)
        return rs_fail(err, RS_EJOB, path, NULL, "the file is empty");
    return status;
}

/* Only the first complaint is kept, as the rest follow from it. */
static void complain(reading *state, int line, const char *hint, rs_text message)
{
    if (state->failed)
        return;
    state->failed = true;
    rs_error_set(state->err, RS_EJOB, state->path, hint, "%.*s", (int)message.length,
                 message.bytes);
    rs_error_locate(state->err, state->path, line > 0 ? (uint64_t)line : 1);
}

static const char *hint_for(int code)
{
    switch (code) {
    case XML_ERR_LT_IN_ATTRIBUTE:
    case XML_ERR_NAME_REQUIRED:
    case XML_ERR_ENTITYREF_SEMICOL_MISSING:
        return "in XML, write < as &lt; and & as &amp;";
    case XML_ERR_DOCUMENT_EMPTY:
        return "this does not look like an XML file";
    case XML_ERR_INVALID_CHAR:
    case XML_ERR_INVALID_ENCODING:
        return "save the file as UTF-8, or name its encoding in <?xml ...?>";
    default:
        return NULL;
    }
}

static void on_error(void *context, xmlError *error)
{
    const char *message = error->message ? error->message : "malformed XML";
    if (error->level >= XML_ERR_ERROR)
        complain(context, error->line, hint_for(error->code),
                 (rs_text){message, strcspn(message, "\n")});
}

static void stop(xmlParserCtxt *parser, const char *hint, const char *message)
{
    complain(parser->_private, parser->input->line, hint, rs_text_of(message));
    xmlStopParser(parser);
}

static void on_doctype(void *parser, const xmlChar *name, const xmlChar *public,
                       const xmlChar *system)
{
    (void)name, (void)public, (void)system;
    stop(parser, "remove it", "a DOCTYPE is not allowed");
}

/* libxml2 numbers an element by the end of its start tag, and only up to 65,535. */
static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted, const xmlChar **attributes)
{
    xmlParserCtxt *parser = context;
    size_t depth = 0;
    for (const xmlNode *up = parser->node; up && up->type == XML_ELEMENT_NODE; up = up->parent)
        depth++;
    if (depth >= RS_MAX_DEPTH) {
        stop(parser, NULL, "elements are nested deeper than the limit of 200");
        return;
    }
    xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                          defaulted, attributes);
    int line = parser->input->line;
    for (const xmlChar *at = parser->input->cur; at > parser->input->base && at[-1] != '<'; at--)
        line -= at[-1] == '\n';
    if (parser->node) {
        parser->node->line = (unsigned short)line;
        parser->node->extra = (unsigned short)(line >> 16);
    }
}

uint64_t rs_xml_line(const xmlNode *element)
{
    return (uint64_t)element->extra << 16 | element->line;
}

static xmlDoc *parse(reading *state, const rs_buffer *bytes)
{
    xmlInitParser();
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!parser)
        abort();
    parser->_private = state;
    parser->sax->internalSubset = on_doctype;
    parser->sax->startElementNs = on_element;
    /* The thread's handler, rather than the parser's, also hears from the encoding converters. */
    const xmlStructuredErrorFunc handler = xmlStructuredError;
    void *context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(state, (xmlStructuredErrorFunc)on_error);
    xmlDoc *document =
        xmlCtxtReadMemory(parser, bytes->bytes, (int)bytes->length, NULL, NULL, XML_PARSE_NONET);
    xmlSetStructuredErrorFunc(context, handler);
    xmlFreeParserCtxt(parser);
    return document;
}

rs_status rs_xml_load(xmlDoc **out, const char *path, rs_error *err)
{
    rs_buffer bytes = {0};
    reading state = {.path = path, .err = err};
    state.failed = read_file(&bytes, path, err) != RS_OK;
    *out = state.failed ? NULL : parse(&state, &bytes);
    rs_buffer_free(&bytes);
    if (*out && !state.failed)
        return RS_OK;
    complain(&state, 1, NULL, rs_text_of("malformed XML"));
    xmlFreeDoc(*out);
    *out = NULL;
    return RS_EJOB;
}

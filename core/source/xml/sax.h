/* libxml2's push parser, for XML sources and the parts of workbooks. It reads no DTD. */
#ifndef RS_SOURCE_XML_SAX_H
#define RS_SOURCE_XML_SAX_H

#include "base/error.h"

typedef struct rs_sax rs_sax;

/* All that a handler is given is borrowed for the call. */
typedef struct {
    const char *prefix; /* "" for none. */
    const char *name;
    rs_text value;
} rs_attribute;

typedef struct {
    const char *prefix; /* "" for none. */
    const char *name;
    size_t depth; /* 0 for the root. */
    /* Declarations of namespaces come first, named "xmlns" or with that as their prefix. */
    const rs_attribute *attributes;
    size_t attribute_count, declaration_count;
} rs_tag;

/* Any may be NULL. Text comes in pieces. A failure ends the parse. */
typedef struct {
    rs_status (*start)(void *context, const rs_tag *tag, rs_error *err);
    rs_status (*text)(void *context, rs_text piece, rs_error *err);
    rs_status (*end)(void *context, const char *name, size_t depth, rs_error *err);
} rs_sax_handlers;

/* Everything is borrowed; errors are placed in the file called `name`. */
rs_sax *rs_sax_new(const rs_sax_handlers *handlers, void *context, const char *name);

/* NULL is allowed. */
void rs_sax_free(rs_sax *sax);

/* Parse some more, or with no bytes finish and give RS_DONE. Later calls repeat a failure. */
rs_status rs_sax_feed(rs_sax *sax, rs_text bytes, rs_error *err);

/* In a start handler, the line where the tag begins. */
uint64_t rs_sax_line(const rs_sax *sax);

/* The value of the attribute with that name, whatever its prefix, or the NULL text. */
rs_text rs_tag_attribute(const rs_tag *tag, const char *name);

#endif

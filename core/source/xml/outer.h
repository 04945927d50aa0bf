/* What a job's paths want from the elements around a record, kept until each record is read. */
#ifndef RS_SOURCE_XML_OUTER_H
#define RS_SOURCE_XML_OUTER_H

#include "base/bounds.h"
#include "source/document/document.h"
#include "source/xml/sax.h"

/* Set the first two members and zero the rest. */
typedef struct {
    const rs_document *document;
    const rs_reader *reader;
    /* By depth, for each open element above a record: */
    rs_buffer kept[RS_MAX_DEPTH];  /* its wanted attributes and parts, as events, */
    bool has_record[RS_MAX_DEPTH]; /* and whether a record has been read inside it. */
    rs_buffer *part;               /* Where the part that is being read goes, or NULL. */
    size_t part_depth;
} rs_outer;

/* RS_EJOB if a path leads above the root, or into other records. */
rs_status rs_outer_check(const rs_outer *outer, rs_error *err);

/* An element that records lie in has begun. */
void rs_outer_enclose(rs_outer *outer, const rs_tag *tag);

/* These take what lies outside both records and the path to them; `beside` says that the tag's
 * parent is on that path. A wanted part that comes too late, or is too large, is RS_EDATA. */
rs_status rs_outer_start(rs_outer *outer, const rs_tag *tag, bool beside, uint64_t line,
                         rs_error *err);
rs_status rs_outer_text(rs_outer *outer, rs_text piece, bool continues, uint64_t line,
                        rs_error *err);
void rs_outer_end(rs_outer *outer, size_t depth);

/* Add it all to a record's events, as the record's last part. */
void rs_outer_add(rs_buffer *events, rs_outer *outer);

void rs_outer_free(rs_outer *outer);

#endif

/* A raw XML record: its tags and text as a run of events, quicker to write and read than XML. */
#ifndef RS_SOURCE_XML_EVENTS_H
#define RS_SOURCE_XML_EVENTS_H

#include "source/format.h"
#include "source/xml/sax.h"
#include "value/tree.h"

/* The root of a rejects file whose records were roots themselves. */
#define RS_REJECTS_ROOT "rowsmith_rejects"

void rs_events_start(rs_buffer *out, const rs_tag *tag);

/* The tag's declarations of namespaces, to follow the start of a record that is inside it. */
void rs_events_declare(rs_buffer *out, const rs_tag *tag);

/* One more attribute, to follow a start. */
void rs_events_attribute(rs_buffer *out, const rs_attribute *attribute);

/* `continues` says that the latest event was text too. */
void rs_events_text(rs_buffer *out, rs_text piece, bool continues);
void rs_events_end(rs_buffer *out);

/* Build the tree, which borrows from `events` and `arena`. False if it is too large. */
bool rs_events_tree(rs_tree *tree, rs_text events, rs_arena *arena);

/* The format's show(), and its rejects. */
void rs_events_show(rs_buffer *out, const rs_record *record, rs_arena *scratch);
extern const rs_rejects_format rs_xml_rejects;

#endif

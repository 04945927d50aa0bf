/* Read a small XML file whole: a job, or a pipeline to import. */
#ifndef RS_JOB_XML_H
#define RS_JOB_XML_H

#include "base/error.h"

#include <libxml/tree.h>

/* A file that cannot be read, is malformed, has a DOCTYPE or passes a limit is RS_EJOB.
 * Release *out with xmlFreeDoc(). On failure it is NULL. */
rs_status rs_xml_load(xmlDoc **out, const char *path, rs_error *err);

/* The line where an element's start tag opens. */
uint64_t rs_xml_line(const xmlNode *element);

#endif

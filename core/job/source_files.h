/* The parts of a source's spec that say how its files are fetched and cut into fields. */
#ifndef RS_JOB_SOURCE_FILES_H
#define RS_JOB_SOURCE_FILES_H

#include "job/spec.h"

/* Fill in `remote` and `downloads`, and take any query off `path`. `element` is the resolved
 * <source>, whose other settings are in `source` already. */
rs_status rs_spec_build_remote(rs_source_spec *source, const rs_element *element, rs_error *err);

/* Fill in a fixed-width source's fields, in the order of their places. */
rs_status rs_spec_build_fixed(rs_source_spec *source, const rs_element *element, rs_error *err);

#endif

/* Find the records at a `record` path, and keep what the job's paths want from around them. */
#ifndef RS_SOURCE_JSON_WRAPPER_H
#define RS_SOURCE_JSON_WRAPPER_H

#include "source/document/document.h"
#include "source/json/walk.h"

typedef struct rs_wrapper rs_wrapper;

/* Read as far as the first record. A path that the file lacks is RS_EJOB, with the likely one.
 * *out is set even after a failure. */
rs_status rs_wrapper_open(rs_wrapper **out, rs_reader *reader, const rs_document *document,
                          rs_error *err);

/* Parse the next record, with the values from around it as its last member, RS_OUTER_FIELD. Its
 * text is borrowed until the next call. RS_DONE at the end. */
rs_status rs_wrapper_next(rs_record *record, rs_wrapper *wrapper, rs_json_parser *parser,
                          rs_error *err);

/* NULL is allowed. */
void rs_wrapper_close(rs_wrapper *wrapper);

#endif

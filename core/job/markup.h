/* Write a job as XML. */
#ifndef RS_JOB_MARKUP_H
#define RS_JOB_MARKUP_H

#include "job/tree.h"

/* Add ` name="value"`. */
void rs_markup_attribute(rs_buffer *out, const char *name, const char *value);

/* Add the whole file. With `renumber`, each element takes the line that it has there. */
void rs_markup_job(rs_buffer *out, const rs_job *job, bool renumber);

#endif

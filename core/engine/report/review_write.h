/* A line of a changes file, in the form in which --reviewed compares it. */
#ifndef RS_ENGINE_REPORT_REVIEW_WRITE_H
#define RS_ENGINE_REPORT_REVIEW_WRITE_H

#include "engine/report/review_columns.h"

typedef struct {
    size_t job;
    const char *row;  /* Its key, or "the row". */
    const char *verb; /* NULL if it is not written. */
    const char **statements;
    size_t count;
    rs_digest digest;
} rs_review_write;

typedef struct {
    bool numbered; /* The lines are a sequence's, so each has its job's number. */
    size_t job_count;
    const rs_review_column **columns; /* By job. */
    rs_arena passing;                 /* Holds each result until the next line is parsed. */
    rs_buffer text;                   /* Empty between calls. */
} rs_review_parser;

/* `json` is well-formed. Gives why it is not a line of this run's changes file, or NULL. */
const char *rs_review_parse(rs_review_write *out, rs_review_parser *parser, rs_text json);

/* The write in words, for a message. */
const char *rs_review_describe(rs_review_parser *parser, const rs_review_write *write);

#endif

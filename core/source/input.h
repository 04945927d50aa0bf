/* A window that slides over a stream: its bytes as they are, or decoded to checked UTF-8. */
#ifndef RS_SOURCE_INPUT_H
#define RS_SOURCE_INPUT_H

#include "base/buffer.h"
#include "source/stream.h"

#include <iconv.h>

/* This many bytes past the window may be read, though they mean nothing. */
enum { RS_INPUT_SLACK = 64 };

/* A place in the window. */
typedef struct {
    size_t offset;
    uint64_t line;
    bool after_cr; /* An LF here is the second half of a line end. */
} rs_place;

typedef struct {
    rs_text window; /* Read and not yet consumed. */
    rs_place start; /* Of the window, so its offset is 0. The line is 0 unless this is text. */
    int wait_ms;    /* How long a pipe is waited for. */
    bool had_bom;
    const char *name;
    rs_stream *stream;

    rs_buffer buffer; /* Holds the window, and after it what is not yet known to be text. */
    rs_buffer coded;  /* What iconv has still to convert. */
    const char *encoding;
    iconv_t decoder; /* Only with an encoding. */
    rs_error end;    /* What lies after the buffer: RS_OK for more, RS_DONE, or a failure. */
} rs_input;

/* Start with an empty window on the stream's bytes. Stream and name are borrowed. */
void rs_input_init(rs_input *input, rs_stream *stream, const char *name);

/* A zeroed input is allowed, and is what is left. */
void rs_input_free(rs_input *input);

/* Read only as far as it takes to know whether the window starts with `prefix`. */
bool rs_input_starts_with(rs_input *input, rs_text prefix);

/* Take everything from the window's start as text in `encoding`, or with NULL in UTF-8, and drop
 * a BOM at its start and a Ctrl-Z at its end. An unknown encoding is RS_EJOB at `where`. */
rs_status rs_input_decode(rs_input *input, const char *encoding, const char *where, rs_error *err);

/* Lengthen the window, which may move. RS_DONE at the end; RS_EBUSY, with `err` untouched, if a
 * pipe has nothing ready. A failure comes only once all that precedes it is in the window. One
 * that is already longer than a record may be is refused. */
rs_status rs_input_more(rs_input *input, rs_error *err);

/* Refuse the record at `line` for its size. */
rs_status rs_fail_too_large(rs_error *err, const char *name, uint64_t line);

/* The line at *at, without its end, borrowed until the window moves. RS_DONE if there is none. */
rs_status rs_input_line(rs_text *line, rs_input *input, rs_place *at, rs_error *err);

/* Move *at over `length` bytes, counting the lines that end in them. */
void rs_input_count(const rs_input *input, rs_place *at, size_t length);

static inline rs_text rs_input_from(const rs_input *input, rs_place at)
{
    return (rs_text){input->window.bytes + at.offset, input->window.length - at.offset};
}

/* If *at is in the middle of a CRLF, move it to the end. */
static inline void rs_input_finish_crlf(const rs_input *input, rs_place *at)
{
    if (at->after_cr && at->offset < input->window.length) {
        at->offset += input->window.bytes[at->offset] == '\n';
        at->after_cr = false;
    }
}

/* Move *at over the last `length` bytes of a line, and over its end if it has one. */
static inline void rs_input_pass(const rs_input *input, rs_place *at, size_t length)
{
    at->offset += length;
    at->line++;
    if (at->offset < input->window.length)
        at->after_cr = input->window.bytes[at->offset++] == '\r';
}

/* Release all before `at`. It stays where it is until the window is next lengthened. */
static inline void rs_input_consume(rs_input *input, rs_place at)
{
    input->window = rs_input_from(input, at);
    input->start = (rs_place){.line = at.line, .after_cr = at.after_cr};
}

#endif

/* A window that slides over a stream: its bytes as they are, or decoded to checked UTF-8. */
#include "source/input.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/utf8.h"

#include <errno.h>
#include <fnmatch.h>

enum { READ_BYTES = 256 << 10, LONGEST_CHARACTER = 4, GRACE_MS = 50, CTRL_Z = 0x1a };

static const rs_text bom = {"\xef\xbb\xbf", 3};

void rs_input_init(rs_input *input, rs_stream *stream, const char *name)
{
    *input = (rs_input){.stream = stream, .name = name, .wait_ms = RS_WAIT_FOREVER};
    input->window.bytes = rs_buffer_room(&input->buffer, RS_INPUT_SLACK);
}

void rs_input_free(rs_input *input)
{
    if (input->encoding)
        iconv_close(input->decoder);
    rs_buffer_free(&input->buffer);
    rs_buffer_free(&input->coded);
    *input = (rs_input){0};
}

void rs_input_count(const rs_input *input, rs_place *at, size_t length)
{
    for (const size_t end = at->offset + length; at->offset < end; at->offset++) {
        const char byte = input->window.bytes[at->offset];
        at->line += byte == '\r' || (byte == '\n' && !at->after_cr);
        at->after_cr = byte == '\r';
    }
}

static void stop_at_bad_text(rs_input *input)
{
    rs_error_set(&input->end, RS_EDATA, input->name,
                 "set the source's encoding to the one that the file was saved in, "
                 "such as encoding=\"windows-1252\"",
                 "the text is not valid %s", input->encoding ? input->encoding : "UTF-8");
}

static void drop_front(rs_buffer *buffer, const char *rest)
{
    buffer->length -= (size_t)(rest - buffer->bytes);
    memmove(buffer->bytes, rest, buffer->length);
}

static void transcode(rs_input *input)
{
    char *from = input->coded.bytes;
    size_t left = input->coded.length;
    int trouble = E2BIG;
    while (trouble == E2BIG) {
        size_t room = 2 * left + RS_INPUT_SLACK;
        char *to = rs_buffer_room(&input->buffer, room);
        trouble = iconv(input->decoder, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        /* Some encodings hold a letter back, in case an accent follows. */
        if (!trouble && input->end.status == RS_DONE)
            trouble = iconv(input->decoder, NULL, NULL, &to, &room) == (size_t)-1 ? errno : 0;
        input->buffer.length = (size_t)(to - input->buffer.bytes);
    }
    drop_front(&input->coded, from);
    if (trouble == EILSEQ || (left && input->end.status == RS_DONE))
        stop_at_bad_text(input);
}

/* How much of `fresh`, the buffer's end, is text that may be shown in the window. */
static size_t check_text(rs_input *input, rs_text fresh)
{
    /* Held back, it is shown only if something follows. */
    if (fresh.length && fresh.bytes[fresh.length - 1] == CTRL_Z)
        fresh.length--;
    const size_t valid = rs_utf8_span(fresh);
    const size_t left = fresh.length - valid;
    if (left >= LONGEST_CHARACTER || (left && input->end.status == RS_DONE))
        stop_at_bad_text(input);
    return valid;
}

/* Stretch the window, which starts the buffer, over what has been read. */
static void admit(rs_input *input)
{
    if (input->encoding)
        transcode(input);
    memset(rs_buffer_room(&input->buffer, RS_INPUT_SLACK), 0, RS_INPUT_SLACK);
    input->window.bytes = input->buffer.bytes;
    const rs_text fresh = {input->window.bytes + input->window.length,
                           input->buffer.length - input->window.length};
    input->window.length += input->start.line ? check_text(input, fresh) : fresh.length;
}

/* False if a pipe had nothing ready. */
static bool fill(rs_input *input, int wait_ms)
{
    rs_buffer *target = input->encoding ? &input->coded : &input->buffer;
    size_t got;
    char *room = rs_buffer_room(target, READ_BYTES + RS_INPUT_SLACK);
    const rs_status status =
        rs_stream_read(&got, input->stream, room, READ_BYTES, wait_ms, &input->end);
    input->end.status = status == RS_EBUSY ? RS_OK : status;
    target->length += got;
    admit(input);
    return status != RS_EBUSY;
}

rs_status rs_fail_too_large(rs_error *err, const char *name, uint64_t line)
{
    rs_error_set(err, RS_EDATA, name, "look there for a quote or a bracket that is never closed",
                 "the record is larger than the limit of %zu MiB", RS_MAX_RECORD_BYTES / RS_MIB);
    rs_error_locate(err, name, line);
    return RS_EDATA;
}

static rs_status report_end(const rs_input *input, rs_error *err)
{
    if (input->end.status == RS_DONE)
        return RS_DONE;
    *err = input->end;
    if (err->status == RS_EDATA && input->start.line) {
        rs_place at = input->start;
        rs_input_count(input, &at, input->window.length);
        rs_error_locate(err, input->name, at.line);
    }
    return err->status;
}

rs_status rs_input_more(rs_input *input, rs_error *err)
{
    const size_t had = input->window.length;
    if (had > RS_MAX_RECORD_BYTES + READ_BYTES)
        return rs_fail_too_large(err, input->name, input->start.line);
    drop_front(&input->buffer, input->window.bytes);
    input->window.bytes = input->buffer.bytes;

    /* Readers scan an unfinished record from its start again, so a large window doubles. */
    const size_t large = rs_min(2 * had, RS_MAX_RECORD_BYTES + READ_BYTES);
    const size_t goal = (had < READ_BYTES ? had : large) + 1;
    bool ready = true;
    while (ready && input->end.status == RS_OK && input->window.length < goal)
        ready = fill(input, input->window.length > had ? GRACE_MS : input->wait_ms);
    if (input->window.length > had)
        return RS_OK;
    return ready ? report_end(input, err) : RS_EBUSY;
}

bool rs_input_starts_with(rs_input *input, rs_text prefix)
{
    rs_error met_again_later;
    do {
        const size_t known = rs_min(input->window.length, prefix.length);
        if (memcmp(input->window.bytes, prefix.bytes, known) != 0)
            return false;
        if (known == prefix.length)
            return true;
    } while (rs_input_more(input, &met_again_later) == RS_OK);
    return false;
}

static rs_status start_decoder(rs_input *input, const char *encoding, const char *where,
                               rs_error *err)
{
    if (rs_input_starts_with(input, bom) && fnmatch("utf*8", encoding, FNM_CASEFOLD) != 0)
        return rs_fail(err, RS_EJOB, input->name, "remove the source's encoding",
                       "the file is marked as UTF-8, but the job says encoding=\"%s\"", encoding);
    input->decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)input->decoder == -1)
        return rs_fail(err, RS_EJOB, where, "`iconv --list` shows the names",
                       "unknown encoding \"%s\"", encoding);
    input->encoding = encoding;
    rs_buffer_add(&input->coded, input->window.bytes, input->window.length);
    input->buffer.length = 0;
    return RS_OK;
}

rs_status rs_input_decode(rs_input *input, const char *encoding, const char *where, rs_error *err)
{
    drop_front(&input->buffer, input->window.bytes);
    input->window.bytes = input->buffer.bytes;
    const rs_status status = encoding ? start_decoder(input, encoding, where, err) : RS_OK;
    if (status != RS_OK)
        return status;
    input->window.length = 0;
    input->start.line = 1;
    admit(input);
    while (rs_input_starts_with(input, bom)) {
        input->had_bom = true;
        rs_input_consume(input, (rs_place){.offset = bom.length, .line = 1});
    }
    return RS_OK;
}

/* In steps, so that a file with one kind of line end is not searched to its end for the other. */
static size_t find_line_end(rs_text text)
{
    enum { STEP = 1024 };
    for (size_t at = 0; at < text.length; at += STEP) {
        const char *piece = text.bytes + at;
        const size_t length = rs_min(STEP, text.length - at);
        const char *lf = memchr(piece, '\n', length);
        const char *cr = memchr(piece, '\r', lf ? (size_t)(lf - piece) : length);
        if (cr || lf)
            return (size_t)((cr ? cr : lf) - text.bytes);
    }
    return text.length;
}

rs_status rs_input_line(rs_text *line, rs_input *input, rs_place *at, rs_error *err)
{
    for (;;) {
        rs_input_finish_crlf(input, at);
        const rs_text rest = rs_input_from(input, *at);
        *line = (rs_text){rest.bytes, find_line_end(rest)};
        if (line->length < rest.length)
            return RS_OK;
        const rs_status status = rs_input_more(input, err);
        if (status == RS_OK)
            continue;
        *line = rs_input_from(input, *at);
        return status == RS_DONE && line->length ? RS_OK : status;
    }
}

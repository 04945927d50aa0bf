/* A workbook's strings: those written in a cell, and the table of those that cells share. */
#include "source/xlsx/strings.h"

#include "base/bounds.h"
#include "base/text.h"

enum { ESCAPE_BYTES = sizeof "_x000D_" - 1, TEXT_MEMORY = 32 << 20, ENDS_MEMORY = 8 << 20 };

void rs_string_tag(rs_string_gatherer *gatherer, const char *name, bool starts)
{
    if ((name[0] == 't' || name[0] == 'v') && !name[1])
        gatherer->in_text = starts;
    else if (name[0] == 'r' && strcmp(name, "rPh") == 0)
        gatherer->in_phonetic = starts;
}

rs_status rs_string_piece(rs_string_gatherer *gatherer, rs_text piece, const char *name,
                          rs_error *err)
{
    if (!gatherer->in_text || gatherer->in_phonetic)
        return RS_OK;
    rs_buffer_add(&gatherer->text, piece.bytes, piece.length);
    if (gatherer->text.length > RS_MAX_RECORD_BYTES)
        return rs_fail(err, RS_EDATA, name, NULL, "a cell is larger than the limit of 64 MiB");
    return RS_OK;
}

/* The UTF-16 unit of the escape at `at`, or -1. */
static int32_t escape_at(rs_text text, size_t at)
{
    const char *start = text.bytes + at;
    if (text.length - at < ESCAPE_BYTES || start[0] != '_' || start[1] != 'x' || start[6] != '_')
        return -1;
    return rs_utf16_unit((rs_text){start + 2, 4});
}

rs_text rs_string_finish(rs_string_gatherer *gatherer)
{
    const rs_text text = rs_buffer_view(&gatherer->text);
    gatherer->text.length = 0;
    if (!memchr(text.bytes, '_', text.length))
        return text;
    char *plain = gatherer->text.bytes;
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        const int32_t unit = escape_at(text, at);
        if (unit < 0) {
            plain[length++] = text.bytes[at++];
            continue;
        }
        at += ESCAPE_BYTES;
        const int32_t joined = rs_utf16_join(unit, escape_at(text, at));
        at += joined < 0 ? 0 : ESCAPE_BYTES;
        length += rs_utf8_encode(plain + length, (uint32_t)(joined < 0 ? unit : joined));
    }
    return (rs_text){plain, length};
}

static rs_status on_start(void *context, const rs_tag *tag, rs_error *err)
{
    (void)err;
    rs_strings *strings = context;
    rs_string_tag(&strings->gatherer, tag->name, true);
    return RS_OK;
}

static rs_status on_text(void *context, rs_text piece, rs_error *err)
{
    rs_strings *strings = context;
    return rs_string_piece(&strings->gatherer, piece, strings->name, err);
}

/* A part is under 4 GiB, so an end in it takes 32 bits. */
static rs_status on_end(void *context, const char *name, size_t depth, rs_error *err)
{
    rs_strings *strings = context;
    rs_string_tag(&strings->gatherer, name, false);
    if (depth != 1 || strcmp(name, "si") != 0)
        return RS_OK;
    const rs_text text = rs_string_finish(&strings->gatherer);
    const rs_status status = rs_pages_add(strings->text, text.bytes, text.length, err);
    const uint32_t end = (uint32_t)rs_pages_length(strings->text);
    strings->count++;
    return status == RS_OK ? rs_pages_add(strings->ends, &end, sizeof end, err) : status;
}

rs_status rs_strings_load(rs_strings *strings, rs_package *package, const char *path, rs_error *err)
{
    static const rs_sax_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    const uint32_t start = 0;
    strings->text = rs_pages_new(TEXT_MEMORY);
    strings->ends = rs_pages_new(ENDS_MEMORY);
    const rs_status status = rs_pages_add(strings->ends, &start, sizeof start, err);
    return status == RS_OK ? rs_package_parse(package, path, &handlers, strings, err) : status;
}

rs_status rs_strings_get(rs_text *out, rs_strings *strings, uint64_t index, rs_error *err)
{
    uint32_t span[2] = {0};
    if (index >= strings->count)
        return rs_fail_workbook(err, strings->name, "a cell names a string that is not there");
    const rs_status status =
        rs_pages_read(span, strings->ends, index * sizeof *span, sizeof span, err);
    if (status != RS_OK)
        return status;
    if (span[1] < span[0])
        return rs_fail_workbook(err, strings->name, "its strings are beyond the limit of 4 GiB");
    char *room = rs_buffer_room(&strings->gatherer.text, span[1] - span[0]);
    *out = (rs_text){room, span[1] - span[0]};
    return rs_pages_read(room, strings->text, span[0], out->length, err);
}

void rs_strings_free(rs_strings *strings)
{
    rs_pages_free(strings->text);
    rs_pages_free(strings->ends);
    rs_buffer_free(&strings->gatherer.text);
}

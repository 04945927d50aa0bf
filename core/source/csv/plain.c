/* The rules of CSV, applied a byte at a time. */
#include "source/csv/cut.h"

static bool is_at(rs_text text, size_t at, rs_text mark)
{
    return mark.length && mark.length <= text.length - at && text.bytes[at] == mark.bytes[0] &&
           (mark.length == 1 || memcmp(text.bytes + at, mark.bytes, mark.length) == 0);
}

static bool is_padding(char byte, const rs_csv_dialect *dialect)
{
    return (byte == ' ' || byte == '\t') && byte != dialect->separator.bytes[0];
}

static size_t skip_padding(rs_text text, size_t at, const rs_csv_dialect *dialect)
{
    while (at < text.length && is_padding(text.bytes[at], dialect))
        at++;
    return at;
}

static bool ends_record(rs_text text, size_t at)
{
    return at == text.length || text.bytes[at] == '\n' || text.bytes[at] == '\r';
}

/* From just after an opening quote to just after its closing one. */
static size_t skip_quoted(rs_cuts *cuts, rs_text text, size_t at, rs_text quote)
{
    while (at < text.length) {
        if (is_at(text, at, quote)) {
            at += quote.length;
            if (!is_at(text, at, quote))
                return at;
            at += quote.length;
            continue;
        }
        const char byte = text.bytes[at++];
        cuts->breaks += byte == '\r' || (byte == '\n' && text.bytes[at - 2] != '\r');
    }
    cuts->is_open = true;
    return at;
}

static size_t skip_cell(rs_cuts *cuts, rs_text text, size_t at, const rs_csv_dialect *dialect)
{
    const size_t first = dialect->keep_spaces ? at : skip_padding(text, at, dialect);
    if (is_at(text, first, dialect->quote)) {
        const uint64_t breaks_before = cuts->breaks;
        at = skip_quoted(cuts, text, first + dialect->quote.length, dialect->quote);
        at = skip_padding(text, at, dialect);
        if (!ends_record(text, at) && !is_at(text, at, dialect->separator)) {
            cuts->has_stray = true;
            cuts->ran_over |= cuts->breaks > breaks_before;
        }
    }
    while (!ends_record(text, at) && !is_at(text, at, dialect->separator))
        at++;
    return at;
}

void rs_cut_plainly(rs_cuts *cuts, rs_text text, const rs_csv_dialect *dialect)
{
    memset(cuts, 0, offsetof(rs_cuts, ends));
    for (size_t at = 0;; at += dialect->separator.length) {
        at = cuts->length = skip_cell(cuts, text, at, dialect);
        cuts->count += cuts->count < RS_MOST_CELLS;
        cuts->ends[cuts->count - 1] = (uint32_t)at;
        if (ends_record(text, at))
            break;
    }
    cuts->has_nul = memchr(text.bytes, '\0', cuts->length) != NULL;
}

static rs_text trim(rs_text span, const rs_csv_dialect *dialect)
{
    while (span.length && is_padding(span.bytes[span.length - 1], dialect))
        span.length--;
    const size_t first = skip_padding(span, 0, dialect);
    return (rs_text){span.bytes + first, span.length - first};
}

/* Take the quotes off *span, unless it is not one whole quoted text. */
static void unquote(rs_text *span, rs_text quote, rs_arena *arena)
{
    if (span->length < 2 * quote.length || !is_at(*span, span->length - quote.length, quote))
        return;
    const rs_text inner = {span->bytes + quote.length, span->length - 2 * quote.length};
    if (!memchr(inner.bytes, quote.bytes[0], inner.length)) {
        *span = inner;
        return;
    }
    char *single = rs_arena_take(arena, inner.length);
    size_t length = 0;
    for (size_t at = 0; at < inner.length;) {
        size_t count = 1;
        if (is_at(inner, at, quote)) {
            at += count = quote.length;
            if (!is_at(inner, at, quote))
                return;
        }
        while (count--)
            single[length++] = inner.bytes[at++];
    }
    *span = (rs_text){single, length};
}

rs_value rs_cut_value(rs_text span, const rs_csv_dialect *dialect, rs_arena *arena)
{
    if (!dialect->keep_spaces || is_at(span, 0, dialect->quote))
        span = trim(span, dialect);
    if (is_at(span, 0, dialect->quote))
        unquote(&span, dialect->quote, arena);
    return span.length ? rs_value_text(span.bytes, span.length) : (rs_value){.kind = RS_NULL};
}

/* Cut ordinary CSV records 64 bytes at a time, and leave the others to the plain scanner. */
#include "base/text.h"
#include "source/csv/cut.h"

#ifdef __x86_64__
#include <immintrin.h>

static uint64_t find_sse2(__m128i bytes, char wanted)
{
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
}

static rs_marks mark_sse2(const char *bytes, char separator, char quote)
{
    rs_marks marks = {0};
    for (unsigned at = 0; at < 64; at += sizeof(__m128i)) {
        const __m128i some = _mm_loadu_si128((const __m128i *)(bytes + at));
        marks.separators |= find_sse2(some, separator) << at;
        marks.quotes |= find_sse2(some, quote) << at;
        marks.stops |= (find_sse2(some, '\n') | find_sse2(some, '\r') | find_sse2(some, 0)) << at;
    }
    return marks;
}

__attribute__((target("avx2"))) static uint64_t find_avx2(__m256i low, __m256i high, char wanted)
{
    const __m256i all = _mm256_set1_epi8(wanted);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, all)) |
           (uint64_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, all)) << 32;
}

__attribute__((target("avx2"))) static rs_marks mark_avx2(const char *bytes, char separator,
                                                          char quote)
{
    const __m256i low = _mm256_loadu_si256((const __m256i *)bytes);
    const __m256i high = _mm256_loadu_si256((const __m256i *)bytes + 1);
    return (rs_marks){
        .separators = find_avx2(low, high, separator),
        .quotes = find_avx2(low, high, quote),
        .stops = find_avx2(low, high, '\n') | find_avx2(low, high, '\r') | find_avx2(low, high, 0),
    };
}

rs_mark_fn *rs_marker(size_t rank)
{
    rs_mark_fn *const markers[] = {mark_avx2, mark_sse2};
    rank += !__builtin_cpu_supports("avx2");
    return rank < RS_COUNT(markers) ? markers[rank] : NULL;
}
#else
rs_mark_fn *rs_marker(size_t rank)
{
    (void)rank;
    return NULL;
}
#endif

rs_csv_dialect rs_csv_dialect_of(const char *separator, const char *quote, bool keep_spaces)
{
    rs_csv_dialect dialect = {rs_text_of(separator), rs_text_of(quote), keep_spaces, NULL};
    if (dialect.separator.length == 1 && dialect.quote.length <= 1)
        dialect.mark = rs_marker(0);
    return dialect;
}

/* Set each bit that has an odd number of set bits at or below it. */
static uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Where the last 64 bytes left off. */
typedef struct {
    uint64_t inside;   /* All ones within quotes. */
    uint64_t may_open; /* 1 at the start of a cell, and after a closing quote. */
    uint64_t closed;   /* 1 after a closing quote. */
} quoting;

/* Unmark the separators that are quoted or lie past the first stop. Quotes can be paired off by
 * counting only if each opens a cell, closes one or is doubled: false if one does not. */
static bool resolve_quotes(rs_marks *marks, quoting *state)
{
    const uint64_t stop = marks->stops & -marks->stops;
    const uint64_t record = stop | (stop - 1);
    const uint64_t quoted = running_parity(marks->quotes) ^ state->inside;
    const uint64_t opening = marks->quotes & quoted;
    const uint64_t closing = marks->quotes & ~quoted;
    const uint64_t separators = marks->separators & ~quoted;
    const uint64_t odd = (opening & ~((separators | closing) << 1 | state->may_open)) |
                         ((closing << 1 | state->closed) & ~(separators | opening | stop)) |
                         (stop & quoted);
    *state = (quoting){-(quoted >> 63), (separators | closing) >> 63, closing >> 63};
    marks->separators = separators & record;
    return !(odd & record);
}

/* False for a record that is unfinished, or has a NUL, several lines or an odd quote. */
static bool cut_quickly(rs_cuts *cuts, rs_text text, const rs_csv_dialect *dialect)
{
    quoting state = {.may_open = 1};
    size_t count = 0;
    for (size_t at = 0; at < text.length && count < RS_MOST_CELLS - 64; at += 64) {
        rs_marks marks =
            dialect->mark(text.bytes + at, dialect->separator.bytes[0], dialect->quote.bytes[0]);
        if (!resolve_quotes(&marks, &state))
            return false;
        for (uint64_t bits = marks.separators; bits; bits &= bits - 1)
            cuts->ends[count++] = (uint32_t)at + (uint32_t)__builtin_ctzll(bits);
        if (!marks.stops)
            continue;
        memset(cuts, 0, offsetof(rs_cuts, ends));
        cuts->length = at + (size_t)__builtin_ctzll(marks.stops);
        cuts->ends[count] = (uint32_t)cuts->length;
        cuts->count = count + 1;
        return cuts->length < text.length && text.bytes[cuts->length] != '\0';
    }
    return false;
}

void rs_cut(rs_cuts *cuts, rs_text text, const rs_csv_dialect *dialect)
{
    if (!dialect->mark || !cut_quickly(cuts, text, dialect))
        rs_cut_plainly(cuts, text, dialect);
}

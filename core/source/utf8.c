/* Find where text stops being UTF-8, 32 bytes at a time where the processor can. Every byte
 * of a source passes through here, and u8_check() alone takes ten times as long. */
#include "source/utf8.h"

#include "base/text.h"

#include <unistr.h>

#ifdef __x86_64__
#include <immintrin.h>

/* Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte" (2021). Each of
 * three nibbles of a pair of bytes gives the errors that it could be part of; the pair has those
 * that all three agree on. */
enum {
    SHORT = 1 << 0,      /* A lead with no continuation. */
    LONG = 1 << 1,       /* A continuation after ASCII. */
    OVERLONG_3 = 1 << 2, /* E0 80 to E0 9F. */
    BEYOND = 1 << 3,     /* F4 90 and above. */
    SURROGATE = 1 << 4,  /* ED A0 to ED BF. */
    OVERLONG_2 = 1 << 5, /* C0 and C1. */
    BAD_8X = 1 << 6,     /* F0, or F5 and above, before 80 to 8F. */
    TWO_TAILS = 1 << 7,  /* Two continuations: right only within a longer character. */
    ANY_LOW = SHORT | LONG | TWO_TAILS,
    HIGH_LOW = ANY_LOW | BEYOND | BAD_8X,
    ANY_TAIL = LONG | OVERLONG_2 | TWO_TAILS
};

/* clang-format off */
static const uint8_t first_high[16] = {
    LONG, LONG, LONG, LONG, LONG, LONG, LONG, LONG, TWO_TAILS, TWO_TAILS, TWO_TAILS, TWO_TAILS,
    SHORT | OVERLONG_2, SHORT, SHORT | OVERLONG_3 | SURROGATE, SHORT | BEYOND | BAD_8X};
static const uint8_t first_low[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_8X, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | BEYOND, HIGH_LOW, HIGH_LOW, HIGH_LOW, HIGH_LOW, HIGH_LOW, HIGH_LOW, HIGH_LOW,
    HIGH_LOW, HIGH_LOW | SURROGATE, HIGH_LOW, HIGH_LOW};
static const uint8_t second_high[16] = {
    SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT,
    ANY_TAIL | OVERLONG_3 | BAD_8X, ANY_TAIL | OVERLONG_3 | BEYOND,
    ANY_TAIL | SURROGATE | BEYOND, ANY_TAIL | SURROGATE | BEYOND, SHORT, SHORT, SHORT, SHORT};
/* clang-format on */

__attribute__((target("avx2"))) static __m256i look_up(const uint8_t table[16], __m256i nibbles)
{
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    return _mm256_shuffle_epi8(twice, _mm256_and_si256(nibbles, _mm256_set1_epi8(0x0f)));
}

__attribute__((target("avx2"))) static bool has_error(__m256i bytes, __m256i earlier)
{
    const __m256i seam = _mm256_permute2x128_si256(earlier, bytes, 0x21);
    const __m256i back1 = _mm256_alignr_epi8(bytes, seam, 15);
    const __m256i back2 = _mm256_alignr_epi8(bytes, seam, 14);
    const __m256i back3 = _mm256_alignr_epi8(bytes, seam, 13);
    const __m256i errors = look_up(first_high, _mm256_srli_epi16(back1, 4)) &
                           look_up(first_low, back1) &
                           look_up(second_high, _mm256_srli_epi16(bytes, 4));
    const __m256i third_or_fourth = _mm256_subs_epu8(back2, _mm256_set1_epi8(0xe0 - 0x80)) |
                                    _mm256_subs_epu8(back3, _mm256_set1_epi8(0xf0 - 0x80));
    const __m256i left = errors ^ (third_or_fourth & _mm256_set1_epi8((char)TWO_TAILS));
    return !_mm256_testz_si256(left, left);
}

/* A start of `text` that is valid, and ends near the first error or the end. */
__attribute__((target("avx2"))) static size_t span_avx2(rs_text text)
{
    __m256i earlier = _mm256_setzero_si256();
    size_t at = 0;
    for (; at + sizeof earlier <= text.length; at += sizeof earlier) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)(text.bytes + at));
        if (has_error(bytes, earlier))
            break;
        earlier = bytes;
    }
    /* The last character may run on past what was checked. */
    while (at > 0 && (text.bytes[--at] & 0xc0) == 0x80)
        continue;
    return at;
}
#endif

size_t rs_utf8_span(rs_text text)
{
    size_t at = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        at = span_avx2(text);
#endif
    if (at == text.length)
        return at;
    const uint8_t *start = (const uint8_t *)text.bytes;
    const uint8_t *invalid = u8_check(start + at, text.length - at);
    return invalid ? (size_t)(invalid - start) : text.length;
}

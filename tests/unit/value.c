/* Values, numerals, letter case and the checksum. */
#include "base/text.h"
#include "unit.h"
#include "value/checksum.h"
#include "value/numeral.h"
#include "value/unicode.h"

#include <math.h>
#include <stdio.h>

static double random_real(uint64_t *seed)
{
    rs_value value = {.integer = (int64_t)random_below(seed, UINT64_MAX)};
    return isfinite(value.real) ? value.real : 0.5;
}

static rs_value random_value(uint64_t *seed)
{
    static const char bytes[] = "a\0b,-:\xff"
                                "12";
    const size_t length = random_below(seed, sizeof bytes);
    const rs_value choices[] = {
        {.kind = RS_NULL},
        {.kind = RS_ABSENT},
        {.kind = RS_FAULT, .length = 4, .bytes = "#N/A"},
        rs_value_text(bytes, length),
        rs_value_blob(bytes, length),
        rs_value_integer((int64_t)random_below(seed, UINT64_MAX) >> random_below(seed, 64)),
        rs_value_real(random_real(seed)),
    };
    return choices[random_below(seed, RS_COUNT(choices))];
}

static void packed_values_come_back_whole_or_not_at_all(void **state)
{
    (void)state;
    uint64_t seed = 1;
    rs_buffer buffer = {0};
    for (int round = 0; round < 2000; round++) {
        const rs_value value = random_value(&seed);
        rs_value read;
        buffer.length = 0;
        rs_value_pack(&buffer, &value);
        rs_text whole = rs_buffer_view(&buffer);
        rs_text cut = {buffer.bytes, random_below(&seed, buffer.length)};
        assert_true(rs_value_unpack(&read, &whole));
        assert_true(rs_value_identical(&read, &value));
        assert_int_equal(whole.length, 0);
        assert_false(rs_value_unpack(&read, &cut));
    }
    rs_buffer_free(&buffer);
}

static void the_packed_form_never_changes(void **state)
{
    (void)state;
    static const char expected[] = "nt\2hii\3r\x3f\xf8\0\0\0\0\0\0b\1za";
    const rs_value values[] = {{.kind = RS_NULL},  rs_value_string("hi"), rs_value_integer(-2),
                               rs_value_real(1.5), rs_value_blob("z", 1), {.kind = RS_ABSENT}};
    rs_buffer buffer = {0};
    for (size_t i = 0; i < RS_COUNT(values); i++)
        rs_value_pack(&buffer, &values[i]);
    assert_int_equal(buffer.length, sizeof expected - 1);
    assert_memory_equal(buffer.bytes, expected, buffer.length);
    rs_buffer_free(&buffer);
}

static void values_are_shown_as_people_write_them(void **state)
{
    (void)state;
    static const char zeros[40];
    const struct {
        rs_value value;
        const char *shown;
    } cases[] = {
        {rs_value_integer(INT64_MIN), "-9223372036854775808"},
        {rs_value_real(0.1), "0.1"},
        {rs_value_real(0.1 + 0.2), "0.30000000000000004"},
        {rs_value_real(-0.0), "0"},
        {rs_value_real(1e21), "1000000000000000000000"},
        {rs_value_real(-1.5e-7), "-0.00000015"},
        {rs_value_real(-INFINITY), "-Infinity"},
        {rs_value_blob("\0\xff", 2), "x'00ff'"},
        {rs_value_blob(zeros, sizeof zeros),
         "x'0000000000000000000000000000000000000000000000000000000000000000...' (40 bytes)"},
    };
    rs_arena arena = {0};
    for (size_t i = 0; i < RS_COUNT(cases); i++)
        assert_string_equal(rs_value_show(&arena, &cases[i].value).bytes, cases[i].shown);
    assert_null(rs_value_show(&arena, &(rs_value){.kind = RS_NULL}).bytes);
    rs_arena_free(&arena);
}

static void a_shown_real_reads_back_to_the_same_bits(void **state)
{
    (void)state;
    uint64_t seed = 2;
    rs_arena arena = {0};
    for (int round = 0; round < 5000; round++) {
        const rs_value value = rs_value_real(random_real(&seed));
        const rs_value read = rs_value_real(strtod(rs_value_show(&arena, &value).bytes, NULL));
        assert_true(rs_value_identical(&read, &value));
        rs_arena_reset(&arena);
    }
    rs_arena_free(&arena);
}

static rs_numeral numeral_of(const char *text)
{
    rs_numeral numeral;
    assert_true(rs_numeral_parse(&numeral, rs_text_of(text), ".", NULL));
    return numeral;
}

static void numerals_round_to_doubles_as_libc_does(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        char text[64];
        const uint64_t digits = random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
        const int exponent = (int)random_below(&seed, 60) - 30;
        snprintf(text, sizeof text, "%ju.%de%d", (uintmax_t)digits, round % 100, exponent);
        const rs_numeral numeral = numeral_of(text);
        assert_true(rs_numeral_real(&numeral) == strtod(text, NULL));
    }
}

static void a_digit_far_beyond_the_kept_ones_still_breaks_a_tie(void **state)
{
    (void)state;
    char text[2100];
    snprintf(text, sizeof text, "9007199254740993.%02000d", 0);
    const rs_numeral tie = numeral_of(text);
    snprintf(text, sizeof text, "9007199254740993.%02000d", 1);
    const rs_numeral above = numeral_of(text);
    assert_true(rs_numeral_real(&tie) == 9007199254740992.0);
    assert_true(rs_numeral_real(&above) == 9007199254740994.0);
}

static void numerals_are_ordered_by_value(void **state)
{
    (void)state;
    static const char *const rising[] = {"-1e30", "-10", "-9.99", "-9.9",  "-0.01", "-0",
                                         "1e-30", "0.5", "0.501", "00001", "9",     "10"};
    for (size_t i = 0; i < RS_COUNT(rising); i++) {
        for (size_t j = 0; j < RS_COUNT(rising); j++) {
            const rs_numeral a = numeral_of(rising[i]), b = numeral_of(rising[j]);
            const int order = rs_numeral_compare(&a, &b);
            assert_int_equal(order < 0, i < j);
            assert_int_equal(order > 0, i > j);
        }
    }
}

static void letters_change_case_in_every_script(void **state)
{
    (void)state;
    rs_arena arena = {0};
    const rs_text small = rs_text_of("élan ωж ⱥ 𐐨 ß 日\xff"),
                  big = rs_text_of("ÉLAN ΩЖ Ⱥ 𐐀 ß 日\xff");
    assert_true(rs_text_equal(rs_text_upper(&arena, small), big));
    assert_true(rs_text_equal(rs_text_lower(&arena, big), small));
    assert_true(rs_text_same_letters(small, big));
    assert_true(rs_text_same_letters(rs_text_of("οδός"), rs_text_of("ΟΔΌΣ")));
    assert_false(rs_text_same_letters(rs_text_of("é"), rs_text_of("E")));
    assert_false(rs_text_same_letters(rs_text_of("\xfe"), rs_text_of("\xff")));
    rs_arena_free(&arena);
}

static void a_row_is_hashed_as_documented(void **state)
{
    (void)state;
    const rs_value values[] = {rs_value_string("Grace"), {.kind = RS_NULL}, rs_value_integer(-85)};
    const size_t order[] = {2, 0, 1};
    rs_buffer message = {0};
    rs_checksum_name(&message, "Born");
    rs_checksum_name(&message, "NAME");
    rs_checksum_name(&message, "Été");
    rs_checksum_values(&message, values, order, RS_COUNT(order));
    assert_string_equal(rs_buffer_string(&message), "4:born,4:name,5:Été,3:-85,5:Grace,-,");

    char hex[RS_DIGEST_HEX + 1] = "";
    const rs_digest digest = rs_digest_of(rs_text_of("abc"));
    rs_digest_to_text(hex, &digest);
    assert_string_equal(hex, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    rs_buffer_free(&message);
}

static void reals_are_hashed_by_their_bits_and_long_texts_by_their_length(void **state)
{
    (void)state;
    const rs_value values[] = {rs_value_real(-2.5), rs_value_real(-0.0), rs_value_string("")};
    rs_buffer message = {0};
    for (size_t i = 0; i < RS_COUNT(values); i++)
        rs_checksum_value(&message, &values[i]);
    assert_string_equal(rs_buffer_string(&message), "16:c004000000000000,16:0000000000000000,0:,");
    static const char filler[1100];
    for (size_t length = 0; length < sizeof filler; length++) {
        char prefix[16];
        const size_t width = (size_t)snprintf(prefix, sizeof prefix, "%zu:", length);
        const rs_value blob = rs_value_blob(filler, length);
        message.length = 0;
        rs_checksum_value(&message, &blob);
        assert_memory_equal(message.bytes, prefix, width);
        assert_int_equal(message.length, width + length + 1);
    }
    rs_buffer_free(&message);
}

static void a_hasher_gives_the_digest_of_prefix_and_message(void **state)
{
    (void)state;
    uint64_t seed = 4;
    char bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)random_below(&seed, 256);
    for (size_t prefix = 0; prefix < 140; prefix++) {
        rs_hasher *hasher = rs_hasher_new((rs_text){bytes, prefix});
        for (int round = 0; round < 20; round++) {
            const size_t first = random_below(&seed, 80), second = random_below(&seed, 80);
            rs_hasher_add(hasher, (rs_text){bytes + prefix, first});
            rs_hasher_add(hasher, (rs_text){bytes + prefix + first, second});
            const rs_digest pieced = rs_hasher_finish(hasher);
            const rs_digest whole = rs_digest_of((rs_text){bytes, prefix + first + second});
            assert_memory_equal(&pieced, &whole, sizeof whole);
        }
        rs_hasher_free(hasher);
    }
}

static void only_lower_case_hex_is_a_digest(void **state)
{
    (void)state;
    for (int byte = 0; byte < 256; byte++) {
        char hex[RS_DIGEST_HEX];
        const rs_digest digest = rs_digest_of((rs_text){(const char *)&byte, sizeof byte});
        rs_digest read;
        rs_digest_to_text(hex, &digest);
        assert_true(rs_digest_parse(&read, (rs_text){hex, sizeof hex}));
        assert_memory_equal(&read, &digest, sizeof digest);
        assert_false(rs_digest_parse(&read, (rs_text){hex, sizeof hex - 1}));
        hex[byte % RS_DIGEST_HEX] = (char)byte;
        assert_int_equal(rs_digest_parse(&read, (rs_text){hex, sizeof hex}),
                         byte && strchr("0123456789abcdef", byte));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_values_come_back_whole_or_not_at_all),
        cmocka_unit_test(the_packed_form_never_changes),
        cmocka_unit_test(values_are_shown_as_people_write_them),
        cmocka_unit_test(a_shown_real_reads_back_to_the_same_bits),
        cmocka_unit_test(numerals_round_to_doubles_as_libc_does),
        cmocka_unit_test(a_digit_far_beyond_the_kept_ones_still_breaks_a_tie),
        cmocka_unit_test(numerals_are_ordered_by_value),
        cmocka_unit_test(letters_change_case_in_every_script),
        cmocka_unit_test(a_row_is_hashed_as_documented),
        cmocka_unit_test(reals_are_hashed_by_their_bits_and_long_texts_by_their_length),
        cmocka_unit_test(a_hasher_gives_the_digest_of_prefix_and_message),
        cmocka_unit_test(only_lower_case_hex_is_a_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

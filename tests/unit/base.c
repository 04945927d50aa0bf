/* Arenas, buffers and text. */
#include "base/arena.h"
#include "base/buffer.h"
#include "base/text.h"
#include "unit.h"

static void an_appended_array_keeps_its_items(void **state)
{
    (void)state;
    rs_arena arena = {0};
    size_t *items = NULL;
    for (size_t i = 0; i < 5000; i++) {
        items = rs_arena_append(&arena, items, i, sizeof *items);
        assert_int_equal(items[i], 0);
        items[i] = i * 3;
    }
    for (size_t i = 0; i < 5000; i++)
        assert_int_equal(items[i], i * 3);
    rs_arena_free(&arena);
}

static void varints_come_back_whole_or_not_at_all(void **state)
{
    (void)state;
    uint64_t seed = 1;
    rs_buffer buffer = {0};
    for (int round = 0; round < 1000; round++) {
        const uint64_t number = random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
        buffer.length = 0;
        rs_buffer_varint(&buffer, number);
        rs_text whole = rs_buffer_view(&buffer);
        rs_text cut = {buffer.bytes, buffer.length - 1};
        uint64_t read = 0;
        assert_true(rs_text_varint(&read, &whole));
        assert_int_equal(read, number);
        assert_false(rs_text_varint(&read, &cut));
    }
    rs_buffer_free(&buffer);
}

static void json_strings_hold_no_control_or_invalid_bytes(void **state)
{
    (void)state;
    rs_buffer buffer = {0};
    rs_buffer_json(&buffer, rs_text_of("é\"\n\xc0\x80"));
    assert_string_equal(rs_buffer_string(&buffer), "\"é\\\"\\u000a\\ufffd\\ufffd\"");
    rs_buffer_free(&buffer);
}

static void the_nearest_name_is_close_or_none(void **state)
{
    (void)state;
    rs_nearest near = {.typed = "moed"};
    rs_nearest far = {.typed = "zebra"};
    static const char *const names[] = {"table", "mode", "compare"};
    for (size_t i = 0; i < RS_COUNT(names); i++) {
        rs_nearest_offer(&near, names[i]);
        rs_nearest_offer(&far, names[i]);
    }
    assert_string_equal(near.best, "mode");
    assert_null(far.best);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_appended_array_keeps_its_items),
        cmocka_unit_test(varints_come_back_whole_or_not_at_all),
        cmocka_unit_test(json_strings_hold_no_control_or_invalid_bytes),
        cmocka_unit_test(the_nearest_name_is_close_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

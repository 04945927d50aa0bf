/* The keymap and the spool, in memory and past their budgets. */
#include "base/buffer.h"
#include "base/text.h"
#include "scratch/keymap.h"
#include "scratch/spool.h"
#include "unit.h"

#include <stdio.h>

static const size_t BUDGETS[] = {0, 3000, 40000, 64 * RS_MIB};

/* Bytes that depend on `number` and `length` alone. */
static rs_text pattern(rs_buffer *buffer, uint64_t number, size_t length)
{
    buffer->length = 0;
    for (size_t i = 0; i < length; i++)
        rs_buffer_byte(buffer, (char)(i < 8 ? number >> 8 * i : i % 3));
    return rs_buffer_view(buffer);
}

static void exercise_keymap(size_t budget, uint64_t seed)
{
    enum { KEYS = 1500 };
    struct {
        bool set;
        size_t length;
        uint64_t round;
    } model[KEYS] = {0};
    rs_keymap *map = rs_keymap_new(budget, random_below(&seed, 2) * KEYS);
    rs_buffer name = {0}, bytes = {0};
    rs_error err;
    uint64_t count = 0;
    for (uint64_t round = 0; round < 12000; round++) {
        const size_t k = random_below(&seed, KEYS);
        const rs_key key = rs_key_of(pattern(&name, k, k ? 2 + k % 140 : 0));
        const size_t length = random_below(&seed, random_below(&seed, 9) ? 24 : 200);
        const bool overwrite = random_below(&seed, 2);
        rs_text found;
        if (overwrite) {
            assert_int_equal(rs_keymap_get(&found, map, key, &err), RS_OK);
        } else {
            const rs_text value = pattern(&bytes, round, length);
            assert_int_equal(rs_keymap_add(&found, map, key, value, &err), RS_OK);
        }
        assert_int_equal(found.bytes != NULL, model[k].set);
        if (found.bytes)
            assert_true(rs_text_equal(found, pattern(&bytes, model[k].round, model[k].length)));
        if (overwrite)
            assert_int_equal(rs_keymap_put(map, key, pattern(&bytes, round, length), &err), RS_OK);
        if (model[k].set && !overwrite)
            continue;
        count += !model[k].set;
        model[k].set = true;
        model[k].length = length;
        model[k].round = round;
    }
    assert_int_equal(rs_keymap_count(map), count);
    assert_int_equal(rs_keymap_spilled(map), budget < RS_MIB);
    rs_keymap_free(map);
    rs_buffer_free(&name);
    rs_buffer_free(&bytes);
}

static void a_keymap_agrees_with_an_array_under_any_budget(void **state)
{
    (void)state;
    for (size_t i = 0; i < RS_COUNT(BUDGETS); i++)
        exercise_keymap(BUDGETS[i], i);
}

static void keys_with_one_hash_are_told_apart(void **state)
{
    (void)state;
    rs_keymap *map = rs_keymap_new(RS_MIB, 0);
    const rs_key ada = {rs_text_of("ada"), UINT64_MAX}, bob = {rs_text_of("bob"), UINT64_MAX};
    rs_error err;
    rs_text found;
    assert_int_equal(rs_keymap_put(map, ada, rs_text_of("1"), &err), RS_OK);
    assert_int_equal(rs_keymap_add(&found, map, bob, rs_text_of("2"), &err), RS_OK);
    assert_null(found.bytes);
    assert_int_equal(rs_keymap_get(&found, map, bob, &err), RS_OK);
    assert_true(rs_text_equal(found, rs_text_of("2")));
    rs_keymap_free(map);
}

static void an_ordinary_entry_takes_under_47_bytes(void **state)
{
    (void)state;
    enum { KEYS = 100000 };
    rs_keymap *map = rs_keymap_new(440 * RS_MIB / 100, 0);
    rs_error err;
    for (unsigned i = 0; i < KEYS; i++) {
        char key[16];
        (void)snprintf(key, sizeof key, "K%010u", i);
        const rs_text value = rs_text_of("twenty-one bytes long");
        assert_int_equal(rs_keymap_put(map, rs_key_of(rs_text_of(key)), value, &err), RS_OK);
    }
    assert_false(rs_keymap_spilled(map));
    rs_keymap_free(map);
}

static void numbered_keys_are_shared_out_evenly(void **state)
{
    (void)state;
    enum { SHARES = 16, EACH = 1000 };
    for (int width = 1; width < 40; width += 3) {
        unsigned low[SHARES] = {0}, high[SHARES] = {0};
        for (unsigned i = 0; i < SHARES * EACH; i++) {
            char key[48];
            (void)snprintf(key, sizeof key, "%0*u", width, i);
            const uint64_t hash = rs_hash(rs_text_of(key), 0);
            low[hash % SHARES]++;
            high[hash >> 60]++;
        }
        for (size_t share = 0; share < SHARES; share++) {
            assert_in_range(low[share], EACH - 150, EACH + 150);
            assert_in_range(high[share], EACH - 150, EACH + 150);
        }
    }
}

static size_t entry_length(uint64_t number)
{
    return number % 997 == 5 ? 300000 : (size_t)(number * 31 % 400);
}

static void exercise_spool(rs_spool *spool, uint64_t seed)
{
    rs_buffer bytes = {0};
    rs_error err;
    uint64_t added = 0, next = 0;
    for (int round = 0; round < 8000; round++) {
        const uint64_t choice = random_below(&seed, 2000);
        rs_text entry;
        if (choice == 0) {
            rs_spool_rewind(spool);
            next = 0;
        } else if (choice < 600) {
            entry = pattern(&bytes, added, entry_length(added));
            assert_int_equal(rs_spool_add(spool, entry, &err), RS_OK);
            added++;
        } else if (next == added) {
            assert_int_equal(rs_spool_next(&entry, spool, &err), RS_DONE);
        } else {
            assert_int_equal(rs_spool_next(&entry, spool, &err), RS_OK);
            assert_true(rs_text_equal(entry, pattern(&bytes, next, entry_length(next))));
            next++;
        }
    }
    rs_buffer_free(&bytes);
}

static void a_spool_gives_back_its_entries_while_more_are_added(void **state)
{
    (void)state;
    for (size_t i = 0; i < RS_COUNT(BUDGETS); i++) {
        rs_spool *spool = rs_spool_new(BUDGETS[i]);
        exercise_spool(spool, i);
        rs_spool_clear(spool);
        exercise_spool(spool, i + 100);
        rs_spool_free(spool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_keymap_agrees_with_an_array_under_any_budget),
        cmocka_unit_test(keys_with_one_hash_are_told_apart),
        cmocka_unit_test(an_ordinary_entry_takes_under_47_bytes),
        cmocka_unit_test(numbered_keys_are_shared_out_evenly),
        cmocka_unit_test(a_spool_gives_back_its_entries_while_more_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

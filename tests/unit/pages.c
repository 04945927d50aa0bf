/* The store of a workbook's shared strings, once it has outgrown its memory. */
#include "unit.h"

#include "source/xlsx/pages.h"

static void what_went_to_disk_comes_back(void **state)
{
    (void)state;
    rs_pages *pages = rs_pages_new(3 * 4096);
    rs_buffer all = {0};
    rs_error err;
    char piece[9000];
    uint64_t seed = 4;
    for (int round = 0; round < 200; round++) {
        const size_t length = 1 + random_below(&seed, sizeof piece);
        for (size_t i = 0; i < length; i++)
            piece[i] = (char)random_below(&seed, 128);
        rs_buffer_add(&all, piece, length);
        assert_int_equal(rs_pages_add(pages, piece, length, &err), RS_OK);
        const uint64_t offset = random_below(&seed, all.length - length + 1);
        assert_int_equal(rs_pages_read(piece, pages, offset, length, &err), RS_OK);
        assert_memory_equal(piece, all.bytes + offset, length);
    }
    rs_pages_free(pages);
    rs_buffer_free(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_went_to_disk_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

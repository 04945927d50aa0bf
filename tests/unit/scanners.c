/* The vector scanners against the plain ones, and the cells of a rejects file. */
#include "unit.h"

#include "base/text.h"
#include "source/csv/cut.h"
#include "source/sheet.h"
#include "source/utf8.h"

static void add_pieces(rs_buffer *text, uint64_t *seed, const char *const *pieces, size_t kinds,
                       uint64_t most)
{
    for (uint64_t left = random_below(seed, most); left > 0; left--) {
        const char *piece = pieces[random_below(seed, kinds)];
        rs_buffer_add(text, piece, rs_max(strlen(piece), 1));
    }
}

/* Mostly well-formed, so that the vector scanner gets far enough to meet the odd piece. */
static void make_record(rs_buffer *text, uint64_t *seed)
{
    static const char *const cells[] = {"a,", ",", "\"b,c\",", "\"\",", "\"d\"\"e\",", "fghij, "};
    static const char *const odd[] = {"\"", "\n", "\r", "\r\n", "", " ", "x", "\"y\"", "\"\n\","};
    text->length = 0;
    for (int part = 0; part < 3; part++) {
        add_pieces(text, seed, cells, RS_COUNT(cells) - (part < 2), 20);
        add_pieces(text, seed, odd, RS_COUNT(odd), 3);
    }
}

static void every_scanner_cuts_as_the_plain_one_does(void **state)
{
    (void)state;
    rs_cuts *cuts = rs_alloc(2, sizeof *cuts);
    rs_buffer text = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        make_record(&text, &seed);
        memset(rs_buffer_room(&text, 64), "\n\",x"[random_below(&seed, 4)], 64);
        rs_csv_dialect dialect = rs_csv_dialect_of(",", round % 8 ? "\"" : "", round % 5 == 0);
        rs_cut_plainly(&cuts[0], rs_buffer_view(&text), &dialect);
        for (size_t rank = 0; (dialect.mark = rs_marker(rank)) != NULL; rank++) {
            rs_cut(&cuts[1], rs_buffer_view(&text), &dialect);
            assert_memory_equal(&cuts[0], &cuts[1],
                                offsetof(rs_cuts, ends) + cuts[0].count * sizeof *cuts->ends);
        }
    }
    rs_buffer_free(&text);
    free(cuts);
}

static size_t span_plainly(rs_text text)
{
    for (rs_text rest = text; rest.length;) {
        const size_t valid = text.length - rest.length;
        if (rs_text_next(&rest) < 0)
            return valid;
    }
    return text.length;
}

static void the_utf8_check_stops_at_the_first_bad_character(void **state)
{
    (void)state;
    static const char *const good[] = {
        "a", "bc", "é", "€", "😀", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"};
    static const char *const bytes[] = {"\x80", "\x8f", "\x90", "\x9f", "\xa0", "\xbf",
                                        "\xc0", "\xc1", "\xc2", "\xe0", "\xed", "\xef",
                                        "\xf0", "\xf4", "\xf5", "\xff"};
    rs_buffer text = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 50000; round++) {
        text.length = 0;
        add_pieces(&text, &seed, good, RS_COUNT(good), 40);
        add_pieces(&text, &seed, bytes + 6, RS_COUNT(bytes) - 6, 2);
        add_pieces(&text, &seed, bytes, round % 4 ? 6 : RS_COUNT(bytes), 5);
        add_pieces(&text, &seed, good, RS_COUNT(good), 40);
        assert_int_equal(rs_utf8_span(rs_buffer_view(&text)), span_plainly(rs_buffer_view(&text)));
    }
    rs_buffer_free(&text);
}

static void any_value_survives_a_sheet_and_is_no_formula_there(void **state)
{
    (void)state;
    static const char *const pieces[] = {"'",  "=", "-", "@",  "+", " ",     "\t",  "\r",
                                         "\n", "a", ",", "\"", ";", "x'0a'", "#N/A"};
    const rs_csv_dialect dialect = rs_csv_dialect_of(",", "\"", false);
    rs_buffer text = {0}, written = {0};
    rs_arena arena = {0};
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        text.length = written.length = 0;
        add_pieces(&text, &seed, pieces, RS_COUNT(pieces), 5);
        rs_value value = rs_value_text(rs_buffer_string(&text), text.length);
        value.kind = round % 10 ? RS_TEXT : RS_BLOB;
        rs_sheet_add(&written, &value);
        const rs_value cell = rs_cut_value(rs_buffer_view(&written), &dialect, &arena);
        assert_null(strchr("=+-@\t\r", cell.bytes[0]));
        const rs_value restored = rs_sheet_restore(cell, &arena);
        assert_true(rs_value_identical(&restored, &value));
    }
    rs_buffer_free(&text);
    rs_buffer_free(&written);
    rs_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scanner_cuts_as_the_plain_one_does),
        cmocka_unit_test(the_utf8_check_stops_at_the_first_bad_character),
        cmocka_unit_test(any_value_survives_a_sheet_and_is_no_formula_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

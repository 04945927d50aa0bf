/* Sources as the engine and the advice see them: pipes, blocks, guesses and rejects files. */
#include "unit.h"

#include "base/text.h"
#include "source/rejects.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    rs_source_spec spec;
    rs_source_options options;
    rs_source *source;
    rs_block block;
    rs_buffer seen;
    rs_error err;
    char file[32], pipe[32];
    int file_fd, pipe_fds[2];
} fixture;

static const char *two_fields[] = {"a", "b"};
static const rs_shape two = {.fields = two_fields, .field_count = 2};

static int set_up(void **state)
{
    fixture *f = *state = rs_alloc(1, sizeof *f);
    snprintf(f->file, sizeof f->file, "/tmp/rowsmith-XXXXXX");
    f->file_fd = mkstemp(f->file);
    f->pipe_fds[0] = f->pipe_fds[1] = -1;
    return f->file_fd < 0;
}

static void close_pipe(fixture *f, int end)
{
    if (f->pipe_fds[end] >= 0)
        close(f->pipe_fds[end]);
    f->pipe_fds[end] = -1;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    rs_source_close(f->source);
    rs_arena_free(&f->block.arena);
    rs_buffer_free(&f->seen);
    close_pipe(f, 0);
    close_pipe(f, 1);
    close(f->file_fd);
    unlink(f->file);
    free(f);
    return 0;
}

static void reopen(fixture *f, rs_source_type type, const char *path)
{
    rs_source_close(f->source);
    f->spec.type = type;
    f->spec.path = path;
    f->seen.length = 0;
    assert_int_equal(rs_source_open(&f->source, &f->spec, &f->options, &f->err), RS_OK);
}

static void open_file(fixture *f, rs_source_type type, const char *text)
{
    assert_int_equal(ftruncate(f->file_fd, 0), 0);
    assert_int_equal(pwrite(f->file_fd, text, strlen(text), 0), strlen(text));
    reopen(f, type, f->file);
}

static void say(fixture *f, const char *text, size_t length)
{
    assert_int_equal(write(f->pipe_fds[1], text, length), length);
}

static void open_pipe(fixture *f, rs_source_type type, const char *start)
{
    close_pipe(f, 0);
    assert_int_equal(pipe(f->pipe_fds), 0);
    snprintf(f->pipe, sizeof f->pipe, "/dev/fd/%d", f->pipe_fds[0]);
    say(f, start, strlen(start));
    f->options.shape = &two;
    reopen(f, type, f->pipe);
}

/* Read a block, and note each record as "line:a|b ". */
static rs_status read_block(fixture *f)
{
    const rs_status status = rs_source_next(f->source, &f->block, 100, &f->err);
    for (size_t i = 0; i < f->block.count; i++) {
        const rs_record *record = &f->block.records[i];
        rs_buffer_format(&f->seen, "%d:", (int)record->line);
        for (size_t slot = 0; slot < 2; slot++) {
            const rs_text text = rs_value_show(&f->block.arena, &record->item.cells[slot]);
            rs_buffer_add(&f->seen, text.bytes, text.length);
            rs_buffer_byte(&f->seen, slot ? ' ' : '|');
        }
    }
    return status;
}

static const char *read_rest(fixture *f, rs_status end)
{
    rs_status status = RS_OK;
    while (status == RS_OK)
        status = read_block(f);
    assert_int_equal(status, end);
    return rs_buffer_string(&f->seen);
}

static void a_pipe_may_pause_after_any_byte(void **state)
{
    static const struct {
        rs_source_type type;
        const char *start, *rest, *expected;
    } cases[] = {
        {RS_SOURCE_CSV, "a,b\r\n0,0\r", "\n\"é\"\"\r\n\",€\r\n1, 2", "2:0|0 3:é\"\r\n|€ 5:1|2 "},
        {RS_SOURCE_JSON, "{\"a\":0}\r", "\n{\"a\":\"é\",\"b\":12}\r\n", "1:0| 2:é|12 "},
        {RS_SOURCE_JSON, "[{\"a\":0}", ",\r\n{\"a\":\"\\u00e9\\n\",\"b\":true}]",
         "1:0| 2:é\n|true "},
        {RS_SOURCE_XML, "<x><r><a>0</a></r>", "\n<r><a>é&lt;</a><b>1</b></r></x>", "1:0| 2:é<|1 "},
    };
    fixture *f = *state;
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        const size_t length = strlen(cases[i].rest);
        f->spec.record = cases[i].type == RS_SOURCE_XML ? "/x/r" : NULL;
        for (size_t pause = 0; pause < length; pause++) {
            open_pipe(f, cases[i].type, cases[i].start);
            say(f, cases[i].rest, pause);
            assert_int_equal(read_block(f), RS_OK);
            say(f, cases[i].rest + pause, length - pause);
            close_pipe(f, 1);
            assert_string_equal(read_rest(f, RS_DONE), cases[i].expected);
        }
    }
}

static void a_silent_pipe_ends_a_block_and_can_be_rewound(void **state)
{
    fixture *f = *state;
    f->options.report_silence = f->options.rewindable = true;
    open_pipe(f, RS_SOURCE_CSV, "a,b\n1,2\n3,");
    assert_int_equal(read_block(f), RS_OK);
    assert_false(f->block.silence);
    assert_int_equal(read_block(f), RS_OK);
    assert_true(f->block.silence && f->block.count == 0 && f->block.fraction < 0);
    assert_int_equal(rs_source_rewind(f->source, &f->err), RS_OK);
    say(f, "4\n", 2);
    close_pipe(f, 1);
    assert_string_equal(read_rest(f, RS_DONE), "2:1|2 2:1|2 3:3|4 ");
    assert_null(rs_source_describe(f->source)->identity);
}

static void records_before_the_damage_are_delivered(void **state)
{
    fixture *f = *state;
    f->options.shape = &two;
    open_file(f, RS_SOURCE_CSV, "a,b\n1,2\n3,\xff\n5,6\n7,8\n");
    assert_string_equal(read_rest(f, RS_EDATA), "2:1|2 ");
    assert_string_equal(strrchr(f->err.where, ':'), ":3");
}

static const char *fields_of(fixture *f, rs_source_type type, const char *text)
{
    open_file(f, type, text);
    const rs_source_properties *properties = rs_source_describe(f->source);
    for (size_t i = 0; i < properties->field_count; i++)
        rs_buffer_format(&f->seen, "%s%s", i ? " " : "", properties->fields[i]);
    return rs_buffer_string(&f->seen);
}

static void with_no_shape_the_header_is_found_by_its_looks(void **state)
{
    static const char *const cases[][2] = {
        {"sep=;\na;b\n1,5;2,5\n3,5;4,5\n", "a b"},
        {"Report,,\nBy: me\n\na,b,c\n1,2,3\n", "a b c"},
        {"Who,,What,\na,b,c,d\n1,2,3,\n4,5,6,\n", "a b c d"},
        {",a,b\nx,y,z\n", "column 1 a b"},
        {"a\nSmith, Jo\nAda\nBo\n", "a"},
        {"rowsmith_line,rowsmith_reason,'=a\n", "=a"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++)
        assert_string_equal(fields_of(*state, RS_SOURCE_CSV, cases[i][0]), cases[i][1]);
}

static void with_no_shape_documents_give_their_paths(void **state)
{
    fixture *f = *state;
    const char *json = "{\"a\": {\"b\": 1}, \"l\": [{\"n\": 1}]}\n{\"c\": null}";
    assert_string_equal(fields_of(f, RS_SOURCE_JSON, json), "a/b c");
    const rs_source_properties *properties = rs_source_describe(f->source);
    assert_int_equal(properties->path_count, 5);
    assert_true(properties->paths[2].repeats && !properties->paths[2].has_value);
    assert_string_equal(properties->paths[3].path, "l/n");

    const char *list = "<x><y><r k='1'><a/></r><r><a/></r></y></x>";
    assert_string_equal(fields_of(f, RS_SOURCE_XML, list), "@k a");
    assert_string_equal(rs_source_describe(f->source)->record, "/x/y/r");
    const char *invoice = "<x><id/><day/><line><n/></line><line><n/></line></x>";
    assert_string_equal(fields_of(f, RS_SOURCE_XML, invoice), "id day");
}

static void a_packed_record_keeps_its_parts(void **state)
{
    fixture *f = *state;
    const char *inner[] = {".", "../a"};
    rs_shape part = {.each = "l", .fields = inner, .field_count = 2};
    const rs_shape shape = {.parts = &part, .part_count = 1};
    f->options.shape = &shape;
    open_file(f, RS_SOURCE_JSON, "{\"a\": \"x\", \"l\": [1, 22]}\n{");
    assert_int_equal(rs_source_next(f->source, &f->block, 2, &f->err), RS_OK);
    rs_record copy;
    rs_record_pack(&f->seen, &f->block.records[0], &shape);
    rs_record_unpack(&copy, rs_buffer_view(&f->seen), &shape, &f->block.arena);
    assert_int_equal(copy.item.parts[0].count, 2);
    assert_memory_equal(copy.item.parts[0].items[1].cells[0].bytes, "22", 2);
    assert_memory_equal(copy.item.parts[0].items[1].cells[1].bytes, "x", 1);
    assert_ptr_equal(copy.origin, rs_source_describe(f->source)->origin);

    f->seen.length = 0;
    rs_record_pack(&f->seen, &f->block.records[1], &shape);
    rs_record_unpack(&copy, rs_buffer_view(&f->seen), &shape, &f->block.arena);
    assert_string_equal(copy.malformed->cause, "malformed JSON");
    assert_true(rs_text_equal(rs_record_show(&f->block.arena, &copy), rs_text_of("{")));
}

static uint64_t reject(fixture *f, rs_rejects *rejects, size_t index)
{
    uint64_t size;
    assert_int_equal(rs_rejects_add(rejects, &f->block.records[index], "no", &f->err), RS_OK);
    assert_int_equal(rs_rejects_sync(rejects, &size, &f->err), RS_OK);
    return size;
}

static void a_rejects_file_stays_whole_when_cut_back_and_added_to(void **state)
{
    fixture *f = *state;
    f->spec.record = "/x/r";
    open_pipe(f, RS_SOURCE_XML, "<x><r><a>1</a></r><r><a>2</a></r><r><a>3</a></r></x>");
    assert_int_equal(read_block(f), RS_OK);
    rs_rejects *rejects = rs_rejects_new(f->source, f->file, 0);
    const uint64_t one = reject(f, rejects, 0);
    reject(f, rejects, 0);
    assert_int_equal(rs_rejects_truncate(rejects, one, &f->err), RS_OK);
    const uint64_t committed = reject(f, rejects, 1);
    reject(f, rejects, 0);
    rs_rejects_free(rejects);
    rejects = rs_rejects_new(f->source, f->file, committed);
    reject(f, rejects, 2);
    rs_rejects_free(rejects);
    reopen(f, RS_SOURCE_XML, f->file);
    assert_true(rs_source_describe(f->source)->is_rejects);
    assert_string_equal(read_rest(f, RS_DONE), "3:1| 4:2| 5:3| ");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_pipe_may_pause_after_any_byte),
        TEST(a_silent_pipe_ends_a_block_and_can_be_rewound),
        TEST(records_before_the_damage_are_delivered),
        TEST(with_no_shape_the_header_is_found_by_its_looks),
        TEST(with_no_shape_documents_give_their_paths),
        TEST(a_packed_record_keeps_its_parts),
        TEST(a_rejects_file_stays_whole_when_cut_back_and_added_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

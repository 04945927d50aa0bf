/* The table of targets, and how an input reaches one. */
#include "config.h"

#include "fuzz.h"

#include <stdlib.h>
#include <unistd.h>

const fuzz_target fuzz_targets[] = {
    {"value", fuzz_value}, {"expression", fuzz_expression},
    {"job", fuzz_job},     {"import", fuzz_import},
    {"csv", fuzz_csv},     {"json", fuzz_json},
    {"xml", fuzz_xml},     {"fixed", fuzz_fixed},
#ifdef HAVE_LIBZIP
    {"xlsx", fuzz_xlsx},
#endif
    {NULL, NULL},
};

void fuzz_run(const fuzz_target *target, rs_text input)
{
    rs_arena arena = {0};
    target->run(input, &arena);
    rs_arena_free(&arena);
}

rs_text fuzz_take(rs_text *input, char separator)
{
    const char *end = memchr(input->bytes, separator, input->length);
    const rs_text piece = {input->bytes, end ? (size_t)(end - input->bytes) : input->length};
    input->bytes += piece.length + (end != NULL);
    input->length -= piece.length + (end != NULL);
    return piece;
}

const char *fuzz_file(rs_arena *arena, rs_text content)
{
    const char *folder = getenv("TMPDIR");
    char *path = rs_arena_format(arena, "%s/rowsmith-fuzz-XXXXXX", folder ? folder : "/tmp");
    const int file = mkstemp(path);
    if (file < 0 || write(file, content.bytes, content.length) != (ssize_t)content.length)
        abort();
    close(file);
    return path;
}

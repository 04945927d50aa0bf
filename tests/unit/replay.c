/* Gives each fuzzing target its seeds and the inputs that once broke it, with no fuzzer. */
#include "../fuzz/fuzz.h"
#include "unit.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

static void replay(const fuzz_target *target, const char *path)
{
    char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t length = fread(bytes, 1, sizeof bytes, file);
    assert_true(feof(file));
    fclose(file);
    /* A failed assertion aborts, so the name has to be out first. */
    fprintf(stderr, "%s\n", path);
    fuzz_run(target, (rs_text){bytes, length});
}

static void no_kept_input_breaks_its_target(void **state)
{
    (void)state;
    assert_int_equal(chdir(SOURCE_ROOT "/tests/fuzz/inputs"), 0);
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        char pattern[64];
        glob_t found;
        snprintf(pattern, sizeof pattern, "%s/*", target->name);
        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++)
            replay(target, found.gl_pathv[i]);
        globfree(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_kept_input_breaks_its_target)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

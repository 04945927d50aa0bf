/* libFuzzer's way in. The environment variable FUZZ_TARGET names the target. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *name = getenv("FUZZ_TARGET");
    for (const fuzz_target *target = fuzz_targets; name && target->name; target++) {
        if (strcmp(target->name, name) == 0) {
            fuzz_run(target, (rs_text){(const char *)bytes, length});
            return 0;
        }
    }
    abort();
}

/* The fuzzing targets. Each takes any bytes, and aborts if the engine breaks a promise on them. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/arena.h"
#include "base/text.h"

#include <assert.h>

typedef struct {
    const char *name; /* Also that of its folder in inputs/. */
    void (*run)(rs_text input, rs_arena *arena);
} fuzz_target;

/* Ends with a NULL name. */
extern const fuzz_target fuzz_targets[];

/* Run one input, and release all that it took. */
void fuzz_run(const fuzz_target *target, rs_text input);

/* Take what comes before the next `separator`, or else all that is left, off `input`. */
rs_text fuzz_take(rs_text *input, char separator);

/* The path of a new temporary file that holds `content`. The caller removes it. */
const char *fuzz_file(rs_arena *arena, rs_text content);

void fuzz_value(rs_text input, rs_arena *arena);
void fuzz_expression(rs_text input, rs_arena *arena);
void fuzz_job(rs_text input, rs_arena *arena);
void fuzz_import(rs_text input, rs_arena *arena);
void fuzz_csv(rs_text input, rs_arena *arena);
void fuzz_json(rs_text input, rs_arena *arena);
void fuzz_fixed(rs_text input, rs_arena *arena);
void fuzz_xml(rs_text input, rs_arena *arena);
void fuzz_xlsx(rs_text input, rs_arena *arena);

#endif

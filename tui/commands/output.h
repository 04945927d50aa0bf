/* What a command prints. All of it is escaped for the terminal, kept clear of the progress bar,
 * and under --quiet held back until the exit code is known. */
#ifndef TUI_COMMANDS_OUTPUT_H
#define TUI_COMMANDS_OUTPUT_H

#include "commands/command.h"

/* A line of the result, on standard output. --json replaces these. */
__attribute__((format(printf, 2, 3))) void say(struct call *call, const char *format, ...);

/* Likewise for text of several lines, such as SQL. */
void say_lines(struct call *call, const char *text);

/* A line on standard error. */
__attribute__((format(printf, 2, 3))) void remark(struct call *call, const char *format, ...);

/* "s", unless the count is 1. */
const char *plural(uint64_t count);

/* For command.c. */
void output_open(struct call *call);
void output_error(struct call *call, const rs_error *err);

/* Say that memory has run out, on any thread and without taking more. The caller then exits. */
void output_out_of_memory(struct call *call);

/* These give false, having said so, if standard output could not be written. */
bool output_close(struct call *call);
bool output_flush(void);

#endif

/* The terminal's modes and signals. There is one terminal, used from one thread. */
#ifndef WIDGETS_TERMINAL_H
#define WIDGETS_TERMINAL_H

#include <stdbool.h>

struct terminal;

/* Take the terminal over. Call it before starting any thread, so that none of them receives a
 * signal. On failure it returns NULL and sets *why. */
struct terminal *terminal_open(bool color, bool mouse, const char **why);

/* Restore the terminal and the signals' usual effects. */
void terminal_close(struct terminal *terminal);

/* Sleep until a key, a signal or terminal_wake(), or for `timeout_ms` if that is not negative. */
void terminal_wait(struct terminal *terminal, int timeout_ms);

/* Safe on any thread. */
void terminal_wake(const struct terminal *terminal);

/* The signal that asked the program to end, or 0. The end of input counts as SIGHUP. */
int terminal_ending(void);

/* Whether SIGTSTP has come since the last call. */
bool terminal_wants_suspend(void);

/* Give the terminal back and stop, until the shell continues the program. */
void terminal_suspend(struct terminal *terminal);

/* Run a shell command on the terminal, with `argument` as its $1. True if it succeeded. */
bool terminal_run_command(struct terminal *terminal, const char *command, const char *argument);

#endif

/* --help and --version, on standard output. The shell completions read the help. */
#ifndef TUI_COMMANDS_HELP_H
#define TUI_COMMANDS_HELP_H

#include "commands/command.h"

/* The list of commands, and the options that the workbench takes. */
void help_overview(uint64_t workbench_options);

void help_command(const struct command *command);
void help_version(void);

#endif

/* Every headless command. Each is defined in the file of its name. */
#include "commands/command.h"

#include <string.h>

extern const struct command run_command, preview_command, check_command;
extern const struct command explain_command, verify_command, history_command, undo_command;
extern const struct command new_command, prepare_command, import_command, status_command;

const struct command *const commands[] = {
    &run_command,     &preview_command, &check_command,  &new_command,
    &prepare_command, &explain_command, &verify_command, &status_command,
    &history_command, &undo_command,    &import_command, NULL,
};

const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

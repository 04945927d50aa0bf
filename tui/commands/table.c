/* Every headless command. Each is defined in the file of its name. */
#include "commands/command.h"

#include <string.h>

const struct command *const commands[] = {
    NULL,
};

const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

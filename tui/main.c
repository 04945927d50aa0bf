/* Picks a face: a headless command or the workbench. */
#include "commands/command.h"
#include "commands/help.h"
#include "commands/output.h"

#include <string.h>
#include <unistd.h>

#define WORKBENCH_OPTIONS                                                                          \
    (JOB_OPTIONS | TAKES(OPT_MEMORY) | TAKES(OPT_COLOR) | TAKES(OPT_MOUSE) | TAKES(OPT_HELP) |     \
     TAKES(OPT_VERSION))

static const char see_help[] = "see `rowsmith --help`";

static bool has_word(char **argv, const char *word)
{
    while (*argv && strcmp(*argv, word) != 0)
        argv++;
    return *argv != NULL;
}

/* A bare word that names no file was meant as a command. A path is the workbench's to judge. */
static rs_status check_operands(const struct arguments *args, rs_error *err)
{
    const char *first = args->operand_count ? args->operands[0] : ".";
    if (command_named(first))
        return usage_error(err, see_help, "options go after the command: rowsmith %s ...", first);
    if (!strpbrk(first, "./") && access(first, F_OK) != 0)
        return usage_error(err, see_help, "\"%s\" is neither a command nor a file", first);
    if (args->operand_count > 2)
        return usage_error(err, see_help, "the workbench takes JOB, or SOURCE and DATABASE");
    return RS_OK;
}

static int show_help(const struct arguments *args)
{
    const struct command *command = args->operand_count ? command_named(args->operands[0]) : NULL;
    if (option_given(args, OPT_VERSION))
        help_version();
    else if (command)
        help_command(command);
    else
        help_overview(WORKBENCH_OPTIONS);
    return output_flush() ? EXIT_DONE : EXIT_STOPPED;
}

int main(int argc, char **argv)
{
    const struct command *command = argc > 1 ? command_named(argv[1]) : NULL;
    if (command)
        return command_main(command, argc - 1, argv + 1);

    struct arguments args;
    rs_error err = {0};
    const rs_status parsed = arguments_parse(&args, WORKBENCH_OPTIONS, argc, argv, &err);
    snprintf(err.hint, sizeof err.hint, "%s", see_help);
    int code = 0;
    if (option_given(&args, OPT_HELP) || option_given(&args, OPT_VERSION))
        code = show_help(&args);
    else if (check_operands(&args, &err) != RS_OK || parsed != RS_OK)
        code = command_refuse(&err, has_word(argv, "--json"));
    else
        code = show_help(&args);
    arguments_free(&args);
    return code;
}

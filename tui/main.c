/* Runs a headless command or opens the workbench. */
#include "commands/command.h"
#include "commands/help.h"
#include "commands/output.h"
#include "workbench/workbench.h"

#include <locale.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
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

/* A bare word that names no file was meant as a command. The workbench checks paths. */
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

static enum workbench_color color_choice(const char *when)
{
    if (!when || strcmp(when, "auto") == 0)
        return WORKBENCH_COLOR_AUTO;
    return strcmp(when, "always") == 0 ? WORKBENCH_COLOR_ALWAYS : WORKBENCH_COLOR_NEVER;
}

static int open_workbench(const struct arguments *args)
{
    const char **defines = calloc(args->option_count + 1, sizeof *defines);
    if (!defines)
        abort();
    size_t define_count = 0;
    while ((defines[define_count] = option_nth(args, OPT_DEFINE, define_count)))
        define_count++;
    /* Only the character set follows the locale: numbers and dates never do. */
    setlocale(LC_CTYPE, "");
    const int code = workbench_main(&(struct workbench_options){
        .arguments = (const char *const *)args->operands,
        .argument_count = args->operand_count,
        .defines = defines,
        .define_count = define_count,
        .source = option_value(args, OPT_SOURCE),
        .database = option_value(args, OPT_DATABASE),
        .color = color_choice(option_value(args, OPT_COLOR)),
        .mouse = option_given(args, OPT_MOUSE),
        .memory_bytes = option_memory_bytes(args),
    });
    free(defines);
    return code;
}

/* malloc reserves 64 MiB of addresses for each thread's own heap, which `ulimit -v` counts. */
static void share_heap_if_limited(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

int main(int argc, char **argv)
{
    share_heap_if_limited();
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
        code = open_workbench(&args);
    arguments_free(&args);
    return code;
}

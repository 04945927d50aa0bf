/* --help and --version, made from the tables of commands and options. */
#include "commands/help.h"

#include "config.h"

enum { HELP_COLUMN = 27 };

/* An option as it is typed, such as "-D, --define=NAME=VALUE", and its help. */
static void list_option(const struct option_spec *spec)
{
    int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("%6s", "");
    width += printf("--%s", spec->name);
    if (spec->value)
        width += printf("=%s", spec->value);
    printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
}

static void list_options(const char *heading, uint64_t options)
{
    printf("\n%s:\n", heading);
    for (int id = 0; id < OPT_COUNT; id++) {
        if (options & TAKES(id))
            list_option(&option_specs[id]);
    }
}

void help_overview(uint64_t workbench_options)
{
    puts("Usage: rowsmith [FOLDER|JOB]       Open the workbench\n"
         "       rowsmith SOURCE [DATABASE]  Open it on a new job\n"
         "       rowsmith COMMAND ...        Run a command without the workbench\n\n"
         "Load a feed into SQLite, PostgreSQL or MariaDB, and account for every row.\n\n"
         "Commands:");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-9s%s\n", (*command)->name, (*command)->summary);
    list_options("Options of the workbench", workbench_options);
    puts("\n`rowsmith COMMAND --help` lists a command's options; rowsmith(1) has the rest.");
}

void help_command(const struct command *command)
{
    printf("Usage: rowsmith %s %s", command->name, command->operands);
    for (int id = 0; id < OPT_COUNT; id++) {
        if (command->required & TAKES(id))
            printf(" --%s=%s", option_specs[id].name, option_specs[id].value);
    }
    printf(" [OPTION]...\n\n%s.\n", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    list_options("Options", command->options | EVERY_COMMAND_OPTIONS);
}

void help_version(void)
{
    printf("rowsmith %s\n", rs_version());
#ifdef HAVE_LIBPQ
    puts("PostgreSQL: yes");
#else
    puts("PostgreSQL: no (built without libpq)");
#endif
#ifdef HAVE_LIBZIP
    puts("XLSX: yes");
#else
    puts("XLSX: no (built without libzip)");
#endif
#ifdef HAVE_LIBMARIADB
    puts("MariaDB and MySQL: yes");
#else
    puts("MariaDB and MySQL: no (built without libmariadb)");
#endif
#ifdef HAVE_LIBCURL
    puts("HTTPS and SFTP: yes");
#else
    puts("HTTPS and SFTP: no (built without libcurl)");
#endif
#ifdef HAVE_ODBC
    puts("ODBC: yes");
#else
    puts("ODBC: no (built without unixODBC)");
#endif
}
